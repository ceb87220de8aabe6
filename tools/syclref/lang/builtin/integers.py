"""The integer functions. They work in the unsigned type, which wraps, wherever the signed one could overflow."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import math, require
from syclref.lang.bits import bits_of, unsigned_type
from syclref.lang.builtin.lifting import builtin

__tracebackhide__ = True

__all__ = [
    "abs", "abs_diff", "add_sat", "clz", "ctz", "hadd", "mad24", "mad_hi", "mad_sat", "mul24", "mul_hi", "popcount",
    "rhadd", "rotate", "sub_sat", "upsample",
]  # fmt: skip


def _width(x: Any) -> int:
    return int(x.itemsize * 8)


def _limits(x: Any) -> tuple[Any, Any]:
    info = np.iinfo(type(x))
    return type(x)(info.min), type(x)(info.max)


@builtin("iuf")
def abs(x: Any) -> Any:
    if isinstance(x, np.signedinteger):
        require(x != _limits(x)[0], Fault.arithmetic, "abs({}) does not fit in its type", x)
    return builtins.abs(x)


@builtin("iu")
def abs_diff(x: Any, y: Any) -> Any:
    distance = type(x)(bits_of(x) - bits_of(y) if x > y else bits_of(y) - bits_of(x))
    require(distance >= 0, Fault.arithmetic, "abs_diff({}, {}) does not fit in its type", x, y)
    return distance


@builtin("iu")
def add_sat(x: Any, y: Any) -> Any:
    lowest, highest = _limits(x)
    if y > 0:
        return highest if x > highest - y else x + y
    return lowest if x < lowest - y else x + y


@builtin("iu")
def sub_sat(x: Any, y: Any) -> Any:
    lowest, highest = _limits(x)
    if y > 0:
        return lowest if x < lowest + y else x - y
    return highest if x > highest + y else x - y


@builtin("iu")
def hadd(x: Any, y: Any) -> Any:
    return (x >> 1) + (y >> 1) + (x & y & 1)


@builtin("iu")
def rhadd(x: Any, y: Any) -> Any:
    return (x >> 1) + (y >> 1) + ((x | y) & 1)


@builtin("iu")
def popcount(x: Any) -> Any:
    return math("popcount", x)


@builtin("iu")
def clz(x: Any) -> Any:
    smeared = bits_of(x)
    for shift in (1, 2, 4, 8, 16, 32):
        if shift < _width(x):
            smeared |= smeared >> shift
    return type(x)(math("popcount", ~smeared))


@builtin("iu")
def ctz(x: Any) -> Any:
    return type(x)(math("popcount", ~bits_of(x) & (bits_of(x) - 1)))


@builtin("iu", typed=1)
def rotate(v: Any, count: Any) -> Any:
    mask = _width(v) - 1
    left = int(count & mask)
    return type(v)((bits_of(v) << left) | (bits_of(v) >> (-left & mask)))


@builtin("iu")
def mul_hi(x: Any, y: Any) -> Any:
    if _width(x) < 64:
        wide = np.dtype(f"{x.dtype.kind}{max(4, 2 * x.itemsize)}").type
        return type(x)((wide(x) * wide(y)) >> _width(x))
    a, b, low = bits_of(x), bits_of(y), 0xFFFFFFFF
    middle = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32)
    high = (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32)
    if x < 0:
        high -= b
    if y < 0:
        high -= a
    return type(x)(high)


@builtin("iu")
def mad_hi(a: Any, b: Any, c: Any) -> Any:
    return type(a)(bits_of(mul_hi.function(a, b)) + bits_of(c))


@builtin("iu")
def mad_sat(a: Any, b: Any, c: Any) -> Any:
    """The exact result has two words. It fits if the high one only extends the low one's sign."""
    low = bits_of(a) * bits_of(b) + bits_of(c)
    high = type(a)(bits_of(mul_hi.function(a, b)) + int(low < bits_of(c)) - int(c < 0))
    if high == -int(type(a)(low) < 0):
        return type(a)(low)
    lowest, highest = _limits(a)
    return lowest if high < 0 else highest


@builtin("iu")
def mul24(x: Any, y: Any) -> Any:
    lowest = -(2**23) if isinstance(x, np.signedinteger) else 0
    fits = lowest <= min(x, y) and max(x, y) < lowest + 2**24
    require(fits, Fault.precondition, "mul24 and mad24 multiply 24-bit numbers, not {} and {}", x, y)
    return type(x)(bits_of(x) * bits_of(y))


@builtin("iu")
def mad24(x: Any, y: Any, z: Any) -> Any:
    return type(x)(bits_of(mul24.function(x, y)) + bits_of(z))


@builtin("iu", typed=1)
def upsample(hi: Any, lo: Any) -> Any:
    if _width(hi) == 64:
        raise compile_error("upsample takes integers of 1, 2 or 4 bytes")
    wide = np.dtype(f"{hi.dtype.kind}{2 * hi.itemsize}").type
    return (wide(hi) << _width(hi)) | wide(unsigned_type(type(hi))(lo))
