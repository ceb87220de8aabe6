"""`simd_view`: a region of a simd, in one or two dimensions."""

from __future__ import annotations

from typing import Any

import syclref as sycl
from syclref.ext.sycl_ext_intel_esimd.members import SimdMembers, as_slice, region
from syclref.ext.sycl_ext_intel_esimd.restrictions import extension
from syclref.ext.sycl_ext_intel_esimd.windows import window_of, with_window
from syclref.extension.primitives import is_constant, value_class
from syclref.extension.vectors import (
    Cells,
    Elements,
    Vector,
    View,
    replaced,
)

__tracebackhide__ = True


@extension.function
@value_class
class simd_view(SimdMembers, View):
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

    def select(self, *arguments: int, **offsets: int) -> Any:
        """With two dimensions, `(v_size, v_stride, h_size, h_stride, v_offset, h_offset)`."""
        if len(arguments) < 4:
            return super().select(*arguments, **offsets)
        return self._select_2d(*arguments, **offsets)

    def _select_2d(
        self, v_size: int, v_stride: int, h_size: int, h_stride: int, v_offset: int = 0, h_offset: int = 0
    ) -> Any:
        if not self.columns:
            raise sycl.compile_error("this view has one dimension: make a matrix with bit_cast_view(T, height, width)")
        top, rows = region(v_offset, len(self) // self.columns, (v_size, v_stride))
        left, columns = region(h_offset, self.columns, (h_size, h_stride))
        steps = tuple(row * self.columns + column for row in rows for column in columns)
        return self._window(top * self.columns + left, steps, len(columns))

    def row(self, index: int) -> Any:
        matrix = self.select(1, 1, self.columns, 1, index, 0)
        return self._window(matrix.offset, matrix.indices)

    def column(self, index: int) -> Any:
        matrix = self.select(len(self) // max(self.columns, 1), 1, 1, 1, 0, index)
        return self._window(matrix.offset, matrix.indices)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return self.row(key[0])[key[1]]
        return self.row(key) if self.columns and not isinstance(as_slice(key), slice) else super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, tuple):
            self.row(key[0])[key[1]] = value
        elif self.columns and not isinstance(as_slice(key), slice):
            self.row(key).assign(value)
        else:
            super().__setitem__(key, value)
