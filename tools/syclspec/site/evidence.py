"""Condenses the results into what a page shows beside a requirement or an example."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from syclspec.lint.markers import find_markers
from syclspec.model import Example
from syclspec.results import Check, Device, Fingerprints, Matrix, Verdict, relative
from syclspec.site.page import Page, Target

Checks = Mapping[Device, Sequence[Check]]
_ORDER = {verdict: rank for rank, verdict in enumerate(Verdict)}


@dataclass(frozen=True, slots=True)
class Cell:
    """The verdict of some checks on one device. `prototype`: not the implementation's own doing."""

    verdict: Verdict
    prototype: bool = False

    @classmethod
    def of(cls, checks: Sequence[Check]) -> Cell:
        return cls(Verdict.of(checks), any(check.result and check.result.prototype for check in checks))


@dataclass(frozen=True, slots=True)
class Message:
    verdict: Verdict
    devices: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A cell for each device, by its label, that has anything to run."""

    cells: Mapping[str, Cell]
    messages: tuple[Message, ...] = ()

    @property
    def groups(self) -> list[tuple[Cell, list[str]]]:
        """The devices that agree, the worst verdict first."""
        devices: dict[Cell, list[str]] = defaultdict(list)
        for label, cell in self.cells.items():
            devices[cell].append(label)
        return sorted(devices.items(), key=lambda group: _ORDER[group[0].verdict]) or [(Cell(Verdict.NOT_RUN), [])]

    def without_passes(self) -> Verdicts:
        return Verdicts({label: cell for label, cell in self.cells.items() if cell.verdict is not Verdict.PASSED})


@dataclass(frozen=True, slots=True)
class Witness:
    """An example, or a test with all its parameters. Only an example has a `target`."""

    id: str
    cases: int
    target: Target | None
    verdicts: Verdicts

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.partition("::")[2] or Path(self.id).stem


@dataclass(frozen=True, slots=True)
class Coverage:
    verdicts: Verdicts
    witnesses: tuple[Witness, ...]


class Evidence:
    def __init__(self, root: Path, pages: Iterable[Page]) -> None:
        pages = list(pages)
        declared = {page.document.path: page.declared for page in pages}
        fingerprints = Fingerprints(root, lambda document: declared[document.path])
        self.matrix = Matrix(root, (page.document for page in pages), fingerprints)
        self._examples = {
            f"{path}::{example.id}": page.example(example.id)
            for page in pages
            for path in [relative(page.document.path, root)]
            for example in page.document.examples
        }
        self._root = root
        self._files_of: dict[str, set[Path]] = defaultdict(set)
        for page in pages:
            self._files_of[page.document.name].add(page.document.path)
        self._marked: dict[str, list[str]] = defaultdict(list)
        for marker in find_markers(root):
            self._marked[marker.id].append(f"{relative(marker.position.path, root)}::{marker.test}")
        names = Counter(device.name for device in self.matrix.devices)
        self.labels = {
            device: device.name if names[device.name] == 1 else f"{device.name} ({device.hardware})"
            for device in self.matrix.devices
        }

    def of_example(self, page: Page, example: Example) -> Verdicts:
        checks = self.matrix.example(page.document, example)
        return self._verdicts({device: [check] for device, check in checks.items()})

    def of_synopsis(self, page: Page) -> Verdicts:
        return self._verdicts({device: [check] for device, check in self.matrix.synopsis(page.document).items()})

    def of_requirement(self, page: Page, requirement_id: str) -> Coverage:
        full_id = page.requirement(requirement_id).anchor
        names = self.matrix.covering(full_id)
        # A test that has never run has no record, and is known only by its marker.
        marked = dict.fromkeys(self._marked.get(full_id, ()))
        names += [test for test in marked if not any(_is_within(name, test) for name in names)]
        checks = {device: self.matrix.checks(full_id, device) for device in self.labels} if names else {}
        if foreign := self._of_namesakes(page, names, checks):
            names = [name for name in names if name not in foreign]
            checks = {device: [check for check in its if check.id not in foreign] for device, its in checks.items()}
        by_witness: dict[str, dict[Device, list[Check]]] = defaultdict(lambda: defaultdict(list))
        for device, its_checks in checks.items():
            for check in its_checks:
                by_witness[_without_parameters(check.id)][device].append(check)
        witnesses = (
            Witness(name, cases, self._examples.get(name), self._verdicts(by_witness[name]))
            for name, cases in Counter(map(_without_parameters, names)).items()
        )
        return Coverage(Verdicts(self._cells(checks)), tuple(witnesses))

    def other_tests(self) -> dict[str, Verdicts]:
        """By file, the tests that name no requirement."""
        by_file: dict[str, dict[Device, list[Check]]] = defaultdict(lambda: defaultdict(list))
        for device in self.labels:
            for check in self.matrix.tests(device):
                if check.result and not check.result.covers:
                    by_file[check.result.path][device].append(check)
        return {path: Verdicts(self._cells(checks)) for path, checks in sorted(by_file.items())}

    def overall(self, parts: Iterable[Verdicts]) -> Verdicts:
        """Each device's worst verdict among the parts."""
        found: dict[str, set[Cell]] = {label: set() for label in self.labels.values()}
        for part in parts:
            for label, cell in part.cells.items():
                found[label].add(cell)
        return Verdicts(
            {
                label: min(cells, key=lambda cell: (_ORDER[cell.verdict], not cell.prototype))
                for label, cells in found.items()
                if cells
            }
        )

    def _of_namesakes(self, page: Page, names: Iterable[str], checks: Checks) -> set[str]:
        """Two versions of an extension share their ids, but what ran against one says nothing of the other."""
        others = {relative(path, self._root) for path in self._files_of[page.document.name] - {page.document.path}}
        results = (check.result for its_checks in checks.values() for check in its_checks if check.result)
        tests = {result.id for result in results if others.intersection(result.specs)}
        return tests | {name for name in names if name.partition("::")[0] in others}

    def _verdicts(self, checks: Checks) -> Verdicts:
        return Verdicts(self._cells(checks), self._messages(checks))

    def _cells(self, checks: Checks) -> dict[str, Cell]:
        return {self.labels[device]: Cell.of(its_checks) for device, its_checks in checks.items() if its_checks}

    def _messages(self, checks: Checks) -> tuple[Message, ...]:
        """Each device's first reason for its verdict. A stale result's reason is about other code."""
        devices: dict[tuple[Verdict, str], list[str]] = defaultdict(list)
        for device, its_checks in checks.items():
            verdict = Verdict.of(its_checks)
            reasons = (check.result.message for check in its_checks if check.result and check.verdict is verdict)
            if verdict is not Verdict.STALE and (reason := next(filter(None, reasons), None)):
                devices[verdict, reason].append(self.labels[device])
        return tuple(Message(verdict, tuple(labels), text) for (verdict, text), labels in devices.items())


def _is_within(check_id: str, marked: str) -> bool:
    """A marker stands on a test, a class or, with no name after the `::`, a whole file."""
    return f"{_without_parameters(check_id)}::".startswith(f"{marked.removesuffix('::')}::")


def _without_parameters(check_id: str) -> str:
    path, separator, name = check_id.partition("::")
    return path + separator + name.partition("[")[0]
