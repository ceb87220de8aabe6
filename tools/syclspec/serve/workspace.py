"""The served project as it was last read: what has changed, what must run again, and what is wrong."""

from collections.abc import Iterator, Set
from pathlib import Path

from syclspec.layout import CONFORMANCE
from syclspec.lint import lint_documents
from syclspec.model import Document
from syclspec.readers import Reader, find_documents
from syclspec.results import SYNOPSIS, Fingerprints, Language, Matrix, Result, Verdict, prototype_of, relative
from syclspec.runner.expectations import FILE as EXPECTATIONS
from syclspec.serve.server import Notice
from syclspec.serve.workers import Job


class Workspace:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._documents: dict[Path, Document] = {}
        self._examples: dict[Path, list[tuple[str, str]]] = {}

    @property
    def included(self) -> set[Path]:
        return {path for document in self._documents.values() for path in document.includes}

    def refresh(self, saved: Set[Path]) -> set[Path]:
        """Reads what has changed. Returns the documents with an example that is not as it was."""
        reader, known = Reader(self._job.root), self._documents
        self._documents = {
            path: known[path]
            if path in known and saved.isdisjoint((path, *known[path].includes))
            else reader.read(path)
            for path in find_documents([self._job.source])
        }
        hashes, before = Fingerprints(self._job.root), self._examples
        self._examples = {
            path: [(example.id, hashes.example(document, example)) for example in document.examples]
            for path, document in self._documents.items()
        }
        for path, document in self._documents.items():
            if document.examples or prototype_of(path, Language.PYTHON).is_file():
                self._examples[path].append((SYNOPSIS, hashes.synopsis(document)))
        return {path for path, examples in self._examples.items() if examples and examples != before.get(path)}

    def findings(self) -> list[Notice]:
        root = self._job.root
        return [
            Notice(found.severity, relative(found.path, root), found.line, f"{found.rule}: {found.message}")
            for found in lint_documents(self._documents.values(), root)
        ]

    def failures(self) -> list[Notice]:
        return [
            Notice("failed", result.path, result.line, f"{result.id.partition('::')[2]} on {device}", result.message)
            for device, result in self._results(Verdict.FAILED)
        ]

    def tests_to_run(self, saved: Set[Path]) -> set[Path]:
        if saved <= self._documents.keys():
            return set()
        if self._job.root / EXPECTATIONS in saved:
            return {self._job.source, self._job.root / CONFORMANCE}
        stale = {self._job.root / result.path for _, result in self._results(Verdict.STALE) if result.is_test}
        in_suite = {path for path in saved if path.suffix == ".cpp" and CONFORMANCE in path.parts}
        return stale | in_suite | {path for path in saved if path.match("test_*.py")}

    def _results(self, verdict: Verdict) -> Iterator[tuple[str, Result]]:
        """Those with that verdict on the kinds of device that are served."""
        matrix = Matrix(self._job.root, self._documents.values())
        kinds = {name.partition(":")[0] for name in self._job.devices}
        served = [device for device in matrix.devices if device.name.partition(":")[0] in kinds]
        checks = [(device, check) for device in served for check in matrix.tests(device)]
        for document in self._documents.values():
            checks += matrix.synopsis(document).items()
            for example in document.examples:
                checks += matrix.example(document, example).items()
        for device, check in checks:
            if check.result and check.verdict is verdict and device in served:
                yield device.name, check.result
