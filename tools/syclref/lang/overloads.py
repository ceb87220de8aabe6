"""Bodies for functions of NumPy and `math`, so that they mean in a kernel what they mean in CPython."""

from __future__ import annotations

import math as python_math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import OVERLOADS, compile_time, math, overload, require
from syclref.lang import private
from syclref.lang.arrays import library
from syclref.lang.layout import NUMBERS
from syclref.lang.operators import Proxy, as_number, value_class

__tracebackhide__ = True

_REALS: Any = (float, np.floating)

OVERLOADS.update(private.CONSTRUCTORS)
overload(np.void)(private.void)


def _primitive(name: str) -> Callable[..., Any]:
    return lambda *operands: math(name, *operands)


def _rounding(name: str) -> Callable[[Any], Any]:
    return lambda x: math(name, x) if isinstance(x, np.floating) else x


def _builtin(module: str, name: str) -> Callable[..., Any]:
    return lambda *operands: getattr(library(f"builtin.{module}"), name)(*operands)


def _fmod(x: Any, y: Any) -> Any:
    return math("fmod", x, y) if isinstance(x, np.floating) else library("elements").apply_as_cxx(operator.mod, x, y)


_SHARED: dict[str, Callable[..., Any]] = {
    **{
        name: _primitive(name)
        for name in (
            *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "hypot", "fabs", "copysign"),
            *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
        )
    },
    **{name: _builtin("representation", name) for name in ("nextafter", "ldexp", "frexp", "modf")},
    **{name: _builtin("common", name) for name in ("degrees", "radians")},
    "fmod": _fmod,
    "pow": operator.pow,
}
_TESTS: dict[str, Callable[..., Any]] = {
    "isnan": lambda x: x != x,
    "isinf": lambda x: isinstance(x, _REALS) and abs(x) == np.inf,
    "isfinite": lambda x: not isinstance(x, _REALS) or abs(x) < np.inf,
}
_UFUNCS: dict[str, Callable[..., Any]] = {
    **_SHARED,
    **_TESTS,
    **{name: _rounding(name) for name in ("floor", "ceil", "trunc", "rint")},
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": divmod,
    "float_power": operator.pow,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "invert": operator.invert,
    "negative": operator.neg,
    "positive": operator.pos,
    "absolute": abs,
    "logical_not": operator.not_,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "rad2deg": _SHARED["degrees"],
    "deg2rad": _SHARED["radians"],
    "signbit": _builtin("relational", "signbit"),
    "logical_and": lambda x, y: bool(x) and bool(y),
    "logical_or": lambda x, y: bool(x) or bool(y),
    "logical_xor": lambda x, y: bool(x) != bool(y),
    "minimum": lambda x, y: x if x < y or x != x else y,
    "maximum": lambda x, y: x if x > y or x != x else y,
    "fmin": lambda x, y: x if x < y or y != y else y,
    "fmax": lambda x, y: x if x > y or y != y else y,
    "sign": lambda x: x if x != x else type(x)(int(x > 0) - int(x < 0)),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "bitwise_count": lambda x: math("popcount", abs(x)),
}


@compile_time
def _loop_of(ufunc: np.ufunc, types: tuple[type, ...]) -> tuple[type, ...]:
    """The types of the operands and results in the loop that NumPy would choose."""
    if len(types) != ufunc.nin or not all(issubclass(each, NUMBERS) for each in types):
        raise compile_error(
            f"in a kernel, np.{ufunc.__name__} takes {ufunc.nin} number(s); sycl's built-ins take vectors"
        )
    given: list[Any] = [each if each in (int, float) else np.dtype(each) for each in types]
    return tuple(dtype.type for dtype in ufunc.resolve_dtypes((*given, *[None] * ufunc.nout)))


@value_class
class _Ufunc:
    def __init__(self, ufunc: np.ufunc, body: Callable[..., Any]) -> None:
        self.ufunc = ufunc
        self.body = body

    def __call__(self, *operands: Any) -> Any:
        numbers = tuple(each.scalar() if isinstance(each, Proxy) else each for each in operands)
        types = _loop_of(self.ufunc, tuple(type(each) for each in numbers))
        result = self.body(*(kind(each) for kind, each in zip(types, numbers, strict=False)))
        return result if isinstance(result, tuple) else types[-1](result)


OVERLOADS.update({getattr(np, name): _Ufunc(getattr(np, name), body) for name, body in _UFUNCS.items()})


@overload(np.clip)
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if a_min is None or a_max is None:
        return np.minimum(a, a_max) if a_min is None else np.maximum(a, a_min)
    return np.minimum(a_max, np.maximum(a_min, a))  # In this order, a zero keeps its sign.


@overload(np.where)
def _where(condition: Any, x: Any, y: Any) -> Any:
    kind = np.result_type(type(as_number(x))(0), type(as_number(y))(0)).type
    return kind(x) if condition else kind(y)


@overload(np.round, np.around)
def _round(a: Any) -> Any:
    return np.rint(a) if isinstance(a, _REALS) else np.positive(a)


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
    **_SHARED,
    "erf": _primitive("erf"),
    "erfc": _primitive("erfc"),
    "lgamma": _primitive("lgamma"),
    "gamma": _primitive("tgamma"),
    "remainder": _builtin("representation", "remainder"),
    "log": lambda x, *base: math("log", x) / math("log", *base) if base else math("log", x),
    "hypot": lambda *coordinates: library("builtin.common").length(library("vectors").marray(*coordinates)),
}
OVERLOADS.update({getattr(python_math, name): _OnDoubles(name, body) for name, body in _DOUBLES.items()})


def _exactly(body: Callable[[Any], Any], result: type) -> Callable[[Any], Any]:
    """These lose nothing by working in the operand's own type, and so need no double precision."""
    return lambda x: result(body(np.float64(x) if isinstance(x, float) else as_number(x)))


OVERLOADS.update({getattr(python_math, name): _exactly(body, bool) for name, body in _TESTS.items()})
OVERLOADS.update({getattr(python_math, name): _exactly(_rounding(name), int) for name in ("floor", "ceil", "trunc")})


@overload(python_math.ldexp)
def _ldexp(x: Any, i: int) -> float:
    return float(np.ldexp(np.float64(x), i))


@overload(python_math.frexp)
def _frexp(x: Any) -> tuple[float, int]:
    fraction, exponent = np.frexp(np.float64(x))
    return float(fraction), int(exponent)


@overload(python_math.modf)
def _modf(x: Any) -> tuple[float, float]:
    fraction, whole = np.modf(np.float64(x))
    return float(fraction), float(whole)


@overload(python_math.gcd)
def _gcd(a: int, b: int) -> int:
    larger, smaller = abs(operator.index(a)), abs(operator.index(b))
    while smaller:
        larger, smaller = smaller, larger % smaller
    return larger
