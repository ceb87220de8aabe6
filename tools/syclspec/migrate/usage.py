"""Finds where a function mentions, changes and takes the address of each name, before it is translated."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container

from tree_sitter import Node

from syclspec.migrate.syntax import bare, descendants, field, split_name, text

_WRITING = {"assignment_expression", "update_expression"}
_TESTING = {"condition_clause", "conditional_expression", "unary_expression", "==", "!=", "&&", "||"}


class Places:
    """Byte offsets, by name. A shadowed name counts too, which errs on the safe side."""

    def __init__(self) -> None:
        self._offsets: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, node: Node, offset: int) -> None:
        node = bare(node)
        if node.type == "identifier":
            self._offsets[text(node)].append(offset)

    def count(self, name: str, start: int, end: int) -> int:
        offsets = self._offsets[name]
        return bisect_left(offsets, end) - bisect_left(offsets, start)

    def count_in(self, name: str, node: Node) -> int:
        return self.count(name, node.start_byte, node.end_byte)


class Usage:
    def __init__(self, function: Node | None, references_of: Callable[[str], Container[int]]) -> None:
        """`references_of` gives the positions of a function's reference parameters."""
        self.mentions, self.writes, self.addresses, self.tests = Places(), Places(), Places(), Places()
        for node in descendants(function) if function else ():
            kind, offset = node.type, node.start_byte
            if kind == "identifier":
                self.mentions.add(node, offset)
            elif kind in _WRITING:
                self.writes.add(node.named_children[0], offset)
            elif kind == "pointer_expression" and node.children[0].type == "&":
                if not _is_cast(node):
                    self.addresses.add(field(node, "argument"), offset)
            elif kind in _TESTING or (kind == "binary_expression" and node.children[1].type in _TESTING):
                for operand in node.named_children:
                    self.tests.add(operand, offset)
            elif kind == "init_declarator" and node.children[0].type == "reference_declarator":
                self.addresses.add(field(node, "value"), offset)
            elif kind == "call_expression":
                references = references_of(split_name(bare(field(node, "function")))[1])
                for position, argument in enumerate(field(node, "arguments").named_children):
                    if position in references:
                        self.addresses.add(argument, offset)


def _is_cast(address: Node) -> bool:
    """`*(int *)&x` only reads the bits of x."""
    kinds: list[str] = []
    node = address
    while len(kinds) < 2 and node.parent:
        node = node.parent
        if node.type == "call_expression":
            kinds.append("cast_expression" if split_name(field(node, "function"))[1].endswith("_cast") else node.type)
        elif node.type not in ("parenthesized_expression", "argument_list"):
            kinds.append(node.type)
    is_written = (
        node.parent is not None and node.parent.child_by_field_name("left") == node and node.parent.type in _WRITING
    )
    return kinds == ["cast_expression", "pointer_expression"] and not is_written
