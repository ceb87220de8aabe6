"""`vec` with its swizzles, and `marray`."""

from __future__ import annotations

import operator
from enum import Enum, IntEnum, auto
from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import compile_time, constant, math
from syclref.ir.types import DType
from syclref.lang.arrays import library
from syclref.lang.bits import bit_cast
from syclref.lang.elements import Cells, Elements, View
from syclref.lang.iterators import iterator
from syclref.lang.operators import Proxy, value_class
from syclref.lang.pointers import multi_ptr
from syclref.lang.templates import Vector

__tracebackhide__ = True

_SIZES = (1, 2, 3, 4, 8, 16)
_HEXADECIMAL = "0123456789ABCDEF"


class rounding_mode(Enum):
    automatic = auto()
    rte = auto()
    rtz = auto()
    rtp = auto()
    rtn = auto()


elem = IntEnum(  # type: ignore[misc]
    "elem",
    [(name, k) for names in ("xyzw", "rgba", [f"s{digit}" for digit in _HEXADECIMAL]) for k, name in enumerate(names)],
)


@compile_time
def _swizzled(name: str, count: int) -> tuple[int, ...] | None:
    """The elements that a name such as `x`, `s7`, `wzyx` or `hi` selects."""
    if name in ("lo", "hi", "even", "odd") and count > 1:
        whole = tuple(min(index, count - 1) for index in range(count + count % 2))  # Padding is unspecified.
        half = len(whole) // 2
        return {"lo": whole[:half], "hi": whole[half:], "even": whole[::2], "odd": whole[1::2]}[name]
    spellings = [("xyzw"[:count], name)] * (count <= 4) + [("rgba", name)] * (count == 4)
    spellings += [(_HEXADECIMAL[:count], name[1:].upper())] * name.startswith("s")
    for alphabet, letters in spellings:
        if len(letters) in _SIZES and set(letters) <= set(alphabet):
            return tuple(map(alphabet.index, letters))
    return None


@value_class
class _Component(Proxy):
    """`v.x`, so that both that and SYCL's `v.x()` give the element."""

    value: Any

    def __init__(self, value: Any) -> None:
        self.value = value

    def scalar(self) -> Any:
        return self.value

    __call__ = scalar

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """So that a NumPy cast sees the element's own type."""
        return np.array(self.value).astype(dtype or self.value.dtype)

    def __repr__(self) -> str:
        return str(self.value)


def _rounded_to_integer(x: Any, mode: rounding_mode) -> Any:
    if mode is rounding_mode.rte:
        return math("rint", x)
    if mode is rounding_mode.rtp:
        return math("ceil", x)
    return math("floor", x) if mode is rounding_mode.rtn else x


def _converted(x: Any, target: type[Any], mode: rounding_mode) -> Any:
    if isinstance(x, np.floating) and issubclass(target, np.integer):
        return target(_rounded_to_integer(x, mode))
    nearest = target(x)
    if not issubclass(target, np.floating) or isinstance(x, np.bool_) or mode in (mode.automatic, mode.rte):
        return nearest
    if isinstance(x, np.integer) and abs(nearest) == np.inf:
        above, below = nearest > 0, nearest < 0
    elif isinstance(x, np.integer) and nearest >= target(np.iinfo(type(x)).max + 1):
        above, below = np.True_, np.False_
    else:
        above, below = type(x)(nearest) > x, type(x)(nearest) < x
    downward = mode is rounding_mode.rtn or (mode is rounding_mode.rtz and x > 0)
    if above if downward else below:
        return library("builtin.representation").nextafter(nearest, target(-np.inf if downward else np.inf))
    return nearest


class _VecMembers(Elements):
    def swizzle(self, *indices: int) -> Any:
        chosen = constant(tuple(operator.index(index) for index in indices))
        if not all(0 <= index < len(self) for index in chosen):
            raise compile_error(f"a swizzle of a {self.vector_type.__name__} selects elements 0 to {len(self) - 1}")
        return self.vector_type.like(self.vector_type.element_type, len(chosen)).view(self, chosen)

    def __getattr__(self, name: str) -> Any:
        indices = None if name.startswith("_") or name == "vector_type" else _swizzled(name, len(self))
        if indices is None:
            raise AttributeError(f"{type(self).__name__} has no attribute '{name}'")
        return _Component(self[indices[0]]) if len(indices) == 1 else self.swizzle(*indices)

    def __setattr__(self, name: str, value: Any) -> None:
        indices = _swizzled(name, len(self))
        if indices is None:
            raise AttributeError(f"{type(self).__name__} has no elements named '{name}'")
        self.swizzle(*indices).assign(value)

    def convert(self, element: Any, mode: rounding_mode = rounding_mode.automatic) -> Any:
        result = self.vector_type.like(element)
        return result.of(tuple(_converted(value, result.element_type, mode) for value in self.scalars()))

    def as_(self, target: Any) -> Any:
        """`as` is a keyword of Python."""
        return bit_cast(target, self)

    def _block(self, arguments: tuple[Any, ...]) -> multi_ptr:
        """`([address_space, [decorated]], offset, pointer)`. The offset counts vectors."""
        if len(arguments) < 2:
            raise compile_error("a vec is loaded or stored at an offset and a pointer")
        *claims, offset, pointer = arguments
        return multi_ptr(*claims, pointer) + operator.index(offset) * len(self)

    def load(self, *arguments: Any) -> None:
        source = self._block(arguments)
        self.assign(tuple(source[index] for index in range(len(self))))

    def store(self, *arguments: Any) -> None:
        target = self._block(arguments)
        for index, value in enumerate(self.scalars()):
            target[index] = value


setattr(_VecMembers, "as", _VecMembers.as_)


class swizzle(_VecMembers, View):
    def __call__(self) -> swizzle:
        """SYCL writes `v.xy()`."""
        return self

    def assign(self, value: Any) -> None:
        if isinstance(self.cells, Elements) and _repeats(self.indices):
            raise compile_error("a swizzle that selects an element twice cannot be assigned")
        super().assign(value)


def _repeats(indices: tuple[int, ...]) -> bool:
    return any(index in indices[:position] for position, index in enumerate(indices))


class vec(_VecMembers, Vector):
    @classmethod
    def stored_count(cls, element: DType, count: int) -> int:
        if count not in _SIZES:
            raise compile_error(f"a vec has 1, 2, 3, 4, 8 or 16 elements, not {count}; a marray may have any number")
        return 4 if count == 3 else count

    @classmethod
    def truths(cls, results: tuple[Any, ...]) -> Any:
        """Signed integers as wide as the elements, with every bit set for true."""
        mask = cls.like(f"i{np.dtype(cls.element_type).itemsize}")
        return mask.of(tuple(-mask.element_type(result) for result in results))

    @classmethod
    def view(cls, cells: Cells, indices: tuple[int, ...]) -> Any:
        return swizzle(cls, cells, indices)


class _MarrayMembers(Elements):
    def begin(self) -> iterator:
        return iterator(self, 0)

    def end(self) -> iterator:
        return iterator(self, len(self))


class _StoredMarray(_MarrayMembers, View):
    """An element of an array, or a field of a structure."""


class marray(_MarrayMembers, Vector):
    @classmethod
    def view(cls, cells: Cells, indices: tuple[int, ...]) -> Any:
        return _StoredMarray(cls, cells, indices)
