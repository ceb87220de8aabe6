"""Bodies for the functions of `math`."""

from __future__ import annotations

import math as python_math
import operator
import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from syclref.errors import Fault
from syclref.intrinsics import OVERLOADS, math, overload, require
from syclref.lang.arrays import library
from syclref.lang.operators import as_number, value_class
from syclref.lang.overloads.shared import SHARED, TESTS, builtin, gcd, lcm, primitive, rounding

__tracebackhide__ = True

_SMALLEST_NORMAL = sys.float_info.min


@value_class
class _OnDoubles:
    """`math` computes in double precision, and raises where a number turns into an infinity or a NaN."""

    def __init__(self, name: str, body: Callable[..., Any]) -> None:
        self.name = name
        self.body = body

    def __call__(self, *operands: Any) -> float:
        numbers = tuple(np.float64(as_number(each)) for each in operands)
        result = self.body(*numbers)
        if result != result:
            is_expected = any(each != each for each in numbers)
        else:
            is_expected = abs(result) < np.inf or not all(abs(each) < np.inf for each in numbers)
        shown = ", ".join(("{}",) * len(numbers))
        require(is_expected, Fault.arithmetic, f"math.{self.name}({shown}) is outside its domain or range", *numbers)
        return float(result)


_DOUBLES: dict[str, Callable[..., Any]] = {
    **SHARED,
    "fma": primitive("fma"),
    "fmax": builtin("reals", "fmax"),
    "fmin": builtin("reals", "fmin"),
    "erf": primitive("erf"),
    "erfc": primitive("erfc"),
    "lgamma": primitive("lgamma"),
    "gamma": primitive("tgamma"),
    "remainder": builtin("representation", "remainder"),
    "log": lambda x, *base: math("log", x) / math("log", *base) if base else math("log", x),
    "hypot": lambda *coordinates: library("builtin.common").length(library("vectors").marray(*coordinates)),
}


def _exactly(body: Callable[[Any], Any], result: type) -> Callable[[Any], Any]:
    """These lose nothing by working in the operand's own type, and so need no double precision."""
    return lambda x: result(body(np.float64(x) if isinstance(x, float) else as_number(x)))


_BODIES: dict[str, Callable[..., Any]] = {
    **{name: _OnDoubles(name, body) for name, body in _DOUBLES.items()},
    **{name: _exactly(body, bool) for name, body in TESTS.items()},
    **{name: _exactly(rounding(name), int) for name in ("floor", "ceil", "trunc")},
    "signbit": _exactly(lambda x: np.signbit(x) if isinstance(x, np.floating) else x < 0, bool),
    "isnormal": lambda x: _SMALLEST_NORMAL <= abs(float(x)) < np.inf,
    "issubnormal": lambda x: 0 < abs(float(x)) < _SMALLEST_NORMAL,
}
# An older Python lacks some.
OVERLOADS.update({getattr(python_math, name): body for name, body in _BODIES.items() if hasattr(python_math, name)})


@overload(python_math.ldexp)
def _ldexp(x: Any, i: int) -> float:
    result = float(np.ldexp(np.float64(x), i))
    require(abs(result) < np.inf or not abs(x) < np.inf, Fault.arithmetic, "math.ldexp({}, {}) overflows", x, i)
    return result


@overload(python_math.frexp)
def _frexp(x: Any) -> tuple[float, int]:
    fraction, exponent = np.frexp(np.float64(x))
    return float(fraction), int(exponent)


@overload(python_math.modf)
def _modf(x: Any) -> tuple[float, float]:
    fraction, whole = np.modf(np.float64(x))
    return float(fraction), float(whole)


@overload(python_math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    require(not (rel_tol < 0 or abs_tol < 0), Fault.arithmetic, "a tolerance of math.isclose is negative")
    x, y = float(a), float(b)
    if x == y or abs(x) == np.inf or abs(y) == np.inf:
        return x == y
    return abs(x - y) <= max(float(rel_tol) * max(abs(x), abs(y)), float(abs_tol))


@overload(python_math.gcd)
def _gcd(*integers: int) -> int:
    return reduce(gcd, map(operator.index, integers), 0)


@overload(python_math.lcm)
def _lcm(*integers: int) -> int:
    return reduce(lcm, map(operator.index, integers), 1)


@overload(python_math.isqrt)
def _isqrt(n: int) -> int:
    """Newton's method, from above."""
    square = operator.index(n)
    require(square >= 0, Fault.arithmetic, "math.isqrt({}) is outside its domain", square)
    root = min(square, 2**32)
    while root > 0 and square // root < root:
        root = (root + square // root) // 2
    return root
