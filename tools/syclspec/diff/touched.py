"""Finds the examples and conformance tests that a change touches."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from syclspec.diff.changes import Change, Topic
from syclspec.lint.markers import Marker
from syclspec.lint.project import Project
from syclspec.model import Document


def touched_tests(project: Project, name: str, document: Document | None, change: Change) -> tuple[str, ...]:
    """Those that cover a requirement, or the extension's own that name a declaration. Each is given as pytest's id."""
    find = _covering if change.topic is Topic.REQUIREMENT else _naming
    return tuple(dict.fromkeys(find(project, name, document, change.name)))


def _covering(project: Project, name: str, document: Document | None, requirement: str) -> Iterator[str]:
    full = f"{name}.{requirement}"
    for each in (*([document] if document else ()), *project.mentioning(full)):
        for example in each.examples:
            if full in example.covers or (each is document and requirement in example.covers):
                yield f"{each.path.relative_to(project.root).as_posix()}::{example.id}"
    yield from (_id(project, marker) for marker in project.markers.get(name, ()) if fnmatchcase(full, marker.id))


def _naming(project: Project, name: str, document: Document | None, qualified_name: str) -> Iterator[str]:
    # An operator is not named where it is used, but its class is.
    owner = qualified_name.partition("::operator")[0].rpartition("::")[2]
    word = re.compile(rf"\b{re.escape(owner)}\b")
    if document:
        path = document.path.relative_to(project.root).as_posix()
        yield from (f"{path}::{example.id}" for example in document.examples if word.search(example.code.text))
    for marker in project.markers.get(name, ()):
        if any(word.search(line) for line in project.lines(marker.position.path)[slice(*marker.lines)]):
            yield _id(project, marker)


def _id(project: Project, marker: Marker) -> str:
    path = marker.position.path.relative_to(project.root).as_posix()
    return f"{path}::{marker.test}" if marker.test else path
