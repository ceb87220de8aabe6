"""Any value as the scalars that it is made of, and back."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time, lies_in, memory_number, numbered_memory
from syclref.ir.types import DType, address_space, cells_of
from syclref.lang.arrays import Array, library
from syclref.lang.iterators import RandomAccess
from syclref.lang.operators import Proxy
from syclref.lang.ranges import Coordinates

__tracebackhide__ = True

NUMBERS = (bool, int, float, np.bool_, np.integer, np.floating)


class Aggregate:
    """A value that has a dtype of several scalars: a vec, a marray or a structure."""

    dtype: DType

    def scalars(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def with_scalars(self, scalars: tuple[Any, ...]) -> Any:
        """A new value of this type."""
        raise NotImplementedError

    def copy(self) -> Any:
        return self.with_scalars(self.scalars())

    __copy__ = copy

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        return self.copy()


def from_numpy(value: Any) -> Any:
    """A structure or an array of NumPy's own, which only CPython ever sees, as an aggregate."""
    if not isinstance(value, (np.void, np.ndarray)):
        return value
    dtype, data = np.dtype((value.dtype, value.shape)), value.tobytes()
    scalars = tuple(np.frombuffer(data, cell.dtype, 1, cell.offset)[0] for cell in cells_of(dtype))
    return scalars[0] if dtype.kind != "V" else library("records").record_of(dtype, scalars)


@compile_time
def _field_names(cls: Any) -> tuple[str, ...]:
    if not dataclasses.is_dataclass(cls):
        raise compile_error(f"{cls.__name__} is not a type that work-items can pass to each other")
    return tuple(field.name for field in dataclasses.fields(cls))


def _is_number(value: Any) -> bool:
    return isinstance(value, Proxy) and (not isinstance(value, Coordinates) or value.dimensions == 1)


def _is_fixed(value: Any) -> bool:
    return value is None or isinstance(value, (str, type, np.dtype))


def _parts(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else tuple(getattr(value, name) for name in _field_names(type(value)))


def _scalars_of_pointer(pointer: Any) -> tuple[Any, ...]:
    """It takes its array's bounds with it."""
    array = pointer.array
    if lies_in(array.storage, address_space.private_space) and len(array) != 0:
        raise compile_error("a pointer to private memory is of no use to another work-item")
    return memory_number(array.storage), len(array), array.offset or 0, pointer.position


def _rebuilt_pointer(like: Any, number: int, length: int, offset: int, position: int) -> Any:
    array = Array(numbered_memory(like.array.storage, number), (length,), offset, None, like.array.access)
    return array + position


def scalars_of(value: Any, pointers_too: bool = False) -> tuple[Any, ...]:
    """Of a number, an aggregate, or a tuple or dataclass of those. A pointer's can be moved, but not computed with."""
    if isinstance(value, NUMBERS):
        return (value,)
    if isinstance(value := from_numpy(value), Aggregate):
        return value.scalars()
    if _is_number(value):
        return (value.scalar(),)
    if isinstance(value, (Array, RandomAccess)):
        if not pointers_too:
            raise compile_error("a pointer or an array can be broadcast or shuffled, but is no operand here")
        return _scalars_of_pointer(library("pointers").multi_ptr(value))
    parts = () if _is_fixed(value) else _parts(value)
    return tuple(scalar for part in parts for scalar in scalars_of(part, pointers_too))


def rebuilt(like: Any, scalars: tuple[Any, ...]) -> Any:
    """The inverse of `scalars_of`, for a value with the structure of `like`."""
    if isinstance(like, NUMBERS) or _is_number(like):
        return scalars[0]
    if isinstance(like := from_numpy(like), Aggregate):
        return like.with_scalars(scalars)
    if isinstance(like, (Array, RandomAccess)):
        return _rebuilt_pointer(library("pointers").multi_ptr(like), *scalars)
    if _is_fixed(like):
        return like
    parts: tuple[Any, ...] = ()
    for part in _parts(like):
        count = len(scalars_of(part, True))
        parts, scalars = (*parts, rebuilt(part, scalars[:count])), scalars[count:]
    if isinstance(like, tuple):
        return parts if type(like) is tuple else type(like)(*parts)
    result = object.__new__(type(like))
    for name, part in zip(_field_names(type(like)), parts, strict=True):
        object.__setattr__(result, name, part)
    return result
