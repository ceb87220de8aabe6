"""Reads AsciiDoc, as Asciidoctor does, with the file and line of everything in it."""

from pathlib import Path

from syclspec.model import Document
from syclspec.readers.asciidoc.library import Library

__all__ = ["Library", "read"]


def read(path: Path, root: Path) -> Document:
    """One document. To read several, share a `Library`, which parses the book that includes them only once."""
    return Library(root).read(path)
