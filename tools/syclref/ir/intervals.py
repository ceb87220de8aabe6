"""Interval arithmetic for the IR's operations on integers and bools."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from syclref.ir.nodes import Op, Opcode
from syclref.ir.types import BOOL, DType

type Interval = tuple[int, int]  # Both ends are included.

FALSE, TRUE, EITHER = (0, 0), (1, 1), (0, 1)
UNBOUNDED = (-(2**128), 2**128)
LIMITS: dict[DType, Interval] = {
    BOOL: EITHER,
    **{np.dtype(f"i{size}"): (-(256**size) // 2, 256**size // 2 - 1) for size in (1, 2, 4, 8)},
    **{np.dtype(f"u{size}"): (0, 256**size - 1) for size in (1, 2, 4, 8)},
    **{np.dtype(f"f{size}"): UNBOUNDED for size in (2, 4, 8)},
}


def hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def at_sight(value: Op) -> Interval:
    """What the value itself shows: a constant's number, or else its type's limits."""
    if value.opcode is Opcode.CONSTANT and value.type.kind != "f":
        number = int(value.detail)
        return number, number
    return LIMITS[value.type]


def within(inner: Interval, outer: Interval) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _corners(operation: Callable[[int, int], int], a: Interval, b: Interval) -> Interval:
    results = operation(a[0], b[0]), operation(a[0], b[1]), operation(a[1], b[0]), operation(a[1], b[1])
    return min(results), max(results)


def _quotient(a: Interval, b: Interval) -> Interval:
    """Wide enough for either way of rounding."""
    if b[0] < 0:
        largest = max(-a[0], a[1])
        return -largest, largest
    low, high = _corners(int.__floordiv__, a, (max(b[0], 1), max(b[1], 1)))
    return low, high + (high < 0)


def _remainder(a: Interval, b: Interval) -> Interval:
    largest = max(-b[0], b[1], 1) - 1
    return max(min(a[0], 0), -largest), min(max(a[1], 0), largest)


def _modulus(a: Interval, b: Interval) -> Interval:
    return _remainder(a, b) if a[0] >= 0 and b[0] >= 0 else (min(b[0] + 1, 0), max(b[1] - 1, 0))


def _common_bits(a: Interval, b: Interval) -> Interval:
    highs = [high for low, high in (a, b) if low >= 0]
    return (0, min(highs)) if highs else UNBOUNDED


def _any_bits(a: Interval, b: Interval) -> Interval:
    return (0, (1 << max(a[1], b[1]).bit_length()) - 1) if a[0] >= 0 and b[0] >= 0 else UNBOUNDED


def _count(b: Interval) -> Interval:
    return min(max(b[0], 0), 63), min(max(b[1], 0), 63)


def _less(a: Interval, b: Interval) -> Interval:
    return int(a[1] < b[0]), int(a[0] < b[1])


def _equal(a: Interval, b: Interval) -> Interval:
    return int(a[0] == a[1] == b[0] == b[1]), int(a[0] <= b[1] and b[0] <= a[1])


def _not(a: Interval) -> Interval:
    return 1 - a[1], 1 - a[0]


_ON_INTEGERS: dict[Opcode, Callable[[Interval, Interval], Interval]] = {
    Opcode.ADD: lambda a, b: (a[0] + b[0], a[1] + b[1]),
    Opcode.SUB: lambda a, b: (a[0] - b[1], a[1] - b[0]),
    Opcode.MUL: lambda a, b: _corners(int.__mul__, a, b),
    Opcode.DIV: _quotient,
    Opcode.FLOOR_DIV: _quotient,
    Opcode.REM: _remainder,
    Opcode.FLOOR_MOD: _modulus,
    Opcode.AND: _common_bits,
    Opcode.OR: _any_bits,
    Opcode.XOR: _any_bits,
    Opcode.SHL: lambda a, b: _corners(int.__lshift__, a, _count(b)),
    Opcode.SHR: lambda a, b: _corners(int.__rshift__, a, _count(b)),
    Opcode.LT: _less,
    Opcode.LE: lambda a, b: _not(_less(b, a)),
    Opcode.EQ: _equal,
    Opcode.NE: lambda a, b: _not(_equal(a, b)),
    Opcode.IN_RANGE: lambda a, b: (int(a[0] >= 0 and a[1] < b[0]), 1),
}
_ON_BOOLS: dict[Opcode, Callable[[int, int], int]] = {
    Opcode.AND: int.__and__,
    Opcode.OR: int.__or__,
    Opcode.XOR: int.__xor__,
}


def exact_result(opcode: Opcode, a: Interval, b: Interval) -> Interval:
    """Of a binary operation, as if integers never wrapped."""
    return _ON_INTEGERS[opcode](a, b)


def result_of(op: Op, operands: Sequence[Interval]) -> Interval:
    """Of an operation whose first operand is not a float."""
    limits = LIMITS[op.type]
    if op.type == BOOL and op.opcode in _ON_BOOLS:
        return _corners(_ON_BOOLS[op.opcode], *operands)
    if op.opcode in _ON_INTEGERS:
        exact = exact_result(op.opcode, *operands)
    elif op.opcode is Opcode.OVERFLOWS:
        return FALSE if within(exact_result(op.detail, *operands), LIMITS[op.args[0].type]) else EITHER
    elif op.opcode is Opcode.SELECT:
        return {TRUE: operands[1], FALSE: operands[2]}.get(operands[0]) or hull(operands[1:])
    elif op.opcode in (Opcode.CONVERT, Opcode.BITCAST):
        exact = operands[0]
    else:
        return limits
    if op.detail is True and exact[0] <= limits[1] and exact[1] >= limits[0]:
        return max(exact[0], limits[0]), min(exact[1], limits[1])
    return exact if within(exact, limits) else limits
