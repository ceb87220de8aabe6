"""Bodies for NumPy's functions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import OVERLOADS, compile_time, math, overload
from syclref.lang import private
from syclref.lang.layout import NUMBERS
from syclref.lang.operators import Proxy, as_number, value_class
from syclref.lang.overloads.shared import REALS, SHARED, TESTS, builtin, gcd, lcm, rounding

__tracebackhide__ = True

OVERLOADS.update(private.CONSTRUCTORS)
overload(np.void)(private.void)


_UFUNCS: dict[str, Callable[..., Any]] = {
    **SHARED,
    **TESTS,
    **{name: rounding(name) for name in ("floor", "ceil", "trunc", "rint")},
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
    "rad2deg": SHARED["degrees"],
    "deg2rad": SHARED["radians"],
    "signbit": builtin("relational", "signbit"),
    "logical_and": lambda x, y: bool(x) and bool(y),
    "logical_or": lambda x, y: bool(x) or bool(y),
    "logical_xor": lambda x, y: bool(x) != bool(y),
    "minimum": lambda x, y: x if x < y or x != x else y,
    "maximum": lambda x, y: x if x > y or x != x else y,
    "fmin": lambda x, y: x if x < y or y != y else y,
    "fmax": lambda x, y: x if x > y or y != y else y,
    "sign": lambda x: x if x != x else type(x)(int(x > 0) - int(x < 0)),
    "gcd": gcd,
    "lcm": lcm,
    "conjugate": lambda x: x,
    "heaviside": lambda x, at_zero: x if x != x else at_zero if x == 0 else type(x)(x > 0),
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
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a_min, a_max = a_min if min is None else min, a_max if max is None else max
    if a_min is None and a_max is None:
        return np.positive(a)
    if a_min is None or a_max is None:
        return np.minimum(a, a_max) if a_min is None else np.maximum(a, a_min)
    return np.minimum(a_max, np.maximum(a_min, a))  # In this order, a zero keeps its sign.


@overload(np.where)
def _where(condition: Any, x: Any, y: Any) -> Any:
    kind = np.result_type(type(as_number(x))(0), type(as_number(y))(0)).type
    return kind(x) if condition else kind(y)


@overload(np.round, np.around)
def _round(a: Any) -> Any:
    return np.rint(a) if isinstance(a, REALS) else np.positive(a)
