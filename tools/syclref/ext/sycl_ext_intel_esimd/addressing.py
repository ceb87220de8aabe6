"""Turns a pointer and a byte offset into checked elements of an array."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.restrictions import SLM_WORD, WHOLE_WORDS, extension, require_esimd_kernel
from syclref.extension import constant
from syclref.extension.primitives import (
    Array,
    Fault,
    Partial,
    flat_index,
    load,
    recast,
    require,
    require_writable,
    retract,
    store,
    value_class,
)
from syclref.extension.vectors import Elements, as_number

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


def without_alignment(arguments: tuple[Any, ...], named: Any = None) -> tuple[tuple[Any, ...], int | None]:
    arguments = (*arguments, alignment(named) if isinstance(named, int) else named)
    declared = tuple(constant(each.size) for each in arguments if isinstance(each, alignment))
    rest = tuple(each for each in arguments if each is not None and not isinstance(each, alignment))
    return rest, declared[0] if len(declared) else None


class Untyped(Array):
    """Memory that holds values of any type, as an accessor does for ESIMD."""


class Blocks(NamedTuple):
    """Blocks of values at byte offsets from a pointer. The array's own elements may be of another type."""

    array: Array
    start: int  # The pointer's position in the array.
    stored: np.dtype[Any]
    values: np.dtype[Any]
    aligned_to: int
    unit: int  # What a report multiplies the array's indices by.

    def _locate(self, byte_offset: Any) -> int:
        array, size, length = self.array, self.stored.base.itemsize, self.stored.shape[0]
        origin, offset = array.offset or 0, operator.index(byte_offset)
        first = self.start + offset // size
        message = "{}[{}:{}] is out of bounds: the range is {}"
        is_inside = (first >= 0) & (first <= flat_index(array.shape[0], 1, -length))
        bounds = tuple(flat_index(each, self.unit, 0) for each in (first, flat_index(first, 1, length), array.shape[0]))
        require(is_inside, Fault.out_of_bounds, message, array.storage, *bounds)
        address = flat_index(flat_index(origin, 1, self.start), size, offset)
        message = "byte {} of {} is not aligned to {} bytes"
        extension.require(
            address & (self.aligned_to - 1) == 0, "alignment", message, address, array.storage, self.aligned_to
        )
        return flat_index(origin, 1, first)

    def read(self, byte_offset: Any) -> tuple[Any, ...]:
        storage, first = self.array.storage, self._locate(byte_offset)
        scalars = tuple(load(storage, flat_index(first, 1, k)) for k in range(self.stored.shape[0]))
        return scalars if self.stored == self.values else recast(self.stored, scalars, self.values)

    def write(self, byte_offset: Any, values: tuple[Any, ...]) -> None:
        storage, first = self.array.storage, self._locate(byte_offset)
        require_writable(storage, self.array.access)
        for k, scalar in enumerate(values if self.stored == self.values else recast(self.values, values, self.stored)):
            store(storage, flat_index(first, 1, k), scalar)


def blocks(base: Any, element: Any, count: int, aligned_to: int | None) -> Blocks:
    """With no alignment, that of an element is assumed."""
    require_esimd_kernel("this memory function")
    pointer, values = sycl.multi_ptr(base), np.dtype((element, (count,)))
    if isinstance(base, Untyped) and values.base.itemsize < SLM_WORD.itemsize:
        retract(WHOLE_WORDS)
    size, aligned_to = pointer.dtype.itemsize, aligned_to or values.base.itemsize
    if pointer.dtype != values.base and not isinstance(base, (Untyped, sycl.accessor, sycl.local_accessor)):
        raise sycl.compile_error(f"a simd of {values.base} does not match a pointer to {pointer.dtype}: convert it")
    if pointer.dtype.names is not None or values.itemsize % size:
        raise sycl.compile_error(f"{count} of {values.base} are no whole number of the array's {pointer.dtype}")
    if aligned_to < values.base.itemsize or aligned_to & (aligned_to - 1):
        raise sycl.compile_error(f"an alignment is a power of two, at least the element's size, not {aligned_to}")
    stored = np.dtype((pointer.dtype, (values.itemsize // size,)))
    return Blocks(
        pointer.array, pointer.position, stored, values, max(aligned_to, size), size if isinstance(base, Untyped) else 1
    )


def offset_and_rest(arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    if len(arguments) == 0 or isinstance(arguments[0], Elements):
        return 0, arguments
    return as_number(arguments[0]), arguments[1:]
