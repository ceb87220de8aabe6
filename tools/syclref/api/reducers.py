"""The kernel side of a reduction: work-items leave partial results in a table, and further kernels fold its rows.

Work-items stay apart, as in any launch, so that a checking device still finds the races between them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import atomic, in_range, launch, require
from syclref.ir.types import AtomicOperation, DType, Storage, memory_order, memory_scope
from syclref.lang.arrays import Array, library
from syclref.lang.items import item
from syclref.lang.operators import as_number, value_class

__tracebackhide__ = True

FAN_IN = 64


def as_element(dtype: DType, value: Any) -> Any:
    """A value of its own, never a view of memory."""
    if dtype.kind != "V":
        return dtype.type(as_number(value))
    records = library("records")
    return records.record_of(dtype, records.converted(dtype, value))


def _halves(value: Any) -> tuple[Any, Any]:
    """An int64 as `upper * 2**32 + lower`. Both are signed, so that a small value has no upper half."""
    return (value >> 32) + ((value >> 31) & 1), np.int64(np.int32(value))


@value_class
class Table:
    """A column for each reduction variable. With an atomic operation there is one row, else one for each work-item."""

    partials: Array
    filled: Array  # Which partials have a value. This serves operations without an identity too.
    combiner: Callable[[Any, Any], Any]
    atomically: AtomicOperation | None
    columns: int
    element: DType  # The variables' type. Partials may be wider, so that a sum neither wraps unseen nor drifts.
    is_split: bool  # No type is wider than int64, so its upper halves are summed apart, in a second row of partials.

    def __init__(
        self,
        partials: Storage,
        filled: Storage,
        combiner: Any,
        atomically: AtomicOperation | None,
        columns: int,
        element: DType,
        is_split: bool,
    ) -> None:
        self.partials, self.filled = Array(partials, partials.shape), Array(filled, filled.shape)
        self.combiner, self.atomically, self.columns, self.element = combiner, atomically, columns, element
        self.is_split = is_split

    def combined(self, first: Any, second: Any) -> Any:
        return self.combiner(as_element(self.partials.dtype, first), as_element(self.partials.dtype, second))

    def merge(self, index: int, value: Any) -> None:
        if self.filled[index]:
            self.partials[index] = self.combined(self.partials[index], value)
        else:
            self.partials[index] = value
            self.filled[index] = 1

    def contribute(self, column: int, partial: Any) -> None:
        value = as_element(self.element, partial)
        if self.atomically is None:
            self.merge(item(launch().dimensions).get_linear_id() * self.columns + column, value)
        elif self.is_split:
            upper, lower = _halves(value)
            self._update(column, lower)
            if upper != 0:
                self._update(self.columns + column, upper)
        else:
            self._update(column, value)

    def _update(self, index: int, value: Any) -> None:
        operation: Any = self.atomically
        atomic(operation, self.partials.storage, index, (value,), memory_order.relaxed, memory_scope.device)

    def result(self, index: int, initial: Any) -> Any:
        """What a variable becomes, once the partial at this index holds all that was contributed to it."""
        if self.is_split:
            upper, lower = _halves(initial)
            lower += self.partials[index]
            upper += self.partials[self.columns + index] + (lower >> 32)
            message = "the reduction's sum, about {} * 2**32, overflows int64"
            require(np.int32(upper) == upper, Fault.arithmetic, message, upper)
            return upper * 2**32 + (lower & 0xFFFFFFFF)
        result = self.combined(initial, self.partials[index])
        if self.partials.dtype != self.element and self.element.kind == "i":
            message = f"the reduction's sum, {{}}, overflows {self.element}"
            require(self.element.type(result) == result, Fault.arithmetic, message, result)
        return result


def _shorthand(symbol: str, name: str) -> Callable[[reducer, Any], reducer]:
    def combine(self: reducer, partial: Any) -> reducer:
        if self.operation != name:
            raise compile_error(f"{symbol} is not this reduction's operation: call combine")
        return self.combine(partial)

    return combine


@value_class
class reducer:
    """What a kernel is given for a reduction. That of a span is subscripted first."""

    table: Table
    operation: str | None  # The name of a standard function object.
    known_identity: Any
    column: int | None
    is_span: bool

    __array_ufunc__ = None

    def __init__(self, table: Table, operation: str | None, identity: Any, is_span: bool, column: int | None) -> None:
        self.table, self.operation, self.known_identity = table, operation, identity
        self.is_span, self.column = is_span, column

    def combine(self, partial: Any) -> reducer:
        if self.is_span:
            raise compile_error("the reducer of a span takes a subscript first")
        self.table.contribute(0 if self.column is None else self.column, partial)
        return self

    def outline(self) -> reducer:
        """One that compiles as this does, but keeps no memory alive and needs no aspect for wider partials."""
        table = self.table
        space = table.partials.storage.space
        partials, filled = Storage(space, table.element, (0,)), Storage(space, table.filled.dtype, (0,))
        empty = Table(partials, filled, table.combiner, table.atomically, table.columns, table.element, table.is_split)
        return reducer(empty, self.operation, self.known_identity, self.is_span, self.column)

    def identity(self) -> Any:
        if self.known_identity is None:
            raise compile_error("this reduction's operation has no known identity, and none was given")
        return self.known_identity

    def __getitem__(self, index: Any) -> reducer:
        if not self.is_span:
            raise compile_error("this reducer is of one variable; for several, give reduction a sycl.span")
        column, extent = operator.index(index), self.table.columns
        require(in_range(column, extent), Fault.out_of_bounds, "reducer[{}] is outside its span of {}", column, extent)
        return reducer(self.table, self.operation, self.known_identity, False, column)

    def __setitem__(self, index: Any, value: Any) -> None:
        """Python ends `reducer[i] += x` by storing the reducer of that element."""
        if not isinstance(value, reducer):
            raise compile_error("a reducer cannot be assigned to: call combine")

    __iadd__ = _shorthand("+=", "plus")
    __imul__ = _shorthand("*=", "multiplies")
    __iand__ = _shorthand("&=", "bit_and")
    __ior__ = _shorthand("|=", "bit_or")
    __ixor__ = _shorthand("^=", "bit_xor")


@value_class
class fold_reduction:
    """A kernel that folds each FAN_IN rows, `stride` apart, into the first. The last pass updates the variables."""

    table: Table
    reduction_variable: Array
    rows: int
    stride: int

    def __init__(self, table: Table, variables: Array, rows: int, stride: int) -> None:
        self.table, self.reduction_variable, self.rows, self.stride = table, variables, rows, stride

    def __call__(self, it: Any) -> None:
        table, step = self.table, self.stride * self.table.columns
        column = it[1]
        first = it[0] * FAN_IN * step + column
        for index in range(first + step, min(first + FAN_IN * step, self.rows * table.columns), step):
            if table.filled[index]:
                table.merge(first, table.partials[index])
        if self.stride * FAN_IN >= self.rows and table.filled[first]:
            self.reduction_variable[column] = table.result(first, self.reduction_variable[column])
