"""What a buffer shares with its sub-buffers and accessors: the data, wherever it is, and who is using it."""

from __future__ import annotations

from math import prod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from syclref.api import scheduler
from syclref.api.elements import BYTE
from syclref.api.ordering import Command, Housekeeping, Past
from syclref.api.platforms import select
from syclref.devices import pages
from syclref.devices.base import Allocation, AllocationKind, Device, Span
from syclref.errors import errc, exception
from syclref.ir.types import DType
from syclref.sites import Site

__tracebackhide__ = True


class Contents:
    """There is one replica for each device and element type, and data moves between them when a use needs it to."""

    def __init__(self, shape: tuple[int, ...], dtype: DType, site: Site, host_data: NDArray[Any] | None) -> None:
        self.shape, self.dtype, self.site = shape, dtype, site
        self.nbytes = prod(shape) * dtype.itemsize
        if self.nbytes > pages.memory_size():
            message = f"{site}: a buffer of {self.nbytes:,} bytes is larger than this machine's memory"
            raise exception(errc.memory_allocation, message)
        self.host_data = host_data
        self.was_written = False
        self._initial = None if host_data is None else np.array(host_data, order="C").reshape(-1).view(BYTE)
        self._replicas: dict[tuple[Device, DType, AllocationKind], Allocation] = {}
        self._current: dict[Allocation, Device] = {}  # The replicas that are up to date.
        self._writers, self._users = Past(), Past()
        self._holds: WeakKeyDictionary[scheduler.Hold, None] = WeakKeyDictionary()  # Oldest first.

    def conflicts(self, writes: bool) -> Past:
        """The commands that a new use must follow."""
        return self._users if writes else self._writers

    def record(self, command: Command, writes: bool) -> list[scheduler.Hold]:
        """Note a command's use, and give the host accessors that it must wait for."""
        if writes:
            self._writers, self._users = Past(), Past()
            self._writers.add(command)
        self._users.add(command)
        holds = self._holds or ()  # Even an empty weak dictionary is slow to walk.
        return [hold for hold in holds if not hold.released and (writes or hold.writes)]

    def wait(self, writes: bool) -> None:
        commands = self.conflicts(writes)
        scheduler.wait_until(commands.is_issued)
        commands.mark_awaited()

    def hold(self, writes: bool) -> scheduler.Hold:
        self._holds[hold := scheduler.Hold(writes)] = None
        return hold

    def replica(self, backend: Device, dtype: DType, kind: AllocationKind = AllocationKind.device) -> Allocation:
        key = backend, dtype, kind
        if key not in self._replicas:
            shape = self.shape if dtype == self.dtype else (-(-self.nbytes // dtype.itemsize),)
            self._replicas[key] = backend.allocate(dtype, shape, kind, self.site)
        return self._replicas[key]

    def host_replica(self, dtype: DType) -> tuple[Allocation, Device]:
        """On a CPU device it is the one that kernels use, so that its checks span the host's accesses too."""
        for allocation, backend in self._current.items():
            if allocation.host_bytes is not None and allocation.dtype == dtype:
                return allocation, backend
        backend = next(iter(self._current.values()), None) or select()._backend
        allocation = self.replica(backend, dtype)
        if allocation.host_bytes is None:
            allocation = self.replica(backend, dtype, AllocationKind.host)
        return allocation, backend

    def move_to(self, allocation: Allocation, backend: Device, writes: bool) -> None:
        if allocation not in self._current and (data := self._bytes()) is not None and self.nbytes:
            backend.copy(Housekeeping(self.site), Span(allocation, 0, self.nbytes), data)
        self._initial = None
        if writes:
            self._current.clear()
            self.was_written = True
        self._current[allocation] = backend

    def _bytes(self) -> NDArray[np.uint8] | None:
        """None if nothing has given it a value yet."""
        if not self._current:
            return self._initial
        allocation, backend = next(iter(self._current.items()))
        if allocation.host_bytes is not None:
            backend.finish()
            return allocation.host_bytes[: self.nbytes]
        data = np.empty(self.nbytes, BYTE)
        if self.nbytes:
            backend.copy(Housekeeping(self.site), data, Span(allocation, 0, self.nbytes))
        return data

    def write_to(self, destination: NDArray[Any], start: int = 0) -> None:
        if (data := self._bytes()) is not None:
            destination[...] = (
                data[start : start + destination.nbytes].view(destination.dtype).reshape(destination.shape)
            )

    def update_host(self) -> None:
        if self.host_data is not None and self.host_data.flags.writeable:
            self.write_to(self.host_data)
