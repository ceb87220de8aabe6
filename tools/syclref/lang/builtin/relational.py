"""The relational functions. Truth is a bool for a scalar or a marray, and -1 for a vec."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

from syclref.intrinsics import reinterpret
from syclref.lang.arrays import library
from syclref.lang.bits import bits_of
from syclref.lang.builtin.lifting import Builtin, builtin
from syclref.lang.layout import Aggregate, scalars_of

__tracebackhide__ = True

__all__ = [
    "all", "any", "bitselect", "isequal", "isfinite", "isgreater", "isgreaterequal", "isinf", "isless", "islessequal",
    "islessgreater", "isnan", "isnormal", "isnotequal", "isordered", "isunordered", "select", "signbit",
]  # fmt: skip

isequal = Builtin("isequal", lambda x, y: bool(x == y), "f")
isnotequal = Builtin("isnotequal", lambda x, y: bool(x != y), "f")
isgreater = Builtin("isgreater", lambda x, y: bool(x > y), "f")
isgreaterequal = Builtin("isgreaterequal", lambda x, y: bool(x >= y), "f")
isless = Builtin("isless", lambda x, y: bool(x < y), "f")
islessequal = Builtin("islessequal", lambda x, y: bool(x <= y), "f")
islessgreater = Builtin("islessgreater", lambda x, y: bool(x < y or x > y), "f")
isordered = Builtin("isordered", lambda x, y: bool(x == x and y == y), "f")
isunordered = Builtin("isunordered", lambda x, y: bool(x != x or y != y), "f")
isfinite = Builtin("isfinite", lambda x: bool(abs(x) < np.inf), "f")
isinf = Builtin("isinf", lambda x: bool(abs(x) == np.inf), "f")
isnan = Builtin("isnan", lambda x: bool(x != x), "f")
isnormal = Builtin("isnormal", lambda x: bool(np.finfo(type(x)).smallest_normal <= abs(x) < np.inf), "f")


def _top_bit(x: Any) -> bool:
    return bool(bits_of(x) >> (8 * x.itemsize - 1))


signbit = Builtin("signbit", _top_bit, "f")


def _is_set(x: Any) -> bool:
    return bool(x) if isinstance(x, (bool, np.bool_)) else x < 0 if isinstance(x, int) else _top_bit(x)


def any(x: Any) -> bool:
    """An integer counts by its most significant bit."""
    return builtins.any(_is_set(each) for each in scalars_of(x))


def all(x: Any) -> bool:
    return builtins.all(_is_set(each) for each in scalars_of(x))


@builtin("iuf")
def bitselect(a: Any, b: Any, c: Any) -> Any:
    return reinterpret(a.dtype, (bits_of(a) & ~bits_of(c)) | (bits_of(b) & bits_of(c)))


_select_by_truth = Builtin("select", lambda a, b, c: b if c else a, "biuf", typed=2)
_select_by_top_bit = Builtin("select", lambda a, b, c: b if _is_set(c) else a, "biuf", typed=2)


def select(a: Any, b: Any, c: Any) -> Any:
    """`b` where `c` is true, else `a`. A vec's element is true if its most significant bit is set."""
    is_vec = isinstance(c, Aggregate) and issubclass(c.vector_type, library("vectors").vec)  # type: ignore[attr-defined]
    return _select_by_top_bit(a, b, c) if is_vec else _select_by_truth(a, b, c)
