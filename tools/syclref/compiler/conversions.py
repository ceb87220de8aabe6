"""Changes a number's type as NumPy does, with a check wherever the target might not hold it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from syclref.compiler.context import Context
from syclref.compiler.values import NumberType, Scalar, Value, number, number_type
from syclref.errors import Fault
from syclref.ir.nodes import Op, Opcode, constant
from syclref.ir.types import BOOL, F16, F32, I64, U64, DType

TRUE, FALSE = constant(np.True_), constant(np.False_)


@cache
def limits(dtype: DType) -> tuple[int, int]:
    info = np.iinfo(dtype)
    return int(info.min), int(info.max)


@cache
def name_of(dtype: DType) -> str:
    """NumPy works it out anew each time."""
    return dtype.name


def literal(value: float, dtype: DType) -> Op:
    return Op(Opcode.CONSTANT, (), dtype, dtype.type(value))


def common_type(types: Iterable[NumberType]) -> NumberType:
    """NumPy's result_type, which is weak only if all are."""
    distinct = set(types)
    if len(distinct) == 1:
        return distinct.pop()
    dtype = np.result_type(*(each.python_type() if each.weak else each.dtype for each in distinct))
    return NumberType(dtype, all(each.weak for each in distinct))


def as_op(ctx: Context, value: Value) -> Op:
    """A number in its own type."""
    if type(value) is Scalar:
        return value.op
    return convert(ctx, value, NumberType.of(value).dtype)


def cast(ctx: Context, value: Value, target: NumberType) -> Value:
    """`np.int32(value)`, `int(value)` and their like."""
    if target.weak and target.dtype == I64:
        if isinstance(value, int) or (type(value) is not Scalar and np.isfinite(value)):
            return int(value)
        if number_type(value) == NumberType(U64):
            fits = ctx.emit(Opcode.LE, (value.op, literal(limits(I64)[1], U64)), BOOL)
            ctx.require(fits, Fault.arithmetic, "{} overflows a kernel's Python int, which has 64 bits", value.op)
    return number(convert(ctx, value, target.dtype), target.weak)


def convert(ctx: Context, value: Value, target: DType, *, only_if_used: bool = False) -> Op:
    """With `only_if_used`, a result that nothing needs is no fault: the user did not ask for this conversion."""
    if type(value) is Scalar:
        op, weak = value.op, value.type.weak
    elif isinstance(value, int):
        return _integer_constant(ctx, int(value), target, only_if_used)
    else:
        op, weak = constant(np.float64(value) if type(value) is float else value), False
    if op.type == target:
        return op
    if target == BOOL:
        return is_nonzero(ctx, op)
    check = None
    if target.kind in "iu":
        message = f"{{}} does not fit in {name_of(target)}"
        if op.type.kind == "f":
            check = ctx.require(_float_fits(ctx, op, target), Fault.arithmetic, message, op)
        elif weak and op.type == I64:
            check = ctx.require(_integer_fits(ctx, op, target), Fault.arithmetic, message, op)
    result = ctx.emit(Opcode.CONVERT, (op,), target)
    if check and only_if_used:
        ctx.checks_of[result] = check
    return result


def is_nonzero(ctx: Context, op: Op) -> Op:
    return op if op.type == BOOL else ctx.emit(Opcode.NE, (op, literal(0, op.type)), BOOL)


def negated(ctx: Context, condition: Op) -> Op:
    if condition.opcode is Opcode.CONSTANT:
        return FALSE if condition.detail else TRUE
    return ctx.emit(Opcode.XOR, (condition, TRUE), BOOL)


def _integer_constant(ctx: Context, value: int, target: DType, only_if_used: bool) -> Op:
    if target.kind == "f" and value.bit_length() < 1024:
        with np.errstate(over="ignore"):
            return literal(value, target)
    if target.kind == "b" or (target.kind in "iu" and limits(target)[0] <= value <= limits(target)[1]):
        return literal(value, target)
    shown = value if value.bit_length() < 256 else f"an integer of {value.bit_length()} bits"
    check = ctx.require(FALSE, Fault.arithmetic, f"{shown} does not fit in {target}")
    result = literal(0, target)
    if check and only_if_used:
        ctx.checks_of[result] = check
    return result


def _integer_fits(ctx: Context, op: Op, target: DType) -> Op:
    lowest, highest = limits(target)
    if target == U64:
        return ctx.emit(Opcode.LE, (literal(0, I64), op), BOOL)
    shifted = ctx.emit(Opcode.SUB, (op, literal(lowest, I64)), I64) if lowest else op
    return ctx.emit(Opcode.IN_RANGE, (shifted, literal(highest - lowest + 1, I64)), BOOL)


def _float_fits(ctx: Context, op: Op, target: DType) -> Op:
    if op.type == F16:  # which cannot hold the limits
        op = ctx.emit(Opcode.CONVERT, (op,), F32)
    lowest, highest = limits(target)
    # The fraction is dropped, so all above lowest - 1 fits. Where that rounds to lowest, nothing lies between them.
    below = literal(lowest - 1, op.type)
    above_lowest = ctx.emit(Opcode.LE if int(below.detail) == lowest else Opcode.LT, (below, op), BOOL)
    below_highest = ctx.emit(Opcode.LT, (op, literal(highest + 1, op.type)), BOOL)
    return ctx.emit(Opcode.AND, (above_lowest, below_highest), BOOL)
