"""`range`, `id` and `nd_range`: points and extents of an index space."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import flat_index, in_range, require
from syclref.lang.operators import COMPARISONS, Operation, Proxy, as_number, listed, value_class

__tracebackhide__ = True


@value_class
class Dimensioned:
    """What `item[2]` or `range[2]` stands for: an annotation, and a constructor."""

    template: type[Any]
    dimensions: int

    def __init__(self, template: type[Any], dimensions: int) -> None:
        if dimensions not in (1, 2, 3):
            raise compile_error(f"{template.__name__} has 1, 2 or 3 dimensions, not {dimensions!r}")
        self.template = template
        self.dimensions = dimensions

    def __call__(self, *arguments: Any) -> Any:
        made = self.template(*arguments) if len(arguments) else self.template((0,) * self.dimensions)
        if made.dimensions != self.dimensions:
            raise compile_error(f"{self.template.__name__}[{self.dimensions}] was given {made.dimensions} dimension(s)")
        return made

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self.template) and instance.dimensions == self.dimensions

    def __repr__(self) -> str:
        return f"{self.template.__name__}[{self.dimensions}]"


class Template:
    """A class template on the number of dimensions."""

    def __class_getitem__(cls, dimensions: int) -> Dimensioned:
        return Dimensioned(cls, dimensions)


def _index(value: Any) -> int:
    """An unsigned index that has wrapped below zero counts as negative."""
    number = as_number(value)
    return operator.index(np.int64(number) if type(number) is np.uint64 else number)


def indices_of(key: Any) -> tuple[int, ...]:
    """An int, a tuple, an id, an item or a range, as Python ints."""
    if type(key) is int:
        return (key,)
    if isinstance(key, Coordinates):
        return key.values
    if isinstance(key, np.signedinteger):
        return (operator.index(key),)
    if isinstance(key, (tuple, list)):
        return tuple(part if type(part) is int else _index(part) for part in key)
    return (_index(key),)


def linear(indices: tuple[int, ...], extents: tuple[int, ...]) -> int:
    """The last dimension varies fastest. Indices that are missing at the end count as 0."""
    if len(extents) == 1:
        return indices[0]
    if len(extents) == len(indices) == 2:
        return flat_index(indices[0], extents[1], indices[1])
    last = indices[-1] if len(indices) == len(extents) else 0
    return flat_index(linear(indices[: len(extents) - 1], extents[:-1]), extents[-1], last)


@value_class
class Coordinates(Proxy, Template):
    """One to three ints. With one, and a number for the other operand, it acts as that int."""

    values: tuple[int, ...]

    def __init__(self, *values: Any) -> None:
        self.values = indices_of(values[0] if len(values) == 1 else values)
        if not 1 <= len(self.values) <= 3:
            raise compile_error(f"{type(self).__name__} has 1, 2 or 3 dimensions, not {len(self.values)}")

    @property
    def dimensions(self) -> int:
        return len(self.values)

    def _checked(self, dimension: int) -> int:
        require(in_range(dimension, len(self.values)), Fault.out_of_bounds, NO_DIMENSION, dimension, len(self.values))
        return dimension

    def __getitem__(self, dimension: int) -> int:
        if len(self.values) == 1:
            self._checked(dimension)
            return self.values[0]
        return self.values[self._checked(dimension)]

    get = __getitem__

    def __iter__(self) -> Iterator[int]:
        return iter(self.values)

    def __index__(self) -> int:
        if len(self.values) != 1:
            raise TypeError(f"a {len(self.values)}-dimensional {type(self).__name__} is no number: pick a dimension")
        return self.values[0]

    scalar = __index__

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        return self.values[0] if len(self.values) == 1 else id(self.values)

    def __bool__(self) -> bool:
        return len(self.values) != 1 or self.values[0] != 0

    def __neg__(self) -> Any:
        return 0 - self

    def __hash__(self) -> int:
        return hash(self.values[0] if len(self.values) == 1 else self.values)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({listed(self.values)})"

    def __str__(self) -> str:
        return f"{self.values[0]}" if len(self.values) == 1 else self.__repr__()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> Any:
        if len(self.values) == 1:
            return getattr(ufunc, method)(*(each.scalar() if each is self else each for each in inputs))
        reflected = inputs[-1] is self
        return self.combine(ufunc, inputs[0] if reflected else inputs[-1], reflected)

    def combine(self, operation: Operation, other: Any, reflected: bool) -> Any:
        count = len(self.values)
        if isinstance(other, (Coordinates, tuple)):
            theirs = indices_of(other)
        elif count == 1:
            return operation(other, self.values[0]) if reflected else operation(self.values[0], other)
        elif isinstance(other, (int, np.integer)):
            theirs = (operator.index(other),) * count
        else:
            return NotImplemented
        if operation is operator.eq or operation is operator.ne:
            return operation(
                len(theirs) == count and all(a == b for a, b in zip(self.values, theirs, strict=True)), True
            )
        if len(theirs) != count:
            raise compile_error(f"the operands have {count} and {len(theirs)} dimensions")
        first, second = (theirs, self.values) if reflected else (self.values, theirs)
        if count == 1 and (operation in COMPARISONS or operation is operator.truediv):
            return operation(first[0], second[0])
        integral = operator.floordiv if operation is operator.truediv else operation
        result = range if isinstance(self, range) and not isinstance(other, id) else id
        return result(tuple(int(integral(a, b)) for a, b in zip(first, second, strict=True)))


NO_DIMENSION = "there is no dimension {} among {}"


class _Sequence(Coordinates):
    def __len__(self) -> int:
        return len(self.values)

    def __setitem__(self, dimension: int, value: int) -> None:
        self._checked(dimension)
        self.values = tuple(operator.index(value) if d == dimension else old for d, old in enumerate(self.values))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        # Without this, NumPy would see a sequence in `np.int32(id(3))`, and make an array.
        return np.array(self.values[0] if len(self.values) == 1 else self.values, dtype)


class id(_Sequence):
    """A point of an index space."""


class range(_Sequence):
    """The extent of an index space."""

    def size(self) -> int:
        return prod(self.values)


@value_class
class nd_range(Template):
    """An index space that is split into work-groups."""

    global_range: range
    local_range: range

    def __init__(self, global_range: Any, local_range: Any) -> None:
        self.global_range = range(global_range)
        self.local_range = range(local_range)
        if self.global_range.dimensions != self.local_range.dimensions:
            raise compile_error(
                f"the global range has {self.global_range.dimensions} dimension(s), "
                f"but the local range has {self.local_range.dimensions}"
            )

    @property
    def dimensions(self) -> int:
        return self.global_range.dimensions

    def get_global_range(self) -> range:
        return range(self.global_range)

    def get_local_range(self) -> range:
        return range(self.local_range)

    def get_group_range(self) -> range:
        return range(self.global_range // self.local_range)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, nd_range)
            and self.global_range == other.global_range
            and self.local_range == other.local_range
        )

    def __hash__(self) -> int:
        return hash((self.global_range, self.local_range))

    def __repr__(self) -> str:
        return f"nd_range({self.global_range.values}, {self.local_range.values})"
