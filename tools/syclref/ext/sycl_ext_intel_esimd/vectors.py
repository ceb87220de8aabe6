"""`simd` and `simd_mask`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.addressing import blocks, offset_and_rest, without_alignment
from syclref.ext.sycl_ext_intel_esimd.members import SimdMembers
from syclref.ext.sycl_ext_intel_esimd.operands import element_type_of, lanes_of, promoted
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension, require_esimd_kernel
from syclref.ext.sycl_ext_intel_esimd.views import simd_view
from syclref.extension.primitives import Array
from syclref.extension.vectors import (
    COMPARISONS,
    Cells,
    Elements,
    Vector,
    apply_as_cxx,
    as_number,
    instantiate,
)

__tracebackhide__ = True


@extension.function
class simd(SimdMembers, Vector):
    """From nothing, a number, a base and a step, a tuple, another simd, or memory."""

    @classmethod
    def stored_count(cls, element: np.dtype[Any], count: int) -> int:
        if element.kind == "b":
            raise sycl.compile_error("a simd cannot hold bool: use a simd_mask")
        return count

    @classmethod
    def initial(cls, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        require_esimd_kernel("simd")
        if len(arguments) and isinstance(arguments[0], (Array, sycl.multi_ptr)):
            given, declared = without_alignment(arguments[1:])
            return blocks(arguments[0], cls.element_type, cls.count, declared).read(offset_and_rest(given)[0])
        if len(arguments) == 2 and not isinstance(arguments[0], (Elements, tuple, list)):
            base, step = cls.element_type(as_number(arguments[0])), as_number(arguments[1])
            return tuple(base + cls.element_type(step) * cls.element_type(np.int32(k)) for k in range(cls.count))
        return super().initial(arguments)

    @classmethod
    def operand(cls, value: Any) -> tuple[Any, ...]:
        """Unlike a vec, a simd converts to another element type."""
        if isinstance(value, SimdMembers) and len(value) == cls.count and value.vector_type is not cls:
            return tuple(cls.element_type(each) for each in value.scalars())
        return super().operand(value)

    @classmethod
    def truths(cls, results: tuple[Any, ...]) -> Any:
        return instantiate(simd_mask, np.uint16, cls.count).of(tuple(np.uint16(result) for result in results))

    @classmethod
    def apply(cls, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        require_esimd_kernel("simd")
        count = max(len(each) if isinstance(each, Elements) else 1 for each in (left, right))
        is_shift = operation is operator.lshift or operation is operator.rshift
        element = promoted(element_type_of(left), int if is_shift else element_type_of(right))
        result = instantiate(simd, element, count)
        pairs = zip(result.operand(left), result.operand(right), strict=True)
        if operation in COMPARISONS:
            return result.truths(tuple(operation(a, b) for a, b in pairs))
        if operation is operator.truediv or operation is operator.mod:
            return result.of(tuple(apply_as_cxx(operation, a, b) for a, b in pairs))
        return result.of(tuple(operation(a, b) for a, b in pairs))

    @classmethod
    def view(cls, cells: Cells, indices: tuple[int, ...], columns: int = 0, offset: int = 0) -> Any:
        return simd_view(cls, cells, indices, columns, offset)

    @staticmethod
    def unmasked(element: Any, count: int) -> type[Vector]:
        """Unlike `like`, this gives a simd for a simd_mask too."""
        return instantiate(simd, element, count)


@extension.function
class simd_mask(simd):
    """`simd_mask(N, ...)`. Python cannot overload `&&`, `||` and `!`, so here `&`, `|`, `^` and `~` are logical."""

    def __class_getitem__(cls, count: Any) -> type[Vector]:
        return instantiate(cls, np.uint16, count)

    @classmethod
    def deduce(cls, arguments: tuple[Any, ...]) -> tuple[type[Vector], tuple[Any, ...]]:
        return instantiate(cls, np.uint16, arguments[0]), arguments[1:]

    @classmethod
    def initial(cls, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return super().initial((arguments,) if len(arguments) == cls.count == 2 else arguments)

    @classmethod
    def apply(cls, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if operation not in (operator.and_, operator.or_, operator.xor):
            return super().apply(operation, left, right)
        pairs = zip(lanes_of(left, cls.count), lanes_of(right, cls.count), strict=True)
        return cls.truths(tuple(operation(a, b) for a, b in pairs))

    @classmethod
    def map(cls, function: Any, vector: Elements) -> Any:
        return vector == 0 if function is operator.invert else super().map(function, vector)
