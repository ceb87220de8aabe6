"""Finds where a function mentions, changes and takes the address of each name, before it is translated."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container

from tree_sitter import Node

from syclspec.migrate.syntax import addressed, bare, descendants, field, keywords, split_name, text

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
        self.volatiles: set[str] = set()
        self._swapped: set[str] = set()  # Memory that is the target of an `atomicCAS`.
        self._origins: dict[str, str] = {}  # What each variable starts from.
        for node in descendants(function) if function else ():
            kind, offset = node.type, node.start_byte
            if kind == "identifier":
                self.mentions.add(node, offset)
            elif kind in ("declaration", "parameter_declaration") and "volatile" in keywords(node):
                self.volatiles |= {_declared_name(each) for each in node.children_by_field_name("declarator")}
            elif kind in _WRITING:
                self.writes.add(node.named_children[0], offset)
            elif target := addressed(node):
                if not _is_cast(node):
                    self.addresses.add(target, offset)
            elif kind in _TESTING or (kind == "binary_expression" and node.children[1].type in _TESTING):
                for operand in node.named_children:
                    self.tests.add(operand, offset)
            elif kind == "init_declarator" and node.children[0].type == "reference_declarator":
                self.addresses.add(field(node, "value"), offset)
            elif kind == "init_declarator" and node.children[0].type == "pointer_declarator":
                self._origins[root_name(node.children[0])] = root_name(field(node, "value"))
            elif kind == "call_expression":
                name = split_name(bare(field(node, "function")))[1]
                for position, argument in enumerate(field(node, "arguments").named_children):
                    if position in references_of(name):
                        self.addresses.add(argument, offset)
                    if position == 0 and name.startswith("atomicCAS"):
                        self._swapped.add(root_name(argument))

    def is_swapped(self, node: Node) -> bool:
        """Whether the function has an `atomicCAS` on the memory that this expression reaches."""
        return any(self._origins.get(each, each) == self._origin_of(node) for each in self._swapped)

    def _origin_of(self, node: Node) -> str:
        return self._origins.get(name := root_name(node), name)


def root_name(node: Node) -> str:
    """The variable that an address, an element or a declarator is built on."""
    while node.named_children and node.type != "identifier":
        inner = (node.child_by_field_name(each) for each in ("value", "arguments", "declarator"))
        node = (
            bare(node) if node.type == "parenthesized_expression" else next(filter(None, inner), node.named_children[0])
        )
    return text(node)


def _declared_name(declarator: Node) -> str:
    return root_name(declarator.children[0] if declarator.type == "init_declarator" else declarator)


def is_written(node: Node) -> bool:
    while outer := _parentheses_around(node):
        node = outer
    return node.parent is not None and node.parent.type in _WRITING and node.parent.named_children[0] == node


def _parentheses_around(node: Node) -> Node | None:
    """They may hold the parser's mark, and so a comma."""
    outer = node.parent.parent if node.parent and node.parent.type == "comma_expression" else node.parent
    return outer if outer and bare(outer) == bare(node) else None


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
    return kinds == ["cast_expression", "pointer_expression"] and not is_written(node)
