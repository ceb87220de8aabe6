"""An allocation with a state byte for each cell, and the shadows in which kernels look for races."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.base import AllocationKind
from syclref.devices.host import HostAllocation, Indices
from syclref.devices.ordering import BLOCK, CellSet, History, Touch, Use, bits_of
from syclref.devices.reference.context import STATES_MARGIN, WRITTEN
from syclref.errors import undefined_behavior
from syclref.ir.nodes import Memory
from syclref.ir.types import DType
from syclref.sites import Site

if TYPE_CHECKING:
    from syclref.devices.reference.launch import Recording

__tracebackhide__ = True

_WRITTEN = np.array(WRITTEN, np.uint8)
_DENSE = 64  # To touch one cell in this many is to touch nearly every page.
_MOST_BYTES_COPIED = 1 << 14


class Usage(NamedTuple):
    """One way in which a kernel's text uses an array."""

    array: Memory
    touch: Touch
    name: str
    sites: tuple[Site, ...]


class Contents:
    """What an allocation held when a launch began. Unless it is small, that is known only while it holds the same."""

    __slots__ = ("_large", "_small")

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self._small = data if len(data) <= _MOST_BYTES_COPIED else None
        self._large = weakref.ref(data) if self._small is None else None

    def detach(self) -> None:
        self._small, self._large = None if self._small is None else self._small.copy(), None

    def recall(self) -> NDArray[np.uint8] | None:
        return self._small if self._large is None else self._large()


def _selection(cells: Indices) -> slice | NDArray[np.intp]:
    return slice(cells.start, cells.stop) if isinstance(cells, range) else cells


class CheckedAllocation(HostAllocation):
    """A state holds WRITTEN, and the last kernel's `Touch` bits until something needs them or they no longer matter."""

    def __init__(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> None:
        super().__init__(dtype, shape, kind, site)
        self._bytes = pages.zeros(self.cell_count + 2 * STATES_MARGIN)
        self._states = self._bytes[STATES_MARGIN:-STATES_MARGIN]
        self._blocks = bytearray(self.cell_count // BLOCK + 1)  # 1 where a block's states have `Touch` bits
        self._shadows: dict[tuple[int, int], NDArray[np.uint8]] = {}  # by number and width
        self._addresses: dict[tuple[int, ...], list[int]] = {}
        self.is_all_written = False  # as far as is known
        self._is_dense = False
        self._last_launch: tuple[Recording, Sequence[Usage]] | None = None
        self._contents: Contents | None = None

    @property
    def history(self) -> History:
        if self._last_launch is not None:
            self._collect()
        return self._history

    def prepare(self, widths: tuple[int, ...], work_items: int) -> list[int]:
        """Get ready for a launch, and give the addresses that it needs."""
        if self._last_launch is not None:
            self._collect()
        if widths not in self._addresses:
            for number, width in set(enumerate(widths)).difference(self._shadows):
                self._shadows[number, width] = pages.zeros(width * self.cell_count)
            shadows = [self._shadows[key] for key in enumerate(widths)]
            arrays = self.data, self._states, np.frombuffer(self._blocks, np.uint8), *shadows
            self._addresses[widths] = list(map(pages.address_of, arrays))
        if widths and work_items * _DENSE >= self.cell_count > BLOCK:
            for shadow in self._shadows.values():
                pages.prefer_huge_pages(shadow)
        self.expect(work_items)
        return self._addresses[widths]

    def expect(self, cells: int) -> None:
        """About this many cells are soon to be touched."""
        if not self._is_dense and cells * _DENSE >= self.cell_count:
            self._is_dense = True
            pages.prefer_huge_pages(self.data)
            pages.prefer_huge_pages(self._bytes)

    def contents(self) -> Contents:
        if self._contents is None:
            self._contents = Contents(self.data)
        return self._contents

    def will_change(self, may_become_unwritten: bool = False) -> None:
        if may_become_unwritten:
            self.is_all_written = False
        if self._contents is not None:
            self._contents.detach()
            self._contents = None

    def note_launch(self, recording: Recording, usages: Sequence[Usage]) -> None:
        self._last_launch = recording, usages

    def clash_of_launch(self) -> undefined_behavior | None:
        """With an earlier command."""
        return None if self._history.is_settled() else self._collect()

    def _collect(self) -> undefined_behavior | None:
        """Move the last launch's bits out of the states and, unless the host has waited for it, into the history."""
        assert self._last_launch is not None
        (recording, usages), self._last_launch = self._last_launch, None
        command, principal = recording.command, recording.principal
        touched: dict[Usage, CellSet] = {} if command.awaited else {usage: {} for usage in usages}
        block = -1
        while (block := self._blocks.find(1, block + 1)) >= 0:
            self._blocks[block] = 0
            states = self._states[block * BLOCK : (block + 1) * BLOCK]
            for usage, cells in touched.items():
                if bits := bits_of(states & np.uint8(usage.touch)):
                    cells[block] = bits
            np.bitwise_and(states, _WRITTEN, states)
        clash = None
        for usage, cells in touched.items():
            kernel, name = principal or (recording.plan.kernel.name, usage.name)
            finders = () if principal else (partial(recording.find_culprit, usage.array, usage.touch),)
            use = Use(command, usage.touch, f"kernel '{kernel}'", name, usage.sites, finders)
            found = self.record_use(use, cells)
            clash = clash or found
        return clash

    def first_unwritten(self, cells: Indices) -> int | None:
        if self.is_all_written or not len(cells):
            return None
        if self._last_launch is not None:
            self._collect()
        if len(cells) == 1:
            return None if self._states[cells[0]] else int(cells[0])
        states = self._states[_selection(cells)]
        return None if states.all() else int(cells[int(states.argmin())])

    def written(self, cells: Indices) -> NDArray[np.uint8] | bool:
        """True if they all are."""
        return self.first_unwritten(cells) is None or self._states[_selection(cells)] & _WRITTEN

    def mark(self, cells: Indices, written: NDArray[np.uint8] | bool) -> None:
        """Whatever is not a kernel calls this before it changes the cells."""
        self.will_change()
        if written is True and self.is_all_written:
            return
        if self._last_launch is not None:
            self._collect()
        self.expect(len(cells))
        self._states[_selection(cells)] = written
        self.is_all_written = written is True and isinstance(cells, range) and len(cells) == self.cell_count
