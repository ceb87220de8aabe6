"""Parses tokens with tree-sitter, each on its original line, after settling what the grammar alone cannot."""

from functools import cache

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from syclspec.migrate.c_types import NAMED, TYPE_WORDS
from syclspec.migrate.syntax import NAMED_CASTS, NO_TYPE
from syclspec.migrate.tokens import Token

_TEMPLATES = {"tiled_partition", "thread_block_tile", "block_tile_memory"}
_PREFIXES = {"!", "~", "-", "+"}
_ON_DEVICE = {"__global__", "__device__", "constexpr"}


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def parse(tokens: list[Token]) -> Node:
    tokens = _without_host_bodies(tokens)
    pieces, line = [], 1
    for token, word in zip(tokens, _unambiguous([token.text for token in tokens]), strict=True):
        if token.line > line:
            pieces.append("\n" * (token.line - line))
        pieces.append(" " * (token.spaced or bool(token.expanded_from)) + word + " " * bool(token.expanded_from))
        line = max(line, token.line) + word.count("\n")
    return _parser().parse("".join(pieces).encode()).root_node


def _without_host_bodies(tokens: list[Token]) -> list[Token]:
    """Host code may need headers to parse, and a parser that recovers from it could swallow the next kernel."""
    kept: list[Token] = []
    depth, is_device, is_host = 0, False, False
    for token in tokens:
        word = token.text
        if depth == 0:
            is_device = word in _ON_DEVICE or (is_device and word not in (";", "}"))
            if word == "{" and kept and (kept[-1].text == ")" or is_device):
                depth, is_host = 1, not is_device
            kept.append(token)
            continue
        depth += (word == "{") - (word == "}")
        if depth == 0 or not is_host or word == "__global__":
            kept.append(token)
        is_device = False
    return kept


def _unambiguous(words: list[str]) -> list[str]:
    """The parser does not know which names are types, so they are marked, and so are values that could pass for one.

    `(T) - x` is a cast and `(a) * (b)` is not, `tile<8> t = x` is a declaration, and `a < b || c > (d)` is no template.
    The grammar also misreads `-k++` and `sizeof(int) - 1`.
    """
    types, openers = _type_names(words), _openers(words)
    settled = list(words)

    def enclose(start: int, end: int) -> None:
        settled[start] = f"({settled[start]}"
        settled[end] += ")"

    for index, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""], strict=False)):
        if word in ("++", "--") and not after.isidentifier():
            if (start := _operand_start(words, index - 1, openers)) and words[start - 1] in _PREFIXES:
                enclose(start, index)
        elif word == ")" and (start := openers.get(index, 0)) and words[start - 1] == "sizeof":
            enclose(start - 1, index)
        elif word == "(" and after.isidentifier() and after not in types and _holds_a_value(words, index):
            settled[index] = f"({NO_TYPE},"
        elif not word.isidentifier() or word in TYPE_WORDS:
            continue
        elif word in types and (before, after) == ("(", ")"):
            settled[index] = f"const {word}"
        elif word == "thread_block_tile":
            start = index - 2 * (before == "::")
            settled[start] = f"const {settled[start]}"
        elif after == "<" and before != "::" and _is_comparison(word, words[index + 2 : index + 4], types):
            enclose(_operand_start(words, index, openers), index)
    return settled


def _holds_a_value(words: list[str], index: int) -> bool:
    """Whether a `(` that no known type follows groups an expression. It may instead open arguments or a cast."""
    before = words[index - 1]
    if before.endswith('"') or (before.isidentifier() and before not in ("return", "case", "else", "do")):
        return False
    if before == ">>>" or (before == ">" and (NAMED_CASTS | _TEMPLATES) & {*words[max(index - 8, 0) : index]}):
        return False
    second, third = [*words[index + 2 : index + 4], "", ""][:2]
    is_cast = (second, third) == ("*", ")") or (second == ")" and third[:1].isalnum())
    return not is_cast and not second.isidentifier() and second != "::"


def _openers(words: list[str]) -> dict[int, int]:
    """Where each closing bracket was opened."""
    openers, unclosed = {}, []
    for index, word in enumerate(words):
        if word in ("(", "["):
            unclosed.append(index)
        elif word in (")", "]") and unclosed:
            openers[index] = unclosed.pop()
    return openers


def _operand_start(words: list[str], index: int, openers: dict[int, int]) -> int:
    """Of the name, with its subscripts, calls and members, that ends at an index."""
    while index > 1:
        if index in openers:
            index = openers[index]
            if words[index] == "(" and not words[index - 1].isidentifier():
                break
            index -= 1
        elif words[index - 1] in (".", "->"):
            index -= 2
        else:
            break
    return max(index, 0)


def _is_comparison(name: str, following: list[str], types: set[str]) -> bool:
    if name in _TEMPLATES or name in NAMED_CASTS or name in ("template", "operator") or len(following) < 2:
        return False
    return following[1] not in (">", ",") and (following[1] == "(" or following[0] not in types)


def _type_names(words: list[str]) -> set[str]:
    names, in_typedef = {*NAMED, *TYPE_WORDS, "const", "volatile"}, False
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        in_typedef = before == "typedef" or (in_typedef and before != ";")
        if before in ("enum", "class") or (before, after) == ("using", "=") or (in_typedef and after == ";"):
            names.add(word)
    return names
