"""Elements of structured dtypes. As in NumPy, a structure and its subarrays are views of where they lie."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import gcd, prod
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import compile_time, in_range, is_constant, iterate_by_index, load, require, store
from syclref.ir.types import DType, cells_of, count_cells
from syclref.lang.arrays import Array, require_writable
from syclref.lang.elements import Cells, replaced
from syclref.lang.layout import NUMBERS, Aggregate, from_numpy
from syclref.lang.operators import Proxy, as_number, listed, value_class
from syclref.lang.ranges import indices_of
from syclref.lang.templates import vector_type_of

__tracebackhide__ = True


@compile_time
@cache
def scalar_types(dtype: DType) -> tuple[type, ...]:
    return tuple(cell.dtype.type for cell in cells_of(dtype))


@compile_time
def _cells_of_type(dtype: DType, kind: type) -> tuple[int, ...]:
    return tuple(index for index, each in enumerate(scalar_types(dtype)) if each is kind)


@compile_time
@cache
def field_of(dtype: DType, key: str | int) -> tuple[DType, int]:
    """Its type, and how many cells come before it."""
    names = dtype.names or ()
    if key not in names and key not in range(len(names)):
        raise compile_error(f"{dtype} has no field {key!r}")
    position = names.index(key) if isinstance(key, str) else key
    return dtype[position], sum(count_cells(dtype[name]) for name in names[:position])


def at_cell(dtype: DType, cell: int, kind: type, access: Callable[[int], Any]) -> Any:
    """An access names its cell when it is compiled, so choosing one at run time takes branches."""
    if is_constant(cell):
        return access(cell)
    candidates = _cells_of_type(dtype, kind)
    for candidate in candidates[:-1]:
        if cell == candidate:
            return access(candidate)
    return access(candidates[-1])


@compile_time
def _packed_offsets(dtype: DType, size: int) -> tuple[int, ...]:
    """Each cell's offset, unless every cell of this size is aligned in every element."""
    cells = cells_of(dtype)
    packed = any(gcd(dtype.itemsize, cell.offset) % size for cell in cells if cell.dtype.itemsize == size)
    return tuple(cell.offset for cell in cells) if packed else ()


def require_aligned(dtype: DType, index: int, cell: int, size: int) -> None:
    offsets = _packed_offsets(dtype, size)
    if len(offsets) > 0:
        message = "atomic_ref refers to a field that is not aligned; make its dtype with align=True"
        require((index * dtype.itemsize + offsets[cell]) % size == 0, Fault.precondition, message)


@value_class
class InMemory:
    """The cells of one element of an array."""

    array: Array
    index: int

    def __init__(self, array: Array, index: int) -> None:
        self.array = array
        self.index = index

    def read_cell(self, index: int, kind: type) -> Any:
        return at_cell(self.array.dtype, index, kind, lambda cell: load(self.array.storage, self.index, cell))

    def write_cell(self, index: int, value: Any) -> None:
        require_writable(self.array.storage, self.array.access, self.index)
        at_cell(self.array.dtype, index, type(value), lambda cell: store(self.array.storage, self.index, value, cell))


@value_class
class InRegisters:
    values: tuple[Any, ...]

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values

    def read_cell(self, index: int, kind: type) -> Any:
        if is_constant(index):
            return self.values[index]
        return tuple(value if type(value) is kind else kind(0) for value in self.values)[index]

    def write_cell(self, index: int, value: Any) -> None:
        self.values = replaced(self.values, index, value)


def value_at(dtype: DType, cells: Cells, first: int) -> Any:
    """A scalar is read. Anything larger is viewed."""
    if dtype.subdtype is not None:
        return Subarray(dtype, cells, first)
    if dtype.names is None:
        return cells.read_cell(first, dtype.type)
    vector = vector_type_of(dtype)
    if vector is None:
        return Record(dtype, cells, first)
    return vector.view(cells, tuple(first + index for index in range(vector.count)))


def record_of(dtype: DType, scalars: tuple[Any, ...]) -> Any:
    """A value of any dtype, from its scalars."""
    vector = vector_type_of(dtype)
    return value_at(dtype, InRegisters(scalars), 0) if vector is None else vector.of(scalars)


def converted(dtype: DType, value: Any) -> tuple[Any, ...]:
    """The scalars that assigning the value stores. A number goes to every field, and a tuple by position."""
    kinds, value = scalar_types(dtype), from_numpy(value)
    if isinstance(value, (*NUMBERS, Proxy)):
        return tuple(kind(as_number(value)) for kind in kinds)
    if isinstance(value, Aggregate):
        if len(scalar_types(value.dtype)) != len(kinds):
            raise compile_error(f"cannot assign a {value.dtype} to a {dtype}")
        return tuple(kind(scalar) for kind, scalar in zip(kinds, value.scalars(), strict=True))
    parts = _part_types(dtype)
    if not isinstance(value, (tuple, Array)) or len(value) != len(parts):
        raise compile_error(f"cannot assign this {type(value).__name__} to a {dtype}")
    return tuple(scalar for index, part in enumerate(parts) for scalar in converted(part, value[index]))


