"""Which cells of an allocation a NumPy view covers, or a key selects, in time that depends on their number."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.devices.base import Allocation, Indices
from syclref.devices.pages import address_of
from syclref.ir.types import Cell, DType, cells_of

type View = NDArray[Any]


def view_at(view: View, key: Any) -> View:
    """As `view[key]`, but one element is a view too."""
    indices = key if type(key) is tuple else (key,)
    if isinstance(key, (str, list)) or any(index is ... for index in indices):
        return view[key]  # type: ignore[no-any-return]
    return view[*indices, ...]


def cells_selected(storage: Allocation, view: View, key: Any) -> Indices:
    part = view_at(view, key)
    if part.size == 0 or np.may_share_memory(part, view):
        return cells_viewed(storage, part)
    return _gathered(view.shape, *_layout(storage, view), key)


def cells_viewed(storage: Allocation, view: View) -> Indices:
    if view.size == 0:
        return range(0)
    first, steps = _layout(storage, view)
    if not isinstance(first, range):
        return _gathered(view.shape, first, steps, ...)
    run = first
    for extent, step in zip(reversed(view.shape), map(abs, reversed(steps)), strict=True):
        if extent > 1:
            if len(run) > 1 and step != len(run) * run.step:
                return _gathered(view.shape, first, steps, ...)
            run = range(0, extent * step, run.step if len(run) > 1 else step)
    lowest = first.start + sum(step * (extent - 1) for extent, step in zip(view.shape, steps, strict=True) if step < 0)
    return range(lowest, lowest + len(run) * run.step, run.step)


@cache
def _numbers(dtype: DType) -> dict[Cell, int]:
    return {cell: number for number, cell in enumerate(cells_of(dtype))}


def _layout(storage: Allocation, view: View) -> tuple[range | list[int], list[int]]:
    """The cells of the view's first entry, and by how many cells each axis steps."""
    assert storage.host_bytes is not None
    start = address_of(view) - address_of(storage.host_bytes)
    size, width = storage.dtype.itemsize, storage.cells_per_element
    if view.dtype == storage.dtype:
        lowest = start // size * width
        return range(lowest, lowest + width), [step // size * width for step in view.strides]
    cells, numbers = cells_of(view.dtype), _numbers(storage.dtype)

    def number(origin: int, cell: Cell) -> int:
        element, offset = divmod(origin + cell.offset, size)
        return element * width + numbers[Cell(offset, cell.dtype)]

    first = [number(start, cell) for cell in cells]
    axes = zip(view.shape, view.strides, strict=True)
    steps = [number(start + stride, cells[0]) - first[0] if extent > 1 else 0 for extent, stride in axes]
    return range(first[0], first[0] + 1) if len(first) == 1 else first, steps


def _gathered(shape: tuple[int, ...], first: range | list[int], steps: list[int], key: Any) -> NDArray[np.intp]:
    axes = zip(np.indices(shape, np.intp, sparse=True), steps, strict=True)
    offsets = sum(np.broadcast_to(axis * step, shape)[key] for axis, step in axes)
    return np.add.outer(offsets, first).ravel()
