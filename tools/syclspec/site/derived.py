"""Finds on a page the paragraphs that are requirements although nobody marked them."""

import os
import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable

from docutils import nodes

from syclspec.model import Requirement
from syclspec.site import markup

_LABELLED = (nodes.paragraph, nodes.line_block, nodes.field, nodes.definition_list_item)
_FIRST_WORD = re.compile(r"\s*(\w*)")


def mark_derived(doctree: nodes.document, requirements: Iterable[Requirement]) -> None:
    """docutils miscounts lines in tables and clipped includes, so the nearest block that starts alike is taken."""
    requirements = list(requirements)
    # By first word and file, in order of line.
    blocks: dict[tuple[str, str | None], list[nodes.Element]] = defaultdict(list)
    for node in doctree.findall(nodes.Element) if requirements else ():
        if isinstance(node, _LABELLED):
            insort(blocks[_first_word(node.astext()), _file(node.source)], node, key=_line)
    for requirement in requirements:
        line = requirement.position.line
        if candidates := blocks[_first_word(requirement.text), _file(str(requirement.position.path))]:
            after = bisect_left(candidates, line, key=_line)
            around = range(max(after - 1, 0), min(after + 1, len(candidates)))
            block = candidates.pop(min(around, key=lambda index: abs(_line(candidates[index]) - line)))
            wrapper = markup.requirement(requirement.id, [])
            wrapper["classes"].append("derived")
            if content := _content(block):
                markup.wrap(content, wrapper)


def _line(node: nodes.Element) -> int:
    return node.line or 0


def _file(source: str | None) -> str | None:
    """docutils names an included file from the working folder."""
    return source and os.path.abspath(source)  # noqa: PTH100 (`resolve` would ask the disk for each paragraph)


def _first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[1] if match else ""


def _content(block: nodes.Element) -> list[nodes.Node]:
    if isinstance(block, nodes.field | nodes.definition_list_item):
        return list(block[-1].children)
    following = block.next_node(descend=False, siblings=True) if block.astext().endswith(":") else None
    return [block, following] if isinstance(following, nodes.bullet_list | nodes.enumerated_list) else [block]
