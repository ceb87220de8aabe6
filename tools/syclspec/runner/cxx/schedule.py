"""Checks many programs at once: from the cache, in shared builds, and on every core."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, wait

from syclspec.results.fingerprints import digest
from syclspec.runner.cxx.compiler import Build
from syclspec.runner.cxx.implementation import Implementation
from syclspec.runner.cxx.program import Program
from syclspec.runner.cxx.sharing import MEMBER_VARIABLE, Member, as_member, blamed, shared_source

_MOST_MEMBERS = 16

# Each program's build, and its number there.
Placement = Mapping[Program, tuple[Build, int]]


class Schedule:
    def __init__(self, implementation: Implementation, pool: Executor, cores: int) -> None:
        self._implementation, self._compiler = implementation, implementation.compiler
        self._pool, self._cores = pool, cores
        self._checks: dict[Program, Future[str | None]] = {}

    def complaint(self, program: Program) -> str | None:
        """What is wrong with a program, or None if it passes."""
        self.start([program])
        return self._checks[program].result() if program in self._checks else None

    def start(self, programs: Iterable[Program]) -> None:
        cache = self._compiler.cache
        waiting = [
            each for each in dict.fromkeys(programs) if each not in self._checks and not cache.get(self._key(each))
        ]
        shared: dict[Program, Future[Placement]] = {}
        for batch in self._batches(waiting):
            shared |= dict.fromkeys((member.program for member in batch), self._pool.submit(self._build_shared, batch))
        # The pool starts its tasks in order, so none of these can wait for a build that has no thread.
        for program in sorted(waiting, key=shared.__contains__):
            self._checks[program] = self._pool.submit(self._check, program, shared.get(program))

    def wait(self) -> None:
        wait(self._checks.values())

    def _key(self, program: Program) -> str:
        """Of a pass. It leaves out line numbers, so that an edit to the prose around an example costs nothing."""
        return digest(self._implementation.identity, program.prelude, program.code, program.flags, program.directions)

    def _batches(self, programs: Sequence[Program]) -> Iterator[list[Member]]:
        alike: dict[object, list[Member]] = defaultdict(list)
        for program in programs if len(programs) > self._cores else ():
            is_built = self._compiler.cached(program.source, program.flags)
            if not is_built and (member := as_member(program, self._implementation.standard_headers)):
                alike[member.prelude, program.flags].append(member)
        share = len(programs) / self._cores
        for members in alike.values():
            count = max(round(len(members) / share), math.ceil(len(members) / _MOST_MEMBERS))
            yield from (members[first::count] for first in range(count))

    def _build_shared(self, members: list[Member]) -> Placement:
        while len(members) > 1:
            flags = (*members[0].program.flags, *self._compiler.toolchain.sharing_flags)
            build = self._compiler.build(shared_source(members), flags)
            if build.succeeded:
                return {member.program: (build, number) for number, member in enumerate(members)}
            culprits = blamed(build.finished.output)
            members = [member for number, member in enumerate(members) if culprits and number not in culprits]
        return {}

    def _check(self, program: Program, shared: Future[Placement] | None) -> str | None:
        if shared and (placed := shared.result().get(program)):
            build, number = placed
            run = self._compiler.run(build, program.directions.args, {MEMBER_VARIABLE: str(number)})
            if program.complaint_about(run) is None:
                self._compiler.cache.put(self._key(program), build.headers)
                return None
        complaint, headers = program.check(self._compiler)
        if complaint is None and headers:
            self._compiler.cache.put(self._key(program), headers)
        return complaint
