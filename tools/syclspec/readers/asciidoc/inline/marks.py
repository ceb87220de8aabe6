"""Marked text: what inline markup becomes while the substitutions run over it, and how it is read back.

AsciiDoc defines inline markup as a series of substitutions on HTML-escaped text. Marked text is that text, with a mark
wherever Asciidoctor would put a tag. A mark's fields are in hexadecimal, so that no later substitution can touch them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from syclspec.readers.source import MAX_NESTING

START, END = "\x01", "\x02"
# Holds the place of a newline that a macro swallowed, so that what follows keeps its line.
SWALLOWED_NEWLINE = "\x03"
HIDDEN = "\x04"

_MARK = re.compile("(\x01[a-zA-Z][0-9a-f]*\x02)")
_HTML_TAG = re.compile(r"<[^<>]*>")


class Kind(Enum):
    """The value is the letter of the opening mark. Its capital closes."""

    STRONG = "b"
    EMPHASIS = "i"
    CODE = "c"
    HIGHLIGHT = "h"
    SPAN = "s"
    SUPERSCRIPT = "p"
    SUBSCRIPT = "d"
    KEY = "k"
    LINK = "l"
    XREF = "x"
    FOOTNOTE = "f"
    BARE_XREF = "y"
    ANCHOR = "a"
    IMAGE = "g"
    MATH = "m"
    RAW = "r"
    BREAK = "n"


_LEAVES = frozenset({Kind.BARE_XREF, Kind.ANCHOR, Kind.IMAGE, Kind.MATH, Kind.RAW, Kind.BREAK})


class Inline(NamedTuple):
    """An inline element, `row` lines below the first line of its text.

    `target` is where a link, xref or image leads, the id of an anchor or footnote, the source of math or raw HTML, or
    else the element's roles. `details` is an anchor's text, math's notation, a bare xref's own `xrefstyle`, or an
    image's text, width and height.
    """

    kind: Kind
    row: int
    target: str = ""
    details: tuple[str, ...] = ()
    children: tuple[Inline | str, ...] = ()


def without_marks(source: str) -> str:
    """Replaces the control characters that marked text keeps for itself."""
    for reserved in ("\0", START, END, SWALLOWED_NEWLINE, HIDDEN):
        source = source.replace(reserved, "\ufffd")
    return source


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    """Nearly every character reference comes from `escape` or a built-in attribute, and needs no table of HTML's."""
    if "&" not in text:
        return text
    plain = text.replace("&lt;", "<").replace("&gt;", ">").replace("&#160;", "\xa0").replace("&#43;", "+")
    if plain.count("&") == plain.count("&amp;"):
        return plain.replace("&amp;", "&")
    import html

    return html.unescape(text)


def mark(kind: Kind, *fields: str) -> str:
    return START + kind.value + "\0".join(fields).encode().hex() + END


def closing_mark(kind: Kind) -> str:
    return START + kind.value.upper() + END


def enclose(kind: Kind, text: str, *fields: str) -> str:
    return mark(kind, *fields) + text + closing_mark(kind)


@lru_cache(maxsize=4096)
def _decode(token: str) -> tuple[Kind, bool, tuple[str, ...]]:
    return Kind(token[1].lower()), token[1].isupper(), tuple(bytes.fromhex(token[2:-1]).decode().split("\0"))


@lru_cache(maxsize=4096)
def _stand_in(token: str) -> str:
    kind, closes, fields = _decode(token)
    match kind:
        case Kind.CODE | Kind.MATH:
            return "`" if kind is Kind.CODE else f"`{' '.join(fields[0].split())}`"
        case Kind.BARE_XREF:
            return f"[{fields[0]}]"
        case Kind.IMAGE:
            return f"[{fields[1]}]"
        case Kind.RAW:
            return _HTML_TAG.sub("", fields[0]).replace("\n", " ")
        case Kind.FOOTNOTE:
            return "]" if closes else " ["
    return ""


def prose(marked: str) -> str:
    """The words, with a newline for each one of the source, and inline code between backticks."""
    if START in marked:
        parts = _MARK.split(marked)
        parts[1::2] = map(_stand_in, parts[1::2])
        marked = "".join(parts)
    return unescape(marked.replace(SWALLOWED_NEWLINE, "\n"))


def unmarked(marked: str) -> str:
    """Only the text that stands between the marks."""
    return unescape((_MARK.sub("", marked) if START in marked else marked).replace(SWALLOWED_NEWLINE, ""))


def find_marks(marked: str, pattern: re.Pattern[str]) -> Iterator[Inline]:
    """The elements that a pattern from `marks_of` finds, without their children."""
    row = start = 0
    for match in pattern.finditer(marked):
        row += _rows(marked[start : match.start()])
        start = match.start()
        kind, _, fields = _decode(match[0])
        yield Inline(kind, row, fields[0], fields[1:])


def marks_of(*kinds: Kind) -> re.Pattern[str]:
    return re.compile(f"{START}[{''.join(kind.value for kind in kinds)}][0-9a-f]*{END}")


def _rows(text: str) -> int:
    return text.count("\n") + text.count(SWALLOWED_NEWLINE)


def elements(marked: str) -> tuple[Inline | str, ...]:
    """The tree of marked text. An element that overlaps the end of another is split there, as a browser does."""
    top: list[Inline | str] = []
    opened: list[tuple[Kind, int, str, list[Inline | str]]] = []
    row = 0

    def add(child: Inline | str) -> None:
        (opened[-1][3] if opened else top).append(child)

    def close() -> tuple[Kind, str]:
        kind, first_row, target, children = opened.pop()
        if children or kind is Kind.FOOTNOTE:
            add(Inline(kind, first_row, target, (), tuple(children)))
        return kind, target

    for index, part in enumerate(_MARK.split(marked)):
        if index % 2 == 0:
            row += _rows(part)
            if text := part.replace(SWALLOWED_NEWLINE, ""):
                add(unescape(text))
            continue
        kind, closes, fields = _decode(part)
        if kind in _LEAVES:
            add(Inline(kind, row, fields[0], fields[1:]))
        elif not closes:
            if len(opened) < MAX_NESTING:
                opened.append((kind, row, fields[0], []))
        elif any(entry[0] is kind for entry in opened):
            cut = []
            while opened[-1][0] is not kind:
                cut.append(close())
            close()
            opened.extend((inner, row, target, []) for inner, target in reversed(cut) if inner is not Kind.FOOTNOTE)
    while opened:
        close()
    return tuple(top)
