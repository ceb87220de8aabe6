"""The `cxx` devices of one run: opens each when it is first needed, and starts its builds ahead of their turn."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from syclspec.errors import UsageError
from syclspec.model import Line
from syclspec.results.fingerprints import digest
from syclspec.runner.cases import Case
from syclspec.runner.cxx.cache import Cache
from syclspec.runner.cxx.compiler import Compiler
from syclspec.runner.cxx.implementation import Implementation
from syclspec.runner.cxx.program import Program
from syclspec.runner.cxx.schedule import Schedule
from syclspec.runner.cxx.support import needed_prototypes
from syclspec.runner.cxx.toolchain import find_toolchain
from syclspec.runner.processes import ProcessGroups
from syclspec.runner.project import Project


class CxxDevices:
    def __init__(self, project: Project, groups: ProcessGroups, limit: float, cache: Path) -> None:
        self._project, self._groups, self._limit = project, groups, limit
        self._cache = Cache(cache)
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._pool = ThreadPoolExecutor(self._cores)
        self._opened: dict[str, Implementation | str] = {}
        self._schedules: dict[str, Schedule] = {}

    def implementation(self, name: str) -> Implementation:
        """Raises UsageError, with the cause and the cure, if there is none that works."""
        if name not in self._opened:
            try:
                toolchain = find_toolchain(name, self._project.settings)
                self._opened[name] = Implementation(name, Compiler(toolchain, self._cache, self._groups, self._limit))
            except (UsageError, OSError) as error:
                self._opened[name] = str(error)
        if isinstance(opened := self._opened[name], str):
            raise UsageError(opened)
        return opened

    def macros(self, name: str) -> dict[str, int | None]:
        extensions = (document.extension for document in self._project.read)
        return self.implementation(name).macros(each.macro for each in extensions if each and each.macro)

    def program(self, case: Case, lines: tuple[Line, ...]) -> Program:
        """Ends the case instead, as pytest's `skip` and `fail` do, if it is not to be built."""
        try:
            implementation = self.implementation(case.device)
        except UsageError as error:
            pytest.skip(str(error))
        prototypes = needed_prototypes(case, implementation, self._project)
        return Program(lines, case.position.path.parent, case.directions, prototypes)

    def schedule(
        self, name: str, upcoming: Iterable[tuple[Case, tuple[Line, ...]]], shared_run: str | None
    ) -> Schedule:
        """The first call for a device starts all of its upcoming cases.

        The workers of a `shared_run` do not know which cases they will get. So the first of them on a machine checks
        all, in shared builds, and the others wait for it and then find the answers in the cache.
        """
        if name not in self._schedules:
            schedule = self._schedules[name] = Schedule(self.implementation(name), self._pool, self._cores)
            programs = self._programs(name, upcoming)
            if shared_run is None:
                schedule.start(programs)
            else:
                with self._cache.locked(digest(shared_run, name)) as folder:
                    if not (folder / "done").exists():
                        schedule.start(programs)
                        schedule.wait()
                        (folder / "done").touch()
        return self._schedules[name]

    def _programs(self, name: str, cases: Iterable[tuple[Case, tuple[Line, ...]]]) -> Iterator[Program]:
        for case, lines in cases:
            with suppress(pytest.skip.Exception, pytest.fail.Exception):
                if case.device == name and not case.mistakes:
                    yield self.program(case, lines)

    def close(self) -> None:
        """Drop what has not started. What has ends at once, since closing the process groups kills its commands."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._schedules:
            self._cache.drop_unused()
