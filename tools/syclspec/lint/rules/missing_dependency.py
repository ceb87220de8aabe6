"""An extension that uses the API of another in the project, and does not name it as a dependency."""

import re
from collections.abc import Iterator

from syclspec import cxx
from syclspec.lint.core import core
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.lint.uses import Use
from syclspec.model import Document, Position

EXTENSIONS_ONLY = True
_SHARED_NAMESPACES = ("info", "property", "device", "kernel", "queue", "platform", "context")
_UNQUALIFIED_TYPE = re.compile(r"(?<![\w:.])([a-z]\w+)(?:<| +[a-z]\w*\s*[,)(]|[&*]|(?<=_t)\b)")
_USING_DIRECTIVE = re.compile(r"\busing +namespace +(?:::)?(sycl::(?:ext|khr)[\w:]*)")
_UNQUALIFIED_CALL = re.compile(r"(?<![\w:.>])([a-z]\w{2,}+)[(<]")


def check(subject: Subject) -> Iterator[Fault]:
    accounted_for: set[str] | None = None
    for position, spelling, owners in sorted(_borrowings(subject), key=lambda borrowing: borrowing[0]):
        accounted_for = accounted_for or {subject.document.name, *subject.project.dependencies(subject.document)}
        names = sorted({owner.name for owner in owners})
        if accounted_for.isdisjoint(names):
            accounted_for.update(names)
            yield Fault(position, f"`{spelling}` comes from {' or '.join(names)}, which is not among the dependencies")


def _borrowings(subject: Subject) -> Iterator[tuple[Position, str, list[Document]]]:
    for use in subject.uses:
        if owners := _owners(subject, use):
            yield use.position, use.spelling, owners
    for code in subject.code:
        if code.declarations and code.namespaces:
            yield from _unqualified_types(subject, code)
        elif code.purpose is not cxx.Purpose.SYNOPSIS:
            yield from _unqualified_calls(subject, code)


def _owners(subject: Subject, use: Use) -> list[Document]:
    if len(use.path) == 1:
        is_own = use.path[0] in subject.declared_names
        return [] if is_own else [owner for owner, _ in subject.project.declarers(use.path[0])]
    if any(use.path[: len(each.path)] == each.path for name in use.names for each in subject.declared(name)):
        return []
    for index, name in enumerate(use.names):
        if name not in _SHARED_NAMESPACES:
            declarers = subject.project.declarers(*use.names[: index + 1])
            if owners := [owner for owner, each in declarers if use.path[: len(each.path)] == each.path]:
                return owners
    return []


def _unqualified_types(subject: Subject, code: cxx.Code) -> Iterator[tuple[Position, str, list[Document]]]:
    """Inside an extension's namespace, the types of its neighbours need no qualification."""
    scopes = {namespace.path[:length] for namespace in code.namespaces for length in range(2, len(namespace.path) + 1)}
    for match in _UNQUALIFIED_TYPE.finditer(code.source.words):
        name = match[1]
        if name not in subject.declared_names and name not in core().names:
            declarers = subject.project.type_declarers(name)
            if owners := [owner for owner, declaration in declarers if declaration.path[:-1] in scopes]:
                yield code.position_at(match.start()), name, owners


def _unqualified_calls(subject: Subject, code: cxx.Code) -> Iterator[tuple[Position, str, list[Document]]]:
    """After `using namespace`, an example needs no qualification either."""
    words = code.source.words
    scopes = {tuple(name.split("::")) for name in _USING_DIRECTIVE.findall(words)}
    if not scopes:
        return
    settled = code.own_names() | core().standard_names
    for match in _UNQUALIFIED_CALL.finditer(words):
        if (name := match[1]) not in settled and name not in subject.declared_names and name not in core().names:
            settled.add(name)
            declarers = subject.project.declarers(name)
            if owners := [owner for owner, declaration in declarers if declaration.path[:-1] in scopes]:
                yield code.position_at(match.start()), name, owners
