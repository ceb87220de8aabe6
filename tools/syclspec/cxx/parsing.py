"""Parses a listing with tree-sitter, and says where it first goes wrong."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from syclspec.cxx.branches import readings
from syclspec.cxx.notation import Source, translate

MAX_LISTING = 200_000
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKET = re.compile(r"^[ \t]*#.*|\b(?:for|if|switch)\s*(?:constexpr\s*)?\(|[][(){};]", re.MULTILINE)
_BARE_NAMESPACE = re.compile(r"^ *namespace +[\w:]++(?= *\n\s*+[^{=;])", re.MULTILINE)
_TEMPLATE_HEAD = re.compile(r"\btemplate *<(?:[^;{}]|(?<=[\w>])\{\}(?=[,)>]))*+")
# An operator, a comparison, or a lambda whose body has cut the match short.
_UNCOUNTABLE = re.compile(r"operator| <=? |<<|\b[A-Z]<\d|[=(] *\[\]")
# A synopsis often shows members without their class.
_AT_TOP, _IN_CLASS = ("\n", ""), ("struct _ {\n", "};")


class Fault(NamedTuple):
    offset: int
    message: str


class Parsed(NamedTuple):
    """`body` holds the listing's outermost nodes. Their bytes count from `shift` before the start of `source`."""

    source: Source
    body: tuple[Node, ...]
    shift: int
    fault: Fault | None

    def span(self, node: Node) -> slice:
        return slice(max(node.start_byte - self.shift, 0), node.end_byte - self.shift)

    def text(self, node: Node) -> str:
        return self.source.code[self.span(node)]


@cache
def _parser() -> Parser:
    with _lazy_imports():  # It imports `importlib.resources`, and so a dozen modules, for queries that we do not use.
        grammar = import_module("tree_sitter_cpp")
    return Parser(Language(grammar.language()))


@contextmanager
def _lazy_imports() -> Iterator[None]:
    with ExitStack() as stack:
        if sys.version_info >= (3, 15):
            stack.callback(sys.set_lazy_imports, sys.get_lazy_imports())
            sys.set_lazy_imports("all")
        yield


@lru_cache(maxsize=4096)
def parse(text: str, thorough: bool = False) -> Parsed:
    if len(text) > MAX_LISTING:
        return Parsed(Source(text, "", ""), (), 0, Fault(0, f"it is longer than {MAX_LISTING:,} characters"))
    whole = _parse_source(translate(text, thorough))
    # Branches may be alternatives that cannot stand together, such as two heads of one class.
    each = [_parse_source(reading) for reading in readings(whole.source)] if whole.fault else []
    if not each:
        return whole
    chosen = next((parsed for parsed in each if parsed.fault), each[0])
    return chosen._replace(source=whole.source)


def _parse_source(source: Source) -> Parsed:
    attempts = []
    for context in (_AT_TOP,) if re.search(r"\bnamespace\b|#include", source.code) else (_IN_CLASS, _AT_TOP):
        attempts.append(_parse_in(context, source))
        if not attempts[-1].fault:
            return attempts[-1]
    best = max(attempts, key=lambda attempt: attempt.fault.offset if attempt.fault else 0)
    return Parsed(source, best.body, best.shift, _unopened(source) or _unbalanced(source) or best.fault)


def _parse_in(context: tuple[str, str], source: Source) -> Parsed:
    before, after = context
    root = _parser().parse(f"{before}{source.code}{after}".encode()).root_node
    body = root.children
    if after and body and (members := body[0].child_by_field_name("body")):
        body = [*members.children, *body[1:]]
    fault = _describe(_first_error(root), source, len(before)) if root.has_error else None
    return Parsed(source, tuple(body), len(before), fault)


def _first_error(node: Node) -> Node:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node


def _describe(error: Node, source: Source, shift: int) -> Fault:
    end = len(source.code.rstrip())
    offset = max(0, min(error.start_byte - shift, end - 1))
    if error.is_missing:
        offset = max(0, len(source.code[: offset + 1 if error.start_byte - shift >= end else offset].rstrip()) - 1)
        return Fault(offset, f"{'a name' if error.is_named else f'`{error.type}`'} is missing")
    near = source.written[offset : max(error.end_byte - shift, offset + 1)].strip().partition("\n")[0]
    return Fault(offset, f"unexpected `{near[:40].strip()}`")


def _unopened(source: Source) -> Fault | None:
    """Faults that tree-sitter notices only on a later line."""
    if match := _BARE_NAMESPACE.search(source.words):
        return Fault(match.end() - 1, "`{` is missing")
    for match in _TEMPLATE_HEAD.finditer(source.words):
        if match[0].count("<") > match[0].count(">") and not _UNCOUNTABLE.search(match[0][10:]):
            return Fault(match.start(), "`<` is never closed")
    return None


def _unbalanced(source: Source) -> Fault | None:
    """A bracket's fault is placed better by counting than by tree-sitter's recovery."""
    open_brackets: list[re.Match[str]] = []
    for token in _brackets(source):
        mark = token[0][-1]
        innermost = open_brackets[-1][0] if open_brackets else ""
        if mark in _OPENERS.values():
            open_brackets.append(token)
        elif mark == ";":
            if innermost in ("(", "["):
                return Fault(token.start(), f"`{innermost}` is not closed before `;`")
        elif not innermost:
            return Fault(token.start(), f"`{mark}` closes nothing")
        elif open_brackets.pop()[0][-1] != _OPENERS[mark]:
            return Fault(token.start(), f"`{innermost[-1]}` is not closed before `{mark}`")
    if open_brackets:
        return Fault(open_brackets[-1].start(), f"`{open_brackets[-1][0][-1]}` is never closed")
    return None


def _brackets(source: Source) -> Iterator[re.Match[str]]:
    return (token for token in _BRACKET.finditer(source.words) if "#" not in token[0])
