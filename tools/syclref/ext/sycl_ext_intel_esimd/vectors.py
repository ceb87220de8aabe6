"""`simd`, `simd_mask` and `simd_view`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.addressing import blocks, offset_and_rest, without_alignment
from syclref.ext.sycl_ext_intel_esimd.reinterpretation import Reinterpreted
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension, require_esimd_kernel
from syclref.ext.sycl_ext_intel_esimd.windows import window_of, with_window
from syclref.extension import compile_time, constant
from syclref.extension.primitives import Array, Fault, in_range, is_constant, require, value_class
from syclref.extension.vectors import (
    COMPARISONS,
    Assignable,
    Cells,
    Elements,
    Vector,
    View,
    apply_as_cxx,
    as_number,
    instantiate,
    replaced,
)

__tracebackhide__ = True


@compile_time
def promoted(*types: Any) -> Any:
    """C++'s usual arithmetic conversions. Python's numbers are weak, as everywhere in a kernel."""
    strong = [np.dtype(each) for each in types if each not in (bool, int, float)]
    if reals := [dtype for dtype in strong if dtype.kind == "f"]:
        return max(reals, key=lambda dtype: dtype.itemsize).type
    if float in types:
        return np.float64
    wide = [dtype for dtype in strong if dtype.itemsize >= 4]
    return max([np.dtype(np.int32), *wide], key=lambda dtype: (dtype.itemsize, dtype.kind == "u")).type


def element_type_of(value: Any) -> Any:
    return value.vector_type.element_type if isinstance(value, Elements) else type(as_number(value))


def lanes_of(mask: Any, count: int) -> tuple[Any, ...]:
    """Whether each lane is on."""
    lanes = (
        mask.scalars() if isinstance(mask, Elements) else mask if isinstance(mask, (tuple, list)) else (mask,) * count
    )
    if len(lanes) != count:
        raise sycl.compile_error(f"the mask has {len(lanes)} lanes, and {count} are needed")
    return tuple(lane != 0 for lane in lanes)


def _region(offset: Any, limit: int, *axes: tuple[int, int]) -> tuple[int, tuple[int, ...]]:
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


def _as_slice(key: Any) -> Any:
    return slice(None) if key is ... else key


class _SimdMembers(Assignable):
    @property
    def length(self) -> int:
        return len(self)

    def _window(self, offset: int, steps: tuple[int, ...], columns: int = 0) -> simd_view:
        return simd_view(self.vector_type.like(self.vector_type.element_type, len(steps)), self, steps, columns, offset)

    def select(self, size: int, stride: int, offset: int = 0) -> simd_view:
        return self._window(*_region(offset, len(self), (size, stride)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(_as_slice(key), slice):
            return self._window(0, tuple(range(len(self)))[_as_slice(key)])
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(_as_slice(key), slice):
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
        return self._window(*_region(offset, len(self), (repeats, v_stride), (width, h_stride))).read()

    def replicate_vs_w(self, repeats: int, v_stride: int, width: int, offset: int = 0) -> Any:
        return self.replicate_vs_w_hs(repeats, v_stride, width, 1, offset)

    def replicate_w(self, repeats: int, width: int, offset: int = 0) -> Any:
        return self.replicate_vs_w_hs(repeats, 0, width, 1, offset)

    def replicate(self, repeats: int) -> Any:
        return self.replicate_vs_w_hs(repeats, 0, len(self), 1)

    def bit_cast_view(self, element: Any, *shape: int) -> simd_view:
        """With a height and a width, the view has two dimensions."""
        target = np.dtype(element)
        count, spare = divmod(self.byte_size(), target.itemsize)
        if spare or (len(shape) and (len(shape) != 2 or constant(shape[0] * shape[1]) != count)):
            raise sycl.compile_error(f"a view of {target} must cover the {self.byte_size()} bytes of its simd exactly")
        columns = constant(shape[1]) if len(shape) else 0
        return simd_view(instantiate(simd, target, count), Reinterpreted(self), tuple(range(count)), columns)

    def any(self) -> bool:
        return any(lanes_of(self, len(self)))

    def all(self) -> bool:
        return all(lanes_of(self, len(self)))

    def copy_from(self, source: Any, *arguments: Any) -> None:
        """`(pointer)`, or `(accessor, byte_offset)`. Only an element's alignment is assumed."""
        self.assign(self.vector_type(source, *arguments))

    def __decay__(self, classes: tuple[type, ...]) -> Any:
        """Where paths meet, as after `total = total + 1` on 16-bit elements, the promoted type holds both."""
        others = tuple(each.element_type for each in classes if issubclass(each, simd))
        if all(each is self.vector_type.element_type for each in others):
            return self.copy()
        return simd(promoted(self.vector_type.element_type, *others), len(self), self)

    def copy_to(self, target: Any, *arguments: Any) -> None:
        given, declared = without_alignment(arguments)
        blocks(target, self.vector_type.element_type, len(self), declared).write(
            offset_and_rest(given)[0], self.scalars()
        )