@compile_time
def _part_types(dtype: DType) -> tuple[DType, ...]:
    if vector_type_of(dtype):
        dtype = dtype[0]
    if dtype.subdtype is None:
        return tuple(dtype[name] for name in dtype.names or ())
    return tuple(np.dtype((dtype.base, dtype.shape[1:])) for _ in range(dtype.shape[0]))


def assign_at(dtype: DType, cells: Cells, first: int, value: Any) -> None:
    for index, scalar in enumerate(converted(dtype, value)):
        cells.write_cell(first + index, scalar)


@value_class
class _Compound(Aggregate):
    dtype: DType
    _cells: Cells
    _first: int

    def __init__(self, dtype: DType, cells: Cells, first: int) -> None:
        object.__setattr__(self, "dtype", dtype)
        object.__setattr__(self, "_cells", cells)
        object.__setattr__(self, "_first", first)

    def part(self, key: Any) -> tuple[DType, Cells, int]:
        raise NotImplementedError

    def __getitem__(self, key: Any) -> Any:
        return value_at(*self.part(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        assign_at(*self.part(key), value)

    def scalars(self) -> tuple[Any, ...]:
        return tuple(self._cells.read_cell(self._first + k, kind) for k, kind in enumerate(scalar_types(self.dtype)))

    def with_scalars(self, scalars: tuple[Any, ...]) -> Any:
        return record_of(self.dtype, scalars)

    def __len__(self) -> int:
        return len(_part_types(self.dtype))

    __iter__ = iterate_by_index

    def __repr__(self) -> str:
        return f"({listed(self.scalars())})"

    def __eq__(self, other: object) -> bool:
        return all(a == b for a, b in zip(self.scalars(), converted(self.dtype, other), strict=True))


class Record(_Compound):
    """Its fields are `record["x"]`, or `record.x`."""

    def part(self, key: Any) -> tuple[DType, Cells, int]:
        dtype, before = field_of(self.dtype, key)
        return dtype, self._cells, self._first + before

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "dtype":
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Subarray(_Compound):
    @property
    def shape(self) -> tuple[int, ...]:
        return self.dtype.shape

    def part(self, key: Any) -> tuple[DType, Cells, int]:
        if isinstance(key, slice) and key.start is None and key.stop is None and key.step is None:
            return self.dtype, self._cells, self._first
        indices, shape, first = indices_of(key), self.dtype.shape, self._first
        if len(indices) > len(shape):
            raise compile_error(f"a field of {len(shape)} dimension(s) is indexed with {len(indices)}")
        width = len(scalar_types(self.dtype.base))
        for dimension, index in enumerate(indices):
            extent = shape[dimension]
            require(in_range(index, extent), Fault.out_of_bounds, "index {} is outside a field of {}", index, extent)
            if not is_constant(index) or 0 <= index < extent:
                first += index * prod(shape[dimension + 1 :]) * width
        return np.dtype((self.dtype.base, shape[len(indices) :])), self._cells, first


@value_class
class FieldArray:
    """`array["x"]`: one field of every element."""

    array: Any
    name: str

    def __init__(self, array: Any, name: str) -> None:
        self.array = array
        self.name = name

    @property
    def dtype(self) -> DType:
        return field_of(self.array.dtype, self.name)[0].base

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.array.shape, *field_of(self.array.dtype, self.name)[0].shape)

    def __len__(self) -> int:
        return len(self.array)

    __iter__ = iterate_by_index

    def part(self, key: Any) -> tuple[DType, Cells, int]:
        indices, count = indices_of(key), len(self.array.shape)
        record = self.array[indices[:count]]
        if not isinstance(record, Record):
            raise compile_error(f"the field '{self.name}' needs an index in each of {count} dimensions here")
        if len(indices) > len(self.shape):
            raise compile_error(f"the field '{self.name}' has {len(self.shape)} dimension(s), not {len(indices)}")
        return record.part(self.name) if len(indices) == count else record[self.name].part(indices[count:])

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return FieldArray(self, key)
        if isinstance(key, slice) or len(indices_of(key)) < len(self.array.shape):
            return FieldArray(self.array[key], self.name)
        return value_at(*self.part(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        assign_at(*self.part(key), value)
