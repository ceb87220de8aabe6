"""Python's operators and protocols, on any value."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Sequence
from types import FunctionType

from syclref.compiler import arithmetic, flow
from syclref.compiler.arithmetic import Operator
from syclref.compiler.attributes import get_attribute, method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.comparisons import BY_METHOD, EQ, NE, Comparison, compare_numbers
from syclref.compiler.constants import call_on_host, known
from syclref.compiler.context import Context
from syclref.compiler.conversions import FALSE, TRUE, cast, is_nonzero, negated
from syclref.compiler.source import is_generated
from syclref.compiler.values import (
    WEAK_INT,
    EnumChoice,
    Instance,
    Keywords,
    MemoryChoice,
    Scalar,
    Symbolic,
    Value,
    describe,
    number,
    number_type,
    python_type,
)
from syclref.ir.nodes import Op
from syclref.ir.types import I64

_UNARY_SYMBOLS = {"neg": "-", "pos": "+", "invert": "~"}


def truth(ctx: Context, value: Value) -> Op:
    if type(value) is bool:
        return TRUE if value else FALSE
    if type(value) is Scalar:
        return is_nonzero(ctx, value.op)
    if type(value) is EnumChoice:
        return truth(ctx, flow.for_member(ctx, value, bool))
    for name in "__bool__", "__len__":
        if (method := method_of(ctx, value, name)) is not MISSING:
            return truth(ctx, ctx.call(method))
    if type(value) is not Instance and python_type(value) is range:
        return truth(ctx, ctx.call(len, value))
    if value is NotImplemented:
        ctx.fail("NotImplemented is neither true nor false")
    return TRUE if (value.values if type(value) is Keywords else ctx.usable(value)) else FALSE


def logical_not(ctx: Context, value: Value) -> Value:
    return number(negated(ctx, truth(ctx, value)), weak=True)


def all_true(ctx: Context, tests: Sequence[Callable[[], Value]]) -> Value:
    """A Python bool. Each test is evaluated only if those before it hold."""
    result: Value = True
    for test in tests:
        result = flow.branch(ctx, truth(ctx, result), lambda test=test: number(truth(ctx, test()), True), lambda: False)  # type: ignore[misc]
    return result


def as_index(ctx: Context, value: Value) -> Value:
    """`operator.index`."""
    if type(value) is int or (type(value) is Scalar and value.type.weak and value.op.type is I64):
        return value
    if (method := method_of(ctx, value, "__index__")) is not MISSING:
        value = ctx.call(method)
    kind = number_type(ctx.usable(value))
    if kind is None or kind.dtype.kind == "f" or (kind.dtype.kind == "b" and not kind.weak):
        ctx.fail(f"an integer is needed here, not {describe(value)}")
    return value if kind == WEAK_INT else cast(ctx, value, WEAK_INT)


def binary(ctx: Context, op: Operator, left: Value, right: Value, *, in_place: bool = False) -> Value:
    if number_type(left) and number_type(right):
        result = arithmetic.binary(ctx, op, left, right)
    elif type(left) is type(right) and type(left) in (tuple, str):  # They have no methods to try.
        result = _on_other_values(ctx, op, left, right)
    else:
        attempts = [(left, f"__{op.method}__", right), (right, f"__r{op.method}__", left)]
        if type(left) is Instance and type(right) is Instance and left.cls in right.cls.__mro__[1:]:
            reflected = attempts[1][1]
            if getattr(left.cls, reflected, None) is not getattr(right.cls, reflected, None):
                attempts.reverse()
        result = _first_implemented(ctx, [(left, f"__i{op.method}__", right), *attempts] if in_place else attempts)
        if result is NotImplemented:
            result = _on_other_values(ctx, op, ctx.usable(left), ctx.usable(right))
    if result is NotImplemented:
        ctx.fail(f"unsupported operand types for {op.symbol}: {describe(left)} and {describe(right)}")
    return result


def _first_implemented(ctx: Context, attempts: Sequence[tuple[Value, str, Value]]) -> Value:
    for receiver, name, other in attempts:
        method = method_of(ctx, receiver, name)
        if method is MISSING:
            continue
        if name in BY_METHOD and is_generated(method.function):
            result = _compare_fields(ctx, BY_METHOD[name], receiver, other)
        else:
            result = ctx.call(method, other)
        if result is not NotImplemented:
            return result
    return NotImplemented


def _on_other_values(ctx: Context, op: Operator, left: Value, right: Value) -> Value:
    if op is arithmetic.ADD and isinstance(left, tuple) and isinstance(right, tuple):
        return (*left, *right)
    if op is arithmetic.MUL and isinstance(left, tuple) != isinstance(right, tuple):
        items, times = (left, right) if isinstance(left, tuple) else (right, left)
        times = known(ctx, as_index(ctx, times), "a tuple's length")
        ctx.spend(max(0, len(items) * times))
        return tuple(items) * times
    if isinstance(left, (Symbolic, tuple)) or isinstance(right, Symbolic):
        return NotImplemented
    return call_on_host(ctx, op.function, left, right)


def unary(ctx: Context, name: str, value: Value) -> Value:
    result = NotImplemented
    if number_type(value):
        result = arithmetic.unary(ctx, name, value)
    elif (method := method_of(ctx, value, f"__{name}__")) is not MISSING:
        result = ctx.call(method)
    if result is NotImplemented:
        ctx.fail(f"unsupported operand type for unary {_UNARY_SYMBOLS[name]}: {describe(ctx.usable(value))}")
    return result


def compare(ctx: Context, comparison: Comparison, left: Value, right: Value) -> Value:
    if type(left) is type(right) and type(left) in (int, str):
        return comparison.function(left, right)
    if number_type(left) and number_type(right):
        return compare_numbers(ctx, comparison, left, right)
    if type(left) is EnumChoice:
        return flow.for_member(ctx, left, lambda member: compare(ctx, comparison, member, right))
    if type(right) is EnumChoice:
        return flow.for_member(ctx, right, lambda member: compare(ctx, comparison, left, member))
    result = _first_implemented(ctx, [(left, comparison.method, right), (right, comparison.reflected, left)])
    if result is not NotImplemented:
        return result
    if comparison is NE:
        return logical_not(ctx, compare(ctx, EQ, left, right))
    if isinstance(left, tuple) and isinstance(right, tuple):
        return _compare_tuples(ctx, comparison, left, right)
    if not isinstance(ctx.usable(left), (Symbolic, tuple)) and not isinstance(ctx.usable(right), (Symbolic, tuple)):
        if isinstance(left, FunctionType):
            return is_same(ctx, left, right)
        return call_on_host(ctx, comparison.function, left, right)
    if comparison is EQ:
        return is_same(ctx, left, right)
    ctx.fail(f"unsupported operand types for {comparison.symbol}: {describe(left)} and {describe(right)}")


def _compare_tuples(ctx: Context, comparison: Comparison, left: Sequence[Value], right: Sequence[Value]) -> Value:
    if comparison is EQ:
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all_true(ctx, [lambda p=pair: compare(ctx, EQ, *p) for pair in pairs])
    if not left or not right:
        return comparison.function(len(left), len(right))
    return flow.branch(
        ctx,
        truth(ctx, compare(ctx, EQ, left[0], right[0])),
        lambda: _compare_tuples(ctx, comparison, left[1:], right[1:]),
        lambda: compare(ctx, comparison, left[0], right[0]),
    )


def _compare_fields(ctx: Context, comparison: Comparison, left: Instance, right: Value) -> Value:
    if python_type(right) is not left.cls:
        return NotImplemented
    names = [field.name for field in dataclasses.fields(left.cls) if field.compare]
    return _compare_tuples(
        ctx, comparison, *([get_attribute(ctx, each, name) for name in names] for each in (left, right))
    )


def is_same(ctx: Context, left: Value, right: Value) -> Value:
    """`is`, which is settled when compiling for all but enums."""
    if ctx.usable(left) is ctx.usable(right):
        return True
    if right is None or python_type(left) is not python_type(right):
        return False
    if EnumChoice in (type(left), type(right)):
        return compare(ctx, EQ, left, right)
    if type(left) is Instance:
        if left.stand_ins or right.stand_ins or left.origins != (left,) or right.origins != (right,):
            ctx.fail(f"which {describe(left)} this is depends on the path taken, so 'is' cannot be compiled")
        ctx.captures.keep_apart(left.host, right.host)
    elif isinstance(left, FunctionType):
        ctx.captures.keep_apart(left, right)
    elif type(left) in (Scalar, MemoryChoice) or type(right) is Scalar:
        ctx.fail(f"'is' cannot tell one {describe(left)} from another in a kernel; use ==")
    return False


def contains(ctx: Context, container: Value, item: Value) -> Value:
    if type(container) is tuple and type(item) in (int, str) and all(type(each) is type(item) for each in container):
        return item in container
    if (method := method_of(ctx, container, "__contains__")) is not MISSING:
        return number(truth(ctx, ctx.call(method, item)), weak=True)
    if not isinstance(container, (Symbolic, tuple, range)):
        return call_on_host(ctx, operator.contains, container, item)
    return ctx.call(_contains, container, item)


def _contains(container: Sequence[Value], item: Value) -> bool:
    return any(each == item for each in container)
