"""Collects the files that pytest does not know: documents and C++ tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

from syclspec.model import Document, Example, Listing, Problem
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import Refused
from syclspec.results import SYNOPSIS, Language
from syclspec.runner.cases import example_case, shown
from syclspec.runner.cxx.items import CxxProgram, read_test
from syclspec.runner.devices import Devices
from syclspec.runner.example import PythonExample
from syclspec.runner.project import Project
from syclspec.runner.synopsis import Synopsis, synopsis_case


class _File(pytest.File):
    def __init__(self, *, project: Project, devices: Devices, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._project, self._devices = project, devices

    def _name(self, name: str, device: str) -> str:
        """An item's name holds its device only where that may tell it from another."""
        return name if self._devices.of(Language.PYTHON) == [device] else f"{name}[{device}]"


class SpecFile(_File):
    def collect(self) -> Iterator[pytest.Item]:
        document = self._project.document(self.path.parent.resolve() / self.path.name)
        if problem := next(_hiding_examples(document), None):
            raise self.CollectError(f"{shown(problem.position.path)}:{problem.position.line}: {problem.message}")
        seen = set()
        for example in document.examples:
            language, where = Language.of_example(example), f"{shown(example.position.path)}:{example.position.line}"
            if example.language_complaint:
                raise self.CollectError(f"{where}: {example.language_complaint}")
            if (example.id, language) in seen:
                raise self.CollectError(f"{where}: another {language} example has the id `{example.id}`")
            seen.add((example.id, language))
            for device in self._devices.of(language):
                name = self._name(example.id, device)
                case = example_case(self._project, *self._at_home(document, example), device)
                if language == Language.CPP:
                    yield CxxProgram.from_parent(
                        self, name=name, case=case, lines=example.code.lines, cxx=self._devices.cxx
                    )
                else:
                    yield PythonExample.from_parent(self, name=name, case=case, code=example.code)
        for device in self._devices.of(Language.PYTHON)[:1]:
            if synopsis := synopsis_case(self._project, document, device):
                yield Synopsis.from_parent(self, name=SYNOPSIS, case=synopsis)

    def _at_home(self, document: Document, example: Example) -> tuple[Document, Example]:
        """An example that comes with an included spec is that spec's, and needs its macro and its prototype."""
        for source in (example.position.path, (document.extension or example).position.path):
            if source != document.path and source.suffix.lower() in FORMATS:
                home = self._project.document(source)
                if home.extension:
                    return home, next((each for each in home.examples if each.position == example.position), example)
        return document, example


def _hiding_examples(document: Document) -> Iterator[Problem]:
    """The problems because of which an example would be passed over in silence."""
    blocks = (block for section in document.sections for block in section.blocks)
    marked = {block.position for block in blocks if isinstance(block, Listing) and block.role == "example"}
    lost = marked - {position for each in document.examples for position in (each.position, each.code.position)}
    return (problem for problem in document.problems if problem.rule == "unreadable-file" or problem.position in lost)


class CxxTestFile(_File):
    def collect(self) -> Iterator[pytest.Item]:
        for device in self._devices.of(Language.CPP):
            try:
                case, lines = read_test(self._project, self.path.resolve(), device)
            except Refused as error:
                raise self.CollectError(f"{shown(self.path)}:{error.line}: cannot read this file: {error}") from None
            name = self._name("main", device)
            yield CxxProgram.from_parent(self, name=name, case=case, lines=lines, cxx=self._devices.cxx)
