"""Turns a pointer and a byte offset into checked elements of an array."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np

import syclref as sycl
from syclref.errors import Fault
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension, require_esimd_kernel
from syclref.extension import constant
from syclref.intrinsics import in_range, load, require, store
from syclref.ir.types import DType
from syclref.lang.arrays import Array, require_writable
from syclref.lang.bits import recast
from syclref.lang.operators import Partial, as_number, value_class

__tracebackhide__ = True


@extension.function
@value_class
class alignment:
    """`alignment(K)` or `alignment[K]`: the address is a multiple of K bytes."""

    size: int  # 0 for that of an element

    def __init__(self, size: int) -> None:
        self.size = size

    def __class_getitem__(cls, size: int) -> alignment:
        return cls(size)


@extension.function
def properties(*given: alignment) -> alignment | None:
    if len(given) > 1 or not all(isinstance(each, alignment) for each in given):
        raise sycl.compile_error("the one ESIMD property that syclref has is alignment")
    return given[0] if len(given) else None


extension.add(element_aligned=alignment(0), overaligned=Partial(alignment))


def without_alignment(arguments: tuple[Any, ...]) -> tuple[tuple[Any, ...], int | None]:
    declared = tuple(constant(each.size) for each in arguments if isinstance(each, alignment))
    rest = tuple(each for each in arguments if each is not None and not isinstance(each, alignment))
    return rest, declared[0] if len(declared) else None


class Untyped(Array):
    """Memory that holds values of any type, as an accessor does for ESIMD."""


class _Span(NamedTuple):
    """The elements of an array that hold some values, which may be of another type."""

    array: Array
    first: int
    stored: DType
    values: DType

    def read(self) -> tuple[Any, ...]:
        scalars = tuple(load(self.array.storage, self.first + k) for k in range(self.stored.shape[0]))
        return scalars if self.stored == self.values else recast(self.stored, scalars, self.values)

    def write(self, values: tuple[Any, ...]) -> None:
        require_writable(self.array.storage, self.array.access)
        for k, scalar in enumerate(values if self.stored == self.values else recast(self.values, values, self.stored)):
            store(self.array.storage, self.first + k, scalar)


def span(base: Any, byte_offset: Any, element: Any, count: int, aligned_to: int) -> _Span:
    require_esimd_kernel("this memory function")
    pointer, values = sycl.multi_ptr(base), np.dtype((element, (count,)))
    size = pointer.dtype.itemsize
    if pointer.dtype != values.base and not isinstance(base, (Untyped, sycl.accessor, sycl.local_accessor)):
        raise sycl.compile_error(f"a simd of {values.base} does not match a pointer to {pointer.dtype}: convert it")
    if pointer.dtype.names is not None or values.itemsize % size:
        raise sycl.compile_error(f"{count} of {values.base} are no whole number of the array's {pointer.dtype}")
    if aligned_to < values.base.itemsize or aligned_to & (aligned_to - 1):
        raise sycl.compile_error(f"an alignment is a power of two, at least the element's size, not {aligned_to}")
    offset, length, needed = operator.index(as_number(byte_offset)), values.itemsize // size, max(aligned_to, size)
    address = pointer.flat_index() * size + offset
    message = "byte {} of {} is not aligned to {} bytes"
    extension.require(address & (needed - 1) == 0, "alignment", message, address, pointer.array.storage, needed)
    first, extent = address // size, len(pointer.array)
    start = first if pointer.array.offset is None else first - pointer.array.offset
    message = "{}[{}:{}] is out of bounds: the range is {}"
    is_inside = in_range(start, extent) & in_range(start + length - 1, extent)
    require(is_inside, Fault.out_of_bounds, message, pointer.array.storage, start, start + length, extent)
    return _Span(pointer.array, first, np.dtype((pointer.dtype, (length,))), values)


def copied_span(base: Any, arguments: tuple[Any, ...], element: Any, count: int) -> _Span:
    """For a simd's constructor, `copy_from` and `copy_to`, which assume no more than an element's alignment."""
    offsets, declared = without_alignment(arguments)
    return span(base, offsets[0] if len(offsets) else 0, element, count, declared or np.dtype(element).itemsize)
