"""A cross-reference to an id that does not exist."""

from collections.abc import Iterator

from syclspec.errors import suggestion
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Document, Format


def check(subject: Subject) -> Iterator[Fault]:
    document = subject.document
    is_rst = document.format is Format.RST
    known = _targets(document)
    for reference in document.references:
        name = reference.anchor
        if not name or reference.file or name in known:
            continue
        if is_rst and (name.lower() in known or _is_in_project(subject, name)):
            continue
        yield Fault(reference.position, f"nothing has the id `{name}`{suggestion(name, known)}")


def _targets(document: Document) -> set[str]:
    local = [each.id for items in (document.requirements, document.examples) for each in items]
    return {*(anchor.name for anchor in document.anchors), *local, *(f"{document.name}.{name}" for name in local)}


def _is_in_project(subject: Subject, label: str) -> bool:
    """Sphinx's labels belong to the whole project, and have no case."""
    if any(label in _targets(document) for document in subject.project.named(label.partition(".")[0])):
        return True
    documents = subject.project.mentioning(label.split()[0])
    return any(anchor.name.lower() == label.lower() for document in documents for anchor in document.anchors)
