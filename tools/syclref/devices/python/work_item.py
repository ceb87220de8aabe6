"""The intrinsics, for one work-item that CPython runs."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Hashable
from math import prod
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np
from greenlet import getcurrent

from syclref.devices.ordering import Touch
from syclref.devices.python.memory import LaunchMemory, StaticStorage
from syclref.devices.python.positions import Position, frames_from, position_of, site_of
from syclref.devices.python.turns import Turns
from syclref.errors import Fault, failed_check
from syclref.ir.nodes import Kernel
from syclref.ir.types import AtomicOperation, DType, Query, Storage, address_space, memory_scope
from syclref.sites import Site

__tracebackhide__ = True

# Where C++ has undefined behaviour, Python often raises.
_FAULTS: dict[type[Exception], Fault] = {
    ArithmeticError: Fault.arithmetic,
    ValueError: Fault.arithmetic,
    IndexError: Fault.out_of_bounds,
    NameError: Fault.uninitialized_read,
}
_UPDATES: dict[AtomicOperation, Callable[[Any, Any], Any]] = {
    AtomicOperation.store: lambda _, new: new,
    AtomicOperation.exchange: lambda _, new: new,
    AtomicOperation.add: operator.add,
    AtomicOperation.sub: operator.sub,
    AtomicOperation.bit_and: operator.and_,
    AtomicOperation.bit_or: operator.or_,
    AtomicOperation.bit_xor: operator.xor,
    AtomicOperation.min: np.fmin,
    AtomicOperation.max: np.fmax,
}


class Grid(NamedTuple):
    kernel: Kernel
    global_range: tuple[int, ...]
    local_range: tuple[int, ...]
    sub_group_size: int


class Wait(NamedTuple):
    """A work-item's arrival at a group function."""

    group: memory_scope
    frames: list[FrameType]
    position: Position
    value: Any = None
    lane: int | None = None  # of a shuffle
    must_be_uniform: str | None = None  # the message if it is not


class PythonWorkItem:
    def __init__(
        self, grid: Grid, memory: LaunchMemory, group_id: tuple[int, ...], local_id: tuple[int, ...], linear_id: int
    ) -> None:
        self.launch, self.source = grid.kernel.launch, grid.kernel.source
        self.loops: list[Turns] = []
        self.notes: dict[str, Any] = {}
        self._grid = grid
        self._memory = memory
        self._group_id = group_id
        self._local_id = local_id
        self._linear_id = linear_id

    def __str__(self) -> str:
        ids = tuple(self.query(Query.global_id, dimension) for dimension in range(len(self._local_id)))
        return str(ids[0] if len(ids) == 1 else ids)

    def run(self, body: Callable[[], None]) -> None:
        try:
            body()
            return
        except tuple(_FAULTS) as error:
            kind = next(kind for cls, kind in _FAULTS.items() if isinstance(error, cls))
            site, entry = None, error.__traceback__
            while entry is not None:
                site, entry = Site(entry.tb_frame.f_code.co_filename, entry.tb_lineno, site), entry.tb_next
            assert site is not None
            fault = failed_check(kind, str(error), site, str(self))
        raise fault

    def query(self, which: Query, dimension: int) -> int:
        grid = self._grid
        match which:
            case Query.global_id:
                return self._group_id[dimension] * grid.local_range[dimension] + self._local_id[dimension]
            case Query.global_range:
                return grid.global_range[dimension]
            case Query.local_id:
                return self._local_id[dimension]
            case Query.local_range:
                return grid.local_range[dimension]
            case Query.group_id:
                return self._group_id[dimension]
            case Query.group_range:
                return grid.global_range[dimension] // grid.local_range[dimension]
            case Query.sub_group_local_id:
                return self._linear_id % grid.sub_group_size
            case Query.sub_group_local_range:
                first = self._linear_id - self._linear_id % grid.sub_group_size
                return min(grid.sub_group_size, prod(grid.local_range) - first)
            case Query.sub_group_max_local_range:
                return grid.sub_group_size
            case Query.sub_group_id:
                return self._linear_id // grid.sub_group_size
            case Query.sub_group_range:
                return -(-prod(grid.local_range) // grid.sub_group_size)

    def allocate(self, space: address_space, dtype: DType, shape: tuple[int, ...], key: Hashable) -> Storage:
        frames = _kernel_frames()
        if space is address_space.private_space:
            return StaticStorage(space, dtype, shape, site_of(frames))
        key = position_of(frames, []).calls if key is None else key, dtype, shape
        if key not in self._memory.static_local:
            self._memory.static_local[key] = StaticStorage(space, dtype, shape, site_of(frames))
        return self._memory.static_local[key]

    def memory_number(self, memory: Storage) -> int:
        numbers = self._memory.numbers
        return numbers.setdefault(memory, len(numbers))

    def numbered_memory(self, number: int) -> Storage:
        return list(self._memory.numbers)[number]

    def load(self, memory: Storage, index: int, cell: int) -> Any:
        cells = self._memory.cells(memory)
        cells.read.add(index * cells.width + cell)
        return cells.arrays[cell][index]

    def store(self, memory: Storage, index: int, value: Any, cell: int) -> None:
        cells = self._memory.cells(memory)
        cells.written.add(index * cells.width + cell)
        array = cells.arrays[cell]
        array[index] = array.dtype.type(value)

    def atomic(self, operation: AtomicOperation, memory: Storage, index: int, operands: Any, cell: int) -> Any:
        cells = self._memory.cells(memory)
        array = cells.arrays[cell]
        old, values = array[index], [array.dtype.type(operand) for operand in operands]
        if operation is AtomicOperation.compare_exchange:
            operation = AtomicOperation.store if old.tobytes() == values.pop(0).tobytes() else AtomicOperation.load
        touch = Touch.atomic_read if operation is AtomicOperation.load else Touch.atomic_write
        cells.touched[touch].add(index * cells.width + cell)
        if operation is not AtomicOperation.load:
            array[index] = _UPDATES[operation](old, values[0])
        return old

    def barrier(self, group: memory_scope, values: tuple[Any, ...]) -> tuple[Any, ...]:
        types = self._wait(group, values)
        return tuple([value if type(value) is kind else kind(value) for kind, value in zip(types, values, strict=True)])

    def shuffle(self, value: Any, lane: int) -> Any:
        return self._wait(memory_scope.sub_group, value, lane)

    def require_uniform(self, group: memory_scope, value: Any, message: str) -> None:
        self._wait(group, value, None, message)

    def fail(self, kind: Fault, message: str, values: tuple[Any, ...]) -> NoReturn:
        shown = (self._memory.name_of(value) if isinstance(value, Storage) else value for value in values)
        work_item = None if self._memory.principal else str(self)
        raise failed_check(kind, message.format(*shown), site_of(_kernel_frames()), work_item)

    def _wait(
        self, group: memory_scope, value: Any, lane: int | None = None, must_be_uniform: str | None = None
    ) -> Any:
        frames, scheduler = _kernel_frames(), getcurrent().parent
        assert scheduler is not None
        return scheduler.switch(Wait(group, frames, position_of(frames, self.loops), value, lane, must_be_uniform))


def _kernel_frames() -> list[FrameType]:
    return list(frames_from(sys._getframe(1), PythonWorkItem.run.__code__))
