"""Finds the examples and conformance tests that a change touches."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from syclspec.diff.changes import Change, Topic
from syclspec.lint.project import Project
from syclspec.model import Document

_WORD = re.compile(r"\w+")


class Tests:
    """One spec's examples and tests, each given as pytest's id. `document` is None for a spec that is gone."""

    def __init__(self, project: Project, name: str, document: Document | None) -> None:
        self._project, self._name = project, name
        self._examples = [(self._id(document.path, each.id), each) for each in document.examples] if document else []
        self._markers = [(self._id(each.position.path, each.test), each) for each in project.markers.get(name, ())]
        self._patterns = [(test, marker.id) for test, marker in self._markers if "*" in marker.id]

    def touched_by(self, change: Change) -> tuple[str, ...]:
        """Those that cover a requirement, or that name a declaration."""
        if change.topic is Topic.REQUIREMENT:
            full = f"{self._name}.{change.name}"
            found = [*self._by_requirement[full], *(test for test, each in self._patterns if fnmatchcase(full, each))]
        else:
            # An operator is not named where it is used, but its class is. So is a destructor's.
            found = self._by_word[change.name.partition("::operator")[0].rpartition("::")[2].lstrip("~")]
        return tuple(dict.fromkeys(found))

    @cached_property
    def _by_requirement(self) -> defaultdict[str, list[str]]:
        tests = defaultdict(list)
        for test, example in self._examples:
            for covered in example.covers:
                tests[f"{self._name}.{covered.removeprefix(f'{self._name}.')}"].append(test)
        for covered, examples in self._project.covering(self._name).items():
            tests[covered] += (self._id(document.path, example.id) for document, example in examples)
        for test, marker in self._markers:
            tests[marker.id].append(test)
        return tests

    @cached_property
    def _by_word(self) -> defaultdict[str, list[str]]:
        sources = [(test, example.code.text) for test, example in self._examples]
        for test, marker in dict(self._markers).items():
            sources.append((test, "\n".join(self._project.lines(marker.position.path)[slice(*marker.lines)])))
        tests = defaultdict(list)
        for test, source in sources:
            for word in set(_WORD.findall(source)):
                tests[word].append(test)
        return tests

    def _id(self, path: Path, name: str) -> str:
        file = path.relative_to(self._project.root).as_posix()
        return f"{file}::{name}" if name else file
