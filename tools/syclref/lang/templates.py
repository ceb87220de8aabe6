"""The class template behind every vector type."""

from __future__ import annotations

import operator
from functools import cache
from typing import Any, ClassVar

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time
from syclref.ir.types import DType, is_scalar
from syclref.lang.arrays import Array
from syclref.lang.elements import Cells, Elements, View, apply_as_cxx, replaced
from syclref.lang.operators import COMPARISONS, Operation, as_number, value_class

__tracebackhide__ = True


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
        kind, rest = (cls, arguments) if cls.count else cls.deduce(arguments)
        given = kind.initial(rest)
        if len(given) != kind.count:
            raise compile_error(f"{kind.__name__} is given {len(given)} elements")
        return kind.of(tuple(kind.element_type(value) for value in given))

    def __init__(self, *arguments: Any) -> None:
        """`__new__` has done the work, since the arguments may choose the class."""

    @classmethod
    def deduce(cls, arguments: tuple[Any, ...]) -> tuple[type[Vector], tuple[Any, ...]]:
        """The class, and the arguments that remain."""
        if len(arguments) >= 2 and isinstance(arguments[0], (type, np.dtype, str)):
            return instantiate(cls, arguments[0], arguments[1]), arguments[2:]
        given = _flattened(arguments)
        if len(given) == 0 or not isinstance(given[0], np.generic):
            raise compile_error(f"give the element type and the size, as in {cls.__name__}(np.float32, 4, ...)")
        return instantiate(cls, type(given[0]), len(given)), (given,)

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
        if isinstance(value, (tuple, list)):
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

    def assign(self, value: Any) -> None:
        object.__setattr__(self, "values", self.operand(value))

    def read_cell(self, index: int, kind: type) -> Any:
        return self.values[index]

    def write_cell(self, index: int, value: Any) -> None:
        object.__setattr__(self, "values", replaced(self.values, index, value))


def _flattened(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    sequences = (Elements, tuple, Array, list, range, np.ndarray)
    return tuple(as_number(x) for each in arguments for x in (each if isinstance(each, sequences) else (each,)))


@compile_time
def instantiate(template: Any, element: Any, count: Any) -> type[Vector]:
    return _instantiate(template, np.dtype(element), operator.index(count))


_TEMPLATES: dict[str, Any] = {}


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
