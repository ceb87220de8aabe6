"""Runs one launch: on quick code at first, and on tuned code as soon as the work will repay compiling it.

Tuning removes only checks that cannot fail, so when it happens changes neither a result nor a report.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any

from syclref.devices.base import Invocation
from syclref.devices.reference import costs
from syclref.devices.reference.code import Code
from syclref.devices.reference.context import SITE_BITS, UNWRITTEN_SO_FAR_IN_LAUNCH
from syclref.devices.reference.profiles import LARGEST_WORK_GROUP
from syclref.devices.reference.recordings import Recording
from syclref.devices.reference.setups import Setup
from syclref.devices.reference.threads import Team, core_count
from syclref.devices.reference.workspace import Workspace

__tracebackhide__ = True

_PATIENCE = 2.0  # seconds, with a launch that has a fault, and goes on in case a better report of it turns up
_QUICK_FUEL = 50_000
_TUNED_FUEL = 250_000
_PARTS_PER_THREAD = 8
_TIME_ALIGNMENT = LARGEST_WORK_GROUP << SITE_BITS  # a multiple of any group's tick
_NO_WAITING = "Work-items run in turn, as SYCL allows, so one that spins until another acts may never end."


class _Clock:
    """Launches take turns, since all shadows are in one time."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.time = _TIME_ALIGNMENT
        self.running: Sequence[Workspace] = ()

    def advance(self) -> None:
        """Pass all that the last launch has left in shadows. If Ctrl-C cuts this short, the next launch does it."""
        latest = max([self.time, *map(Workspace.conclude, self.running)])
        self.time, self.running = (latest | _TIME_ALIGNMENT - 1) + 1, ()


_clock = _Clock()


def run_launch(setup: Setup, invocation: Invocation) -> None:
    program, captured, clash = setup.program, invocation.captured, None
    plan = program.plan
    with _clock.lock:
        if _clock.running:
            _clock.advance()
        _clock.running = program.workspaces
        contents = [captured[role.slot].prepare(role) for role in setup.roles]
        recording = Recording(plan, setup.geometry, invocation, contents)
        try:
            _Launch(setup, invocation, recording.scalars).run()
            recording.has_finished = True
        except KeyboardInterrupt as interruption:
            interruption.add_note(f"Kernel '{plan.kernel.name}' was running. {_NO_WAITING * plan.has_atomics}".strip())
            raise
        finally:
            _clock.advance()
            for role in plan.roles:
                if found := captured[role.slot].note_launch(recording, role.usages):
                    clash = clash or found
    if clash:
        raise clash


