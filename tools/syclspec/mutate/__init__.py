"""Tells whether the examples and tests would notice a wrong prototype: `syclspec run --mutate` as a function."""

import gc
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.lint.findings import Finding, Severity
from syclspec.mutate.campaign import Campaign
from syclspec.mutate.prototypes import Prototype, find_prototypes
from syclspec.mutate.trials import Conditions
from syclspec.runner.session import preload
from syclspec.settings import find_root


@dataclass(frozen=True, slots=True)
class Score:
    """`findings` are the mutants that survive or, if no case passes, the one complaint that says so."""

    name: str
    cases: int
    mutants: int
    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        if not self.cases:
            return f"{self.name}: untested"
        return f"{self.name}: {self.mutants - len(self.findings)} of {self.mutants} mutants caught"


def mutate(
    paths: Sequence[Path],
    devices: Sequence[str] = (),
    *,
    root: Path | None = None,
    keyword: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
) -> list[Score]:
    """The paths choose the prototypes. Their cases come from the whole project."""
    projects = defaultdict(list)
    for prototype in find_prototypes(paths, root):
        projects[find_root(prototype.spec, root)].append(prototype)
    if not projects:
        raise UsageError(f"there is no spec with a Python prototype in {', '.join(map(str, paths))}")
    preload()
    gc.freeze()  # A collection in a trial would otherwise copy every page that it inherits.
    scores = []
    for its_root, prototypes in projects.items():
        campaign = Campaign(Conditions(its_root, devices, keyword), prototypes, timeout)
        scores += _scores(campaign, prototypes, keyword, jobs or os.process_cpu_count() or 1)
    return scores


def _scores(campaign: Campaign, prototypes: list[Prototype], keyword: str | None, jobs: int) -> list[Score]:
    tested = [each for each in prototypes if campaign.cases_of(each)]
    counts, findings = Counter[Prototype](), defaultdict(list)
    for prototype, mutant, is_caught in campaign.verdicts(tested, jobs):
        counts[prototype] += 1
        print("." if is_caught else "S", end="", file=sys.stderr, flush=True)
        if not is_caught:
            where = mutant.position
            findings[prototype].append(Finding(where.path, where.line, "survived", Severity.WARNING, mutant.change))
    print(file=sys.stderr)
    for prototype in counts:
        campaign.confirm(prototype)
    for prototype in set(prototypes).difference(tested):
        chosen = f" that matches `{keyword}`" if keyword else ""
        complaint = f"no example or test of this prototype{chosen} passes on these devices, so any mutant would survive"
        findings[prototype].append(Finding(prototype.spec, 1, "untested", Severity.WARNING, complaint))
    return [
        Score(each.name, len(campaign.cases_of(each)), counts[each], tuple(sorted(findings[each])))
        for each in prototypes
    ]
