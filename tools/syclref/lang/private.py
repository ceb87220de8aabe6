"""Arrays that belong to one work-item: `private_array`, and NumPy's ways to make an array."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import allocate, compile_time, constant, load, store
from syclref.ir.types import Storage, address_space, count_cells
from syclref.lang.arrays import Array, library
from syclref.lang.layout import Aggregate
from syclref.lang.operators import as_number
from syclref.lang.ranges import indices_of

__tracebackhide__ = True

_SEQUENCES: Any = (tuple, list, range, Aggregate)


class private_array(Array):
    """`T name[shape]`: the elements start indeterminate."""

    def __init__(self, dtype: Any, shape: Any) -> None:
        element = np.dtype(dtype)
        extents = (*constant(indices_of(shape)), *element.shape)
        if len(extents) == 0:
            raise compile_error("a private array needs a dimension; for one number, use a variable")
        super().__init__(allocate(address_space.private_space, element.base, extents), extents)

    def __add__(self, count: int) -> Any:
        raise compile_error("a kernel computes on an array's elements; use a marray, or multi_ptr(array) for a pointer")

    __radd__ = __add__

    def fill(self, value: Any) -> None:
        elements = self.flattened()
        for index in range(len(elements)):
            elements[index] = value

    def copy(self) -> Any:
        return array(self)

    __copy__ = copy

    def sum(self) -> Any:
        kind = self.dtype.kind
        return sum(self.flattened(), (self.dtype.type if kind == "f" else np.uint64 if kind == "u" else np.int64)(0))

    def _folded(self, function: Any) -> Any:
        elements = self.flattened()
        result = elements[0]
        for element in elements:
            result = function(result, element)
        return result

    def min(self) -> Any:
        return self._folded(np.minimum)

    def max(self) -> Any:
        return self._folded(np.maximum)


def _is_structure(shape: Any, dtype: Any) -> bool:
    return isinstance(shape, tuple) and len(shape) == 0 and np.dtype(dtype).names is not None


@compile_time
def _cell_numbers(dtype: Any) -> tuple[int, ...]:
    return tuple(range(count_cells(dtype)))


def _copied_scalars(source: Storage, flat: int) -> tuple[Any, ...]:
    return tuple(load(source, flat, cell, is_copy=True) for cell in _cell_numbers(source.dtype))


def _copy_rows(target: Array, source: Array) -> None:
    """What is indeterminate in the source is so in the target."""
    for index in range(len(target)):
        if target.ndim > 1:
            _copy_rows(target[index], source[index])
        else:
            for cell, scalar in enumerate(_copied_scalars(source.storage, source.locate((index,)))):
                store(target.storage, target.locate((index,)), scalar, cell, is_copy=True)


def empty(shape: Any, dtype: Any = float) -> Any:
    if not _is_structure(shape, dtype):
        return private_array(dtype, shape)
    unwritten = allocate(address_space.private_space, np.dtype(dtype), ())
    return library("records").record_of(unwritten.dtype, _copied_scalars(unwritten, 0))


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    element = _common_dtype((fill_value,)) if dtype is None else np.dtype(dtype)
    if _is_structure(shape, element):
        return void(fill_value, element)
    made = private_array(element, shape)
    made.fill(fill_value)
    return made


def zeros(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 0, dtype)


def ones(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 1, dtype)


def empty_like(prototype: Any, dtype: Any = None) -> Any:
    return empty(prototype.shape, prototype.dtype if dtype is None else dtype)


def zeros_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 0, dtype)


def ones_like(a: Any, dtype: Any = None) -> Any:
    return full_like(a, 1, dtype)


def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return full(a.shape, fill_value, a.dtype if dtype is None else dtype)


def arange(*bounds: int, dtype: Any = int) -> Any:
    values = range(*bounds)
    made = private_array(dtype, len(values))
    for index in range(len(values)):
        made[index] = values.start + index * values.step
    return made


def void(value: Any, dtype: Any) -> Any:
    records = library("records")
    return records.record_of(np.dtype(dtype), records.converted(np.dtype(dtype), value))


def _common_dtype(values: tuple[Any, ...]) -> Any:
    dtypes = tuple(each.dtype if isinstance(each, Aggregate) else np.dtype(type(as_number(each))) for each in values)
    return reduce(np.promote_types, dtypes)


def _nested(value: Any, of_structures: bool) -> tuple[tuple[int, ...], tuple[Any, ...]]:
    """The shape of nested sequences, and their items in order. The innermost tuples may be structures."""
    if not isinstance(value, _SEQUENCES):
        return (), (value,)
    if of_structures and not (isinstance(value, (tuple, list)) and isinstance(value[0], _SEQUENCES)):
        return (), (value,)
    rows = tuple(_nested(row, of_structures) for row in value)
    if len(rows) == 0 or any(shape != rows[0][0] for shape, _ in rows):
        raise compile_error("the rows of an array must be equal in length, and not empty")
    return (len(rows), *rows[0][0]), tuple(item for _, items in rows for item in items)


def array(values: Any, dtype: Any = None) -> Any:
    if isinstance(values, Array):
        made = private_array(values.dtype if dtype is None else dtype, values.shape)
        if made.dtype == values.dtype:
            _copy_rows(made, values)
        else:
            made[:] = values
        return made
    shape, items = _nested(values, dtype is not None and np.dtype(dtype).names is not None)
    if _is_structure(shape, dtype):
        return void(values, dtype)
    made = private_array(_common_dtype(items) if dtype is None else dtype, shape)
    for index, item in enumerate(items):
        made.flattened()[index] = item
    return made


# What each of NumPy's functions means in a kernel.
_MAKERS = empty, full, zeros, ones, empty_like, zeros_like, ones_like, full_like, arange, array
CONSTRUCTORS = {getattr(np, function.__name__): function for function in _MAKERS}
