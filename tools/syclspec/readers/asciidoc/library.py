"""The AsciiDoc files under one root, and the books, or larger documents, that they are included in."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from syclspec.layout import is_inside
from syclspec.model import Document, Format
from syclspec.readers.asciidoc import skim
from syclspec.readers.asciidoc.attributes import Attributes
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.document import to_document
from syclspec.readers.asciidoc.inline.marks import escape, without_marks
from syclspec.readers.asciidoc.links import Links
from syclspec.readers.asciidoc.parser import parse
from syclspec.readers.asciidoc.preprocessor import Load, lines_of
from syclspec.readers.asciidoc.tree import Tree
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import MAX_NESTING, Refused, sources_under
from syclspec.settings import load_settings


class Library:
    """Reads each file once, so make a new one after files have changed. Reading raises `Refused` for a bad file."""

    def __init__(self, root: Path, read: Callable[[Path], str] | None = None) -> None:
        self.root = root
        read = read or sources_under(root)
        table = load_settings(root).table("asciidoc-attributes")
        self._locked = {name.lower(): escape(without_marks(table.get(name, str, ""))) for name in table.values}
        self._source = cache(lambda path: without_marks(read(path)))
        self._lines = cache(lambda path: lines_of(path, self._source(path)))
        self._settings = cache(lambda path: skim.setting_lines(path, self._source(path)))
        self._parsed = cache(lambda path: self._parse(path, self._lines))
        self._skimmed = cache(lambda path: self._parse(path, self._settings))
        self._includers_above = cache(self._scan_upwards)
        self._ids_in_book = cache(self._skim_ids)
        self._links: dict[Path, Links] = {}

    def read(self, path: Path) -> Document:
        """The model of a document. Its book is only skimmed, unless that leaves a cross reference open."""
        book = self._book_of(path, self._skimmed)
        if book and (ids := self._ids_in_book(book.path)) is not None:
            chapter = self._parse(path, self._lines, book)
            document = to_document(Links(chapter, book, self.tree))
            own = tuple(
                one for one in document.references if one.file or one.anchor in chapter.targets or one.anchor not in ids
            )
            if all(one.file or one.anchor in chapter.targets for one in own):
                return document._replace(references=own)
        return to_document(self.links(path))

    def links(self, path: Path) -> Links:
        """A document's tree with all of its book, as rendering needs them."""
        if path not in self._links:
            book = self.book_of(path)
            tree = self._parse(path, self._lines, book) if book else self._parsed(path)
            self._links[path] = Links(tree, book, self.tree)
        return self._links[path]

    def tree(self, path: Path) -> Tree:
        return self.links(path).tree

    def book_of(self, path: Path) -> Tree | None:
        """The outermost document that includes the file."""
        return self._book_of(path, self._parsed)

    def _parse(self, path: Path, load: Load, book: Tree | None = None) -> Tree:
        attributes = Attributes(path, book.included[path.resolve()] if book else {}, self._locked)
        return parse(path, Context(self.root, attributes, partial=bool(book and book.partial)), load)

    def _skim_ids(self, book: Path) -> skim.WrittenIds | None:
        """`None` if the book cannot be skimmed."""
        sources = []
        for file in (book, *self._skimmed(book).includes):
            with suppress(Refused):
                if skim.selects_lines(self._settings(file)):
                    return None
                sources.append(self._source(file))
        return skim.WrittenIds(sources)

    def _book_of(self, path: Path, tree_of: Callable[[Path], Tree]) -> Tree | None:
        # A name in an include is only a hint: the attributes in its path, and conditions, are settled by parsing.
        found = [path]
        for inner in found:
            found += [outer for outer in self._may_include(inner) if outer not in found][: MAX_NESTING - len(found)]
        trees = map(tree_of, reversed(found[1:]))
        return next((tree for tree in trees if path.resolve() in tree.included), None)

    def _may_include(self, path: Path) -> Iterator[Path]:
        """The documents, in the file's folder and those above it, with an include that ends in its name."""
        for includers in self._includers_above(path.parent):
            yield from includers.get(path.name, ())

    def _scan_upwards(self, folder: Path) -> list[Mapping[str, list[Path]]]:
        if not is_inside(folder, self.root):
            return []
        return [self._scan(folder), *(self._includers_above(folder.parent) if folder != self.root else ())]

    def _scan(self, folder: Path) -> Mapping[str, list[Path]]:
        includers = defaultdict(list)
        for path in sorted(folder.iterdir(), key=str) if os.access(folder, os.R_OK) else ():
            if FORMATS.get(path.suffix.lower()) is Format.ASCIIDOC:
                with suppress(Refused):
                    for name in skim.included_names(self._source(path)):
                        includers[name].append(path)
        return includers
