"""The function objects, and their identities."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time
from syclref.lang.arrays import library
from syclref.lang.layout import Aggregate
from syclref.lang.operators import Operation, as_number, value_class

__tracebackhide__ = True


@value_class
class FunctionObject:
    """`plus`, `plus()`, `plus(np.int32)` and `plus[np.int32]()` all are one, and `plus(a, b)` applies it."""

    name: str
    operation: Operation
    operand_type: Any  # None if it is transparent

    def __init__(self, name: str, operation: Operation, operand_type: Any = None) -> None:
        self.name = name
        self.operation = operation
        self.operand_type = operand_type

    def __getitem__(self, operand_type: Any) -> FunctionObject:
        return FunctionObject(self.name, self.operation, _constructor(operand_type))

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) < 2:
            return self[arguments[0]] if len(arguments) else self
        a, b = arguments
        if self.operand_type is None:
            return self.operation(a, b)
        return self.operation(self.operand_type(a), self.operand_type(b))

    def __repr__(self) -> str:
        return f"sycl.{self.name}"


@compile_time
def _constructor(operand_type: Any) -> Any:
    return operand_type if operand_type is None or callable(operand_type) else np.dtype(operand_type).type


def _is_vector(a: Any, b: Any) -> bool:
    return isinstance(a, Aggregate) or isinstance(b, Aggregate)


def _minimum(a: Any, b: Any) -> Any:
    return library("builtin.common").min(a, b) if _is_vector(a, b) else b if b < a else a


def _maximum(a: Any, b: Any) -> Any:
    return library("builtin.common").max(a, b) if _is_vector(a, b) else b if a < b else a


def _logical_and(a: Any, b: Any) -> Any:
    return (a != 0) & (b != 0) if _is_vector(a, b) else (as_number(a) != 0) & (as_number(b) != 0)


def _logical_or(a: Any, b: Any) -> Any:
    return (a != 0) | (b != 0) if _is_vector(a, b) else (as_number(a) != 0) | (as_number(b) != 0)


plus = FunctionObject("plus", operator.add)
multiplies = FunctionObject("multiplies", operator.mul)
bit_and = FunctionObject("bit_and", operator.and_)
bit_or = FunctionObject("bit_or", operator.or_)
bit_xor = FunctionObject("bit_xor", operator.xor)
logical_and = FunctionObject("logical_and", _logical_and)
logical_or = FunctionObject("logical_or", _logical_or)
minimum = FunctionObject("minimum", _minimum)
maximum = FunctionObject("maximum", _maximum)

_PYTHONS = (
    *((each.operation, each) for each in (plus, multiplies, bit_and, bit_or, bit_xor)),
    (min, minimum),
    (max, maximum),
)


def operation_of(operation: Any) -> Any:
    """The function object that means the same as `operator.add`, `min` and so on; any other callable as it is."""
    if not isinstance(operation, FunctionObject):
        for function, same in _PYTHONS:
            if operation is function:
                return same
    return operation


@compile_time
def _identity(name: str, scalar_type: Any) -> Any:
    dtype = np.dtype(scalar_type)
    if dtype.kind not in "biuf" or (dtype.kind == "f" and name.startswith("bit_")):
        return None
    if name in ("minimum", "maximum", "bit_and") and dtype.kind != "b":
        low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return ~dtype.type(0) if name == "bit_and" else dtype.type(high if name == "minimum" else low)
    return dtype.type(name in ("multiplies", "logical_and", "minimum", "bit_and"))


def has_known_identity(operation: Any, dtype: Any) -> bool:
    function = operation_of(operation)
    return isinstance(function, FunctionObject) and _identity(function.name, dtype) is not None


def known_identity(operation: Any, dtype: Any) -> Any:
    if not has_known_identity(operation, dtype):
        raise compile_error(f"this operation has no known identity for {np.dtype(dtype)}: give an initial value")
    return _identity(operation_of(operation).name, dtype)


has_known_identity_v, known_identity_v = has_known_identity, known_identity
