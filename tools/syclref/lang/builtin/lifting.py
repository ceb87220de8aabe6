"""Makes a built-in of a function on scalars: it settles the operands' type, and maps over vectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time, math, on_device
from syclref.lang.layout import NUMBERS, Aggregate
from syclref.lang.operators import as_number, value_class

__tracebackhide__ = True

_KINDS = {"f": "floats", "iu": "integers", "iuf": "numbers", "biuf": "numbers"}


@compile_time
def _operand_type(name: str, kinds: str, types: tuple[type, ...]) -> Any:
    """Python's numbers are weak: they give way to NumPy's, and among themselves they stay Python's."""
    if not all(issubclass(each, NUMBERS) for each in types):
        raise compile_error(f"{name} takes numbers and vectors, not {', '.join(each.__name__ for each in types)}")
    dtype = np.result_type(*(each(0) for each in types))
    if kinds == "f" and dtype.kind in "iu":
        dtype = np.dtype(float)  # as C++'s <cmath> does
    if dtype.kind not in kinds:
        raise compile_error(f"{name} takes {_KINDS[kinds]}, not {dtype}")
    return dtype.type


@value_class
class Builtin:
    """The first `typed` operands get one type, of one of the `kinds`. Any others are passed as they are."""

    name: str
    function: Callable[..., Any]
    kinds: str
    typed: int | None

    def __init__(self, name: str, function: Callable[..., Any], kinds: str, typed: int | None = None) -> None:
        self.name = name
        self.function = function
        self.kinds = kinds
        self.typed = typed

    def __call__(self, *operands: Any) -> Any:
        if on_device():
            return self._on_any(operands)
        with np.errstate(all="ignore"):
            return self._on_any(operands)

    def _on_any(self, operands: tuple[Any, ...]) -> Any:
        vectors: tuple[Any, ...] = tuple(each for each in operands if isinstance(each, Aggregate))
        if len(vectors) == 0:
            return self._on_scalars(tuple(as_number(each) for each in operands))
        first = vectors[0]
        if not all(hasattr(type(each), "read_cell") and len(each) == len(first) for each in vectors):
            raise compile_error(f"{self.name} takes numbers, and vectors of one size")
        columns = tuple(
            each.scalars() if isinstance(each, Aggregate) else (as_number(each),) * len(first) for each in operands
        )
        results = tuple(self._on_scalars(row) for row in zip(*columns, strict=True))
        if isinstance(results[0], tuple):
            return tuple(_gathered(first, column) for column in zip(*results, strict=True))
        return _gathered(first, results)

    def _on_scalars(self, operands: tuple[Any, ...]) -> Any:
        typed = operands[: self.typed]
        kind = _operand_type(self.name, self.kinds, tuple(type(each) for each in typed))
        result: Any = self.function(*(kind(each) for each in typed), *operands[len(typed) :])
        if type(result) is not kind or any(isinstance(each, np.generic) for each in typed):
            return result
        return result.item()

    def __repr__(self) -> str:
        return f"sycl.{self.name}"


def _gathered(like: Any, results: tuple[Any, ...]) -> Any:
    if type(results[0]) is bool:
        return like.vector_type.truths(results)
    return like.vector_type.like(type(results[0])).of(results)


def builtin(kinds: str, typed: int | None = None) -> Callable[[Callable[..., Any]], Builtin]:
    return lambda function: Builtin(function.__name__, function, kinds, typed)


def primitive(name: str) -> Builtin:
    """One that every device provides."""
    return Builtin(name, lambda *operands: math(name, *operands), "f")


def widened(x: Any) -> Any:
    """Half precision leaves no room for the error of intermediate results."""
    return np.float32(x) if isinstance(x, np.float16) else x


def with_pointer(function: Builtin, operand_count: int) -> Callable[..., Any]:
    """SYCL gives a second result through a pointer. Without one, both come as a tuple."""

    def call(*arguments: Any) -> Any:
        first, second = function(*arguments[:operand_count])
        if len(arguments) == operand_count:
            return first, second
        arguments[operand_count][0] = second
        return first

    return call
