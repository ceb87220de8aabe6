"""Operators on numbers, with the types and results of CPython and NumPy 2, and checks for what C++ leaves undefined."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from syclref.compiler import prelude
from syclref.compiler.context import Context
from syclref.compiler.conversions import as_op, convert, is_nonzero, limits, literal, name_of, negated
from syclref.compiler.values import WEAK_BOOL, WEAK_FLOAT, WEAK_INT, NumberType, Scalar, Value, number
from syclref.errors import Fault
from syclref.ir.nodes import Op, Opcode
from syclref.ir.types import BOOL, I32, I64, U32, DType


class Operator(NamedTuple):
    symbol: str
    method: str  # `add` for __add__, __radd__ and __iadd__
    function: Callable[[Any, Any], Any]
    ufunc: np.ufunc | None


ADD = Operator("+", "add", operator.add, np.add)
SUB = Operator("-", "sub", operator.sub, np.subtract)
MUL = Operator("*", "mul", operator.mul, np.multiply)
DIV = Operator("/", "truediv", operator.truediv, np.true_divide)
FLOOR_DIV = Operator("//", "floordiv", operator.floordiv, np.floor_divide)
MOD = Operator("%", "mod", operator.mod, np.remainder)
POW = Operator("**", "pow", operator.pow, np.power)
SHL = Operator("<<", "lshift", operator.lshift, np.left_shift)
SHR = Operator(">>", "rshift", operator.rshift, np.right_shift)
AND = Operator("&", "and", operator.and_, np.bitwise_and)
OR = Operator("|", "or", operator.or_, np.bitwise_or)
XOR = Operator("^", "xor", operator.xor, np.bitwise_xor)
MATMUL = Operator("@", "matmul", operator.matmul, None)
OPERATORS = ADD, SUB, MUL, DIV, FLOOR_DIV, MOD, POW, SHL, SHR, AND, OR, XOR, MATMUL

_RING = {"+": Opcode.ADD, "-": Opcode.SUB, "*": Opcode.MUL}
_BITWISE = {"&": Opcode.AND, "|": Opcode.OR, "^": Opcode.XOR}
_LARGEST_FOLDED_BITS = 4096


def binary(ctx: Context, op: Operator, left: Value, right: Value) -> Value:
    """NotImplemented if the operator does not take these types."""
    types = NumberType.of(left), NumberType.of(right)
    if types[0].weak and types[1].weak and type(right) is not Scalar:
        if type(left) is not Scalar and (folded := _fold_python(op, left, right)) is not None:
            return folded
        if op is POW and right < 0:
            types = types[0], WEAK_FLOAT
    result = _result_type(op, *types)
    if result is None:
        return NotImplemented
    if op is DIV and types[1].dtype.kind != "f" and types[0].dtype.kind != "f":
        _require_divisor(ctx, as_op(ctx, right))
    a, b = convert(ctx, left, result.dtype), convert(ctx, right, result.dtype)
    if result.dtype.kind == "f":
        if result.weak and op in (DIV, FLOOR_DIV, MOD) and WEAK_FLOAT in types:
            _require_divisor(ctx, b)
        return number(_on_floats(ctx, op, a, b), result.weak)
    if op.symbol in _BITWISE or result.dtype == BOOL:
        opcode = _BITWISE.get(op.symbol) or (Opcode.OR if op is ADD else Opcode.AND)
        return number(ctx.emit(opcode, (a, b), result.dtype), result.weak)
    if op is POW:
        return _integer_power(ctx, number(a, result.weak), number(b, result.weak))
    if op is SHL or op is SHR:
        return number(_shift(ctx, op, a, b, result.weak), result.weak)
    if op is FLOOR_DIV or op is MOD:
        return number(_divide(ctx, op, a, b), result.weak)
    return number(_ring(ctx, op, a, b), result.weak)


def unary(ctx: Context, method: str, value: Value) -> Value:
    """`method` is neg, pos or invert. NotImplemented if it does not take this type."""
    kind = NumberType.of(value)
    if kind == WEAK_BOOL:
        kind = WEAK_INT
    if kind.dtype.kind == ("f" if method == "invert" else "b"):
        return NotImplemented
    if kind.weak and type(value) is not Scalar:
        return getattr(kind.python_type(value), f"__{method}__")()
    op = convert(ctx, value, kind.dtype)
    if method == "invert":
        op = ctx.emit(Opcode.XOR, (op, literal(~kind.dtype.type(0), kind.dtype)), kind.dtype)
    elif method == "neg" and kind.dtype.kind == "f":
        op = ctx.emit(Opcode.NEG, (op,), kind.dtype)
    elif method == "neg":
        op = _ring(ctx, SUB, literal(0, kind.dtype), op)
    return number(op, kind.weak)


def _fold_python(op: Operator, left: Any, right: Any) -> Value | None:
    """None leaves it to the kernel, where it is a fault only if it is reached."""
    if (
        op in (POW, SHL)
        and isinstance(left, int)
        and abs(right) * max(1, left.bit_length() * (op is POW)) > _LARGEST_FOLDED_BITS
    ):
        return None
    try:
        result = op.function(left, right)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return None if isinstance(result, complex) else result


@cache
def _result_type(op: Operator, left: NumberType, right: NumberType) -> NumberType | None:
    if op.ufunc is None:
        return None
    if left.weak and right.weak:
        if WEAK_FLOAT in (left, right):
            return None if op.symbol in _BITWISE or op in (SHL, SHR) else WEAK_FLOAT
        if op is DIV:
            return WEAK_FLOAT
        return WEAK_BOOL if op.symbol in _BITWISE and left == right == WEAK_BOOL else WEAK_INT
    operands = (each.python_type if each.weak and each != WEAK_BOOL else each.dtype for each in (left, right))
    try:
        return NumberType(op.ufunc.resolve_dtypes((*operands, None))[2])
    except TypeError:
        return None


def _wraps(dtype: DType) -> bool:
    return dtype.kind == "u" or dtype.itemsize < 4


def _is(op: Op, value: int) -> bool:
    return op.opcode is Opcode.CONSTANT and bool(op.detail == value)


def _ring(ctx: Context, op: Operator, a: Op, b: Op) -> Op:
    identity = int(op is MUL)
    if _is(b, identity):
        return a
    if _is(a, identity) and op is not SUB:
        return b
    if op is MUL and (_is(a, 0) or _is(b, 0)):
        return literal(0, a.type)
    opcode = _RING[op.symbol]
    if _wraps(a.type):
        return ctx.emit(opcode, (a, b), a.type)
    overflows = ctx.emit(Opcode.OVERFLOWS, (a, b), BOOL, opcode)
    ctx.require(negated(ctx, overflows), Fault.arithmetic, f"{{}} {op.symbol} {{}} overflows {name_of(a.type)}", a, b)
    return ctx.emit(opcode, (a, b), a.type, True)


def _require_divisor(ctx: Context, divisor: Op) -> None:
    ctx.require(is_nonzero(ctx, divisor), Fault.arithmetic, "division by zero")


def _promoted(ctx: Context, op: Op) -> Op:
    """As C++ does, so that no narrow division overflows and a narrow shift may go past the type's own width."""
    return op if op.type.itemsize >= 4 else ctx.emit(Opcode.CONVERT, (op,), I32 if op.type.kind == "i" else U32)


