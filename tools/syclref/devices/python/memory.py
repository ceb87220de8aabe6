"""The memory of one launch: where each cell lies, what the kernel calls it, and which cells were touched."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.devices.base import Command, Principal
from syclref.devices.host import HostAllocation
from syclref.devices.ordering import Touch, Use, cell_set
from syclref.ir.nodes import Kernel, Memory, Op, Opcode, walk
from syclref.ir.types import DType, Storage, address_space, cells_of
from syclref.sites import Site

__tracebackhide__ = True


class Cells:
    """One array for each scalar of the element type, and the numbers of the cells that the launch has touched."""

    def __init__(self, storage: Storage) -> None:
        data: NDArray[np.uint8]
        data = storage.data if isinstance(storage, HostAllocation) else np.zeros(storage.nbytes, np.uint8)
        self.arrays: list[NDArray[Any]] = [
            np.ndarray((storage.count,), cell.dtype, data, cell.offset, (storage.dtype.itemsize,))
            for cell in cells_of(storage.dtype)
        ]
        self.width = len(self.arrays)
        self.touched: dict[Touch, set[int]] = {touch: set() for touch in Touch}
        self.read, self.written = self.touched[Touch.read], self.touched[Touch.write]


class StaticStorage(Storage):
    def __init__(self, space: address_space, dtype: DType, shape: tuple[int, ...], site: Site) -> None:
        super().__init__(space, dtype, shape)
        self.site = site
        self.cells = Cells(self)


class LaunchMemory:
    def __init__(self, kernel: Kernel, captured: Sequence[Any], principal: Principal | None) -> None:
        self._kernel, self.principal = kernel, principal
        self._names = {p.value(captured): p.name for p in reversed(kernel.parameters) if isinstance(p, Memory)}
        self._captured = captured
        self._cells: dict[Storage, Cells] = {}
        self.static_local: dict[Hashable, StaticStorage] = {}
        self.numbers: dict[Storage, int] = {}

    def start_group(self) -> None:
        self.static_local, self.numbers = {}, {}
        self._cells = {storage: cells for storage, cells in self._cells.items() if isinstance(storage, HostAllocation)}

    def cells(self, storage: Storage) -> Cells:
        cells = self._cells.get(storage)
        if cells is None:
            if isinstance(storage, StaticStorage):
                return storage.cells
            cells = self._cells[storage] = Cells(storage)
        return cells

    def name_of(self, storage: Storage) -> str:
        if self.principal:
            return self.principal.variable
        if isinstance(storage, StaticStorage):
            for op in walk(self._kernel.body):
                if isinstance(op, Op) and op.opcode is Opcode.ALLOCATE and str(op.site) == str(storage.site):
                    return str(op.detail.name)
        return self._names.get(storage, "memory")

    def _sites(self, storage: Storage, touch: Touch) -> tuple[Site, ...]:
        """The lines that could touch it so."""
        opcode = {Touch.read: Opcode.LOAD, Touch.write: Opcode.STORE}.get(touch, Opcode.ATOMIC)
        accesses = (op for op in walk(self._kernel.body) if isinstance(op, Op) and op.opcode is opcode)
        return tuple(
            op.site
            for op in accesses
            if op.site and op.detail.memory.slot is not None and op.detail.memory.value(self._captured) is storage
        )

    def note_uses(self, command: Command) -> None:
        """Raises a fault if the launch clashes with a command that nothing orders against it."""
        actor = f"kernel '{self.principal.kernel if self.principal else self._kernel.name}'"
        for storage, cells in self._cells.items():
            for touch, numbers in cells.touched.items():
                if numbers and isinstance(storage, HostAllocation):
                    use = Use(command, touch, actor, self.name_of(storage), self._sites(storage, touch))
                    storage.note_use(use, cell_set(np.fromiter(numbers, np.intp, len(numbers))))
