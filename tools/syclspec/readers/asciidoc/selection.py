"""Picks the part of an included file that `lines=`, `tag=` or `tags=` asks for, and indents it."""

import re
from collections.abc import Mapping

from syclspec.model import Line
from syclspec.readers.asciidoc.attributes import whole_number

_TAG = re.compile(r"\b(tag|end)::([^\s\[:]++)\[\](?=$| )")
_MAX_INDENT = 64


class MissingTag(Exception):
    pass


def select(lines: list[Line], options: Mapping[str, str]) -> list[Line]:
    if options.get("lines"):
        lines = _by_number(lines, _split(options["lines"]))
    elif tags := _split(options.get("tag") or options.get("tags") or ""):
        lines = _by_tag(lines, {tag.removeprefix("!"): not tag.startswith("!") for tag in tags})
    return reindent(lines, whole_number(options["indent"])) if "indent" in options else lines


def reindent(lines: list[Line], indent: int = 0) -> list[Line]:
    """Puts `indent` spaces in place of the indentation that the lines share."""
    shared = min((len(line.text) - len(line.text.lstrip(" \t")) for line in lines if line.text), default=0)
    if indent < 0 or shared == indent == 0:
        return lines
    margin = " " * min(indent, _MAX_INDENT)
    return [Line(line.position, margin + line.text[shared:]) if line.text else line for line in lines]


def _split(written: str) -> list[str]:
    return [part.strip() for part in re.split("[;,]", written) if part.strip()]


def _by_number(lines: list[Line], ranges: list[str]) -> list[Line]:
    spans = []
    for written in ranges:
        first, dots, last = written.partition("..")
        end = whole_number(last if dots else first, -1)
        spans.append((whole_number(first) - 1, len(lines) if dots and end < 0 else end))
    chosen: list[Line] = []
    reached = 0
    for start, end in sorted(spans):
        chosen += lines[max(start, reached) : max(end, 0)]
        reached = max(reached, end)
    return chosen


def _by_tag(lines: list[Line], wanted: dict[str, bool]) -> list[Line]:
    """`*` stands for every tagged region, and `**` for every line."""
    everything, other_tags = wanted.pop("**", None), wanted.pop("*", None)
    if everything is None:
        everything = other_tags is not True and not any(wanted.values())
    chosen = []
    seen = set()
    regions = [("", everything)]
    for line in lines:
        name, selected = regions[-1]
        if "::" not in line.text or (tag := _TAG.search(line.text)) is None:
            if selected:
                chosen.append(line)
        elif tag[1] == "tag":
            seen.add(tag[2])
            inherited = selected if other_tags is None else other_tags and (selected or not name)
            regions.append((tag[2], wanted.get(tag[2], inherited)))
        elif tag[2] == name:
            regions.pop()
    if missing := [name for name, selected in wanted.items() if selected and name not in seen]:
        raise MissingTag(f"it has no tag {missing[0]}")
    return chosen
