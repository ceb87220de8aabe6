"""Turns docutils' inline nodes into plain lines, and notes the links and names among them."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from docutils import nodes
from docutils.parsers.rst.states import Inliner

from syclspec.model import Line, Position
from syclspec.readers.rst.builder import Builder
from syclspec.readers.rst.vocabulary import CODE_ROLES, OTHER_ROLES, in_domain

_TITLE_AND_TARGET = re.compile(r"(.*[^\s\x00])\s*<([^<>]*)>", re.DOTALL)
_LINK_ROLES: dict[str, Callable[[Builder, Position, str], None]] = {
    "ref": Builder.link_to_label,
    "numref": Builder.link_to_label,
    "req": Builder.link_to_label,
    "spec:req": Builder.link_to_label,
    "doc": Builder.link_to_page,
    "download": lambda builder, at, name: None if "://" in name else builder.link_to_file(at, name),
}


class _Role(nodes.Element):
    """Interpreted text, which no role function has seen."""


def make_inliner() -> Inliner:
    """An inliner that consults no registry of roles. (It cannot be a subclass: docutils reads `vars` of the class.)"""
    inliner = Inliner()
    inliner.interpreted = lambda raw, text, role, _: ([_Role(raw, text=text, name=role)], [])  # type: ignore[method-assign, assignment]
    return inliner


def split_target(text: str) -> tuple[str, str]:
    """The two parts of `title <target>`. A lone target is its own title."""
    match = _TITLE_AND_TARGET.fullmatch(text)
    return (match[1], match[2]) if match else (text, text)


def plain_lines(
    builder: Builder, inlines: Iterable[nodes.Node], messages: Iterable[nodes.Element], line_number: int
) -> tuple[Line, ...]:
    """One line for each line of the source, which begins at docutils' `line_number`."""
    complaints = {name: message[0].astext() for message in messages for name in message["ids"]}
    pieces, line = [], line_number
    for node in inlines:
        if isinstance(node, nodes.target) and not node.children:  # The name that `text <uri>`_ defines.
            builder.defined.update(f"{name}_" for name in (*node["names"], *node["dupnames"]))
            continue
        if isinstance(node, nodes.Element):
            position, source = builder.locate(line), node.rawsource
            if isinstance(node, nodes.problematic):
                builder.report(position, "bad-markup", as_clause(complaints[node["refid"]]))
            text = _element_text(builder, node, position)
        else:
            source = str(node)  # An escaped line break is kept, which `astext` would drop.
            text = "\n".join(nodes.unescape(part) for part in source.split("\n"))
        breaks = source.count("\n")
        pieces.append(text + "\n" * (breaks - text.count("\n")))
        line += breaks
    texts = "".join(pieces).split("\n")
    return tuple(Line(builder.locate(line_number + i), text) for i, text in enumerate(texts))


def as_clause(message: str) -> str:
    """One of docutils' messages, in the style of ours."""
    words = " ".join(message.split()).rstrip(".")
    return words[:1].lower() + words[1:]


def note_names(builder: Builder, node: nodes.Element, position: Position) -> None:
    """Notes what a link, a target or a footnote defines and cites."""
    builder.defined.update(f"{name}_" for name in (*node["names"], *node["dupnames"]))
    if isinstance(node, nodes.substitution_reference):
        builder.cited.append(Line(position, f"|{node['refname']}|"))
    elif "refname" in node and not isinstance(node, nodes.citation_reference):  # Citations cross documents.
        builder.cited.append(Line(position, f"{node['refname']}_"))
    elif "refuri" in node:
        builder.link_to_uri(position, node["refuri"])


def _element_text(builder: Builder, node: nodes.Element, position: Position) -> str:
    if isinstance(node, _Role):
        return _role_text(builder, node["name"].lower().removeprefix("std:"), node["text"], position)
    for inner in node.findall(nodes.Element):
        note_names(builder, inner, position)
    if isinstance(node, nodes.literal):
        return f"`{node.astext()}`"
    is_symbol = isinstance(node, nodes.substitution_reference | nodes.footnote_reference | nodes.citation_reference)
    return node.rawsource if is_symbol else node.astext()


def _role_text(builder: Builder, role: str, text: str, position: Position) -> str:
    title, target = (nodes.unescape(part) for part in split_target(text))
    if role in _LINK_ROLES:
        if not target.startswith("!"):
            _LINK_ROLES[role](builder, position, target)
        return title if title != target else f"[{title}]"
    if not role or role in CODE_ROLES or in_domain(role) or f":{role}:" in builder.defined:
        return f"`{nodes.unescape(text).lstrip('~!')}`"
    if not any(fnmatchcase(role, pattern) for pattern in OTHER_ROLES):
        builder.report_unknown(position, "role", role, (*_LINK_ROLES, *CODE_ROLES, *OTHER_ROLES))
    return title if role in ("emphasis", "strong", "term", "dfn") else f"[{title}]"
