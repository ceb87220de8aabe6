"""Tells what a line is by its look."""

import re

from syclspec.readers.asciidoc.inline.macros import ID

BLOCK_ANCHOR = re.compile(rf"\[\[(?:({ID}|\{{[^\],]++)(?:, *+(.+))?)?\]\]")
ATTRIBUTE_LIST = re.compile(r"""\[([\w.#%{,"'].*)?\]""")
ATTRIBUTE_ENTRY = re.compile(r":(!?\w[^:]*+):(?:[ \t]++(.*))?")
BLOCK_TITLE = re.compile(r"\.(\.?[^ \t.].*)")

_FENCES = {
    "----": "listing",
    "....": "literal",
    "====": "example",
    "****": "sidebar",
    "____": "quote",
    "++++": "pass",
    "////": "comment",
    "|===": "table",
    "!===": "table",
    ",===": "table",
    ":===": "table",
}
# Most lines start with none of these, and so cannot end a paragraph.
SPECIAL_STARTS = frozenset("[`" + "".join(fence[0] for fence in _FENCES))


def fence_kind(text: str) -> str | None:
    """The kind of block that the line opens, if it is a delimiter."""
    start = text[:4]
    if start in _FENCES:
        return None if text[4:].strip(start[3]) else _FENCES[start]
    if text == "--":
        return "open"
    return "fenced" if start[:3] == "```" and start != "````" else None


def is_line_comment(text: str) -> bool:
    return text.startswith("//") and not text.startswith("///")


def is_attribute_line(text: str) -> bool:
    return text[-1:] == "]" and bool(ATTRIBUTE_LIST.fullmatch(text) or BLOCK_ANCHOR.fullmatch(text))