def _demoted(ctx: Context, op: Op, dtype: DType) -> Op:
    return op if op.type == dtype else ctx.emit(Opcode.CONVERT, (op,), dtype)


def _divide(ctx: Context, op: Operator, a: Op, b: Op) -> Op:
    dtype = a.type
    _require_divisor(ctx, b)
    if dtype.kind == "u":
        return ctx.emit(Opcode.DIV if op is FLOOR_DIV else Opcode.REM, (a, b), dtype)
    if not _wraps(dtype) and (b.opcode is not Opcode.CONSTANT or b.detail == -1):
        not_lowest = ctx.emit(Opcode.NE, (a, literal(limits(dtype)[0], dtype)), BOOL)
        not_minus_one = ctx.emit(Opcode.NE, (b, literal(-1, dtype)), BOOL)
        fits = ctx.emit(Opcode.OR, (not_lowest, not_minus_one), BOOL)
        ctx.require(fits, Fault.arithmetic, f"{{}} {op.symbol} {{}} overflows {name_of(dtype)}", a, b)
    a, b = _promoted(ctx, a), _promoted(ctx, b)
    return _demoted(ctx, ctx.emit(Opcode.FLOOR_DIV if op is FLOOR_DIV else Opcode.FLOOR_MOD, (a, b), a.type), dtype)


def _shift(ctx: Context, op: Operator, a: Op, count: Op, weak: bool) -> Op:
    dtype, bits = a.type, max(32, a.type.itemsize * 8)
    in_range = ctx.emit(Opcode.IN_RANGE, (_demoted(ctx, count, I64), literal(bits, I64)), BOOL)
    ctx.require(in_range, Fault.arithmetic, f"a shift by {{}} is outside 0 to {bits - 1}", count)
    a, count = _promoted(ctx, a), _promoted(ctx, count)
    result = ctx.emit(Opcode.SHL if op is SHL else Opcode.SHR, (a, count), a.type)
    if weak and op is SHL:
        kept = ctx.emit(Opcode.EQ, (ctx.emit(Opcode.SHR, (result, count), I64), a), BOOL)
        ctx.require(kept, Fault.arithmetic, "{} << {} overflows int64", a, count)
    return _demoted(ctx, result, dtype)


def _integer_power(ctx: Context, base: Value, exponent: Value) -> Value:
    if type(exponent) is Scalar or not 1 <= exponent <= 4:
        return ctx.call(prelude.integer_power, base, exponent)
    result = base
    for _ in range(1, exponent):
        result = binary(ctx, MUL, result, base)
    return result


def _on_floats(ctx: Context, op: Operator, a: Op, b: Op) -> Op:
    if op is POW:
        return ctx.emit(Opcode.MUL, (a, a), a.type) if _is(b, 2) else ctx.emit(Opcode.MATH, (a, b), a.type, "pow")
    if op is FLOOR_DIV or op is MOD:
        return as_op(ctx, ctx.call(prelude.float_divmod, number(a, False), number(b, False))[op is MOD])
    return ctx.emit(_RING.get(op.symbol, Opcode.DIV), (a, b), a.type)