@extension.function
class simd(_SimdMembers, Vector):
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
        if isinstance(value, _SimdMembers) and len(value) == cls.count and value.vector_type is not cls:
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
    def view(cls, cells: Cells, indices: tuple[int, ...]) -> Any:
        return simd_view(cls, cells, indices, 0)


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


@extension.function
@value_class
class simd_view(_SimdMembers, View):
    columns: int  # 0 if it has one dimension
    offset: int  # What the indices count from.

    def __init__(
        self, vector_type: type[Vector], cells: Cells, indices: tuple[int, ...], columns: int, offset: int = 0
    ) -> None:
        super().__init__(vector_type, cells, indices)
        self.columns, self.offset = columns, offset

    def read_cell(self, index: int, kind: type) -> Any:
        return self.cells.read_cell(self.offset + self.indices[index], kind)

    def write_cell(self, index: int, value: Any) -> None:
        self.cells.write_cell(self.offset + self.indices[index], value)

    def _shifted_base(self) -> Any:
        """The vector that is viewed, if the offset alone is unknown when compiling."""
        is_shifted = not is_constant(self.offset) and all(is_constant(index) for index in self.indices)
        return self.cells if is_shifted and isinstance(self.cells, Elements) else None

    def scalars(self) -> tuple[Any, ...]:
        if (base := self._shifted_base()) is None:
            return tuple(self.read_cell(index, self.element_type) for index in range(len(self)))
        window = window_of(base.scalars(), self.offset, max(self.indices) + 1)
        return tuple(window[index] for index in self.indices)

    def assign(self, value: Any) -> None:
        if (base := self._shifted_base()) is None:
            super().assign(value)
            return
        window = window_of(base.scalars(), self.offset, max(self.indices) + 1)
        for index, scalar in zip(self.indices, self.vector_type.operand(value), strict=True):
            window = replaced(window, index, scalar)
        base.assign(base.with_scalars(with_window(base.scalars(), self.offset, window)))

    def select(self, *arguments: int, **offsets: int) -> simd_view:
        """With two dimensions, `(v_size, v_stride, h_size, h_stride, v_offset, h_offset)`."""
        if len(arguments) < 4:
            return super().select(*arguments, **offsets)
        return self._select_2d(*arguments, **offsets)

    def _select_2d(
        self, v_size: int, v_stride: int, h_size: int, h_stride: int, v_offset: int = 0, h_offset: int = 0
    ) -> simd_view:
        if not self.columns:
            raise sycl.compile_error("this view has one dimension: make a matrix with bit_cast_view(T, height, width)")
        top, rows = _region(v_offset, len(self) // self.columns, (v_size, v_stride))
        left, columns = _region(h_offset, self.columns, (h_size, h_stride))
        steps = tuple(row * self.columns + column for row in rows for column in columns)
        return self._window(top * self.columns + left, steps, len(columns))

    def row(self, index: int) -> simd_view:
        matrix = self.select(1, 1, self.columns, 1, index, 0)
        return self._window(matrix.offset, matrix.indices)

    def column(self, index: int) -> simd_view:
        matrix = self.select(len(self) // max(self.columns, 1), 1, 1, 1, 0, index)
        return self._window(matrix.offset, matrix.indices)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return self.row(key[0])[key[1]]
        return self.row(key) if self.columns and not isinstance(_as_slice(key), slice) else super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, tuple):
            self.row(key[0])[key[1]] = value
        elif self.columns and not isinstance(_as_slice(key), slice):
            self.row(key).assign(value)
        else:
            super().__setitem__(key, value)
