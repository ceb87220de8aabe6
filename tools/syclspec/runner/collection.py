"""Turns documents and test files into cases, one for each device."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from syclspec.model import Document, Example, Position
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import Refused
from syclspec.results import Language
from syclspec.runner.cases import CASE, Case, conformance_case, example_case, shown
from syclspec.runner.cxx.items import CxxProgram, read_test
from syclspec.runner.devices import Devices
from syclspec.runner.example import PythonExample
from syclspec.runner.imports import Imports
from syclspec.runner.plugin import CONFORMANCE
from syclspec.runner.project import Project, suggestion


class Collection:
    """`every_test` makes any test a conformance test. Else only one under conformance/, or that covers something."""

    def __init__(self, project: Project, devices: Devices, imports: Imports, *, every_test: bool) -> None:
        self.project, self.devices = project, devices
        self._imports, self._every_test = imports, every_test
        self._python = devices.of(Language.PYTHON)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if file_path.suffix.lower() in FORMATS:
            # The doctest plugin claims a .rst file too, when the command line names it.
            return [SpecFile.from_parent(parent, path=file_path, collection=self)]
        if file_path.suffix == ".cpp" and (self._in_suite(file_path) or parent.session.isinitpath(file_path)):
            return [CxxTestFile.from_parent(parent, path=file_path, collection=self)]
        return [] if not self._python and self._is_ours(file_path) else others

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        path = collector.path
        if not isinstance(collector, pytest.Module) or not self._is_ours(path):
            return (yield)
        self._imports.use(path.parent.resolve(), *self.project.prototype_folders(path.resolve()))
        try:
            return (yield)
        finally:
            self._imports.use()

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if len(self._python) > 1 and self._is_conformance_test(metafunc.definition):
            metafunc.parametrize("syclspec_device", self._python, indirect=True)

    @pytest.fixture(autouse=True)
    def syclspec_device(self, request: pytest.FixtureRequest) -> str | None:
        """The name of the device that this test runs on."""
        case: Case | None = request.node.stash.get(CASE, None)
        return case.device if case else None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and self._python and self._is_conformance_test(item):
            item.stash[CASE] = self._test_case(item)

    def name(self, name: str, device: str) -> str:
        """An item's name holds its device only where that tells it from another."""
        language = Language.of_device(device)
        return f"{name}[{device}]" if language is Language.CPP or len(self._python) > 1 else name

    def _test_case(self, item: pytest.Function) -> Case:
        name, device = item.nodeid.partition("::")[2], self._python[0]
        if (callspec := getattr(item, "callspec", None)) and "syclspec_device" in callspec.params:
            device = callspec.params["syclspec_device"]
            name = (
                name.removesuffix(f"[{device}]")
                if name.endswith(f"{item.originalname}[{device}]")
                else (name.removesuffix(f"-{device}]") + "]")
            )
        return conformance_case(
            self.project,
            Position(item.path, (item.location[1] or 0) + 1),
            name,
            device,
            covers=_marker_arguments(item, "covers"),
            requires=_marker_arguments(item, "requires"),
            options={},
            mistakes=_marker_mistakes(item),
        )

    def _in_suite(self, path: Path) -> bool:
        return CONFORMANCE in self.project.relative(path).split("/")

    def _is_ours(self, path: Path) -> bool:
        return self._every_test or self._in_suite(path)

    def _is_conformance_test(self, item: pytest.Item) -> bool:
        return self._is_ours(item.path) or item.get_closest_marker("covers") is not None


class _File(pytest.File):
    def __init__(self, *, collection: Collection, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._collection, self._project, self._devices = collection, collection.project, collection.devices


class SpecFile(_File):
    def collect(self) -> Iterator[pytest.Item]:
        document = self._project.document(self.path.parent.resolve() / self.path.name)
        for problem in document.problems:
            if problem.rule == "unreadable-file":
                raise self.CollectError(f"{shown(self.path)}:{problem.position.line}: {problem.message}")
        seen = set()
        for example in document.examples:
            language, where = example.code.language, f"{shown(example.position.path)}:{example.position.line}"
            if language not in tuple(Language):
                raise self.CollectError(f"{where}: an example is in python or cpp, and this is in `{language}`")
            if (example.id, language) in seen:
                raise self.CollectError(f"{where}: another {language} example has the id `{example.id}`")
            seen.add((example.id, language))
            for device in self._devices.of(Language(language)):
                name = self._collection.name(example.id, device)
                case = example_case(self._project, *self._at_home(document, example), device)
                if language == Language.CPP:
                    yield CxxProgram.from_parent(
                        self, name=name, case=case, lines=example.code.lines, cxx=self._devices.cxx
                    )
                else:
                    yield PythonExample.from_parent(self, name=name, case=case, code=example.code)

    def _at_home(self, document: Document, example: Example) -> tuple[Document, Example]:
        """An example that comes with an included spec is that spec's, and needs its macro and its prototype."""
        source = example.position.path
        if source == document.path or source.suffix.lower() not in FORMATS:
            return document, example
        home = self._project.document(source)
        same = (each for each in home.examples if each.position == example.position)
        return (home, next(same, example)) if home.extension else (document, example)


class CxxTestFile(_File):
    def collect(self) -> Iterator[pytest.Item]:
        for device in self._devices.of(Language.CPP):
            try:
                case, lines = read_test(self._project, self.path.resolve(), device)
            except Refused as error:
                raise self.CollectError(f"{shown(self.path)}:{error.line}: cannot read this file: {error}") from None
            name = self._collection.name("main", device)
            yield CxxProgram.from_parent(self, name=name, case=case, lines=lines, cxx=self._devices.cxx)


def _marker_arguments(item: pytest.Item, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(argument) for marker in item.iter_markers(name) for argument in marker.args))


def _marker_mistakes(item: pytest.Item) -> Iterator[str]:
    known = {line.partition(":")[0].partition("(")[0].strip() for line in item.config.getini("markers")}
    for marker in item.iter_markers():
        if marker.name not in known:
            yield f"`{marker.name}` is not a marker{suggestion(marker.name, known)}"
        elif marker.name in ("covers", "requires") and (marker.kwargs or not marker.args):
            yield f"`{marker.name}` takes one or more names, and no keywords"
