"""Parses lines into blocks: decides what each block is, and reads paragraphs and the blocks that hold others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from syclspec.model import Comment, Line
from syclspec.readers.asciidoc import verbatim
from syclspec.readers.asciidoc.attributes import setting
from syclspec.readers.asciidoc.attrlist import parse_attribute_list
from syclspec.readers.asciidoc.context import Context, LimitExceeded, plain_text
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.headings import Headings
from syclspec.readers.asciidoc.inline import NORMAL, parse_steps
from syclspec.readers.asciidoc.inline.macros import default_alt
from syclspec.readers.asciidoc.lists import ListReader, match_item
from syclspec.readers.asciidoc.metadata import read_fenced, read_meta
from syclspec.readers.asciidoc.preprocessor import Preprocessor
from syclspec.readers.asciidoc.selection import reindent
from syclspec.readers.asciidoc.slips import slips
from syclspec.readers.asciidoc.syntax import SPECIAL_STARTS, fence_kind, is_attribute_line, is_line_comment
from syclspec.readers.asciidoc.tables import TableReader
from syclspec.readers.asciidoc.tree import NO_META, Block, Container, Frame, Image, Meta, Paragraph, Rule, Text
from syclspec.readers.source import MAX_NESTING

_ADMONITIONS = frozenset({"NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"})
_VERBATIM = frozenset({"source", "listing", "literal"})
_MATH = frozenset({"stem", "latexmath", "asciimath"})
_ANY_STYLE = _ADMONITIONS | _VERBATIM | _MATH | {"comment", "example", "pass", "quote", "sidebar", "verse"}
# The styles that turn a delimited block into another kind.
_STYLES = {
    "open": _ANY_STYLE,
    "listing": _VERBATIM,
    "literal": _VERBATIM,
    "example": _ADMONITIONS,
    "quote": frozenset({"verse"}),
    "pass": _MATH,
}
_ADMONITION_LABEL = re.compile(rf"({'|'.join(_ADMONITIONS)}):[ \t]+")
_RULE = re.compile(r"'{3,}| {0,3}([-*_])( *)\1\2\1")
_PAGE_BREAK = re.compile(r"<{3,}")
_BLOCK_MACRO = re.compile(r"(image|video|audio|toc)::([^\[]*+)\[(.*)\]")


class BlockParser:
    def __init__(self, context: Context, preprocessor: Preprocessor) -> None:
        self.context = context
        self.preprocessor = preprocessor
        self.headings = Headings(context)
        self._tables = TableReader(self)
        self._depth = 0

    @contextmanager
    def nested(self, line: Line) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitExceeded(line.position, f"blocks are nested deeper than the limit of {MAX_NESTING}")
        yield
        self._depth -= 1

    def blocks(self, cursor: Cursor, meta: Meta, headings: bool) -> Iterator[Block]:
        """The blocks to the end, the first of which has `meta`. Without `headings`, only discrete ones are read."""
        while (line := cursor.peek()) is not None:
            discrete = meta.style in ("discrete", "float")
            heading = (headings or discrete) and self.headings.read(cursor, line, meta, discrete or self._depth > 0)
            if block := heading or self.block(cursor, line, meta):
                yield block
            meta = read_meta(self.context, cursor)
        self.context.register(meta.ids)

    def blocks_in(self, lines: list[Line], headings: bool = False) -> tuple[Block, ...]:
        cursor = Cursor(lines)
        return tuple(self.blocks(cursor, read_meta(self.context, cursor), headings))

    def block(self, cursor: Cursor, line: Line, meta: Meta, lists: tuple[str, ...] = ()) -> Block | None:
        """The block that starts at `line`, inside the lists that have these keys."""
        block = self._block(cursor, line, meta, lists)
        if meta.ids:
            block = block or Container(line.position, meta, Frame.OPEN, ())
            self.context.register_block(line.position, block.meta)
        return block

    def paragraph_lines(self, cursor: Cursor, lists: tuple[str, ...] | None) -> list[Line]:
        """Lines up to the end of a paragraph, which an item of one of the `lists` brings about, or for `None` any."""
        lines = []
        while (line := cursor.peek()) is not None and (text := line.text):
            if text[0] in SPECIAL_STARTS:
                if text == "+" or fence_kind(text) or is_attribute_line(text):
                    break
                if is_line_comment(text):
                    self.context.comment(line)
                    cursor.index += 1
                    continue
            if lists != () and (item := match_item(text)) and (lists is None or item.key in lists):
                break
            lines.append(line)
            cursor.index += 1
        return lines

    def paragraph_text(self, lines: list[Line], meta: Meta, keep_lines: bool = False) -> Text:
        steps = parse_steps(meta.attributes["subs"], NORMAL) if "subs" in meta.attributes else NORMAL
        if keep_lines or "hardbreaks" in meta.options or "hardbreaks-option" in self.context.attributes.values:
            steps = (*steps, "hardbreaks") if steps is not NORMAL else (*NORMAL[:-1], "hardbreaks")
        return self.context.text(lines, steps)

    def _block(self, cursor: Cursor, line: Line, meta: Meta, lists: tuple[str, ...]) -> Block | None:
        text = line.text
        if text[0] in SPECIAL_STARTS and (kind := fence_kind(text)):
            return self._delimited(cursor, line, meta, kind)
        if meta.style in _VERBATIM or meta.style == "verse":
            return self._styled(line, meta, meta.style, _lines_to_blank(cursor))
        if text[0] in "'-*_ " and _RULE.fullmatch(text):
            cursor.index += 1
            return Rule(line.position, meta)
        if text[0] == "<" and _PAGE_BREAK.fullmatch(text):
            cursor.index += 1
            return None
        if text[-1] == "]" and (macro := _BLOCK_MACRO.fullmatch(text)):
            cursor.index += 1
            return self._macro(line, meta, macro)
        if marker := match_item(text):
            return ListReader(self, cursor, marker, lists).read(line, meta)
        cursor.index += 1
        return self._paragraph([line, *self.paragraph_lines(cursor, lists)], meta)

    def _delimited(self, cursor: Cursor, opener: Line, meta: Meta, kind: str) -> Block | None:
        if kind == "fenced":
            language = opener.text[3:].partition(",")[0].strip() or meta.attributes.get("2", "")
            kind, meta = "source", meta._replace(style="source", attributes={**meta.attributes, "2": language})
        elif meta.style in _STYLES.get(kind, ()):
            kind = meta.style
        lines = read_fenced(self.context, cursor, opener, in_comment=kind == "comment")
        if kind == "table":
            return self._tables.read(opener, meta, lines)
        return self._styled(opener, meta, kind, lines)

    def _styled(
        self, first: Line, meta: Meta, kind: str, lines: list[Line], is_paragraph: bool = False
    ) -> Block | None:
        context, position = self.context, first.position
        if kind in _VERBATIM:
            return verbatim.verbatim(context, position, meta, lines, kind)
        if kind in _MATH:
            return verbatim.math(position, meta, lines)
        if kind == "pass":
            return verbatim.raw(context, position, meta, lines)
        if kind == "comment":
            context.comments.append(Comment(tuple(lines)))
            return None
        frame = Frame.ADMONITION if kind in _ADMONITIONS else Frame.QUOTE if kind == "verse" else Frame(kind)
        if frame is Frame.EXAMPLE and "collapsible" not in meta.options:
            meta = context.captioned(meta, "example")
        elif frame is Frame.EXAMPLE and meta.title is None:
            meta = meta._replace(title=plain_text(position, "Details"))
        elif frame is Frame.ADMONITION and meta.title is None:
            caption = meta.attributes.get("caption") or setting(context.attributes.values, f"{kind.lower()}-caption")
            meta = meta if caption == kind.title() else meta._replace(title=plain_text(position, caption))
        blocks: tuple[Block, ...] = ()
        if lines and (is_paragraph or kind == "verse"):
            blocks = (Paragraph(lines[0].position, NO_META, self.paragraph_text(lines, meta, kind == "verse")),)
        elif lines:
            with self.nested(first):
                blocks = self.blocks_in(lines)
        return Container(
            position, meta, frame, blocks, self._attribution(first, meta) if frame is Frame.QUOTE else None
        )

    def _attribution(self, line: Line, meta: Meta) -> Text | None:
        names = (("attribution", "2"), ("citetitle", "3"))
        credit = ", ".join(filter(None, (meta.attributes.get(name) or meta.attributes.get(n) for name, n in names)))
        return self.context.text([Line(line.position, credit)]) if credit else None

    def _paragraph(self, lines: list[Line], meta: Meta) -> Block | None:
        first = lines[0]
        text = first.text
        if meta.style in _ANY_STYLE:
            return self._styled(first, meta, meta.style, lines, is_paragraph=True)
        if text[0] in " \t":
            lines = reindent(lines)
            if meta.style != "normal":
                return self._styled(first, meta, "literal", lines)
        elif label := _ADMONITION_LABEL.match(text):
            lines[0] = Line(first.position, text[label.end() :])
            return self._styled(first, meta._replace(style=label[1]), label[1], lines, is_paragraph=True)
        elif text.startswith("> "):
            lines = [Line(line.position, line.text[2:]) if line.text[:2] in ("> ", ">") else line for line in lines]
            return self._styled(first, _credited(meta, lines), "quote", lines)
        elif text[0] == '"' and len(lines) > 1 and lines[-2].text[-1] == '"' and lines[-1].text.startswith("-- "):
            meta = _credited(meta, lines)
            lines[0] = Line(first.position, text[1:])
            lines[-1] = Line(lines[-1].position, lines[-1].text[:-1])
            return self._styled(first, meta, "quote", lines, is_paragraph=True)
        self.context.problems += slips(lines)
        return Paragraph(first.position, meta, self.paragraph_text(lines, meta))

    def _macro(self, line: Line, meta: Meta, macro: re.Match[str]) -> Block | None:
        if macro[1] == "toc":
            return None
        target = self.context.expand(line.position, macro[2])
        if macro[1] != "image":
            return Paragraph(line.position, meta, self.context.text([Line(line.position, f"link:++{target}++[]")]))
        values = parse_attribute_list(self.context.expand(line.position, macro[3]), ("alt", "width", "height"))
        title = self.context.text([Line(line.position, values["title"])]) if values.get("title") else meta.title
        meta = self.context.captioned(meta._replace(title=title, attributes={**meta.attributes, **values}), "figure")
        alt = meta.attributes.get("alt") or meta.style or default_alt(target)
        return Image(line.position, meta, target, alt, setting(self.context.attributes.values, "imagesdir"))


def _lines_to_blank(cursor: Cursor) -> list[Line]:
    start = cursor.index
    cursor.index += 1
    while (line := cursor.peek()) is not None and line.text not in ("", "+"):
        cursor.index += 1
    return cursor.lines[start : cursor.index]


def _credited(meta: Meta, lines: list[Line]) -> Meta:
    """Moves a last line `-- Author` out of a quotation."""
    if not lines[-1].text.startswith("-- "):
        return meta
    return meta._replace(attributes={**meta.attributes, "attribution": lines.pop().text[3:]})
