"""Bodies for the functions that both NumPy and `math` have."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.intrinsics import math
from syclref.lang.arrays import library

__tracebackhide__ = True

REALS: Any = (float, np.floating)


def primitive(name: str) -> Callable[..., Any]:
    return lambda *operands: math(name, *operands)


def rounding(name: str) -> Callable[[Any], Any]:
    return lambda x: math(name, x) if isinstance(x, np.floating) else x


def builtin(module: str, name: str) -> Callable[..., Any]:
    return lambda *operands: getattr(library(f"builtin.{module}"), name)(*operands)


def gcd(a: Any, b: Any) -> Any:
    larger, smaller = abs(a), abs(b)
    while smaller:
        larger, smaller = smaller, larger % smaller
    return larger


def lcm(a: Any, b: Any) -> Any:
    return abs(a) // gcd(a, b) * abs(b) if a else a


def _fmod(x: Any, y: Any) -> Any:
    return math("fmod", x, y) if isinstance(x, np.floating) else library("elements").apply_as_cxx(operator.mod, x, y)


SHARED: dict[str, Callable[..., Any]] = {
    **{
        name: primitive(name)
        for name in (
            *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "hypot", "fabs", "copysign"),
            *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
        )
    },
    **{name: builtin("representation", name) for name in ("nextafter", "ldexp", "frexp", "modf")},
    **{name: builtin("common", name) for name in ("degrees", "radians")},
    "fmod": _fmod,
    "pow": operator.pow,
}
TESTS: dict[str, Callable[..., Any]] = {
    "isnan": lambda x: x != x,
    "isinf": lambda x: isinstance(x, REALS) and abs(x) == np.inf,
    "isfinite": lambda x: not isinstance(x, REALS) or abs(x) < np.inf,
}
