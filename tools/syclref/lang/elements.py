"""What `vec`, `marray` and ESIMD's `simd` share: a fixed number of elements of one type, and views of them."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Protocol

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import compile_time, in_range, is_constant, on_device, require
from syclref.ir.types import DType, is_scalar
from syclref.lang.arrays import Array
from syclref.lang.layout import NUMBERS, Aggregate
from syclref.lang.operators import COMPARISONS, Operation, Operators, as_number, value_class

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
        return (
            self.vector_type.apply(operation, other, self)
            if reflected
            else self.vector_type.apply(operation, self, other)
        )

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
        return f"{self.vector_type.__name__}({', '.join(map(str, self.scalars()))})"


@value_class
class Vector(Elements):
    """A class template. `Template[T, N]` is a class, and `Template(T, N, ...)` makes one of its objects."""

    template: ClassVar[type[Vector]]
    element_type: ClassVar[type[Any]]
    count: ClassVar[int] = 0

    values: tuple[Any, ...]

    def __class_getitem__(cls, arguments: tuple[Any, int]) -> type[Vector]:
        return instantiate(cls, *arguments)

    def __new__(cls, *arguments: Any) -> Any:
        if cls.count:
            return object.__new__(cls)
        if len(arguments) >= 2 and _is_type(arguments[0]):
            return object.__new__(instantiate(cls, arguments[0], arguments[1]))
        given = _flattened(arguments)
        if len(given) == 0 or not isinstance(given[0], np.generic):
            raise compile_error(f"give the element type and the size, as in {cls.__name__}(np.float32, 4, ...)")
        return object.__new__(instantiate(cls, type(given[0]), len(given)))

    def __init__(self, *arguments: Any) -> None:
        given = self.initial(arguments[2:] if len(arguments) >= 2 and _is_type(arguments[0]) else arguments)
        if len(given) != self.count:
            raise compile_error(f"{type(self).__name__} is given {len(given)} elements")
        object.__setattr__(self, "values", tuple(self.element_type(value) for value in given))

    @classmethod
    def initial(cls, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        given = _flattened(arguments) if len(arguments) else (0,)
        return given * cls.count if len(given) == 1 else given

    def __call__(self, *arguments: Any) -> Any:
        """So that `vec(np.float32, 4)` also serves as the name of its type."""
        return type(self)(*arguments)

    @classmethod
    def of(cls, values: tuple[Any, ...]) -> Any:
        """From elements that already have the right type."""
        made = object.__new__(cls)
        object.__setattr__(made, "values", values)
        return made

    @classmethod
    def like(cls, element: Any, count: int = 0) -> type[Vector]:
        return instantiate(cls.template, element, count or cls.count)

    @classmethod
    def stored_count(cls, element: DType, count: int) -> int:
        """How many elements' room an object takes. Raises if there is no such type."""
        return count

    @classmethod
    def truths(cls, results: tuple[Any, ...]) -> Any:
        """What a comparison gives."""
        return cls.like(np.bool_).of(tuple(np.bool_(result) for result in results))

    @classmethod
    def operand(cls, value: Any) -> tuple[Any, ...]:
        """The elements of a vector of this very type, or a number as many times."""
        if isinstance(value, Elements) and value.vector_type is cls:
            return value.scalars()
        if isinstance(value, Elements) and len(value) != 1:
            raise compile_error(f"a {cls.__name__} is needed here, not a {value.vector_type.__name__}")
        if isinstance(value, tuple):
            return cls(value).scalars()
        return (cls.element_type(as_number(value)),) * cls.count

    @classmethod
    def apply(cls, operation: Operation, left: Any, right: Any) -> Any:
        pairs = zip(cls.operand(left), cls.operand(right), strict=True)
        if operation in COMPARISONS:
            return cls.truths(tuple(operation(a, b) for a, b in pairs))
        return cls.of(tuple(cls.element_type(apply_as_cxx(operation, a, b)) for a, b in pairs))

    @classmethod
    def map(cls, function: Any, vector: Elements) -> Any:
        return cls.of(tuple(function(value) for value in vector.scalars()))

    @classmethod
    def view(cls, cells: Cells, indices: tuple[int, ...]) -> Any:
        return View(cls, cells, indices)

    def scalars(self) -> tuple[Any, ...]:
        return self.values

    def read_cell(self, index: int, kind: type) -> Any:
        return self.values[index]

    def write_cell(self, index: int, value: Any) -> None:
        object.__setattr__(self, "values", replaced(self.values, index, value))


def _is_type(value: Any) -> bool:
    return isinstance(value, (type, np.dtype, str))


def _flattened(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    sequences = (Elements, tuple, Array) if on_device() else (Elements, tuple, Array, list, range, np.ndarray)
    return tuple(as_number(x) for each in arguments for x in (each if isinstance(each, sequences) else (each,)))


@compile_time
def instantiate(template: type[Vector], element: Any, count: Any) -> type[Vector]:
    return _instantiate(template, np.dtype(element), operator.index(count))


_TEMPLATES: dict[str, type[Vector]] = {}


@cache
def _instantiate(template: type[Vector], element: DType, count: int) -> type[Vector]:
    if not is_scalar(element) or count < 1:
        raise compile_error(f"a {template.__name__} holds one or more numbers, not {count} of {element}")
    # In memory it is a structure with one field, whose name tells it from the user's own.
    field, size = f"sycl::{template.__name__}", template.stored_count(element, count) * element.itemsize
    dtype = np.dtype({"names": [field], "formats": [(element, (count,))], "itemsize": size})
    members = {"template": template, "element_type": element.type, "count": count, "dtype": dtype}
    made: Any = type(f"{template.__name__}[{element}, {count}]", (template,), {"__module__": __name__, **members})
    made.vector_type, _TEMPLATES[field] = made, template
    return made  # type: ignore[no-any-return]


@compile_time
def vector_type_of(dtype: DType) -> type[Vector] | None:
    if dtype.names is None or len(dtype.names) != 1 or dtype.names[0] not in _TEMPLATES:
        return None
    return _instantiate(_TEMPLATES[dtype.names[0]], dtype[0].base, dtype[0].shape[0])


def _in_place(operation: Operation) -> Operation:
    def update(self: View, other: Any) -> View:
        self.assign(operation(self, other))
        return self

    return update


@value_class
class View(Elements):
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
