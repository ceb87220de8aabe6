"""Reads specifications, in reST or AsciiDoc, into the one model."""

from collections.abc import Iterable
from pathlib import Path

from syclspec.model import Document, Format, Position, Problem, Section
from syclspec.readers.derive import complete
from syclspec.readers.discovery import FORMATS, find_documents, find_roots
from syclspec.readers.source import Refused

__all__ = ["find_documents", "read_document", "read_documents"]


def read_documents(paths: Iterable[Path], root: Path | None = None) -> list[Document]:
    """Every document that is named, or that lies under a named folder."""
    return [read_document(path, its_root) for path, its_root in find_roots(paths, root).items()]


def read_document(path: Path, root: Path) -> Document:
    """A file that cannot be read gives an empty document with one problem. Positions hold absolute paths."""
    path = path.parent.resolve() / path.name
    markup = FORMATS[path.suffix.lower()]
    # Imported late, so that AsciiDoc never pays for docutils.
    if markup is Format.RST:
        from syclspec.readers.rst import read
    else:
        from syclspec.readers.asciidoc import read
    try:
        return complete(read(path, root.resolve()))
    except Refused as refusal:
        problem = Problem(Position(path, refusal.line), "unreadable-file", f"cannot read this file: {refusal}")
        return Document(path, markup, (Section(Position(path, 1), "", 0, ()),), problems=(problem,))
