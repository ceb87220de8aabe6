"""Runs a launch, one work-group after another, with a greenlet for each work-item."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any

import numpy as np
from greenlet import greenlet

from syclref.devices.base import Invocation
from syclref.devices.python.memory import LaunchMemory
from syclref.devices.python.positions import site_of
from syclref.devices.python.rewriting import with_hooks
from syclref.devices.python.work_item import Grid, PythonWorkItem, Wait
from syclref.errors import Fault, undefined_behavior
from syclref.intrinsics import running
from syclref.ir.nodes import Kernel
from syclref.ir.types import memory_scope

__tracebackhide__ = True


def run_launch(kernel: Kernel, invocation: Invocation, sub_group_size: int) -> None:
    body = invocation.in_python
    assert body is not None
    memory = LaunchMemory(kernel, invocation.captured, invocation.principal)
    grid = Grid(kernel, invocation.global_range, invocation.local_range or invocation.global_range, sub_group_size)
    groups = tuple(whole // part for whole, part in zip(grid.global_range, grid.local_range, strict=True))
    try:
        with with_hooks([*invocation.captured, *kernel.source.functions]), np.errstate(all="ignore"):
            for group_id in _ids(groups):
                memory.start_group()
                local_ids = enumerate(_ids(grid.local_range))
                items = (PythonWorkItem(grid, memory, group_id, local_id, index) for index, local_id in local_ids)
                if invocation.local_range is None:
                    for running.work_item in items:
                        running.work_item.run(body)
                else:
                    _run_group([_Member(item, body) for item in items], sub_group_size)
    finally:
        running.work_item = None
    memory.note_uses(invocation.command)


def _ids(extents: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Unlike itertools.product, this holds no list of a huge range."""
    *outer, last = extents
    return ((*prefix, index) for prefix in (_ids(tuple(outer)) if outer else [()]) for index in range(last))


class _Member:
    """A work-item of the running group. `wait` is None once it has finished."""

    def __init__(self, item: PythonWorkItem, body: Callable[[], None]) -> None:
        self.item = item
        self.wait: Wait | None = None
        self.fiber = greenlet(lambda _: item.run(body))
        self.fiber.gr_context = copy_context()  # which holds NumPy's error state

    def resume(self, result: Any = None) -> None:
        running.work_item = self.item
        self.wait = self.fiber.switch(result)


def _run_group(members: list[_Member], sub_group_size: int) -> None:
    try:
        for member in members:
            member.resume()
        while True:
            for first in range(0, len(members), sub_group_size):
                sub_group = members[first : first + sub_group_size]
                while any(member.wait and member.wait.group is memory_scope.sub_group for member in sub_group):
                    _release(sub_group)
            if not any(member.wait for member in members):
                return
            _release(members)
    finally:
        # A suspended greenlet is never collected, and holds on to all that the kernel captured.
        for member in members:
            if member.fiber:
                member.fiber.throw()


def _release(members: list[_Member]) -> None:
    leader, expected = next((member, member.wait) for member in members if member.wait)
    waits = []
    for member in members:
        wait = member.wait
        if wait is None or wait.position != expected.position:
            raise _divergence(leader, expected, member)
        if wait.must_be_uniform and np.asarray(wait.value).tobytes() != np.asarray(expected.value).tobytes():
            raise undefined_behavior(
                Fault.non_uniform_argument,
                f"{wait.must_be_uniform}: work-item {leader.item} passes {expected.value}, and work-item"
                f" {member.item} passes {wait.value}\n{site_of(wait.frames).quote()}",
            )
        waits.append(wait)
    is_barrier = isinstance(expected.value, tuple)
    types = [_common_type(column) for column in zip(*(w.value for w in waits), strict=True)] if is_barrier else None
    for member, wait in zip(members, waits, strict=True):
        member.resume(types if wait.lane is None else waits[wait.lane].value)


def _common_type(values: tuple[Any, ...]) -> type:
    samples = set(map(type, values))
    if any(issubclass(kind, np.generic) for kind in samples):
        return np.result_type(*(kind(0) for kind in samples)).type
    return max(samples, key=(bool, int, float).index)


def _divergence(leader: _Member, expected: Wait, other: _Member) -> undefined_behavior:
    if other.wait is None:
        instead = "has finished without reaching it"
    elif other.wait.position.calls == expected.position.calls:
        instead = "reaches it in another iteration of a loop"
    else:
        instead = f"waits at another\n{site_of(other.wait.frames).quote()}"
    group = expected.group.name.replace("_", "-")
    return undefined_behavior(
        Fault.divergence,
        f"work-item {leader.item} waits for its {group} at a group function\n{site_of(expected.frames).quote()}\n"
        f"but work-item {other.item} {instead}",
    )
