"""Blocks whose lines are kept as they are: listings, literal blocks, math and raw HTML."""

import re

from syclspec.model import Line, Position
from syclspec.readers.asciidoc.attributes import setting, whole_number
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.inline import VERBATIM, parse_steps
from syclspec.readers.asciidoc.inline.marks import START, SWALLOWED_NEWLINE, unmarked
from syclspec.readers.asciidoc.preprocessor import NOT_INCLUDED
from syclspec.readers.asciidoc.selection import reindent
from syclspec.readers.asciidoc.tree import Math, Meta, Raw, Verbatim

# A mark that touches a word is a template argument, as in `range<1>`.
_CALLOUTS = re.compile(r"(?:(?://|#|--|;;) ?|(?<![\w>\\]))((?: ?<(?:!--)?(?:[0-9]{1,3}|\.)(?:--)?>){1,9})$")
_ESCAPED_CALLOUT = re.compile(r"\\(<[0-9]+>)$")
_MATH_DELIMITERS = (("\\[", "\\]"), ("$$", "$$"), ("\\$", "\\$"))
_CALLOUTS_WIDTH = 120


def verbatim(context: Context, position: Position, meta: Meta, lines: list[Line], kind: str) -> Verbatim:
    """`kind` is `source`, `listing` or `literal`."""
    language = None
    if kind == "source" or (kind == "listing" and not meta.style):
        written = meta.attributes.get("language") or meta.attributes.get("2")
        language = written or setting(context.attributes.values, "source-language") or None
    lines = _trimmed(lines)
    if "indent" in meta.attributes:
        lines = reindent(lines, whole_number(meta.attributes["indent"]))
    steps = parse_steps(meta.attributes["subs"], VERBATIM) if "subs" in meta.attributes else VERBATIM
    callouts: list[tuple[int, int]] = []
    for row, line in enumerate(lines):
        if line.text.endswith(">") and "callouts" in steps:
            lines[row] = _without_callouts(line, row, callouts)
        elif line.text.startswith(NOT_INCLUDED):
            lines[row] = Line(line.position, f"{'#' if language == 'python' else '//'} {line.text}")
    formatted = None
    if lines and not set(steps) <= set(VERBATIM):
        # Code is always escaped: left alone, `vector<int>` would be taken for a tag.
        text = context.text(lines, tuple(dict.fromkeys(("specialcharacters", *steps))))
        texts = unmarked(text.marked.replace(SWALLOWED_NEWLINE, "\n")).split("\n")
        lines = [Line(text.position(row), plain) for row, plain in enumerate(texts)]
        formatted = text if START in text.marked else None
    meta = meta if kind == "literal" else context.captioned(meta, "listing")
    return Verbatim(position, meta, tuple(lines), language, kind == "literal", tuple(callouts), formatted)


def math(position: Position, meta: Meta, lines: list[Line]) -> Math:
    source = "\n".join(line.text for line in lines).strip()
    for opener, closer in _MATH_DELIMITERS:
        if source.startswith(opener) and source.endswith(closer):
            source = source[len(opener) : -len(closer)].strip()
    return Math(position, meta, source, meta.attributes.get("2", meta.style))


def raw(context: Context, position: Position, meta: Meta, lines: list[Line]) -> Raw:
    html = "\n".join(line.text for line in lines)
    expands = "attributes" in parse_steps(meta.attributes.get("subs", ""))
    return Raw(position, meta, context.expand(position, html) if expands else html)


def _trimmed(lines: list[Line]) -> list[Line]:
    start = next((row for row, line in enumerate(lines) if line.text), len(lines))
    end = len(lines)
    while end > start and not lines[end - 1].text:
        end -= 1
    return lines[start:end]


def _without_callouts(line: Line, row: int, callouts: list[tuple[int, int]]) -> Line:
    match = _CALLOUTS.search(line.text, max(len(line.text) - _CALLOUTS_WIDTH, 0))
    if match is None:
        return Line(line.position, _ESCAPED_CALLOUT.sub(r"\1", line.text)) if "\\<" in line.text else line
    for number in re.findall(r"[0-9]+|\.", match[1]):
        callouts.append((row, len(callouts) + 1 if number == "." else int(number)))
    return Line(line.position, line.text[: match.start()].rstrip())
