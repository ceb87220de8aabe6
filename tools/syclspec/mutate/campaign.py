"""Tries every mutant of one project's prototypes, several at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from multiprocessing.connection import wait

from syclspec.errors import UsageError
from syclspec.model import Position
from syclspec.mutate.mutants import Mutant, mutants_of
from syclspec.mutate.prototypes import Prototype
from syclspec.mutate.trials import Conditions, Observations, Plan, Trial
from syclspec.runner.session import Ending

# A mutant hangs if a case takes this many times as long as the slowest did without it, and the margin besides.
_SLOWDOWN = 5
_MARGIN_SECONDS = 5.0


class Campaign:
    def __init__(self, conditions: Conditions, prototypes: Sequence[Prototype], timeout: float | None) -> None:
        """Runs the cases without a mutant, and refuses if they fail."""
        self._conditions, self._timeout = conditions, timeout
        self._catchers: dict[Prototype, dict[str, list[Position]]] = defaultdict(lambda: defaultdict(list))
        self._baseline = self._unmutated(
            Plan(prototypes, [conditions.root], timeout), "the run must pass before any mutant can be judged"
        )

    def confirm(self, prototype: Prototype) -> None:
        """A test that has come to fail for another reason catches every mutant, so rule that out."""
        cases = self.cases_of(prototype)
        backwards = [case for case in reversed(self._baseline.cases[prototype]) if case in cases]
        self._unmutated(
            self._plan(prototype, backwards),
            f"the tests of {prototype.name} fail with no mutant too: they depend on their order, or a file has changed",
        )

    def _unmutated(self, plan: Plan, complaint: str) -> Observations:
        trial = Trial(self._conditions, plan)
        try:
            trial.connection.poll(None)
        finally:
            observed, output = trial.finish()
        if not observed.is_sound or observed.ending is Ending.COULD_NOT_RUN:
            raise UsageError(f"{complaint}:\n{output.rstrip()}")
        return observed

    def cases_of(self, prototype: Prototype) -> list[str]:
        """The quickest first. Empty if none of them passes, since then none can catch anything."""
        seconds = self._baseline.seconds
        cases = self._baseline.cases[prototype] if prototype in self._baseline.exercised else []
        return sorted((case for case in cases if case in seconds), key=seconds.__getitem__)

    def verdicts(self, prototypes: Sequence[Prototype], jobs: int) -> Iterator[tuple[Prototype, Mutant, bool]]:
        """Each mutant, and whether it is caught, as they come."""
        waiting = ((each, mutant) for each in prototypes for path in each.sources for mutant in mutants_of(path))
        running: dict[Trial, tuple[Prototype, Mutant]] = {}
        try:
            while True:
                while len(running) < jobs and (entry := next(waiting, None)):
                    prototype, mutant = entry
                    plan = self._plan(prototype, self._likeliest_first(prototype, mutant.position), mutant)
                    running[Trial(self._conditions, plan)] = entry
                if not running:
                    return
                over = wait([trial.connection for trial in running], timeout=1)
                for trial in [trial for trial in running if trial.connection in over or _is_stuck(trial)]:
                    prototype, mutant = running.pop(trial)
                    yield prototype, mutant, self._is_caught(prototype, mutant, trial.finish()[0])
        finally:
            for trial in running:
                trial.finish()

    def _likeliest_first(self, prototype: Prototype, here: Position) -> list[str]:
        catchers = self._catchers[prototype]

        def promise(case: str) -> tuple[float, int]:
            """The case that caught a mutant nearby is the likeliest to catch this one."""
            caught = catchers.get(case, ())
            distances = (abs(each.line - here.line) for each in caught if each.path == here.path)
            return min(distances, default=float("inf")), -len(caught)

        return sorted(self.cases_of(prototype), key=promise)

    def _plan(self, prototype: Prototype, cases: list[str], mutant: Mutant | None = None) -> Plan:
        limit = self._timeout or _SLOWDOWN * max(self._baseline.seconds[case] for case in cases) + _MARGIN_SECONDS
        files = dict.fromkeys(self._baseline.files[case] for case in cases)
        return Plan([prototype], list(files), limit, mutant, {case: rank for rank, case in enumerate(cases)})

    def _is_caught(self, prototype: Prototype, mutant: Mutant, observed: Observations) -> bool:
        if observed.first_failure:
            self._catchers[prototype][observed.first_failure].append(mutant.position)
        return observed.ending is not Ending.CLEAN


def _is_stuck(trial: Trial) -> bool:
    """The runner limits each case and each import, but cannot interrupt native code while it collects."""
    plan = trial.plan
    return plan.timeout is not None and trial.age > plan.timeout * (len(plan.ranks) + len(plan.paths))
