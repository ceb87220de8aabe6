"""Pointers. One remembers the array that it came from, so every access through it is checked."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.errors import Fault, compile_error
from syclref.intrinsics import allocate, is_same_memory, lies_in, on_device, require
from syclref.ir.types import DType, Storage, address_space
from syclref.lang.arrays import Array
from syclref.lang.iterators import RandomAccess, distance_of
from syclref.lang.operators import Partial, as_number, value_class

__tracebackhide__ = True


class decorated(Enum):
    no = auto()
    yes = auto()
    legacy = auto()


_TEMPLATE_ARGUMENTS = (type, np.dtype, address_space, decorated)


class _NumpyArray(Array):
    """Private memory as the host has it."""

    def __init__(self, data: NDArray[Any]) -> None:
        super().__init__(Storage(address_space.private_space, data.dtype, data.shape), (data.size,))
        self._elements = data.flat

    def __getitem__(self, key: int) -> Any:
        return self._elements[self.locate((key,))]

    def __setitem__(self, key: int, value: Any) -> None:
        self._elements[self.locate((key,))] = as_number(value)


def _nothing(arguments: tuple[Any, ...]) -> Array:
    """What a null pointer points into."""
    types = tuple(np.dtype(each) for each in arguments if isinstance(each, (type, np.dtype)))
    if len(types) == 0:
        raise compile_error("a null pointer needs its element type, as in multi_ptr(np.int32, None)")
    if not on_device():
        return _NumpyArray(np.empty(0, types[0]))
    return Array(allocate(address_space.private_space, types[0], (0,)), (0,), 0)


@value_class
class multi_ptr(RandomAccess):
    """Template arguments may lead: `multi_ptr(np.int32, address_space.global_space, array)`."""

    array: Array  # Of one dimension. It is empty if the pointer is null.
    position: int

    def __class_getitem__(cls, arguments: Any) -> Partial:
        return Partial(cls)[arguments]

    def __init__(self, *arguments: Any) -> None:
        source = arguments[-1] if len(arguments) else None
        if isinstance(source, multi_ptr):
            self.array, self.position = source.array, source.position
        elif isinstance(source, Array):
            self.array, self.position = source.flattened(), 0
        elif isinstance(source, np.ndarray):
            self.array, self.position = _NumpyArray(source), 0
        elif source is None or isinstance(source, _TEMPLATE_ARGUMENTS):
            self.array, self.position = _nothing(arguments), 0
        else:
            raise compile_error(
                f"a pointer is made from an array, an accessor or a pointer, not {type(source).__name__}"
            )
        for claim in arguments[:-1]:
            if isinstance(claim, address_space):
                message = f"this pointer is not to {claim.name}"
                require(_lies_in(self, claim) or not self, Fault.precondition, message)
            elif not isinstance(claim, decorated) and np.dtype(claim) != self.dtype:
                raise compile_error(f"a pointer to {self.dtype} does not convert to a pointer to {np.dtype(claim)}")

    @property
    def dtype(self) -> DType:
        return self.array.dtype

    @property
    def address_space(self) -> address_space:
        return self.array.storage.space

    def __getitem__(self, index: Any) -> Any:
        """As in C++, a negative index reaches back toward the start of the array."""
        return self.array[self._reached(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[self._reached(index)] = value

    def _reached(self, index: Any) -> int:
        element = self.position + distance_of(index)
        if not on_device():  # There an array would count a negative index from its end.
            require(element >= 0, Fault.out_of_bounds, "a pointer reaches element {}, before its array", element)
        return element

    def __add__(self, count: Any) -> multi_ptr:
        moved = multi_ptr(self)
        moved.position += distance_of(count)
        return moved

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, (multi_ptr, Array)):
            return self + -distance_of(other)
        theirs = multi_ptr(other)
        message = "pointers into two different allocations are subtracted or ordered"
        require(is_same_memory(self.array.storage, theirs.array.storage), Fault.precondition, message)
        return self.flat_index() - theirs.flat_index()

    def __rsub__(self, other: Array) -> Any:
        return multi_ptr(other) - self

    def flat_index(self) -> int:
        """Counted from the start of the allocation."""
        return self.position if self.array.offset is None else self.array.offset + self.position

    def __bool__(self) -> bool:
        return len(self.array) != 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (multi_ptr, Array)):
            return other is None and not self
        theirs = multi_ptr(other)
        if not self or not theirs:
            return not self and not theirs
        return is_same_memory(self.array.storage, theirs.array.storage) and self.flat_index() == theirs.flat_index()

    def get(self) -> multi_ptr:
        return self

    get_raw = get_decorated = get

    def __decay__(self, classes: tuple[type, ...]) -> multi_ptr:
        return multi_ptr(self.array.__decay__(())) + self.position

    def prefetch(self, count: int) -> None:
        """A hint, which no device here takes."""

    def __repr__(self) -> str:
        return f"multi_ptr[{self.dtype}, {self.address_space.name}] to element {self.flat_index()}"


def _lies_in(pointer: multi_ptr, space: address_space) -> bool:
    return space is address_space.generic_space or lies_in(pointer.array.storage, space)


global_ptr = raw_global_ptr = decorated_global_ptr = Partial(multi_ptr, address_space.global_space)
local_ptr = raw_local_ptr = decorated_local_ptr = Partial(multi_ptr, address_space.local_space)
private_ptr = raw_private_ptr = decorated_private_ptr = Partial(multi_ptr, address_space.private_space)
raw_generic_ptr = decorated_generic_ptr = Partial(multi_ptr, address_space.generic_space)


def address_space_cast(space: address_space, *arguments: Any) -> multi_ptr:
    """Null if the pointer, which comes last, is to another address space."""
    result = multi_ptr(*arguments)
    if not _lies_in(result, space):
        result.array, result.position = Array(result.array.storage, (0,), 0, None, result.array.access), 0
    return result
