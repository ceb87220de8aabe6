"""Runs chosen cases in a process of their own, with a mutant or without, and records nothing."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pytest

from syclspec.mutate.mutants import Mutant
from syclspec.mutate.prototypes import Prototype
from syclspec.mutate.substitution import substitute
from syclspec.runner import session
from syclspec.runner.cases import CASE
from syclspec.runner.session import Ending
from syclspec.runner.synopsis import Synopsis


@dataclass(frozen=True, slots=True)
class Conditions:
    """What every trial of a project has in common."""

    root: Path
    devices: Sequence[str]
    keyword: str | None


@dataclass(slots=True)
class Observations:
    """What a trial has seen. Cases go by pytest's ids."""

    ending: Ending = Ending.FAILED
    first_failure: str | None = None
    # Whether the run came to its end with no failure in any case or file. Perhaps nothing passed, either.
    is_sound: bool = False
    seconds: dict[str, float] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    cases: dict[Prototype, list[str]] = field(default_factory=dict)
    # The prototypes of which an example or a test has passed.
    exercised: set[Prototype] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Plan:
    """The cases that concern `prototypes`, in `paths`. The lower its rank, the sooner a case runs."""

    prototypes: Sequence[Prototype]
    paths: Sequence[Path]
    timeout: float | None
    mutant: Mutant | None = None
    ranks: Mapping[str, int] = field(default_factory=dict)


class Trial:
    """Starts at once. It is over when `connection` is readable."""

    def __init__(self, conditions: Conditions, plan: Plan) -> None:
        self.plan, self._started = plan, time.monotonic()
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.connection, theirs = multiprocessing.Pipe(duplex=False)
        sys.stdout.flush()
        self._process = multiprocessing.get_context("fork").Process(
            target=lambda: theirs.send(_run(conditions, plan, self._log))
        )
        with theirs:
            self._process.start()

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    def finish(self) -> tuple[Observations, str]:
        """With the run's output. One that has crashed, or is not over yet, has failed."""
        with self.connection, self._log:
            try:
                observed = self.connection.recv() if self.connection.poll() else Observations()
            except EOFError:
                observed = Observations()
            self._process.kill()  # Its guard then ends whatever it has started.
            self._process.join()
            self._process.close()
            self._log.seek(0)
            return observed, "" if self.plan.mutant else self._log.read()


def _run(conditions: Conditions, plan: Plan, log: IO[str]) -> Observations:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log.fileno(), stream.fileno())
    if plan.mutant:
        substitute(plan.mutant)
    chooser = _Chooser(plan)
    chooser.observed.ending = session.run(
        plan.paths,
        conditions.devices,
        root=conditions.root,
        keyword=conditions.keyword,
        timeout=plan.timeout,
        pytest_arguments=["--syclspec-discard", *(["--exitfirst", "--tb=no"] if plan.mutant else [])],
        plugins=[chooser],
    )
    sys.stdout.flush()
    return chooser.observed


class _Chooser:
    """The pytest plugin that keeps to a plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self.observed = plan, Observations()
        self._exercises: dict[str, list[Prototype]] = {}

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            case = item.stash.get(CASE, None)
            if concerned := [each for each in self._plan.prototypes if case and each.concerns(case)]:
                self.observed.files[item.nodeid] = item.path
                self._exercises[item.nodeid] = [] if isinstance(item, Synopsis) else concerned
                for prototype in concerned:
                    self.observed.cases.setdefault(prototype, []).append(item.nodeid)
        chosen = [item for item in items if item.nodeid in self._exercises]
        items[:] = sorted(chosen, key=lambda item: self._plan.ranks.get(item.nodeid, 0))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.observed.is_sound = not session.testsfailed

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        observed = self.observed
        observed.seconds[report.nodeid] = observed.seconds.get(report.nodeid, 0) + report.duration
        if report.failed:
            observed.first_failure = observed.first_failure or report.nodeid
        elif report.passed and report.when == "call":
            observed.exercised.update(self._exercises[report.nodeid])