class _Launch:
    suspect_since: float | None = None
    stuck_at: int | None = None

    def __init__(self, setup: Setup, invocation: Invocation, scalars: tuple[Any, ...]) -> None:
        self.setup, self.invocation, self.scalars = setup, invocation, scalars
        self.program = setup.program
        self.main = main = setup.program.workspaces[0]
        main.prepare(setup.geometry, scalars, setup.addresses, _clock.time)
        self.positions: int = main.context.group_count

    def run(self) -> None:
        setup, program, context = self.setup, self.program, self.main.context
        done, tuned = 0, program.already_tuned(setup.geometry, self.scalars, setup.items)
        if not tuned and setup.operations * costs.QUICK_OPERATION < program.allowance:
            code = program.quick
            self.started = perf_counter()
            self.main.run(code, 0, self.positions, _QUICK_FUEL, self._serve_quick_code)
            program.allowance -= max(perf_counter() - self.started - costs.EMPTY_LAUNCH, 0)
            done = context.position if context.fault <= UNWRITTEN_SO_FAR_IN_LAUNCH else self.positions
        if done < self.positions:
            self._run_tuned(tuned or program.tune(setup.geometry, self.scalars, setup.items), done)
        if context.fault:
            raise self._report(self.main)

    def _report(self, workspace: Workspace) -> Exception:
        from syclref.devices.reference.reports import Report

        return Report(workspace, self.setup.geometry, self.invocation).exception()

    def _serve(self, workspace: Workspace, fuel: int) -> None:
        """Answer running code that has something to print or is out of fuel. Python handles signals meanwhile."""
        context = workspace.context
        if context.fault:
            self.suspect_since = self.suspect_since or perf_counter()
            if perf_counter() - self.suspect_since > _PATIENCE:
                raise self._report(workspace)
        if not context.request:
            context.fuel = fuel
        elif not context.fault:
            from syclref.devices.reference.reports import posted_values

            op = workspace.plan.numbered[context.request]
            sys.stdout.write(op.detail.format(*posted_values(workspace, (arg.type for arg in op.args))))

    def _serve_quick_code(self) -> None:
        """Stop after this group if the launch looks long. If the group itself is long, give it better code."""
        program, context = self.program, self.main.context
        self._serve(self.main, _QUICK_FUEL)
        if context.request:
            return
        elapsed = perf_counter() - self.started
        if elapsed > program.allowance and self.stuck_at == context.position:
            context.step = program.optimised.step
        soonest_stop = min(context.position + (1 if program.plan.in_groups else context.piece), context.last)
        if elapsed * self.positions > program.allowance * soonest_stop:
            context.last, self.stuck_at = soonest_stop, context.position

    def _run_tuned(self, code: Code, done: int) -> None:
        program, context, proof = self.program, self.main.context, code.variant.proof
        if context.fault and (proof.independent or not code.source.has_global_shadows):
            return  # No race can turn up to explain it.
        if proof.independent and not program.seconds_per_item:
            sample = min(done + self._whole_vectors(code, self.positions / 64), self.positions)
            self._timed(code, done, sample, 1)
            done = sample
        if done < self.positions and context.fault <= UNWRITTEN_SO_FAR_IN_LAUNCH:
            seconds = program.seconds_per_item * self.setup.items * (1 - done / self.positions)
            count = 1
            if seconds > 2 * costs.THREAD and proof.independent and not program.is_contended:
                count = min(core_count(), self.positions - done, int(seconds / costs.THREAD))
            self._timed(code, done, self.positions, count)

    def _timed(self, code: Code, first: int, last: int, threads: int) -> None:
        program, context = self.program, self.main.context
        context.contended, started = 0, perf_counter()
        if threads == 1:
            self.main.run(code, first, last, _TUNED_FUEL, partial(self._serve, self.main, _TUNED_FUEL))
        else:
            self._run_on_threads(code, first, threads)
        seconds = perf_counter() - started
        program.seconds_per_item = seconds * threads * self.positions / (self.setup.items * (last - first))
        program.is_contended = context.contended * costs.CONTENDED_ATOMIC > seconds

    def _whole_vectors(self, code: Code, positions: float) -> int:
        unit = 1 if self.program.plan.in_groups else code.variant.lanes
        return (int(positions) // unit + 1) * unit

    def _run_on_threads(self, code: Code, done: int, count: int) -> None:
        def run_part(workspace: Workspace, part: range, stop_if_abandoned: Callable[[], None]) -> None:
            def serve() -> None:
                stop_if_abandoned()
                self._serve(workspace, _TUNED_FUEL)

            workspace.run(code, part.start, part.stop, _TUNED_FUEL, serve)
            if workspace.context.fault:
                raise self._report(workspace)

        workspaces = self.program.workspaces
        workspaces += [Workspace(self.program.plan) for _ in range(count - len(workspaces))]
        for workspace in workspaces[1:count]:
            workspace.prepare(self.setup.geometry, self.scalars, self.setup.addresses, _clock.time)
        for workspace in workspaces[:count]:
            workspace.context.threads = count
        size = self._whole_vectors(code, (self.positions - done) / count / _PARTS_PER_THREAD)
        parts = [range(first, min(first + size, self.positions)) for first in range(done, self.positions, size)]
        Team(parts, run_part).run(workspaces[:count])
