"""Comparisons of numbers. Integers compare exactly with each other, as in NumPy 2, and Python's with its floats."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from syclref.compiler.context import Context
from syclref.compiler.conversions import as_op, common_type, convert, limits, literal
from syclref.compiler.values import WEAK_FLOAT, WEAK_INT, NumberType, Scalar, Value, number
from syclref.ir.nodes import Op, Opcode, constant
from syclref.ir.types import BOOL, F64, I32, I64, U64, DType


class Comparison(NamedTuple):
    symbol: str
    method: str
    reflected: str
    function: Callable[[Any, Any], Any]
    opcode: Opcode
    swaps: bool = False


EQ = Comparison("==", "__eq__", "__eq__", operator.eq, Opcode.EQ)
NE = Comparison("!=", "__ne__", "__ne__", operator.ne, Opcode.NE)
LT = Comparison("<", "__lt__", "__gt__", operator.lt, Opcode.LT)
LE = Comparison("<=", "__le__", "__ge__", operator.le, Opcode.LE)
GT = Comparison(">", "__gt__", "__lt__", operator.gt, Opcode.LT, swaps=True)
GE = Comparison(">=", "__ge__", "__le__", operator.ge, Opcode.LE, swaps=True)
COMPARISONS = EQ, NE, LT, LE, GT, GE
BY_METHOD = {comparison.method: comparison for comparison in COMPARISONS}


def compare_numbers(ctx: Context, comparison: Comparison, left: Value, right: Value) -> Value:
    types = NumberType.of(left), NumberType.of(right)
    weak = types[0].weak and types[1].weak
    if weak and type(left) is not Scalar and type(right) is not Scalar:
        return comparison.function(left, right)
    if types == (WEAK_INT, WEAK_FLOAT):
        return number(_compare_with_float(ctx, comparison, left, right), weak)
    if types == (WEAK_FLOAT, WEAK_INT):
        return number(_compare_with_float(ctx, BY_METHOD[comparison.reflected], right, left), weak)
    if types[0].dtype.kind == "f" or types[1].dtype.kind == "f":
        return number(_compare_as(ctx, comparison, left, right, common_type(types).dtype), weak)
    return number(_compare_integers(ctx, comparison, left, right), weak)


def _compare_as(ctx: Context, comparison: Comparison, left: Value, right: Value, dtype: DType) -> Op:
    return _emit(ctx, comparison, convert(ctx, left, dtype), convert(ctx, right, dtype))


def _emit(ctx: Context, comparison: Comparison, a: Op, b: Op) -> Op:
    return ctx.emit(comparison.opcode, (b, a) if comparison.swaps else (a, b), BOOL)


def _outcome(comparison: Comparison, left: float, right: float) -> Op:
    return constant(BOOL.type(comparison.function(left, right)))


def _compare_with_float(ctx: Context, comparison: Comparison, whole: Value, real: Value) -> Op:
    """Rounding the int keeps the order, unless it makes the two equal. Then the rounding itself tells the order."""
    if type(real) is not Scalar:
        return _compare_with_constant_float(ctx, comparison, whole, real)
    if type(whole) is Scalar:
        rounded = convert(ctx, whole, F64)
        fits = ctx.emit(Opcode.LT, (rounded, literal(2**63, F64)), BOOL)
        back = ctx.emit(Opcode.CONVERT, (ctx.emit(Opcode.SELECT, (fits, rounded, literal(0, F64)), F64),), I64)
        if_equal = ctx.emit(
            Opcode.SELECT, (fits, _emit(ctx, comparison, whole.op, back), _outcome(comparison, 0, 1)), BOOL
        )
    else:
        nearest = float(min(max(whole, -sys.float_info.max), sys.float_info.max))
        rounded, if_equal = literal(nearest, F64), _outcome(comparison, whole, nearest)
        if nearest == whole:
            return _emit(ctx, comparison, rounded, real.op)
    are_equal, otherwise = (_emit(ctx, each, rounded, real.op) for each in (EQ, comparison))
    return ctx.emit(Opcode.SELECT, (are_equal, if_equal, otherwise), BOOL)


def _compare_with_constant_float(ctx: Context, comparison: Comparison, whole: Scalar, real: float) -> Op:
    """In integers alone, so that `i < 1e6` needs no fp64."""
    if real.is_integer():
        return _compare_integers(ctx, comparison, whole, int(real))
    if comparison in (EQ, NE) or not math.isfinite(real):
        return _outcome(comparison, 0, real)
    return _compare_integers(ctx, LE if comparison in (LT, LE) else GT, whole, math.floor(real))


def _compare_integers(ctx: Context, comparison: Comparison, left: Value, right: Value) -> Op:
    left_type, right_type = (I32 if kind.dtype == BOOL else kind.dtype for kind in map(NumberType.of, (left, right)))
    if isinstance(right, int):
        fits = limits(left_type)[0] <= right <= limits(left_type)[1]
        return _compare_as(ctx, comparison, left, right, left_type) if fits else _outcome(comparison, 0, right)
    if isinstance(left, int):
        fits = limits(right_type)[0] <= left <= limits(right_type)[1]
        return _compare_as(ctx, comparison, left, right, right_type) if fits else _outcome(comparison, left, 0)
    common = common_type((NumberType(left_type), NumberType(right_type))).dtype
    if common.kind != "f":
        return _compare_as(ctx, comparison, left, right, common)
    # No type holds both uint64 and a signed integer.
    a, b = (number(as_op(ctx, each), False) for each in (left, right))
    signed, if_negative = (b, (0, -1)) if left_type == U64 else (a, (-1, 0))
    negative = ctx.emit(Opcode.LT, (convert(ctx, signed, I64), literal(0, I64)), BOOL)
    as_unsigned = _compare_as(ctx, comparison, a, b, U64)
    return ctx.emit(Opcode.SELECT, (negative, _outcome(comparison, *if_negative), as_unsigned), BOOL)
