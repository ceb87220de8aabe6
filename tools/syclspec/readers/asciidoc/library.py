"""The AsciiDoc files under one root, and the larger documents that they are part of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from syclspec.model import Document, Format, Line
from syclspec.readers.asciidoc.attributes import Attributes
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.document import to_document
from syclspec.readers.asciidoc.inline.marks import RESERVED, escape
from syclspec.readers.asciidoc.links import Links
from syclspec.readers.asciidoc.parser import parse
from syclspec.readers.asciidoc.tree import Tree
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import MAX_NESTING, Refused, read_source
from syclspec.settings import load_settings

_INCLUDED_NAME = re.compile(r"include::(?:[^\[\n/}]*+[/}])*+([^\[\n]*+)")


class Library:
    """Reads each file once, so make a new one after files have changed. Reading raises `Refused` for a bad file."""

    def __init__(self, root: Path) -> None:
        self._root = root
        table = load_settings(root).table("asciidoc-attributes")
        self._locked = {name.lower(): escape(RESERVED.sub("", table.get(name, str, ""))) for name in table.values}
        self._lines: dict[Path, list[Line]] = {}
        self._trees: dict[Path, tuple[Tree, Tree | None]] = {}
        self._includers: dict[Path, Mapping[str, list[Path]]] = {}
        self._alone: dict[Path, Tree] = {}

    def read(self, path: Path) -> Document:
        return to_document(self.tree(path), self.links(path))

    def tree(self, path: Path) -> Tree:
        return self._parsed(path)[0]

    def links(self, path: Path) -> Links:
        return Links(*self._parsed(path), self.tree)

    def _parsed(self, path: Path) -> tuple[Tree, Tree | None]:
        if path not in self._trees:
            if book := self.book_of(path):
                self._trees[path] = self._parse(path, book.included[path.resolve()], book.partial), book
            else:
                self._trees[path] = self._parse_alone(path), None
        return self._trees[path]

    def _parse(self, path: Path, inherited: Mapping[str, str], partial: bool) -> Tree:
        return parse(path, Context(self._root, Attributes(path, inherited, self._locked), partial), self._lines)

    def _parse_alone(self, path: Path) -> Tree:
        if path not in self._alone:
            self._alone[path] = self._parse(path, {}, partial=False)
        return self._alone[path]

    def book_of(self, path: Path) -> Tree | None:
        """The outermost document that includes the file."""
        # A name in an include is only a hint: the attributes in its path, and conditions, are settled by parsing.
        found = [path]
        for inner in found:
            found += [outer for outer in self._may_include(inner) if outer not in found][: MAX_NESTING - len(found)]
        for outer in reversed(found[1:]):
            with suppress(Refused):
                if path.resolve() in (tree := self._parse_alone(outer)).included:
                    return tree
        return None

    def _may_include(self, path: Path) -> Iterator[Path]:
        """The documents, in the file's folder and those above it, with an include that ends in its name."""
        for folder in path.parents:
            if not folder.is_relative_to(self._root):
                return
            if folder not in self._includers:
                self._includers[folder] = self._scan(folder)
            yield from self._includers[folder].get(path.name, ())

    def _scan(self, folder: Path) -> Mapping[str, list[Path]]:
        includers = defaultdict(list)
        for path in sorted(folder.glob("*.[aA]*")):
            if FORMATS.get(path.suffix.lower()) is Format.ASCIIDOC:
                with suppress(Refused):
                    for name in set(_INCLUDED_NAME.findall(read_source(path, self._root))):
                        includers[name].append(path)
        return includers
