"""Reads the lines above a block: anchors, attribute lists, a title, attribute entries and comments."""

from syclspec.model import Anchor, Comment, Line
from syclspec.readers.asciidoc.attrlist import Shorthand, parse_attribute_list, parse_shorthand
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.syntax import (
    ATTRIBUTE_ENTRY,
    ATTRIBUTE_LIST,
    BLOCK_ANCHOR,
    BLOCK_TITLE,
    fence_kind,
    is_line_comment,
)
from syclspec.readers.asciidoc.tree import NO_META, Meta


def read_meta(context: Context, cursor: Cursor) -> Meta:
    """Leaves the cursor on the first line of the next block, or at the end."""
    gathered = None
    while (line := cursor.skip_blank()) is not None and line.text[0] in "[./:":
        if line.text[0] in "/:":
            if not read_entry_or_comment(context, cursor, line):
                break
            continue
        gathered = gathered or _Gathered(context)
        if not gathered.add(line):
            break
        cursor.index += 1
    return gathered.meta() if gathered else NO_META


def read_entry_or_comment(context: Context, cursor: Cursor, line: Line) -> bool:
    if is_line_comment(line.text):
        cursor.index += 1
        context.comment(line)
    elif fence_kind(line.text) == "comment":
        context.comments.append(Comment(tuple(read_fenced(context, cursor, line, in_comment=True))))
    elif entry := ATTRIBUTE_ENTRY.fullmatch(line.text):
        cursor.index += 1
        value = _continued(cursor, entry[2] or "")
        context.define(line.position, entry[1], None if entry[1].strip("!") != entry[1] else value)
    else:
        return False
    return True


def read_fenced(context: Context, cursor: Cursor, opener: Line, in_comment: bool = False) -> list[Line]:
    """The lines of the delimited block that the cursor stands at."""
    closer = "```" if opener.text[0] == "`" else opener.text
    cursor.index += 1
    lines, closed = cursor.take_until(closer, in_comment)
    if not closed:
        context.report(opener.position, "unclosed-block", f"this block is never closed; end it with {closer[:80]}")
    return lines


def _continued(cursor: Cursor, value: str) -> str:
    parts = []
    while value.endswith(" \\"):
        value = value[:-2].rstrip()
        if (line := cursor.peek()) is None or not line.text:
            break
        parts.append(value + ("\n" if value.endswith(" +") else " "))
        value = line.text.lstrip()
        cursor.index += 1
    return "".join(parts) + value


class _Gathered:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ids: dict[str, Anchor] = {}
        self._style = ""
        self._roles: list[str] = []
        self._options: set[str] = set()
        self._attributes: dict[str, str] = {}
        self._title: Line | None = None

    def add(self, line: Line) -> bool:
        expand = self._context.expand
        if title := BLOCK_TITLE.fullmatch(line.text):
            self._title = Line(line.position, title[1])
        elif anchor := BLOCK_ANCHOR.fullmatch(line.text):
            self._add_id(line, expand(line.position, anchor[1] or ""))
            if anchor[2]:
                self._attributes["reftext"] = expand(line.position, anchor[2])
        elif listed := ATTRIBUTE_LIST.fullmatch(line.text):
            self._add_attributes(line, parse_attribute_list(expand(line.position, listed[1] or "")))
        else:
            return False
        return True

    def meta(self) -> Meta:
        title = self._context.text([self._title]) if self._title else None
        ids, roles, options = tuple(self._ids.values()), tuple(self._roles), frozenset(self._options)
        return Meta(ids, self._style, roles, options, self._attributes, title)

    def _add_id(self, line: Line, name: str) -> None:
        if name:
            self._ids[name] = Anchor(line.position, name)

    def _add_attributes(self, line: Line, values: dict[str, str]) -> None:
        first = values.pop("1", "")
        shorthand = Shorthand(first) if " " in first else parse_shorthand(first)
        self._style = shorthand.style or self._style
        self._add_id(line, shorthand.id or values.get("id", ""))
        self._roles += (*shorthand.roles, *values.get("role", "").split())
        listed = f"{values.get('options', '')},{values.get('opts', '')}"
        self._options.update(shorthand.options, listed.replace(",", " ").split())
        if values.get("title"):
            self._title = Line(line.position, values["title"])
        self._attributes.update(values)
