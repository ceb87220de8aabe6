"""Math functions that work on a float's sign, exponent and significand. All are exact."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time, math, reinterpret
from syclref.lang.bits import bits_of, unsigned_type
from syclref.lang.builtin.lifting import Builtin, builtin, widened, with_pointer

__tracebackhide__ = True

__all__ = ["fract", "frexp", "ilogb", "ldexp", "logb", "modf", "nan", "nextafter", "remainder", "remquo", "round"]


@compile_time
def _format(real: Any) -> tuple[int, int, int]:
    """The bits of the fraction, and the least and greatest exponents of a normal number."""
    info = np.finfo(real)
    return int(info.nmant), int(info.minexp), int(info.maxexp) - 1


def _from_bits(real: type[Any], bits: Any) -> Any:
    return reinterpret(np.dtype(real), unsigned_type(real)(bits))


def _power_of_two(real: type[Any], exponent: int) -> Any:
    fraction_bits, _, greatest = _format(real)
    return _from_bits(real, (exponent + greatest) << fraction_bits)


def is_ordinary(x: Any) -> Any:
    return 0 < abs(x) < np.inf


def _exponent_of(x: Any) -> int:
    fraction_bits, least, greatest = _format(type(x))
    scaling = fraction_bits if abs(x) < 2.0**least else 0
    return int(bits_of(abs(x) * _power_of_two(type(x), scaling)) >> fraction_bits) - greatest - scaling


def scaled(x: Any, exponent: Any) -> Any:
    value, remaining = widened(x), operator.index(exponent)
    fraction_bits, least, greatest = _format(type(value))
    for _ in (0, 1):
        # A step down stops short of the subnormals, so that the result is rounded once.
        step = greatest if remaining > greatest else least + fraction_bits + 1 if remaining < least else 0
        value, remaining = value * _power_of_two(type(value), step), remaining - step
    return type(x)(value * _power_of_two(type(value), min(max(remaining, least), greatest)))


ldexp = Builtin("ldexp", scaled, "f", typed=1)


def split(x: Any) -> tuple[Any, np.int32]:
    if not is_ordinary(x):
        return x, np.int32(0)
    exponent = _exponent_of(widened(x)) + 1
    return scaled(x, -exponent), np.int32(exponent)


frexp = with_pointer(Builtin("frexp", split, "f"), 1)


@builtin("f")
def ilogb(x: Any) -> Any:
    if is_ordinary(x):
        return np.int32(_exponent_of(widened(x)))
    return np.int32(-(2**31) if x == 0 else 2**31 - 1)


@builtin("f")
def logb(x: Any) -> Any:
    if is_ordinary(x):
        return type(x)(_exponent_of(widened(x)))
    return type(x)(-np.inf) if x == 0 else abs(x)


@builtin("f")
def nextafter(x: Any, y: Any) -> Any:
    if x != x or y != y:
        return x + y
    if x == y:
        return y
    if x == 0:
        return math("copysign", _from_bits(type(x), 1), y)
    return _from_bits(type(x), bits_of(x) + 1 if (x < y) == (x > 0) else bits_of(x) - 1)


@builtin("iu")
def nan(code: Any) -> Any:
    """A quiet NaN as wide as the code, which goes in its significand."""
    if code.itemsize == 1:
        raise compile_error("nan takes an unsigned integer of 2, 4 or 8 bytes")
    real = np.dtype(f"f{code.itemsize}").type
    quiet = 1 << (_format(real)[0] - 1)
    return _from_bits(real, bits_of(real(np.inf)) | quiet | (bits_of(code) & (quiet - 1)))


@builtin("f")
def round(x: Any) -> Any:
    """Halves go away from zero."""
    whole = math("trunc", x)
    return whole + math("copysign", type(x)(1), x) if abs(x - whole) >= 0.5 else whole


def fraction_and_whole(x: Any) -> tuple[Any, Any]:
    whole = math("trunc", x)
    return math("copysign", type(x)(0) if abs(x) == np.inf else x - whole, x), whole


def _fract(x: Any) -> tuple[Any, Any]:
    if not is_ordinary(x):
        return fraction_and_whole(x)
    whole = math("floor", x)
    return min(x - whole, _from_bits(type(x), bits_of(type(x)(1)) - 1)), whole


modf = with_pointer(Builtin("modf", fraction_and_whole, "f"), 1)
fract = with_pointer(Builtin("fract", _fract, "f"), 1)


def _remquo(x: Any, y: Any) -> tuple[Any, np.int32]:
    """Long division gives the quotient's last seven bits. Each subtraction is exact."""
    divisor = abs(widened(y))
    rest, quotient = math("fmod", abs(widened(x)), divisor * 128), 0
    for bit in (64, 32, 16, 8, 4, 2, 1):
        if rest >= divisor * bit:
            rest, quotient = rest - divisor * bit, quotient + bit
    if rest > divisor - rest or (rest == divisor - rest and quotient & 1):
        rest, quotient = rest - divisor, quotient + 1
    quotient &= 127
    return type(x)(rest) * math("copysign", type(x)(1), x), np.int32(-quotient if (x < 0) != (y < 0) else quotient)


remquo = with_pointer(Builtin("remquo", _remquo, "f"), 2)


@builtin("f")
def remainder(x: Any, y: Any) -> Any:
    return _remquo(x, y)[0]
