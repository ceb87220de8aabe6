"""Moves a ranged accessor's elements, which lie in many rows, to and from memory in which they are consecutive."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.api.elements import BYTE
from syclref.api.host_arrays import byte_strides
from syclref.api.ordering import Command
from syclref.devices.base import Allocation, Device, Span
from syclref.devices.pages import opaque_type
from syclref.errors import undefined_behavior
from syclref.lang.arrays import Array

__tracebackhide__ = True

# A device takes about as long over one more copy as over this many more bytes.
_BYTES_WORTH_A_COPY = 1 << 15
_FEW_ROWS = 16


class Box(NamedTuple):
    """`start` is the flat index of the first element, and `pitch` the shape of the whole."""

    allocation: Allocation
    start: int
    shape: tuple[int, ...]
    pitch: tuple[int, ...]

    @classmethod
    def of(cls, array: Array) -> Box:
        """One whose elements are consecutive has a single row."""
        assert isinstance(array.storage, Allocation)
        shape, pitch = array.shape, array.pitch or array.shape
        while len(shape) > 1 and shape[-1] == pitch[-1]:
            shape, pitch = ((*sizes[:-2], sizes[-2] * sizes[-1]) for sizes in (shape, pitch))
        return cls(array.storage, array.offset or 0, shape, pitch)

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.allocation.dtype.itemsize

    def rows(self) -> list[Span]:
        size = self.allocation.dtype.itemsize
        starts = [self.start] if len(self.shape) == 1 else self._replace(shape=(*self.shape[:-1], 1)).indices().tolist()
        return [Span(self.allocation, start * size, (start + self.shape[-1]) * size) for start in starts]

    def indices(self) -> NDArray[np.intp]:
        """The flat index of each element."""
        axes = zip(np.indices(self.shape, np.intp, sparse=True), byte_strides(self.pitch, 1), strict=True)
        return np.ravel(sum((axis * stride for axis, stride in axes), self.start))

    def cover(self) -> Span:
        """From the first element to the last, with the gaps."""
        size = self.allocation.dtype.itemsize
        strides = byte_strides(self.pitch, size)
        last = sum((extent - 1) * stride for extent, stride in zip(self.shape, strides, strict=True))
        return Span(self.allocation, self.start * size, self.start * size + last + size)

    def is_worth_packing(self) -> bool:
        if (rows := prod(self.shape[:-1])) <= _FEW_ROWS or not self.nbytes:
            return False
        _, start, stop = self.cover()
        return (self.nbytes if self.allocation.host_bytes is not None else stop - start) < rows * _BYTES_WORTH_A_COPY


def exchange(backend: Device, command: Command, box: Box, packed: Allocation, *, into_box: bool) -> None:
    """Copy all of one to the other. Accessors order commands by whole buffers, so no other is using the gaps."""
    if backend.checks and not _note_exchange(backend, command, box, packed, into_box):
        for number, row in enumerate(box.rows()):
            length = row.stop - row.start
            part = Span(packed, number * length, (number + 1) * length)
            backend.copy(command, *((row, part) if into_box else (part, row)))
        return
    spans = box.cover(), Span(packed, 0, box.nbytes)
    covered, consecutive = seen = [_on_host(backend, command, span) for span in spans]
    size = box.allocation.dtype.itemsize
    element = opaque_type(size)
    views = (
        np.ndarray(box.shape, element, covered, strides=byte_strides(box.pitch, size)),
        np.ndarray(box.shape, element, consecutive),
    )
    target = 0 if into_box else 1
    views[target][...] = views[1 - target]
    if spans[target].allocation.host_bytes is None:
        backend.copy(command, spans[target], seen[target])


def _note_exchange(backend: Device, command: Command, box: Box, packed: Allocation, into_box: bool) -> bool:
    """False if some of the source was never written. Only the device's own copy carries that over to the target."""
    places: list[tuple[Allocation, range | NDArray[np.intp]]]
    places = [(box.allocation, box.indices()), (packed, range(packed.count))]
    places = [(allocation, allocation.cells_of_elements(elements)) for allocation, elements in places]
    target, source = places if into_box else places[::-1]
    try:
        backend.note_host_access(*source, reads=True, writes=False, task=command)
    except undefined_behavior:
        return False
    backend.note_host_access(*target, reads=False, writes=True, task=command)
    return True


def _on_host(backend: Device, command: Command, span: Span) -> NDArray[np.uint8]:
    """The bytes themselves if the host can reach them, else a copy."""
    if (reachable := span.allocation.host_bytes) is not None:
        backend.finish()
        return reachable[span.start : span.stop]
    backend.copy(command, copied := np.empty(span.stop - span.start, BYTE), span)
    return copied
