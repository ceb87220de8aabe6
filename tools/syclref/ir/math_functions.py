"""What each function of the MATH operation gives, on NumPy scalars."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _through_double(function: Callable[[float], float]) -> Callable[[Any], Any]:
    return lambda x: type(x)(function(float(x)))


def _fused_multiply_add(a: Any, b: Any, c: Any) -> Any:
    from fractions import Fraction

    if not (np.isfinite(a) and np.isfinite(b)):
        return a * b + c
    if not np.isfinite(c):
        return c
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    if exact == 0:
        return a * b + c
    # Rounding through a double would round twice, so round to the type's own grid.
    limits = np.finfo(type(a))
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    quantum = max(exponent, limits.minexp) - limits.nmant
    return np.ldexp(type(a)(abs(round(exact / Fraction(2) ** quantum))), quantum) * (1 if exact > 0 else -1)


def _gamma(function: Callable[[float], float], at_pole: Callable[[float], float]) -> Callable[[Any], Any]:
    def total(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return math.inf
        except ValueError:
            return at_pole(x)

    return _through_double(total)


# By their names in OpenCL C. All take and give one float type, but for the last, which is for integers.
MATH: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in (
            *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "hypot"),
            *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
            *("fabs", "floor", "ceil", "trunc", "rint", "copysign", "fmod"),
        )
    },
    "pow": operator.pow,  # np.pow takes a square root for the power 0.5, which is wrong at -inf.
    "erf": _through_double(math.erf),
    "erfc": _through_double(math.erfc),
    "tgamma": _gamma(math.gamma, lambda x: math.copysign(math.inf, x) if x == 0 else np.nan),
    "lgamma": _gamma(math.lgamma, lambda x: math.inf),
    "fma": _fused_multiply_add,
    "popcount": lambda x: type(x)(np.bitwise_count(x.view(f"u{x.itemsize}"))),
}
