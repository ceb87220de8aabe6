"""Translates each kind of statement."""

from tree_sitter import Node

from syclspec.migrate import declarations, loops, named_types
from syclspec.migrate.assignments import discard
from syclspec.migrate.blocks import block, body, test
from syclspec.migrate.c_types import VOID
from syclspec.migrate.context import Context, Statement
from syclspec.migrate.conversions import assigned, settled
from syclspec.migrate.switches import switch
from syclspec.migrate.syntax import Refusal, field


def _postponing(translate: Statement) -> Statement:
    """Lets `a[n++] = x` become `a[n] = x` and then `n += 1`."""

    def statement(cx: Context, node: Node) -> None:
        afterwards: list[str] = []
        cx.postponed = node, afterwards
        translate(cx, node)
        cx.postponed = None
        cx.emit(*afterwards)

    return statement


def _expression(cx: Context, node: Node) -> None:
    with cx.scope():
        for expression in node.named_children:
            discard(cx, expression)


def _if(cx: Context, node: Node) -> None:
    with cx.scope():
        header = f"if {test(cx, field(node, 'condition')).code}:"
        while True:
            cx.emit_block(header, body(cx, field(node, "consequence")))
            clause = node.child_by_field_name("alternative")
            if clause is None:
                return
            node = clause.named_children[0]
            if node.type == "if_statement":
                with cx.aside() as testing:
                    header = f"elif {test(cx, field(node, 'condition')).code}:"
                if not testing:
                    continue
            cx.emit_block("else:", body(cx, node))
            return


def _return(cx: Context, node: Node) -> None:
    operand = next(iter(node.named_children), None)
    if cx.result == VOID:
        if operand:
            discard(cx, operand)
        cx.emit("return")
    elif operand is None:
        raise Refusal(node, f"this `return` needs a `{cx.result}`")
    else:
        with cx.scope():
            value = assigned(cx.value(operand), cx.result, operand)
            cx.emit(f"return {settled(value, operand).code}")


def _break(cx: Context, node: Node) -> None:
    if node not in cx.implied_breaks:
        cx.emit("break")


def _continue(cx: Context, node: Node) -> None:
    if not cx.on_continue:
        raise Refusal(node, "this `continue` is not in a loop")
    cx.on_continue[-1]()


def _enumeration(cx: Context, node: Node) -> None:
    named_types.enumeration(cx, node)


def _nothing(cx: Context, node: Node) -> None:
    """Names are found by their last part, whatever namespace they are in."""


DECLARATIONS: dict[str, Statement] = {
    "type_definition": named_types.typedef,
    "alias_declaration": named_types.alias,
    "enum_specifier": _enumeration,
    "static_assert_declaration": declarations.static_assertion,
    "using_declaration": _nothing,
    "namespace_alias_definition": _nothing,
}
STATEMENTS: dict[str, Statement] = {
    **DECLARATIONS,
    "declaration": _postponing(declarations.declaration),
    "expression_statement": _postponing(_expression),
    "attributed_statement": lambda cx, node: cx.statement(node.named_children[-1]),
    "compound_statement": block,
    "if_statement": _if,
    "switch_statement": switch,
    "for_statement": loops.for_loop,
    "while_statement": loops.while_loop,
    "do_statement": loops.do_loop,
    "return_statement": _return,
    "break_statement": _break,
    "continue_statement": _continue,
}
