"""Subscripts of an array that select more than one scalar: rows, slices, structures and fields."""

from __future__ import annotations

import operator
from math import prod
from typing import Any

from syclref.errors import Fault, compile_error
from syclref.intrinsics import lies_in, on_device, require
from syclref.ir.types import address_space
from syclref.lang.arrays import Array, library
from syclref.lang.ranges import indices_of

__tracebackhide__ = True


class Subarray(Array):
    def __copy__(self) -> Any:
        """As in NumPy, part of a private array is copied. Other memory is only pointed to."""
        if on_device() and lies_in(self.storage, address_space.private_space):
            return library("private").array(self)
        return self


def part_of(array: Array, key: Any) -> Any:
    if isinstance(key, str):
        return library("records").FieldArray(array, key)
    if isinstance(key, slice):
        return _sliced(array, key)
    indices = indices_of(key)
    count = len(indices)
    if count > len(array.shape):
        raise compile_error(f"an array of {len(array.shape)} dimension(s) is indexed with {count}")
    if count == len(array.shape):
        records = library("records")
        return records.value_at(array.dtype, records.InMemory(array, array.locate(indices)), 0)
    pitch = None if array.pitch is None or count + 1 == len(array.shape) else array.pitch[count:]
    return Subarray(
        array.storage, array.shape[count:], array.locate(indices), pitch, array.access, array.outer + indices
    )


def _sliced(array: Array, key: slice) -> Array:
    if key.step is not None:
        raise compile_error("a slice of an array cannot have a step in a kernel")
    length = array.shape[0]
    start = 0 if key.start is None else operator.index(key.start)
    stop = length if key.stop is None else operator.index(key.stop)
    require(start >= 0 and stop >= 0, Fault.out_of_bounds, "{}[{}:{}] has a negative bound", array.storage, start, stop)
    offset = start * prod((array.shape if array.pitch is None else array.pitch)[1:])
    return Subarray(
        array.storage,
        (max(min(stop, length) - start, 0), *array.shape[1:]),
        offset if array.offset is None else array.offset + offset,
        array.pitch,
        array.access,
    )


def assign_part(array: Array, key: Any, value: Any) -> None:
    if isinstance(key, str):
        raise compile_error(f"a kernel assigns the field '{key}' one element at a time")
    if not isinstance(key, slice) and len(indices_of(key)) == len(array.shape):
        records = library("records")
        records.assign_at(array.dtype, records.InMemory(array, array.locate(indices_of(key))), 0, value)
    else:
        _assign_rows(part_of(array, key), value)


def _assign_rows(target: Array, value: Any) -> None:
    length = len(target)
    if isinstance(value, tuple) and target.dtype.names is None:
        require(len(value) == length, Fault.precondition, "{} values are assigned to {}", len(value), length)
        for index, each in enumerate(value):
            target[index] = each
    elif isinstance(value, Array) and value.ndim == target.ndim:
        require(len(value) == length, Fault.precondition, "{} values are assigned to {}", len(value), length)
        backward = (target.offset or 0) > (value.offset or 0)  # The two may overlap.
        for step in range(length):
            index = length - 1 - step if backward else step
            target[index] = value[index]
    else:
        for index in range(length):
            target[index] = value
