"""Headings, with their ids and numbers, and the document's header."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from syclspec.model import Anchor, Line
from syclspec.readers.asciidoc.attributes import setting
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.details import read_details
from syclspec.readers.asciidoc.inline.macros import ID
from syclspec.readers.asciidoc.tree import Heading, Meta, Paragraph, Target, Text

_ONE_LINE = re.compile(r"(={1,6}|#{1,6})[ \t]++(.+)")
_TRAILING_ANCHOR = re.compile(rf"({ID})(?:, *+(.+))?\]\]")
_UNDERLINES = "=-~^+"
_NOT_IN_ID = re.compile(r"[^ \w\-.]+")
# Any other style makes a special section, such as a glossary, which has no number.
_NUMBERED_STYLE = re.compile(r"|appendix|sect[0-9]")


def match_heading(cursor: Cursor, line: Line) -> tuple[int, str, int] | None:
    """The level, the title and the number of lines of the heading that starts at `line`."""
    text = line.text
    if text[0] in "=#" and (match := _ONE_LINE.fullmatch(text)):
        return len(match[1]) - 1, match[2].removesuffix(f" {match[1]}").rstrip(), 1
    below = cursor.peek_loaded(1)
    if below is None or not below.text or below.text[0] not in _UNDERLINES or abs(len(below.text) - len(text)) > 1:
        return None
    if below.text.strip(below.text[0]) or text[0] == "." or not any(map(str.isalnum, text)):
        return None
    return _UNDERLINES.index(below.text[0]), text, 2


class Headings:
    """Reads the headings of one document, in order."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._last_level: int | None = None
        self._last_id: Counter[str] = Counter()
        self._numbers: dict[int, str] = {}
        self._counts: Counter[int] = Counter()
        self._unnumbered_from: int | None = None

    def read(self, cursor: Cursor, line: Line, meta: Meta, discrete: bool) -> Heading | None:
        if (found := match_heading(cursor, line)) is None:
            return None
        level, title, height = found
        cursor.index += height
        level = max(level + self._context.attributes.level_offset, 0)
        number = ""
        if not discrete:
            if self._last_level is not None and level > self._last_level + 1:
                message = f"this heading has level {level}, but the one before it has level {self._last_level}"
                self._context.report(line.position, "bad-markup", message)
            self._last_level = level
            number = self._number(level, meta.style)
        return self._heading(line, meta, level, title, number, discrete)

    def read_header(self, cursor: Cursor, meta: Meta) -> tuple[Heading | None, list[Paragraph]]:
        """The document's title, and the lines that give its authors and revision."""
        line = cursor.peek()
        found = line and match_heading(cursor, line)
        attributes = self._context.attributes
        if not line or not found or found[0] + attributes.level_offset or meta.style in ("discrete", "float"):
            return None, []
        cursor.index += found[2]
        if found[2] == 2:  # An underlined title marks a document as written for AsciiDoc.py.
            attributes.set("compat-mode", "")
        details = read_details(self._context, cursor, line, lambda below: bool(match_heading(cursor, below)))
        self._last_level = 0
        title = self._heading(line, meta, 0, found[1])
        attributes.values["doctitle"] = title.text.marked
        return title, details

    def _heading(
        self, line: Line, meta: Meta, level: int, title: str, number: str = "", discrete: bool = False
    ) -> Heading:
        context = self._context
        before, opener, after = title.rpartition(" [[")
        if opener and (anchor := _TRAILING_ANCHOR.fullmatch(after)):
            title = before.rstrip()
            attributes = {**meta.attributes, "reftext": anchor[2] or ""}
            meta = meta._replace(ids=(*meta.ids, Anchor(line.position, anchor[1])), attributes=attributes)
        text = context.text([Line(line.position, title)])
        if not meta.ids and "sectids" in context.attributes.values and (name := self._automatic_id(text)):
            ids = (Anchor(line.position, name),)
            meta = Meta(ids, meta.style, meta.roles, meta.options, meta.attributes, meta.title, has_automatic_ids=True)
        context.register_block(line.position, meta, text, self._short_label(level, number))
        return Heading(line.position, meta, level, text, number, discrete)

    def _automatic_id(self, title: Text) -> str:
        values = self._context.attributes.values
        separator = setting(values, "idseparator", "_")[:1]
        name = stem = _slug(setting(values, "idprefix", "_"), _id_words(title), separator)
        while name in self._context.targets:
            self._last_id[stem] += 1
            name = f"{stem}{separator}{self._last_id[stem] + 1}"
        return name

    def _number(self, level: int, style: str) -> str:
        attributes = self._context.attributes
        self._numbers = {above: number for above, number in self._numbers.items() if above < level}
        for deeper in [deeper for deeper in self._counts if deeper > max(level, 1)]:
            del self._counts[deeper]
        if self._unnumbered_from is None or level <= self._unnumbered_from:
            self._unnumbered_from = None if _NUMBERED_STYLE.fullmatch(style) else level
        if style == "appendix":
            number = attributes.count("appendix-number", "A")
        elif "sectnums" in attributes.values and self._unnumbered_from is None and level:
            self._counts[level] += 1
            number = ".".join([*list(self._numbers.values())[-1:], str(self._counts[level])])
        else:
            return ""
        self._numbers[level] = number
        return number if level <= attributes.number("sectnumlevels", 3) else ""

    def _short_label(self, level: int, number: str) -> str:
        if not number:
            return ""
        values = self._context.attributes.values
        is_chapter = level == 1 and values.get("doctype") == "book"
        kind = "appendix" if number.isalpha() else "chapter" if is_chapter else "section"
        return f"{setting(values, f'{kind}-refsig')} {number}".strip()


def github_ids(headings: Iterable[Heading], targets: Mapping[str, Target]) -> dict[str, Target]:
    """The further ids that the headings have on GitHub, where many specifications are read and their links work."""
    aliases = {}
    uses: Counter[str] = Counter()
    for heading in headings:
        words = _id_words(heading.text)
        # One is Asciidoctor's under GitHub's settings, and the other GitHub's own. They count repeats differently.
        for stem, first in {words.replace(".", "").replace(" ", "-"): 0, _slug("", words, "-"): 1}.items():
            name = f"{stem}-{uses[stem] + first}" if uses[stem] else stem
            uses[stem] += 1
            if name and name not in targets and heading.meta.id:
                aliases[name] = targets[heading.meta.id]
    return aliases


def _id_words(title: Text) -> str:
    return _NOT_IN_ID.sub("", title.plain.lower())


@lru_cache(maxsize=4096)
def _slug(prefix: str, words: str, separator: str) -> str:
    if not separator:
        return prefix + words.replace(" ", "")
    slug = re.sub(f"[ .{re.escape(separator)}-]+", lambda _: separator, prefix + words).removesuffix(separator)
    return slug if prefix else slug.removeprefix(separator)
