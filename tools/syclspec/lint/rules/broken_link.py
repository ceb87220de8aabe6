"""A relative link to a file that does not exist, or to an id that the file lacks."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from syclspec.errors import suggestion
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Document, Format
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import unquoted


def check(subject: Subject) -> Iterator[Fault]:
    project = subject.project
    for reference in subject.document.references:
        if not reference.file:
            continue
        path = Path(os.path.normpath(subject.document.path.parent / reference.file))
        if not path.is_relative_to(project.root):  # What lies outside is not looked at.
            continue
        target = next(filter(os.path.exists, _spellings(path)), None)
        if target is None:
            yield Fault(reference.position, f"there is no file `{reference.file}`{_advice(subject, path)}")
        elif reference.anchor and target.suffix.lower() in FORMATS:
            known = _ids(project.document(target))
            if known and reference.anchor not in known:
                hint = suggestion(reference.anchor, known)
                yield Fault(reference.position, f"nothing in `{reference.file}` has the id `{reference.anchor}`{hint}")


def _spellings(path: Path) -> Iterator[Path]:
    for each in (path, Path(unquoted(str(path)))):
        yield each
        if each.suffix == ".html":  # A link to a page is good if the page has a source.
            yield from (each.with_suffix(suffix) for suffix in (*FORMATS, ".md"))


def _advice(subject: Subject, missing: Path) -> str:
    """A spec moves to another folder when its status changes, and leaves the links to it behind."""
    moved = subject.project.names.get(missing.stem) if missing.suffix in FORMATS else None
    return (
        f"; did you mean `{Path(os.path.relpath(moved[0], subject.document.path.parent)).as_posix()}`?" if moved else ""
    )


def _ids(document: Document) -> set[str]:
    names = {anchor.name for anchor in document.anchors}
    if document.format is Format.RST:
        written = (*names, *(section.title for section in document.sections))
        names.update("-".join(re.findall(r"[a-z0-9]+", name.lower())) for name in written)
        names.update(anchor.name.rpartition("#")[2] for anchor in document.anchors)  # As `convert` labels headings.
    return names | {f"{document.name}.{requirement.id}" for requirement in document.requirements}
