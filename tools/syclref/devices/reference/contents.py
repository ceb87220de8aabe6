"""What an allocation held when a launch began, for a report that runs the launch again."""

from __future__ import annotations

import weakref

import numpy as np
from numpy.typing import NDArray

MOST_BYTES_ALWAYS_COPIED = 1 << 14


class Contents:
    """Unless they are small, they last only as long as the array that holds them: the allocation's, or its one copy."""

    __slots__ = ("_large", "_small", "has_steered")

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self._small = data if len(data) <= MOST_BYTES_ALWAYS_COPIED else None
        self._large = weakref.ref(data) if self._small is None else None
        self.has_steered = False  # a launch that was large enough to pay for a copy

    def detach(self, copy: NDArray[np.uint8] | None = None) -> None:
        """The array that holds them is about to change."""
        self._small = None if self._small is None else self._small.copy()
        self._large = None if copy is None else weakref.ref(copy)

    def recall(self) -> NDArray[np.uint8] | None:
        return self._small if self._large is None else self._large()
