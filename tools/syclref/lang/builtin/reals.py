"""The math functions. Those that devices lack are built on those that they have, in the operands' own precision."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from syclref.intrinsics import math
from syclref.lang.builtin.lifting import Builtin, builtin, primitive, widened, with_pointer
from syclref.lang.builtin.representation import is_ordinary, scaled, split

__tracebackhide__ = True

__all__ = [
    "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2", "atan2pi", "atanh", "atanpi", "cbrt", "ceil",
    "copysign", "cos", "cosh", "cospi", "erf", "erfc", "exp", "exp2", "exp10", "expm1", "fabs", "fdim", "floor", "fma",
    "fmax", "fmin", "fmod", "hypot", "lgamma", "lgamma_r", "log", "log1p", "log2", "log10", "mad", "maxmag", "minmag",
    "pow", "pown", "powr", "rint", "rootn", "rsqrt", "sin", "sincos", "sinh", "sinpi", "sqrt", "tan", "tanh", "tanpi",
    "tgamma", "trunc",
]  # fmt: skip

sin, cos, tan, asin, acos, atan, atan2 = map(primitive, ("sin", "cos", "tan", "asin", "acos", "atan", "atan2"))
sinh, cosh, tanh, asinh, acosh, atanh = map(primitive, ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"))
exp, exp2, expm1, log, log2, log10, log1p = map(primitive, ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p"))
sqrt, pow, hypot, fma, fmod = map(primitive, ("sqrt", "pow", "hypot", "fma", "fmod"))
fabs, floor, ceil, trunc, rint, copysign = map(primitive, ("fabs", "floor", "ceil", "trunc", "rint", "copysign"))
erf, erfc, tgamma, lgamma = map(primitive, ("erf", "erfc", "tgamma", "lgamma"))


def _in_half_turns(name: str) -> Builtin:
    def function(*operands: Any) -> Any:
        return type(operands[0])(math(name, *(widened(each) for each in operands)) / np.pi)

    return Builtin(f"{name}pi", function, "f")


asinpi, acospi, atanpi, atan2pi = map(_in_half_turns, ("asin", "acos", "atan", "atan2"))


def _sine_and_cosine_of_half_turns(x: Any) -> tuple[Any, Any]:
    """Of |x|. The reduction to within an eighth of a turn is exact, and every zero is positive."""
    turns = math("fmod", abs(widened(x)), type(widened(x))(2))
    quadrant = math("rint", turns * 2)
    angle = (turns - quadrant * 0.5) * np.pi
    sine, cosine = math("sin", angle), math("cos", angle)
    if quadrant == 1 or quadrant == 3:
        sine, cosine = cosine, 0 - sine
    return (0 - sine, 0 - cosine) if quadrant == 2 or quadrant == 3 else (sine, cosine)


def _sign_of(x: Any) -> Any:
    return math("copysign", type(x)(1), x)


@builtin("f")
def sinpi(x: Any) -> Any:
    return type(x)(_sine_and_cosine_of_half_turns(x)[0]) * _sign_of(x)


@builtin("f")
def cospi(x: Any) -> Any:
    return type(x)(_sine_and_cosine_of_half_turns(x)[1])


@builtin("f")
def tanpi(x: Any) -> Any:
    sine, cosine = _sine_and_cosine_of_half_turns(x)
    return type(x)(sine / cosine) * _sign_of(x)


sincos = with_pointer(Builtin("sincos", lambda x: (math("sin", x), math("cos", x)), "f"), 1)


def _lgamma_with_sign(x: Any) -> tuple[Any, np.int32]:
    whole = math("floor", x)
    is_negative = _sign_of(x) < 0 if x == 0 else x < 0 and x != whole and math("fmod", whole, type(x)(2)) != 0
    return math("lgamma", x), np.int32(-1 if is_negative else 1)


lgamma_r = with_pointer(Builtin("lgamma_r", _lgamma_with_sign, "f"), 1)


@builtin("f")
def cbrt(x: Any) -> Any:
    """The C library's may be out by more than the 2 ulps that SYCL allows, so one step of Newton's method follows."""
    root = math("cbrt", widened(x))
    return type(x)(root - (root - x / (root * root)) / 3 if is_ordinary(x) else root)


@builtin("f")
def exp10(x: Any) -> Any:
    return math("pow", type(x)(10), x)


@builtin("f")
def rsqrt(x: Any) -> Any:
    return type(x)(1 / math("sqrt", widened(x)))


@builtin("f")
def powr(x: Any, y: Any) -> Any:
    is_undefined = x < 0 or (y == 0 and not is_ordinary(x)) or (x == 1 and not abs(y) < np.inf)
    return type(x)(np.nan) if is_undefined else math("pow", abs(x), y)


@builtin("f", typed=1)
def pown(x: Any, y: Any) -> Any:
    base, exponent = widened(x), operator.index(y)
    if abs(exponent) <= 2**24:
        return type(x)(math("pow", base, type(base)(exponent)))
    # Single precision cannot hold such an exponent, but it holds both of these parts, which have one sign.
    low = exponent % 256 if exponent > 0 else -(-exponent % 256)
    return type(x)(math("pow", base, type(base)(exponent - low)) * math("pow", base, type(base)(low)))


@builtin("f", typed=1)
def rootn(x: Any, y: Any) -> Any:
    degree = operator.index(y)
    if degree == 0 or (x < 0 and degree % 2 == 0):
        return type(x)(np.nan)
    # The error of 1/degree grows with the logarithm of the base, so first take out the powers of 2**degree.
    fraction, exponent = split(abs(widened(x)))
    real, whole = type(fraction), abs(int(exponent)) // abs(degree) * (1 if (exponent < 0) == (degree < 0) else -1)
    rest = math("exp2", real(int(exponent) - whole * degree) / real(degree))
    root = type(x)(scaled(math("pow", fraction, 1 / real(degree)) * rest, whole))
    return root * _sign_of(x) if degree % 2 else root


@builtin("f")
def mad(a: Any, b: Any, c: Any) -> Any:
    return a * b + c


@builtin("f")
def fdim(x: Any, y: Any) -> Any:
    return type(x)(0) if x <= y else x - y


@builtin("f")
def fmax(x: Any, y: Any) -> Any:
    return y if x < y or x != x else x


@builtin("f")
def fmin(x: Any, y: Any) -> Any:
    return y if y < x or x != x else x


@builtin("f")
def maxmag(x: Any, y: Any) -> Any:
    return x if abs(x) > abs(y) else y if abs(y) > abs(x) else fmax.function(x, y)


@builtin("f")
def minmag(x: Any, y: Any) -> Any:
    return x if abs(x) < abs(y) else y if abs(y) < abs(x) else fmin.function(x, y)
