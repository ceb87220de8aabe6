"""What a `bit_cast_view` looks through."""

from __future__ import annotations

from typing import Any

import numpy as np

from syclref.extension.primitives import recast, value_class
from syclref.extension.vectors import Elements, replaced

__tracebackhide__ = True


@value_class
class Reinterpreted:
    """A vector's bytes, as elements of whatever type is read or written."""

    base: Elements

    def __init__(self, base: Elements) -> None:
        self.base = base

    def _group(self, index: int, kind: type[np.generic]) -> tuple[np.dtype[Any], np.dtype[Any], int, int]:
        """The fewest elements of the base that hold the index: as both types, their start, and the index in them."""
        own, wanted = np.dtype(self.base.vector_type.element_type), np.dtype(kind)
        size = max(own.itemsize, wanted.itemsize)
        owned, viewed = size // own.itemsize, size // wanted.itemsize
        return np.dtype((own, (owned,))), np.dtype((wanted, (viewed,))), index // viewed * owned, index % viewed

    def _read(self, own: np.dtype[Any], wanted: np.dtype[Any], first: int) -> tuple[Any, ...]:
        return recast(own, tuple(self.base.read_cell(first + k, own.base.type) for k in range(own.shape[0])), wanted)

    def read_cell(self, index: int, kind: type) -> Any:
        if kind is self.base.vector_type.element_type:
            return self.base.read_cell(index, kind)
        own, wanted, first, position = self._group(index, kind)
        return self._read(own, wanted, first)[position]

    def write_cell(self, index: int, value: Any) -> None:
        if type(value) is self.base.vector_type.element_type:
            self.base.write_cell(index, value)
            return
        own, wanted, first, position = self._group(index, type(value))
        for k, scalar in enumerate(recast(wanted, replaced(self._read(own, wanted, first), position, value), own)):
            self.base.write_cell(first + k, scalar)
