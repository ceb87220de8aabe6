"""Finding accesses to one cell by two commands, or by a command and the host, that nothing puts in order."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.devices.base import Command
from syclref.sites import Site

BLOCK_BITS = 14
BLOCK = 1 << BLOCK_BITS
_WHOLE_BLOCK = (1 << BLOCK) - 1
_FEW = 8  # Longer lists of commands are searched for those that are alike, so that they stop growing.
_MOST_FINDERS = 1000  # Each holds on to the arguments of a launch.

# A set of cells, as the bits of an integer for each block that has any. Its cost follows what is touched.
type CellSet = dict[int, int]


class Touch(IntEnum):
    """A way to use a cell. Each is a bit, and the lowest is left free, so that one byte can hold a cell's state."""

    read = 2
    write = 4
    atomic_read = 8
    atomic_write = 16

    @property
    def verb(self) -> str:
        return "reads" if self in (Touch.read, Touch.atomic_read) else "writes"


CONFLICTS = {
    Touch.read: (Touch.write, Touch.atomic_write),
    Touch.write: tuple(Touch),
    Touch.atomic_read: (Touch.write,),
    Touch.atomic_write: (Touch.write, Touch.read),
}


def bits_of(mask: NDArray[np.uint8]) -> int:
    bits = int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
    return _WHOLE_BLOCK if bits == _WHOLE_BLOCK else bits  # Whole blocks share one object.


def cell_set(cells: range | NDArray[np.intp]) -> CellSet:
    found: CellSet = {}
    if not len(cells):
        return found
    if isinstance(cells, range) and cells.step == 1:
        first, last = cells.start >> BLOCK_BITS, (cells.stop - 1) >> BLOCK_BITS
        found = dict.fromkeys(range(first, last), _WHOLE_BLOCK)
        found[last] = (1 << cells.stop - last * BLOCK) - 1
        found[first] &= -1 << cells.start % BLOCK
        return found
    indices = np.arange(cells.start, cells.stop, cells.step) if isinstance(cells, range) else cells
    indices = np.sort(indices, axis=None)
    for run in np.split(indices, np.flatnonzero(np.diff(indices >> BLOCK_BITS)) + 1):
        mask = np.zeros(run[-1] % BLOCK + 1, np.uint8)
        mask[run % BLOCK] = 1
        found[int(run[0]) >> BLOCK_BITS] = bits_of(mask)
    return found


class Culprit(NamedTuple):
    """Who, within a launch, touched a cell. A single task has no work-item to name, and the line may be unknown."""

    work_item: str | None
    site: Site | None


class Use(NamedTuple):
    """`actor` is what a report calls the command. `name` is a kernel's for the memory, which it uses at `sites`.

    `finders` look for the culprit of a cell, each in one of the launches that this stands for. They are told if
    theirs is the only one, which must then have touched the cell.
    """

    command: Command
    touch: Touch
    actor: str
    name: str = ""
    sites: tuple[Site, ...] = ()
    finders: tuple[Callable[[int, bool], Culprit | None], ...] = ()


class Clash(NamedTuple):
    earlier: Use
    cell: int


def _comes_after(command: Command | None, earlier: Command) -> bool:
    return earlier.awaited or (command is not None and (command is earlier or command.follows(earlier)))


class _Uses:
    """The uses of one block in one way. The last two fields spare long runs of commands a search of the first."""

    __slots__ = ("entries", "last_of_all", "tidy_above", "union")

    def __init__(self, command: Command) -> None:
        self.entries: list[tuple[Use, int]] = []
        self.tidy_above = _FEW
        self.union = 0
        self.last_of_all: Command | None = command

    def clash(self, command: Command | None, bits: int) -> Clash | None:
        if not bits & self.union or (self.last_of_all is not None and _comes_after(command, self.last_of_all)):
            return None
        self.entries = [entry for entry in self.entries if not entry[0].command.awaited]
        unordered = [entry for entry in self.entries if not _comes_after(command, entry[0].command)]
        if not unordered:
            self.last_of_all = command
        for use, used in unordered:
            if common := used & bits:
                return Clash(use, (common & -common).bit_length() - 1)
        return None

    def add(self, use: Use, bits: int, follows_all: bool) -> None:
        entries, command = self.entries, use.command
        while entries:
            earlier, used = entries[-1]
            is_covered = used & bits == used and (follows_all or _comes_after(command, earlier.command))
            if not (is_covered or earlier.command.awaited):
                break
            entries.pop()
        if follows_all or not entries or (self.last_of_all is not None and _comes_after(command, self.last_of_all)):
            self.last_of_all = command
        else:
            self.last_of_all = None
        self.union = self.union | bits if entries else bits
        entries.append((use, bits))
        if len(entries) > self.tidy_above:
            self._merge_alike()

    def _merge_alike(self) -> None:
        alike: dict[object, tuple[Use, int]] = {}
        for use, used in self.entries:
            first, bits = alike.setdefault(key := (use.command.alias(), use.actor, use.name, use.sites), (use, used))
            if used & ~bits:
                if len(first.finders) < _MOST_FINDERS:
                    first = first._replace(finders=first.finders + use.finders)
                alike[key] = first, bits | used
        self.entries = list(alike.values())
        self.tidy_above = 2 * len(alike) + _FEW


class History:
    """What commands have done to one allocation, for as long as the host has not waited for them."""

    def __init__(self) -> None:
        self._commands: list[Command] = []
        self._tidy_above = _FEW
        self._uses: dict[tuple[int, Touch], _Uses] = {}

    def is_settled(self) -> bool:
        """Whether the host has waited for them all, so that nothing can clash."""
        commands = self._commands
        while commands:
            if not commands[-1].awaited:
                return False
            commands.pop()
            if not commands:
                self._uses.clear()
        return True

    def precedes(self, command: Command) -> bool:
        """Whether it is quick to see that the command follows them all."""
        commands = self._commands
        return not commands or self.is_settled() or (len(commands) == 1 and command.follows(commands[0]))

    def clash(self, command: Command | None, touch: Touch, cells: CellSet) -> Clash | None:
        """An earlier use that conflicts with this one, by a command or by the host, and does not come before it."""
        for block, bits in cells.items():
            for other in CONFLICTS[touch]:
                if (uses := self._uses.get((block, other))) and (found := uses.clash(command, bits)):
                    return Clash(found.earlier, block * BLOCK + found.cell)
        return None

    def use_by(self, command: Command, cells: CellSet) -> Clash | None:
        for (block, _), uses in self._uses.items():
            for use, used in uses.entries:
                if use.command is command and (common := used & cells.get(block, 0)):
                    return Clash(use, block * BLOCK + (common & -common).bit_length() - 1)
        return None

    def add(self, use: Use, cells: CellSet) -> Clash | None:
        """Gives an earlier use that it clashes with."""
        follows_all = self.precedes(use.command)
        if self._commands and (follows_all or use.command.follows(self._commands[-1])):
            self._commands.pop()  # To wait for the new one is to wait for this too.
        clash = None if follows_all else self.clash(use.command, use.touch, cells)
        self._commands.append(use.command)
        if len(self._commands) > self._tidy_above:
            self._commands = list({each.alias(): each for each in self._commands if not each.awaited}.values())
            self._tidy_above = 2 * len(self._commands) + _FEW
        for block, bits in cells.items():
            uses = self._uses.get((block, use.touch))
            if uses is None:
                uses = self._uses[block, use.touch] = _Uses(use.command)
            uses.add(use, bits, follows_all)
        return clash
