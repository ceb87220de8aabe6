"""Compiles each kind of expression."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from syclref.compiler import arithmetic, comparisons, flow, operators
from syclref.compiler.attributes import get_attribute, mangled
from syclref.compiler.calls import call
from syclref.compiler.constants import host_object
from syclref.compiler.context import Context
from syclref.compiler.conversions import FALSE, TRUE, negated
from syclref.compiler.names import assign_name, read_name
from syclref.compiler.operators import truth
from syclref.compiler.sequences import get_item, items_of
from syclref.compiler.text import as_value, joined, text_of
from syclref.compiler.values import Closure, Generator, Keywords, Scope, Value, describe, number
from syclref.ir.nodes import Op

BINARY_OPERATORS = {
    ast.Add: arithmetic.ADD,
    ast.Sub: arithmetic.SUB,
    ast.Mult: arithmetic.MUL,
    ast.Div: arithmetic.DIV,
    ast.FloorDiv: arithmetic.FLOOR_DIV,
    ast.Mod: arithmetic.MOD,
    ast.Pow: arithmetic.POW,
    ast.LShift: arithmetic.SHL,
    ast.RShift: arithmetic.SHR,
    ast.BitAnd: arithmetic.AND,
    ast.BitOr: arithmetic.OR,
    ast.BitXor: arithmetic.XOR,
    ast.MatMult: arithmetic.MATMUL,
}
_SEQUENCES = frozenset({ast.Starred, ast.GeneratorExp, ast.ListComp, ast.List})
_UNARY_OPERATORS = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
_COMPARISONS = dict(zip((ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE), comparisons.COMPARISONS, strict=True))


def condition(ctx: Context, node: ast.expr) -> Op:
    """Only the truth of `and` and `or` matters here, so their operands need no common type."""
    if type(node) is ast.BoolOp:
        return truth(ctx, _short_circuit(ctx, type(node.op) is ast.And, node.values, _truth_of))
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        return negated(ctx, condition(ctx, node.operand))
    value = ctx.evaluate(node)
    return TRUE if value is True else FALSE if value is False else truth(ctx, value)


def _truth_of(ctx: Context, node: ast.expr) -> Value:
    return number(condition(ctx, node), weak=True)


def argument(ctx: Context, node: ast.expr) -> Value:
    if type(node) is ast.GeneratorExp:
        return Generator(node, ctx.scope)
    if type(node) is ast.ListComp:
        return items_of(ctx, Generator(node, ctx.scope))
    if type(node) is ast.List:
        return _unpacked(ctx, node.elts, argument)
    return ctx.evaluate(node)


def closure(ctx: Context, node: ast.Lambda | ast.FunctionDef) -> Closure:
    spec = node.args
    positional = zip(reversed(spec.posonlyargs + spec.args), reversed(spec.defaults), strict=False)
    pairs = [*reversed(list(positional)), *zip(spec.kwonlyargs, spec.kw_defaults, strict=True)]
    scope: Scope | None = ctx.scope
    while scope is not None:
        scope.is_enclosed, scope = True, scope.outer
    return Closure(node, ctx.scope, {name.arg: ctx.evaluate(default) for name, default in pairs if default})


def _unpacked(ctx: Context, nodes: list[ast.expr], evaluate: Callable[[Context, ast.expr], Value]) -> tuple[Value, ...]:
    values: list[Value] = []
    for node in nodes:
        if type(node) not in _SEQUENCES:
            values.append(ctx.evaluate(node))
        elif type(node) is ast.Starred:
            values += items_of(ctx, argument(ctx, node.value))
        else:
            values.append(evaluate(ctx, node))
    return tuple(values)


def _short_circuit(
    ctx: Context, is_and: bool, operands: Sequence[Any], evaluate: Callable[[Context, Any], Value]
) -> Value:
    first = evaluate(ctx, operands[0])
    if len(operands) == 1 or first is (not is_and):
        return first
    if first is is_and:
        return _short_circuit(ctx, is_and, operands[1:], evaluate)
    arms = partial(_short_circuit, ctx, is_and, operands[1:], evaluate), lambda: first
    return flow.branch(ctx, truth(ctx, first), *(arms if is_and else reversed(arms)))


def _bool_op(ctx: Context, node: ast.BoolOp) -> Value:
    return ctx.usable(_short_circuit(ctx, type(node.op) is ast.And, node.values, Context.evaluate))


def _binary(ctx: Context, node: ast.BinOp) -> Value:
    return operators.binary(ctx, BINARY_OPERATORS[type(node.op)], ctx.evaluate(node.left), ctx.evaluate(node.right))


def _unary(ctx: Context, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return number(condition(ctx, node), weak=True)
    return operators.unary(ctx, _UNARY_OPERATORS[type(node.op)], ctx.evaluate(node.operand))


def _compare(ctx: Context, node: ast.Compare, index: int = 0, left: Value = None) -> Value:
    """From the operator at `index` on. All but the first are given their left operand."""
    if index == 0:
        left = ctx.evaluate(node.left)
    kind, operand = type(node.ops[index]), node.comparators[index]
    if kind in _COMPARISONS:
        result = operators.compare(ctx, _COMPARISONS[kind], left, right := ctx.evaluate(operand))
    elif kind is ast.Is or kind is ast.IsNot:
        result = operators.is_same(ctx, left, right := ctx.evaluate(operand))
    else:
        result = operators.contains(ctx, right := argument(ctx, operand), left)
    if kind is ast.IsNot or kind is ast.NotIn:
        result = operators.logical_not(ctx, result)
    if index + 1 == len(node.ops):
        return result
    rest = partial(_compare, ctx, node, index + 1, right)
    return ctx.usable(flow.branch(ctx, truth(ctx, result), rest, lambda: result))


def _conditional(ctx: Context, node: ast.IfExp) -> Value:
    test = condition(ctx, node.test)
    if test is TRUE or test is FALSE:
        return ctx.usable(ctx.evaluate(node.body if test is TRUE else node.orelse))
    return ctx.usable(flow.branch(ctx, test, partial(ctx.evaluate, node.body), partial(ctx.evaluate, node.orelse)))


def _call(ctx: Context, node: ast.Call) -> Value:
    callee = ctx.evaluate(node.func)
    args = _unpacked(ctx, node.args, argument)
    keywords = {}
    for keyword in node.keywords:
        value = argument(ctx, keyword.value)
        if keyword.arg is not None:
            keywords[keyword.arg] = items_of(ctx, value) if type(value) is Generator else value
        elif type(value) is Keywords:
            keywords.update(value.values)
        else:
            ctx.fail(f"** can only pass on a function's own **kwargs, not {describe(value)}")
    return ctx.usable(call(ctx, callee, args, keywords))


def _slice(ctx: Context, node: ast.Slice) -> slice:
    return slice(*(bound and ctx.evaluate(bound) for bound in (node.lower, node.upper, node.step)))


def _named(ctx: Context, node: ast.NamedExpr) -> Value:
    scope = ctx.scope
    while isinstance(scope.definition, (ast.GeneratorExp, ast.ListComp)) and scope.outer:
        scope = scope.outer
    value = ctx.evaluate(node.value)
    assign_name(ctx, scope, node.target.id, value)
    return value


def _formatted(ctx: Context, node: ast.FormattedValue) -> Value:
    value = ctx.evaluate(node.value)
    if node.conversion != -1:
        value = ctx.call({"s": str, "r": repr, "a": ascii}[chr(node.conversion)], value)
    spec = host_object(ctx, ctx.evaluate(node.format_spec), "a format") if node.format_spec else ""
    return as_value(text_of(ctx, value, spec))


HANDLERS: dict[type, Callable[[Context, Any], Value]] = {
    ast.Attribute: lambda ctx, node: get_attribute(ctx, ctx.evaluate(node.value), mangled(ctx, node.attr)),
    ast.BinOp: _binary,
    ast.BoolOp: _bool_op,
    ast.Call: _call,
    ast.Compare: _compare,
    ast.FormattedValue: _formatted,
    ast.IfExp: _conditional,
    ast.JoinedStr: lambda ctx, node: as_value(joined(text_of(ctx, ctx.evaluate(part)) for part in node.values)),
    ast.Lambda: closure,
    ast.Name: lambda ctx, node: read_name(ctx, node.id),
    ast.NamedExpr: _named,
    ast.Slice: _slice,
    ast.Subscript: lambda ctx, node: get_item(ctx, ctx.evaluate(node.value), ctx.evaluate(node.slice)),
    ast.Tuple: lambda ctx, node: _unpacked(ctx, node.elts, Context.evaluate),
    ast.UnaryOp: _unary,
}
