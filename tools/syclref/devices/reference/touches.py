"""An allocation whose states tell what launches have touched, and how that reaches its history as late as it can."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.base import AllocationKind
from syclref.devices.host import HostAllocation
from syclref.devices.ordering import BLOCK, History, Touch, bits_of
from syclref.devices.reference.context import STATES_MARGIN, WRITTEN
from syclref.errors import undefined_behavior
from syclref.ir.nodes import Memory
from syclref.ir.types import DType
from syclref.sites import Site

if TYPE_CHECKING:
    from syclref.devices.reference.recordings import Recording

__tracebackhide__ = True

_WRITTEN = np.array(WRITTEN, np.uint8)
_MASKS = {touch: np.array(touch, np.uint8) for touch in Touch}
_MOST_CELLS_SET_ASIDE = 1 << 12
_MOST_LAUNCHES_SET_ASIDE = 4


class Usage(NamedTuple):
    """One way in which a kernel's text uses an array."""

    array: Memory
    touch: Touch
    name: str
    sites: tuple[Site, ...]


type _Launch = tuple[Recording, Sequence[Usage]]
type _Blocks = dict[int, NDArray[np.uint8]]  # the states of each, by its number


class TouchedAllocation(HostAllocation):
    """A cell's state holds WRITTEN, and the last launch's `Touch` bits until they are needed or no longer matter.

    A launch that follows all earlier commands can clash with none. It stays out of the history until something asks,
    and is forgotten once the host has waited for it, or a later one has touched just the same.
    """

    def __init__(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> None:
        super().__init__(dtype, shape, kind, site)
        self._padded_states = pages.zeros(self.cell_count + 2 * STATES_MARGIN)
        self._states = self._padded_states[STATES_MARGIN:-STATES_MARGIN]
        self._flags = bytearray(self.cell_count // BLOCK + 1)  # 1 where a block's states have `Touch` bits
        self._only_block = {0: self._states} if self.cell_count <= BLOCK else None
        self._has_touches = False  # After Ctrl-C they may be of no launch that is known, and are then dropped.
        self._last_launch: _Launch | None = None
        self._set_aside: dict[bytes, _Launch] = {}  # those before the last, oldest first, by the states that they left

    @property
    def history(self) -> History:
        if self._last_launch is not None or self._set_aside:
            self._catch_up()
        return self._history

    def note_launch(self, recording: Recording, usages: Sequence[Usage]) -> undefined_behavior | None:
        """Gives the fault, if it clashes with an earlier command."""
        self._last_launch, self._has_touches = (recording, usages), True
        if self._set_aside:
            follows_all = recording.command.follows(next(reversed(self._set_aside.values()))[0].command)
        else:
            follows_all = self._history.precedes(recording.command)
        return None if follows_all else self._catch_up()

    def _clear_touches(self) -> None:
        """Leave only WRITTEN in the states."""
        if not self._has_touches:
            return
        if (launch := self._last_launch) is not None:
            if launch[0].command.awaited:
                self._set_aside.clear()
            elif self.cell_count <= _MOST_CELLS_SET_ASIDE and len(self._set_aside) < _MOST_LAUNCHES_SET_ASIDE:
                self._set_aside.pop(left := self._states.tobytes(), None)
                self._set_aside[left] = launch
            else:
                self._catch_up()
            self._last_launch = None
        for block, states in (self._only_block or self._flagged_blocks()).items():
            states &= _WRITTEN
            self._flags[block] = 0
        self._has_touches = False

    def _catch_up(self) -> undefined_behavior | None:
        """Put all launches in the history. Only the last can clash."""
        earlier, last, self._set_aside, self._last_launch = self._set_aside, self._last_launch, {}, None
        for left, launch in earlier.items():
            self._record(*launch, {0: np.frombuffer(left, np.uint8)})
        return None if last is None else self._record(*last, self._only_block or self._flagged_blocks())

    def _record(self, recording: Recording, usages: Sequence[Usage], blocks: _Blocks) -> undefined_behavior | None:
        clash = None
        for usage in () if recording.command.awaited else usages:
            mask = _MASKS[usage.touch]
            cells = {block: bits for block, states in blocks.items() if (bits := bits_of(states & mask))}
            if found := self.record_use(recording.use(usage), cells):
                clash = clash or found
        return clash

    def _flagged_blocks(self) -> _Blocks:
        found, block = {}, -1
        while (block := self._flags.find(1, block + 1)) >= 0:
            found[block] = self._states[block * BLOCK : (block + 1) * BLOCK]
        return found
