"""Finds the lists and headings that a slip of their author's has turned into the text of a paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise

from syclspec.model import Line, Problem

_MARKER_AND_NO_BREAK_SPACE = re.compile(r"(?:=++|\*++|\.++|-)\u00a0")
# A product or a comparison can be broken over lines too, so the line above must look finished.
_LIST = re.compile(r"(?:\*|-|1?\.) \S")
_HEADING = re.compile(r"={2,6} [A-Z`]")


def slips(paragraph: list[Line]) -> Iterator[Problem]:
    if _MARKER_AND_NO_BREAK_SPACE.match(paragraph[0].text):
        message = "a no-break space follows the marker, so this is no heading or list; use a plain space"
        yield Problem(paragraph[0].position, "bad-markup", message)
    for above, line in pairwise(paragraph):
        if line.text[0] not in "*-1.=":
            continue
        is_list = _LIST.match(line.text) and above.text.rstrip("_*").endswith(":")
        if is_list or (_HEADING.match(line.text) and above.text.endswith(".")):
            kind = "list" if is_list else "heading"
            message = f"this {kind} is shown as part of the paragraph above; put a blank line before it"
            yield Problem(line.position, "bad-markup", message)
