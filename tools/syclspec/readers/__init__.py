"""Reads specifications, in reST or AsciiDoc, into the one model."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from syclspec.model import Document, Format, Position, Problem, Section
from syclspec.readers.derive import complete
from syclspec.readers.discovery import FORMATS, find_documents, find_roots
from syclspec.readers.source import Refused, sources_under

if TYPE_CHECKING:
    from syclspec.readers.asciidoc import Library

__all__ = ["Reader", "find_documents", "read_document", "read_documents"]


class Reader:
    """Reads the documents of one root, and parses a book that includes several of them only once."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.source = sources_under(self.root)
        self._library: Library | None = None

    def read(self, path: Path) -> Document:
        """A file that cannot be read gives an empty document with one problem. Positions hold absolute paths."""
        path = path.parent.resolve() / path.name
        markup = FORMATS[path.suffix.lower()]
        try:
            self.source(path)
            return complete(self._rst(path) if markup is Format.RST else self._asciidoc(path), self.root)
        except Refused as refusal:
            problem = Problem(Position(path, refusal.line), "unreadable-file", f"cannot read this file: {refusal}")
            return Document(path, markup, (Section(Position(path, 1), "", 0, ()),), problems=(problem,))

    # Each reader is imported late, so that neither format pays for the other.

    def _rst(self, path: Path) -> Document:
        from syclspec.readers import rst

        return rst.read(path, self.root)

    def _asciidoc(self, path: Path) -> Document:
        from syclspec.readers import asciidoc

        self._library = self._library or asciidoc.Library(self.root, self.source)
        return self._library.read(path)


def read_document(path: Path, root: Path) -> Document:
    return Reader(root).read(path)


def read_documents(paths: Iterable[Path], root: Path | None = None) -> list[Document]:
    """Every document that is named, or that lies under a named folder."""
    roots = find_roots(paths, root)
    readers = {each: Reader(each) for each in set(roots.values())}
    return [readers[its_root].read(path) for path, its_root in roots.items()]
