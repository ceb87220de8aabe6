"""Translates a run of statements, with the comments and blank lines among them."""

from collections.abc import Iterable

from tree_sitter import Node

from syclspec.migrate.c_types import BOOL, Scalar
from syclspec.migrate.context import Context
from syclspec.migrate.conversions import condition
from syclspec.migrate.syntax import bare, first_line, last_line, unsupported
from syclspec.migrate.tokens import Comment
from syclspec.migrate.values import Binding, Value

LOOPS = ("for_statement", "while_statement", "do_statement")
_NESTING = (*LOOPS, "compound_statement", "if_statement", "switch_statement")


def comment_lines(comments: Iterable[Comment]) -> list[str]:
    return [line for each in comments for line in ([f"# {line}".rstrip() for line in each.lines] or [""])]


def taken_before(cx: Context, line: int) -> list[Comment]:
    taken = []
    while cx.comments and cx.comments[0].line < line:
        taken.append(cx.comments.popleft())
    return taken


def attach(lines: list[str], start: int, comments: list[Comment]) -> None:
    """A statement's one short comment stays at its end. Others go above it."""
    written = [line for line in comment_lines(comments) if line]
    if len(written) == 1 and len(lines) == start + 1 and len(lines[-1] + written[0]) < 100:
        lines[-1] += f"  {written[0]}"
    else:
        lines[start:start] = written


def sequence(cx: Context, statements: list[Node]) -> None:
    for node in statements:
        cx.emit(*comment_lines(taken_before(cx, first_line(node))))
        start = len(cx.lines)
        cx.statement(node)
        following = node.next_named_sibling
        if node.type not in _NESTING and not (following and first_line(following) == last_line(node)):
            attach(cx.lines, start, taken_before(cx, last_line(node) + 1))


def block(cx: Context, node: Node) -> None:
    with cx.scope():
        sequence(cx, node.named_children if node.type == "compound_statement" else [node])
        cx.emit(*comment_lines(taken_before(cx, last_line(node))))


def body(cx: Context, node: Node) -> list[str]:
    with cx.aside() as lines:
        block(cx, node)
    return lines


def controlling(cx: Context, node: Node) -> Value:
    """The expression in the parentheses of an `if`, a loop or a `switch`."""
    if node.type == "condition_clause":
        if len(node.named_children) != 1 or node.named_children[0].type == "declaration":
            raise unsupported(node, "a declaration in a condition")
        node = node.named_children[0]
    return cx.value(bare(node))


def test(cx: Context, node: Node) -> Value:
    """Python needs no `!= 0` to branch on a number."""
    value = controlling(cx, node)
    is_plain = isinstance(value.type, Scalar) and value.number is None and value.binding > Binding.COMPARISON
    return Value(value.code, BOOL, value.binding) if is_plain else condition(value, node)


def jumps(node: Node, kind: str) -> list[Node]:
    """The `break` or `continue` statements that belong to the statement of which this is the body."""
    if node.type == kind:
        return [node]
    has_its_own = node.type in LOOPS or (node.type == "switch_statement" and kind == "break_statement")
    if has_its_own or not node.type.endswith(("_statement", "_clause")) or node.type == "expression_statement":
        return []
    return [jump for child in node.named_children for jump in jumps(child, kind)]


def final_statement(node: Node) -> Node:
    while node.type in ("compound_statement", "case_statement", "else_clause") and node.named_children:
        node = node.named_children[-1]
    return node
