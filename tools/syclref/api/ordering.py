"""Which command comes after which, in constant time and without remembering the commands.

Commands fall into chains, in which each follows the one before. A `Past` is a vector clock over chains. It refers to
them weakly, so a chain that nobody can ask about any more is forgotten.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from weakref import ref

from syclref.sites import Site


class Period:
    """The commands that a queue is given between two waits on it."""

    awaited = False


class Chain:
    """Commands are numbered from 1. `issued` and `awaited` count how many at the start of the chain are so."""

    __slots__ = ("__weakref__", "awaited", "issued", "length", "period")

    def __init__(self, period: Period) -> None:
        self.period = period
        self.length = self.issued = self.awaited = 0


class Past(dict[ref[Chain], int]):
    """Some commands, and all that they follow."""

    _tidy_above = 16

    def add(self, command: Command) -> None:
        command.event = None
        self.merge({**command.past, ref(command.chain): command.index})

    def merge(self, other: dict[ref[Chain], int]) -> None:
        for key, index in other.items():
            if self.get(key, 0) < index:
                self[key] = index
        if len(self) > self._tidy_above:
            kept = {ref(chain): index for chain, index in self.unawaited()}
            self.clear()
            self.update(kept)
            self._tidy_above = 2 * len(kept) + Past._tidy_above

    def unawaited(self) -> Iterator[tuple[Chain, int]]:
        for key, index in self.items():
            chain = key()
            if chain is not None and index > chain.awaited and not chain.period.awaited:
                yield chain, index

    def is_issued(self) -> bool:
        return all(chain.issued >= index for chain, index in self.unawaited())

    def mark_awaited(self) -> None:
        for chain, index in self.unawaited():
            chain.awaited = index


NOTHING = Past()


class Command:
    """One submission. `past` holds the other chains that it follows."""

    __slots__ = ("chain", "event", "index", "past", "site")

    def __init__(self, site: Site, period: Period, after: Past) -> None:
        self.site = site
        self.event: ref[object] | None = None  # Set while that event is the only way to follow this command.
        self.past = NOTHING
        own = None
        if after:
            self.past = Past()
            for chain, index in after.unawaited():
                if own is None and chain.period is period and chain.length == index:
                    own = chain
                else:
                    self.past[ref(chain)] = index
        self.chain = own or Chain(period)
        self.index = self.chain.length = self.chain.length + 1

    @property
    def awaited(self) -> bool:
        return self.index <= self.chain.awaited or self.chain.period.awaited

    def follows(self, earlier: Command) -> bool:
        """A command that takes several steps follows itself."""
        if earlier.chain is self.chain:
            return earlier.index <= self.index
        return earlier.awaited or earlier.index <= self.past.get(ref(earlier.chain), 0)

    def alias(self) -> Hashable:
        is_anonymous = self.event is not None and self.event() is None and self.is_issued()
        return (self.chain.period, self.site) if is_anonymous else self

    def is_ready(self) -> bool:
        return self.chain.issued == self.index - 1 and self.past.is_issued()

    def is_issued(self) -> bool:
        return self.chain.issued >= self.index

    def mark_awaited(self) -> None:
        if self.chain.awaited < self.index:
            self.chain.awaited = self.index
            if self.past:
                self.past.mark_awaited()


class Housekeeping(Command):
    """Work of the runtime's own, such as moving a buffer, which is ordered with everything by construction."""

    def __init__(self, site: Site) -> None:
        super().__init__(site, Period(), NOTHING)
        self.chain.period.awaited = True

    def follows(self, earlier: Command) -> bool:
        return True
