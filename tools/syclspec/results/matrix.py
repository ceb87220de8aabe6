"""The verdict of each example, test and requirement on each device."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from syclspec.model import Document, Example
from syclspec.results.fingerprints import Fingerprints
from syclspec.results.records import SYNOPSIS, Device, Language, Result, merge, relative
from syclspec.results.storage import load_project


class Verdict(StrEnum):
    """An outcome, or `stale`. Several checks together have the verdict that stands first here."""

    FAILED = "failed"
    STALE = "stale"
    EXPECTED_FAILURE = "expected-failure"
    PASSED = "passed"
    UNSUPPORTED = "unsupported"
    NOT_RUN = "not-run"

    @staticmethod
    def of(checks: Iterable[Check]) -> Verdict:
        found = {check.verdict for check in checks}
        return next((verdict for verdict in Verdict if verdict in found), Verdict.NOT_RUN)


@dataclass(frozen=True, slots=True)
class Check:
    """An example or a test on one device. `result` is None where nothing is recorded."""

    id: str
    verdict: Verdict
    result: Result | None = None


class Matrix:
    """Recorded results, held against the documents and test files as they are now."""

    def __init__(self, root: Path, documents: Iterable[Document], fingerprints: Fingerprints | None = None) -> None:
        """Merge the project's committed and local results. A damaged or newer file is a UsageError."""
        self._root = root
        self._fingerprints = fingerprints or Fingerprints(root)
        self._paths: dict[Path, str] = {}
        self._examples: dict[tuple[str, Language], tuple[Document, Example]] = {}
        self._covering: dict[tuple[str, Language], dict[str, None]] = defaultdict(dict)
        self._synopses: dict[str, Document] = {}
        self._hashes: dict[tuple[str, Language], str] = {}
        for document in documents:
            self._add(document)
        self._runs = {run.device: run for run in merge(load_project(root), self._is_current)}
        for device in self.devices:
            for result in self._test_results(device):
                for requirement in result.covers:
                    self._covering[requirement, device.language][result.id] = None

    @property
    def devices(self) -> list[Device]:
        """Each device that has results, `reference` first."""
        return sorted(self._runs, key=lambda device: not device.name.startswith("reference"))

    def example(self, document: Document, example: Example) -> dict[Device, Check]:
        """One form of an example, on each device of its language."""
        name, language = f"{self._paths[document.path]}::{example.id}", Language.of_example(example)
        return {device: self._check(name, device) for device in self.devices if device.language is language}

    def synopsis(self, document: Document) -> dict[Device, Check]:
        """Whether the prototype has the names that the document declares, on each device where that was asked."""
        name = f"{self._paths[document.path]}::{SYNOPSIS}"
        return {device: self._check(name, device) for device in self.devices if name in self._runs[device].results}

    def covering(self, requirement: str) -> list[str]:
        """The ids of its examples, run or not, and of the tests that have covered it on any device."""
        return list({name: None for language in Language for name in self._covering.get((requirement, language), ())})

    def checks(self, requirement: str, device: Device) -> list[Check]:
        """The examples and tests in the device's language that cover `<extension>.<requirement>`."""
        return [self._check(name, device) for name in self._covering.get((requirement, device.language), ())]

    def tests(self, device: Device) -> list[Check]:
        """Every conformance test that has a result, whether or not it covers a requirement."""
        return [self._check(result.id, device) for result in self._test_results(device)]

    def macros(self, device: Device) -> Mapping[str, int | None]:
        """A C++ implementation's feature-test macros: None if undefined, absent if never probed."""
        return self._runs[device].macros

    def _add(self, document: Document) -> None:
        path = self._paths[document.path] = relative(document.path, self._root)
        self._synopses[f"{path}::{SYNOPSIS}"] = document
        local = {requirement.id for requirement in document.requirements}
        for example in document.examples:
            name, language = f"{path}::{example.id}", Language.of_example(example)
            self._examples[name, language] = document, example
            for covered in example.covers:
                self._covering[f"{document.name}.{covered}" if covered in local else covered, language][name] = None

    def _test_results(self, device: Device) -> list[Result]:
        tests = [result for _, result in sorted(self._runs[device].results.items()) if result.is_test]
        present = {path for path in {result.path for result in tests} if (self._root / path).is_file()}
        return [result for result in tests if result.path in present]

    def _check(self, name: str, device: Device) -> Check:
        result = self._runs[device].results.get(name)
        if result is None:
            return Check(name, Verdict.NOT_RUN)
        return Check(name, Verdict(result.outcome) if self._is_current(device, result) else Verdict.STALE, result)

    def _is_current(self, device: Device, result: Result) -> bool:
        if result.is_test:
            return result.hash == self._fingerprints.test(result.path, result.specs)
        if result.id in self._synopses:
            return result.hash == self._fingerprints.synopsis(self._synopses[result.id])
        key = result.id, device.language
        if key not in self._hashes and key in self._examples:
            self._hashes[key] = self._fingerprints.example(*self._examples[key])
        return result.hash == self._hashes.get(key)
