"""Python's built-in functions of numbers, NumPy's scalar types as casts, and the operator module."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from syclref.compiler import arithmetic, comparisons, flow, operators, prelude
from syclref.compiler.attributes import method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.constants import call_on_host
from syclref.compiler.context import Context
from syclref.compiler.conversions import cast
from syclref.compiler.operators import binary, compare, truth
from syclref.compiler.primitives import as_number, primitive
from syclref.compiler.sequences import for_each, items_of
from syclref.compiler.values import (
    NUMBER_TYPES,
    WEAK_BOOL,
    WEAK_FLOAT,
    WEAK_INT,
    NumberType,
    Value,
    Variable,
    number,
    number_type,
)
from syclref.ir.nodes import Block


def _cast(kind: NumberType, ctx: Context, value: Value = 0, /) -> Value:
    if isinstance(value, str):
        return call_on_host(ctx, kind.python_type, value)
    if kind.dtype.kind == "b":
        return number(truth(ctx, value), kind.weak)
    methods = ("__float__", "__index__") if kind.dtype.kind == "f" else ("__int__", "__index__")
    return cast(ctx, as_number(ctx, value, ("__number__", *methods)), kind)


for _type, _kind in NUMBER_TYPES.items():
    primitive(_type)(partial(_cast, _kind))
for _operator in arithmetic.OPERATORS:
    primitive(_operator.function)(partial(lambda op, ctx, left, right, /: binary(ctx, op, left, right), _operator))
for _comparison in comparisons.COMPARISONS:
    primitive(_comparison.function)(partial(lambda op, ctx, left, right, /: compare(ctx, op, left, right), _comparison))
for _name in "neg", "pos", "invert":
    primitive(getattr(operator, _name))(partial(lambda name, ctx, value, /: operators.unary(ctx, name, value), _name))
primitive(operator.not_)(operators.logical_not)
primitive(operator.index)(operators.as_index)
primitive(operator.truth)(lambda ctx, value, /: ctx.call(bool, value))
primitive(pow)(lambda ctx, base, exp: binary(ctx, arithmetic.POW, base, exp))
primitive(np.generic.astype)(lambda ctx, value, dtype: ctx.call(ctx.call(np.dtype, dtype).type, value))


@primitive(np.generic.item)
def _item(ctx: Context, value: Value, /) -> Value:
    kind = NumberType.of(value).dtype.kind
    return ctx.call(bool, value) if kind == "b" else cast(ctx, value, WEAK_FLOAT if kind == "f" else WEAK_INT)


@primitive(abs, operator.abs)
def _abs(ctx: Context, value: Value, /) -> Value:
    method = method_of(ctx, value, "__abs__")
    return ctx.call(prelude.absolute, as_number(ctx, value, ())) if method is MISSING else ctx.call(method)


@primitive(round)
def _round(ctx: Context, value: Value, /) -> Value:
    method = method_of(ctx, value, "__round__")
    return ctx.call(prelude.rounded, as_number(ctx, value, ())) if method is MISSING else ctx.call(method)


@primitive(divmod)
def _divmod(ctx: Context, left: Value, right: Value, /) -> Value:
    if (method := method_of(ctx, left, "__divmod__")) is not MISSING:
        return ctx.call(method, right)
    return binary(ctx, arithmetic.FLOOR_DIV, left, right), binary(ctx, arithmetic.MOD, left, right)


def _extreme(comparison: comparisons.Comparison, ctx: Context, /, *args: Value, key: Value = None) -> Value:
    values = items_of(ctx, args[0]) if len(args) == 1 else args
    if not values:
        ctx.fail("there is no least or greatest of nothing")
    best, *others = [(value, value if key is None else ctx.call(key, value)) for value in values]
    for other in others:
        is_better = truth(ctx, compare(ctx, comparison, other[1], best[1]))
        best = flow.branch(ctx, is_better, partial(tuple, other), partial(tuple, best))
    return ctx.usable(best[0])


primitive(min)(partial(_extreme, comparisons.LT))
primitive(max)(partial(_extreme, comparisons.GT))


def _fold(ctx: Context, values: Value, start: Value, step: Callable[[Value, Value], Value]) -> Value:
    total = Variable("the running total")
    ctx.state[total] = start

    def visit(value: Value, _: object) -> None:
        result = step(ctx.usable(ctx.state[total]), value)
        ctx.state[total] = result

    for_each(ctx, values, visit, ctx.node, [total])
    return ctx.usable(ctx.state.pop(total))


@primitive(math.prod)
def _product(ctx: Context, values: Value, /, start: Value = 1) -> Value:
    return _fold(ctx, values, start, partial(binary, ctx, arithmetic.MUL))


@primitive(sum)
def _sum(ctx: Context, values: Value, /, start: Value = 0) -> Value:
    """CPython keeps what is lost in rounding each sum of its own floats, and adds that at the end."""
    lost = Variable("the rounding error")
    ctx.state[lost] = 0

    def settled(total: Value) -> Value:
        error, ctx.state[lost] = ctx.state[lost], 0
        is_kept = number_type(error) == number_type(total) == WEAK_FLOAT
        return ctx.call(prelude.compensated, total, error) if is_kept else total

    def add(total: Value, value: Value) -> Value:
        if number_type(total) != WEAK_FLOAT or number_type(value) not in (WEAK_FLOAT, WEAK_INT, WEAK_BOOL):
            return binary(ctx, arithmetic.ADD, settled(total), value)
        total, error = ctx.call(prelude.add_with_error, total, value, ctx.state[lost])
        ctx.state[lost] = error
        return total

    result = settled(_fold(ctx, values, start, add))
    del ctx.state[lost]
    return result


def _search(wanted: bool, ctx: Context, values: Value, /) -> Value:
    end = Block([], [])

    def visit(value: Value, _: object) -> None:
        arms = partial(ctx.jump, end, wanted), flow.nothing
        flow.branch(ctx, truth(ctx, value), *(arms if wanted else reversed(arms)))

    def search() -> bool:
        for_each(ctx, values, visit, ctx.node)
        return not wanted

    return flow.block(ctx, end, search)


primitive(any)(partial(_search, True))
primitive(all)(partial(_search, False))
