"""What a `simd` and a `simd_view` both can do."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.addressing import blocks, offset_and_rest, without_alignment
from syclref.ext.sycl_ext_intel_esimd.operands import lanes_of, promoted
from syclref.ext.sycl_ext_intel_esimd.reinterpretation import Reinterpreted
from syclref.extension import constant
from syclref.extension.primitives import Fault, in_range, is_constant, require
from syclref.extension.vectors import (
    Assignable,
    Vector,
    as_number,
)

__tracebackhide__ = True


def region(offset: Any, limit: int, *axes: tuple[int, int]) -> tuple[int, tuple[int, ...]]:
    """The checked offset and the constant steps from it, for a size and a stride on each axis."""
    steps: tuple[int, ...] = (0,)
    for size, stride in constant(axes):
        if size < 1 or stride < 0:
            raise sycl.compile_error(f"a region cannot have the size {size} and the stride {stride}")
        steps = tuple(step + index * stride for step in steps for index in range(size))
    if steps[-1] >= limit:
        raise sycl.compile_error(f"the region spans {steps[-1] + 1} elements, but there are only {limit}")
    first = operator.index(as_number(offset))
    message = "the region from element {} to {} is outside a simd of {}"
    require(in_range(first, limit - steps[-1]), Fault.out_of_bounds, message, first, first + steps[-1], limit)
    return 0 if is_constant(first) and not in_range(first, limit - steps[-1]) else first, steps


def as_slice(key: Any) -> Any:
    return slice(None) if key is ... else key


class SimdMembers(Assignable):
    vector_type: Any  # an instance of the template simd or simd_mask

    @property
    def length(self) -> int:
        return len(self)

    def _window(self, offset: int, steps: tuple[int, ...], columns: int = 0) -> Any:
        return self.vector_type.like(self.vector_type.element_type, len(steps)).view(self, steps, columns, offset)

    def select(self, size: int, stride: int, offset: int = 0) -> Any:
        return self._window(*region(offset, len(self), (size, stride)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(as_slice(key), slice):
            return self._window(0, tuple(range(len(self)))[as_slice(key)])
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(as_slice(key), slice):
            self[key].assign(value)
        else:
            super().__setitem__(key, value)

    def read(self) -> Any:
        return self.copy()

    def write(self, value: Any) -> None:
        self.assign(value)

    def merge(self, *arguments: Any, mask: Any = None) -> None:
        """`(on, mask)`, or `(on, off, mask)`."""
        arguments = arguments if mask is None else (*arguments, mask)
        if len(arguments) not in (2, 3):
            raise sycl.compile_error("merge takes one or two values, and then a mask")
        on = self.vector_type.operand(arguments[0])
        off = self.scalars() if len(arguments) == 2 else self.vector_type.operand(arguments[1])
        lanes = zip(on, off, lanes_of(arguments[-1], len(self)), strict=True)
        self.assign(self.with_scalars(tuple(a if is_on else b for a, b, is_on in lanes)))

    def replicate_vs_w_hs(self, repeats: int, v_stride: int, width: int, h_stride: int, offset: int = 0) -> Any:
        return self._window(*region(offset, len(self), (repeats, v_stride), (width, h_stride))).read()

    def replicate_vs_w(self, repeats: int, v_stride: int, width: int, offset: int = 0) -> Any:
        return self.replicate_vs_w_hs(repeats, v_stride, width, 1, offset)

    def replicate_w(self, repeats: int, width: int, offset: int = 0) -> Any:
        return self.replicate_vs_w_hs(repeats, 0, width, 1, offset)

    def replicate(self, repeats: int) -> Any:
        return self.replicate_vs_w_hs(repeats, 0, len(self), 1)

    def bit_cast_view(self, element: Any, *shape: int) -> Any:
        """With a height and a width, the view has two dimensions."""
        target = np.dtype(element)
        count, spare = divmod(self.byte_size(), target.itemsize)
        if spare or (len(shape) and (len(shape) != 2 or constant(shape[0] * shape[1]) != count)):
            raise sycl.compile_error(f"a view of {target} must cover the {self.byte_size()} bytes of its simd exactly")
        columns = constant(shape[1]) if len(shape) else 0
        return self.vector_type.unmasked(target, count).view(Reinterpreted(self), tuple(range(count)), columns)

    def any(self) -> bool:
        return any(lanes_of(self, len(self)))

    def all(self) -> bool:
        return all(lanes_of(self, len(self)))

    def copy_from(self, source: Any, *arguments: Any) -> None:
        """`(pointer)`, or `(accessor, byte_offset)`. Only an element's alignment is assumed."""
        self.assign(self.vector_type(source, *arguments))

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        """Where paths meet, as after `total = total + 1` on 16-bit elements, the promoted type holds both."""
        others = tuple(
            each.element_type for each in classes if issubclass(each, SimdMembers) and issubclass(each, Vector)
        )
        if all(each is self.vector_type.element_type for each in others):
            return self.copy()
        return self.vector_type.unmasked(promoted(self.vector_type.element_type, *others), len(self))(self)

    def copy_to(self, target: Any, *arguments: Any) -> None:
        given, declared = without_alignment(arguments)
        blocks(target, self.vector_type.element_type, len(self), declared).write(
            offset_and_rest(given)[0], self.scalars()
        )
