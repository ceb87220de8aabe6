"""Finds whether some threads may miss a group operation that CUDA lets them miss, and SYCL does not.

It goes by names and ignores their order, so it may take a variable to differ between threads when it does not.
"""

from collections.abc import Iterator

from tree_sitter import Node

from syclspec.migrate.blocks import LOOPS, jumps
from syclspec.migrate.c_types import WARP_SIZE, Group
from syclspec.migrate.context import Context, Function, Meeting
from syclspec.migrate.syntax import bare, descendants, field, text
from syclspec.migrate.usage import root_name
from syclspec.migrate.values import Value

_SOURCES = ("threadIdx", "thread_rank", "thread_index", "meta_group_rank")
_CHANGES = ("init_declarator", "assignment_expression", "update_expression")


def needs_masks(cx: Context, function: Function) -> bool:
    """The context is that of the function's plain translation."""
    for kind in Meeting.LANES, Meeting.WARP, Meeting.BLOCK:
        if nodes := [node for node, kinds in cx.meetings.items() if kind in kinds]:
            spread = _Spread(cx, function, within_warp=kind is not Meeting.BLOCK)
            if kind is Meeting.LANES:
                if any(map(spread.may_be_missed, nodes)):
                    return True
            elif function.is_kernel and any(map(spread.follows_exit, nodes)):
                return True
    return False


class _Spread:
    """What may differ among the threads of a block, or among those of a warp."""

    def __init__(self, cx: Context, function: Function, within_warp: bool) -> None:
        self._symbols, self._within_warp = cx.unit.symbols, within_warp
        nodes = list(descendants(field(function.node, "body")))
        self._names = {
            *_SOURCES,
            *(each.name for each in function.parameters if not function.is_kernel and not isinstance(each.type, Group)),
            *(
                text(each)
                for each in nodes
                if each.type == "identifier" and self._is_opaque(cx, text(each), function.node)
            ),
        }
        changes = [(root_name(each.named_children[0]), each) for each in nodes if each.type in _CHANGES]
        count = 0
        while count < len(self._names):
            count = len(self._names)
            for name, node in changes:
                if name not in self._names and (self._varies(node) or self._is_guarded(node)):
                    self._names.add(name)
        self._exits = [each for each in nodes if each.type == "return_statement" and self._is_guarded(each)]

    def _is_opaque(self, cx: Context, name: str, node: Node) -> bool:
        is_call = isinstance(self._symbols.get(name), Function) or name.startswith("atomic")
        return is_call or cx.usage.addresses.count_in(name, node) > 0

    def follows_exit(self, node: Node) -> bool:
        reach = max([node.start_byte, *(each.end_byte for each in _ancestors(node) if each.type in LOOPS)])
        return any(each.end_byte <= reach for each in self._exits)

    def may_be_missed(self, node: Node) -> bool:
        bodies = [field(each, "body") for each in _ancestors(node) if each.type in (*LOOPS, "switch_statement")]
        leaving = (
            jump for each in bodies for kind in ("break", "continue") for jump in jumps(each, f"{kind}_statement")
        )
        return self.follows_exit(node) or any(map(self._is_guarded, [node, *leaving]))

    def _is_guarded(self, node: Node) -> bool:
        for outer in _ancestors(node):
            is_logical = outer.type == "binary_expression" and outer.children[1].type in ("&&", "||")
            test = outer.child_by_field_name("left" if is_logical else "condition")
            is_the_test = test is not None and test.start_byte <= node.start_byte < test.end_byte
            if test and (outer.type in LOOPS or not is_the_test) and self._varies(test):
                return True
        return False

    def _varies(self, node: Node) -> bool:
        if self._within_warp and self._numbers_warps(node):
            return False
        return any(map(self._varies, node.named_children)) if node.named_children else text(node) in self._names

    def _numbers_warps(self, node: Node) -> bool:
        """As `threadIdx.x / warpSize` and `tid >> 5` do."""
        if node.type != "binary_expression":
            return False
        right = text(bare(field(node, "right")))
        named = self._symbols.get(right)
        right = str(named.number) if isinstance(named, Value) else right.rstrip("uU")
        return (node.children[1].type, right) in (("/", "warpSize"), ("/", str(WARP_SIZE)), (">>", "5"))


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)
