"""Comparisons of numbers. Integers compare exactly, whatever their types, as in NumPy 2."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from syclref.compiler.context import Context
from syclref.compiler.conversions import as_op, common_type, convert, limits, literal
from syclref.compiler.values import NumberType, Scalar, Value, number
from syclref.ir.nodes import Op, Opcode, constant
from syclref.ir.types import BOOL, I32, I64, U64, DType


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


def compare_numbers(ctx: Context, comparison: Comparison, left: Value, right: Value) -> Value:
    types = NumberType.of(left), NumberType.of(right)
    weak = types[0].weak and types[1].weak
    if weak and type(left) is not Scalar and type(right) is not Scalar:
        return comparison.function(left, right)
    if types[0].dtype.kind == "f" or types[1].dtype.kind == "f":
        return number(_compare_as(ctx, comparison, left, right, common_type(types).dtype), weak)
    return number(_compare_integers(ctx, comparison, left, right), weak)


def _compare_as(ctx: Context, comparison: Comparison, left: Value, right: Value, dtype: DType) -> Op:
    return _emit(ctx, comparison, convert(ctx, left, dtype), convert(ctx, right, dtype))


def _emit(ctx: Context, comparison: Comparison, a: Op, b: Op) -> Op:
    return ctx.emit(comparison.opcode, (b, a) if comparison.swaps else (a, b), BOOL)


def _outcome(comparison: Comparison, left: int, right: int) -> Op:
    return constant(BOOL.type(comparison.function(left, right)))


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
