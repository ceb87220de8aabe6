"""Lists of every kind, with their nesting and the blocks attached to their items."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from syclspec.model import Anchor, Line
from syclspec.readers.asciidoc.attributes import whole_number
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.inline.macros import ID
from syclspec.readers.asciidoc.inline.marks import Kind, enclose, mark
from syclspec.readers.asciidoc.metadata import read_entry_or_comment, read_meta
from syclspec.readers.asciidoc.syntax import (
    ATTRIBUTE_ENTRY,
    BLOCK_TITLE,
    fence_kind,
    is_attribute_line,
    is_line_comment,
)
from syclspec.readers.asciidoc.tree import NO_META, Block, Item, List, ListKind, Meta, Paragraph, Text

if TYPE_CHECKING:
    from syclspec.readers.asciidoc.blocks import BlockParser

_ITEM = re.compile(
    r"(?:[ \t]*+(?:(?P<unordered>-|\*++|\u2022)|(?P<dots>\.++)|(?P<arabic>[0-9]++)\.|(?P<loweralpha>[a-z])\."
    r"|(?P<upperalpha>[A-Z])\.|(?P<lowerroman>[ivx]++)\)|(?P<upperroman>[IVX]++)\))|(?P<callout><(?:[0-9]++|\.)>))"
    r"[ \t]++"
)
_TERM_END = re.compile(r"(::::|:::|::|;;)(?:$|[ \t]++)")
_LEADING_ANCHOR = re.compile(rf"\[\[({ID})\]\]")
_NUMBERINGS = ("arabic", "loweralpha", "lowerroman", "upperalpha", "upperroman")
_CHECKBOXES = {"[ ] ": "\u2610 ", "[x] ": "\u2611 ", "[*] ": "\u2611 "}


class Marker(NamedTuple):
    """The start of an item. The items of one list have the same `key`."""

    kind: ListKind
    key: str
    text: str
    label: str = ""


def match_item(text: str) -> Marker | None:
    starts_with_word = text[:2].isalpha() and text[0] not in "ivxIVX"
    if not starts_with_word and (match := _ITEM.match(text)):
        group = match.lastgroup or ""
        kind = ListKind(group) if group in ("unordered", "callout") else ListKind.ORDERED
        return Marker(
            kind, match[group] if group in ("unordered", "dots") else group, text[match.end() :], match[group]
        )
    if ("::" in text or ";;" in text) and not text.startswith("//"):
        text = text.lstrip()
        if match := _TERM_END.search(text, 1):
            return Marker(ListKind.DESCRIPTION, match[1], text[match.end() :], text[: match.start()])
    return None


class ListReader:
    """Reads one list. `enclosing` has the keys of the lists that it stands in."""

    def __init__(self, parser: BlockParser, cursor: Cursor, first: Marker, enclosing: tuple[str, ...]) -> None:
        self._parser = parser
        self._context = parser.context
        self._cursor = cursor
        self._first = first
        self._keys = (*enclosing, first.key)

    def read(self, line: Line, meta: Meta) -> List:
        items = []
        with self._parser.nested(line):
            while (start := self._next_item()) is not None:
                items.append(self._item(*start))
        if meta.style == "qanda" and self._first.kind is ListKind.DESCRIPTION:
            return List(line.position, meta, ListKind.ORDERED, tuple(map(_question, items)))
        key, label = self._first.key, self._first.label
        by_depth = _NUMBERINGS[(len(key) - 1) % len(_NUMBERINGS)] if key[0] == "." else "arabic"
        numbering = next((name for name in (meta.style, key) if name in _NUMBERINGS), by_depth)
        number = whole_number(meta.attributes.get("start", label if key == "arabic" else ""), 1)
        return List(line.position, meta, self._first.kind, tuple(items), numbering, number)

    def _after_blanks(self) -> tuple[Line | None, int]:
        blanks = 0
        while (line := self._cursor.peek(blanks)) is not None and not line.text:
            blanks += 1
        return line, blanks

    def _next_item(self) -> tuple[Line, Marker] | None:
        line, blanks = self._after_blanks()
        marker = line and match_item(line.text)
        if not line or not marker or marker.key != self._first.key:
            return None
        self._cursor.index += blanks + 1
        return line, marker

    def _item(self, first: Line, marker: Marker) -> Item:
        line, terms = first, []
        if marker.kind is ListKind.DESCRIPTION:
            terms.append(self._term(line, marker.label))
            while not marker.text and (start := self._next_item()):
                line, marker = start
                terms.append(self._term(line, marker.label))
        text = marker.text
        if marker.kind is ListKind.UNORDERED and text[:4] in _CHECKBOXES:
            text = _CHECKBOXES[text[:4]] + text[4:]
        lines = [Line(line.position, text)] if text else []
        if not text:
            self._skip_to_description()
        lines += (Line(more.position, more.text.lstrip()) for more in self._parser.paragraph_lines(self._cursor, None))
        blocks: list[Block] = []
        if lines:
            blocks.append(Paragraph(lines[0].position, NO_META, self._parser.paragraph_text(lines, NO_META)))
        while self._attach(blocks):
            pass
        return Item(first.position, tuple(terms), tuple(blocks))

    def _term(self, line: Line, written: str) -> Text:
        """An anchor at the start of a term has the term for its text."""
        if anchor := _LEADING_ANCHOR.match(written):
            label = self._context.text([Line(line.position, written[anchor.end() :].lstrip())])
            self._context.register([Anchor(line.position, anchor[1])], label)
            return label._replace(source=mark(Kind.ANCHOR, anchor[1], "") + label.source)
        return self._context.text([Line(line.position, written)])

    def _skip_to_description(self) -> None:
        line, blanks = self._after_blanks()
        if line is not None and line.text != "+" and not (is_attribute_line(line.text) or fence_kind(line.text)):
            self._cursor.index += blanks

    def _attach(self, blocks: list[Block]) -> bool:
        """Adds the next block to an item's blocks, if it belongs there."""
        cursor = self._cursor
        line, blanks = self._after_blanks()
        if line is None:
            return False
        if not blanks and is_line_comment(line.text):
            return read_entry_or_comment(self._context, cursor, line)
        if line.text == "+":
            # After a blank line, it continues the item of the outermost list.
            if blanks and len(self._keys) > 1:
                return False
            cursor.index += blanks + 1
            if not self._continues():
                return True
        elif self._belongs(line, blanks):
            cursor.index += blanks
        else:
            return False
        meta = read_meta(self._context, cursor)
        if (line := cursor.peek()) is None or self._is_sibling(line):
            return False
        # Only a blank line ends an indented block, whatever its lines look like.
        is_literal = (
            line.text[0] in " \t" and self._first.kind is not ListKind.DESCRIPTION and not match_item(line.text)
        )
        if block := self._parser.block(cursor, line, meta, () if is_literal else self._keys):
            blocks.append(block)
        return True

    def _continues(self) -> bool:
        """Whether a block follows a `+`. One blank line may stand between them."""
        line, blanks = self._after_blanks()
        return line is not None and blanks < 2 and line.text != "+"

    def _is_sibling(self, line: Line) -> bool:
        marker = match_item(line.text)
        return marker is not None and marker.key in self._keys

    def _belongs(self, line: Line, blanks: int) -> bool:
        """Whether a block is part of the item without a `+`: a nested list, an indented block, or adjacent text."""
        if marker := match_item(line.text):
            return marker.key not in self._keys and not (blanks and marker.kind is ListKind.CALLOUT)
        if blanks:
            return line.text[0] in " \t"
        ahead = 0
        while (below := self._cursor.peek(ahead)) is not None and _is_metadata(below.text):
            ahead += 1
        if below is None or not below.text or fence_kind(below.text):
            return False
        return not ahead or self._first.kind is not ListKind.DESCRIPTION or match_item(below.text) is not None


def _question(item: Item) -> Item:
    """In a list of questions and answers, the terms lead a numbered item."""
    asked = (term._replace(source=enclose(Kind.EMPHASIS, term.marked, ""), pending=()) for term in item.terms)
    return Item(item.position, (), (*(Paragraph(text.position(), NO_META, text) for text in asked), *item.blocks))


def _is_metadata(text: str) -> bool:
    return is_attribute_line(text) or bool(BLOCK_TITLE.fullmatch(text) or ATTRIBUTE_ENTRY.fullmatch(text))
