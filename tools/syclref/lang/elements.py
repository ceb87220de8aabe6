"""What `vec`, `marray` and ESIMD's `simd` share with views of them: a fixed number of elements of one type."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import in_range, is_constant, on_device, require
from syclref.ir.types import DType
from syclref.lang.layout import NUMBERS, Aggregate
from syclref.lang.operators import Operation, Operators, as_number, listed, value_class

if TYPE_CHECKING:
    from syclref.lang.templates import Vector

__tracebackhide__ = True


class Cells(Protocol):
    """Scalars, in registers or in memory. The caller has checked the index, and knows the type there."""

    def read_cell(self, index: int, kind: type) -> Any: ...
    def write_cell(self, index: int, value: Any) -> None: ...


def replaced(values: tuple[Any, ...], index: int, value: Any) -> tuple[Any, ...]:
    if is_constant(index):
        return (*values[:index], value, *values[index + 1 :])
    return tuple(value if type(old) is type(value) and k == index else old for k, old in enumerate(values))


def apply_as_cxx(operation: Operation, a: Any, b: Any) -> Any:
    """On integers, `/` and `%` round toward zero."""
    if (operation is not operator.truediv and operation is not operator.mod) or not isinstance(a, np.integer):
        return operation(a, b)
    quotient, remainder = a // b, a % b
    if remainder != 0 and (a < 0) != (b < 0):
        quotient, remainder = quotient + 1, remainder - b
    return quotient if operation is operator.truediv else remainder


class Elements(Operators, Aggregate):
    """A vector, or a view that acts as one."""

    vector_type: type[Vector]

    def read_cell(self, index: int, kind: type) -> Any:
        raise NotImplementedError

    def write_cell(self, index: int, value: Any) -> None:
        raise NotImplementedError

    def with_scalars(self, scalars: tuple[Any, ...]) -> Any:
        return self.vector_type.of(scalars)

    def __len__(self) -> int:
        return self.vector_type.count

    def size(self) -> int:
        return self.vector_type.count

    def byte_size(self) -> int:
        return self.vector_type.dtype.itemsize

    def __iter__(self) -> Iterator[Any]:
        return iter(self.scalars())

    def _checked(self, key: Any) -> int:
        index, count = operator.index(as_number(key)), self.vector_type.count
        require(in_range(index, count), Fault.out_of_bounds, "element {} is outside a vector of {}", index, count)
        return 0 if is_constant(index) and not 0 <= index < count else index

    def __getitem__(self, key: Any) -> Any:
        return self.read_cell(self._checked(key), self.vector_type.element_type)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.write_cell(self._checked(key), self.vector_type.element_type(as_number(value)))

    def assign(self, value: Any) -> None:
        """C++'s `operator=`, which changes this object and what it views."""
        for index, scalar in enumerate(self.vector_type.operand(value)):
            self.write_cell(index, scalar)

    def scalar(self) -> Any:
        if self.vector_type.count != 1:
            raise compile_error(f"a number is needed here, not a {self.vector_type.__name__}")
        return self.scalars()[0]

    def __bool__(self) -> bool:
        if self.vector_type.count != 1:
            raise compile_error(f"a {self.vector_type.__name__} is neither true nor false: use any or all")
        return bool(self.scalar())

    def combine(self, operation: Operation, other: Any, reflected: bool) -> Any:
        if not isinstance(other, (*NUMBERS, Operators)):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        if on_device():
            return self.vector_type.apply(operation, *operands)
        with np.errstate(over="ignore"):
            return self.vector_type.apply(operation, *operands)

    def __neg__(self) -> Any:
        return self.vector_type.map(operator.neg, self)

    def __pos__(self) -> Any:
        return self.vector_type.map(operator.pos, self)

    def __invert__(self) -> Any:
        return self.vector_type.map(operator.invert, self)

    def __abs__(self) -> Any:
        return self.vector_type.map(abs, self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.scalars(), dtype)

    def __repr__(self) -> str:
        return f"{self.vector_type.__name__}({listed(self.scalars())})"


def _in_place(operation: Operation) -> Operation:
    def update(self: Assignable, other: Any) -> Assignable:
        self.assign(operation(self, other))
        return self

    return update


class Assignable(Elements):
    """`+=` and its kin change it, where they would otherwise make a new vector."""

    __iadd__ = _in_place(operator.add)
    __isub__ = _in_place(operator.sub)
    __imul__ = _in_place(operator.mul)
    __itruediv__ = _in_place(operator.truediv)
    __ifloordiv__ = _in_place(operator.floordiv)
    __imod__ = _in_place(operator.mod)
    __ilshift__ = _in_place(operator.lshift)
    __irshift__ = _in_place(operator.rshift)
    __iand__ = _in_place(operator.and_)
    __ior__ = _in_place(operator.or_)
    __ixor__ = _in_place(operator.xor)


@value_class
class View(Assignable):
    """Some cells of a vector, of a structure or of memory. Changing it changes them."""

    vector_type: type[Vector]
    cells: Cells
    indices: tuple[int, ...]

    def __init__(self, vector_type: type[Vector], cells: Cells, indices: tuple[int, ...]) -> None:
        object.__setattr__(self, "vector_type", vector_type)
        object.__setattr__(self, "cells", cells)
        object.__setattr__(self, "indices", indices)

    @property
    def dtype(self) -> DType:  # type: ignore[override]
        return self.vector_type.dtype

    @property
    def element_type(self) -> type[Any]:
        return self.vector_type.element_type

    def scalars(self) -> tuple[Any, ...]:
        kind = self.vector_type.element_type
        return tuple(self.cells.read_cell(index, kind) for index in self.indices)

    def read_cell(self, index: int, kind: type) -> Any:
        return self.cells.read_cell(self.indices[index], kind)

    def write_cell(self, index: int, value: Any) -> None:
        self.cells.write_cell(self.indices[index], value)
