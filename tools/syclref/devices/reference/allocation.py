"""An allocation that knows which cells are written, and has the shadows in which kernels look for races."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.base import AllocationKind, Indices
from syclref.devices.ordering import BLOCK
from syclref.devices.reference.contents import MOST_BYTES_ALWAYS_COPIED, Contents
from syclref.devices.reference.context import WRITTEN
from syclref.devices.reference.touches import TouchedAllocation, Usage
from syclref.ir.types import DType
from syclref.sites import Site

__tracebackhide__ = True

LARGE = 1 << 12  # cells. On fewer, witnesses would take far longer to compile than to run.
MOST_SHADOWS = 2  # With a third, a cell's shadows and state would take more than 24 bytes.
_DENSE = 64  # To touch one cell in this many is to touch nearly every page.
_MOST_BYTES_BESIDE_STATE = 22  # for each cell, in its shadows and its copy
_serials = count()


class Role(NamedTuple):
    """All that a kernel's text may do with an array."""

    position: int  # among the kernel's arrays
    slot: int  # among what it captures
    widths: tuple[int, ...]  # of its shadows
    usages: Sequence[Usage]
    reads: bool
    writes: bool
    unwrites: bool  # by copying what is unwritten
    steers: bool = False  # Its values decide which cells a launch touches, and a copy of them `is_affordable`.


@cache
def _lent_shadow(position: int, number: int, width: int) -> NDArray[np.uint8]:
    """Small arrays share their further shadows, since launches take turns and ignore the stamps of earlier ones."""
    return pages.zeros(width * LARGE)


def _selection(cells: Indices) -> slice | NDArray[np.intp]:
    return slice(cells.start, cells.stop, cells.step) if isinstance(cells, range) else cells


class CheckedAllocation(TouchedAllocation):
    def __init__(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> None:
        super().__init__(dtype, shape, kind, site)
        self._shadows: dict[tuple[int, int], NDArray[np.uint8]] = {}  # by number and width
        self._addresses: dict[tuple[int, tuple[int, ...]], list[int]] = {}  # by position and widths
        self.serial = next(_serials)
        self.is_all_written = False  # as far as is known
        self._partly_written: set[int] = set()
        self._is_dense = False
        self._contents: Contents | None = None
        self._copy: tuple[NDArray[np.uint8], Contents] | None = None  # of earlier contents

    def addresses_for(self, role: Role, work_items: int) -> list[int]:
        """Those that a launch needs. They last as long as this object."""
        key = role.position, role.widths
        if (addresses := self._addresses.get(key)) is None:
            shadows = [self._shadow(role, number, width) for number, width in enumerate(role.widths)]
            arrays = self._states, np.frombuffer(self._flags, np.uint8), *shadows
            addresses = self._addresses[key] = [self.address, *map(pages.address_of, arrays)]
        if work_items * _DENSE >= self.cell_count > BLOCK:
            self._expect_dense_use()
            for shadow in enumerate(role.widths):
                pages.prefer_huge_pages(self._shadows[shadow])
        return addresses

    def is_affordable(self, work_items: int) -> bool:
        """Whether it is not always copied, and to copy it would take little of such a launch's time."""
        return self.nbytes > MOST_BYTES_ALWAYS_COPIED and work_items * _DENSE >= self.cell_count

    def prepare(self, role: Role) -> Contents | None:
        """Get ready for a launch. If it reads, gives what it will find."""
        self._clear_touches()
        self._has_touches, contents = True, self._contents
        if contents is None and role.reads:
            contents = self._contents = Contents(self.data)
        if contents is not None:
            contents.has_steered |= role.steers
            if role.writes:
                self._detach_contents(role.steers)
        if role.unwrites:
            self.is_all_written = False
        return contents

    def _shadow(self, role: Role, number: int, width: int) -> NDArray[np.uint8]:
        if number >= MOST_SHADOWS and self.cell_count < LARGE:
            return _lent_shadow(role.position, number, width)
        if (number, width) not in self._shadows:
            self._shadows[number, width] = pages.zeros(width * self.cell_count)
            self._copy = self._copy if self._has_room_for_copy() else None
        return self._shadows[number, width]

    def _expect_dense_use(self) -> None:
        if not self._is_dense:
            self._is_dense = True
            pages.prefer_huge_pages(self.data)
            pages.prefer_huge_pages(self._padded_states)

    def _has_room_for_copy(self) -> bool:
        return sum(map(len, self._shadows.values())) + self.nbytes <= _MOST_BYTES_BESIDE_STATE * self.cell_count

    def _detach_contents(self, are_steering: bool = False) -> None:
        """A report may yet need them if they steer a launch that is about to run, or that nobody has waited for."""
        contents, self._contents = self._contents, None
        if contents is None:
            return
        if contents.has_steered and (are_steering or not self.history.is_settled()) and self._has_room_for_copy():
            if self._copy is None:
                copy = pages.zeros(self.nbytes)
                pages.prefer_huge_pages(copy)
            else:
                copy, replaced = self._copy
                replaced.detach()
            copy[:] = self.data
            contents.detach(copy)
            self._copy = copy, contents
        else:
            contents.detach()

    def first_unwritten(self, cells: Indices) -> int | None:
        if self.is_all_written or not len(cells):
            return None
        self._clear_touches()
        if len(cells) == 1:
            return None if self._states[cells[0]] else int(cells[0])
        states = self._states[_selection(cells)]
        return None if states.all() else int(cells[int(states.argmin())])

    def written(self, cells: Indices) -> NDArray[np.uint8] | bool:
        """For a copy, which may take just the written bytes of a partly written cell. True if they all are."""
        if self.first_unwritten(cells) is None:
            return True
        written = self._states[_selection(cells)] & WRITTEN
        if self._partly_written:
            written |= np.isin(cells, list(self._partly_written))
        return written

    def mark_bytes(self, start: int, stop: int, written: NDArray[np.uint8] | bool) -> None:
        """An unwritten cell that they cover only the start of stays so."""
        unfinished = None
        if start < stop and stop % self.dtype.itemsize:
            cut = np.intersect1d(self.cells_of_bytes(stop - 1, stop), self.cells_of_bytes(stop, stop + 1))
            unfinished = self.first_unwritten(cut)
        self.mark(self.cells_of_bytes(start, stop), written)
        if unfinished is not None:
            self.mark(range(unfinished, unfinished + 1), False)
            self._partly_written.add(unfinished)

    def mark(self, cells: Indices, written: NDArray[np.uint8] | bool) -> None:
        """Whatever is not a kernel calls this before it changes the cells."""
        self._detach_contents()
        if written is True and self.is_all_written:
            return
        self._clear_touches()
        if len(cells) * _DENSE >= self.cell_count:
            self._expect_dense_use()
        self._states[_selection(cells)] = written
        self.is_all_written = written is True and isinstance(cells, range) and len(cells) == self.cell_count
