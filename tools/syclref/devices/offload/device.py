"""A device behind a driver: keeping memory alive until the driver is done with it, fills, and the log."""

from __future__ import annotations

from abc import abstractmethod
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.devices.base import Allocation, AllocationKind, Command, Device, Span
from syclref.devices.offload.messages import LOG_CURSORS, LOG_WORDS, Message, report
from syclref.errors import errc, exception
from syclref.ir.types import U32, DType, is_scalar
from syclref.sites import Site, calling_site

__tracebackhide__ = True

# A program that never waits would otherwise keep all the memory that it ever used.
_MOST_PENDING_COMMANDS = 4096
_MOST_PENDING_BYTES = 2**28
_LARGEST_PATTERN = 2**20

Bytes = Span | NDArray[np.uint8]


class OffloadAllocation(Allocation):
    memory: Any = None  # The bytes last as long as this object does.
    is_exported = False


class OffloadDevice(Device):
    def __init__(self) -> None:
        self.messages: dict[Message, int] = {}
        self._pending: list[object] = []
        self._allocated_bytes = 0
        self._log: Allocation | None = None
        self._log_is_in_use = False

    @abstractmethod
    def try_allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation | None:
        """None if there is no room."""

    @abstractmethod
    def start_copy(self, target: Bytes, source: Bytes) -> None: ...

    @abstractmethod
    def wait(self) -> None: ...

    def keep(self, used: object) -> None:
        """Keep what the latest command uses until it is complete."""
        self._pending.append(used)
        if len(self._pending) > _MOST_PENDING_COMMANDS:
            self.drain()

    def drain(self) -> None:
        if self._pending:
            try:
                self.wait()
            except exception:
                self._pending.clear()
                raise
            self._pending.clear()
        self._allocated_bytes = 0

    def finish(self) -> None:
        self.drain()
        if self._log and self._log_is_in_use:
            self._log_is_in_use = False
            if self._read_words(self._log, LOG_CURSORS).any():
                words = self._read_words(self._log, LOG_WORDS)
                self._fill(Span(self._log, 0, self._log.nbytes), b"\0")
                report(words, list(self.messages))

    def _read_words(self, source: Allocation, count: int) -> NDArray[np.uint32]:
        words = np.empty(count, np.uint32)
        self._copy(words.view(np.uint8), Span(source, 0, words.nbytes))
        return words

    def log(self) -> Allocation:
        """For a kernel that is about to write to it."""
        if self._log is None:
            self._log = self.allocate(U32, (LOG_WORDS,), AllocationKind.device, calling_site())
            self._fill(Span(self._log, 0, self._log.nbytes), b"\0")
        self._log_is_in_use = True
        return self._log

    def allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation:
        nbytes = prod(shape) * dtype.itemsize
        allocation = None
        if nbytes <= self.traits.max_mem_alloc_size:
            self._allocated_bytes += nbytes
            if self._allocated_bytes > _MOST_PENDING_BYTES:
                self.drain()
            if (allocation := self.try_allocate(dtype, shape, kind, site)) is None:
                self.drain()
                allocation = self.try_allocate(dtype, shape, kind, site)
        if allocation is None:
            raise exception(
                errc.memory_allocation, f"{site}: {self.name} has no room for {nbytes} bytes of {kind} memory"
            )
        return allocation

    def note_free(self, allocation: Allocation) -> None:
        """A variable may long refer to freed memory. Give it back now, unless NumPy or another library can reach it."""
        assert isinstance(allocation, OffloadAllocation)
        if allocation.kind is AllocationKind.device and not allocation.is_exported:
            self.drain()
            allocation.memory = None

    def copy(self, command: Command, target: Bytes, source: Bytes) -> None:
        self._copy(target, source)

    def _copy(self, target: Bytes, source: Bytes) -> None:
        if length(source):
            self.start_copy(target, source)
            self.keep((target, source))
            if not (isinstance(target, Span) and isinstance(source, Span)):
                self.drain()

    def fill(self, command: Command, target: Span, pattern: bytes) -> None:
        self._fill(target, pattern)

    def _fill(self, target: Span, pattern: bytes) -> None:
        """Neither driver fills with a pattern of any length, so send some copies of it and keep doubling them."""
        allocation, start, stop = target
        repeats = max(min(stop - start, _LARGEST_PATTERN) // len(pattern), 1)
        first = np.frombuffer(bytearray(pattern * repeats), np.uint8)[: stop - start]
        filled = start + len(first)
        self._copy(Span(allocation, start, filled), first)
        while filled < stop:
            size = min(filled - start, stop - filled)
            self._copy(Span(allocation, filled, filled + size), Span(allocation, start, start + size))
            filled += size


def length(memory: Bytes) -> int:
    return memory.stop - memory.start if isinstance(memory, Span) else len(memory)


def describe_array(shape: tuple[int, ...], dtype: DType) -> dict[str, Any]:
    """What NumPy's array interface, CUDA's and SYCL's have in common."""
    return {"shape": shape, "strides": None, "typestr": dtype.str, "descr": dtype.descr}


def foreign_interface(
    array: Any, protocol: str, site: Site, stride_unit_is_element: bool
) -> tuple[dict[str, Any], DType]:
    """The interface and element type of another library's array, if a kernel can use it as it lies."""
    interface = getattr(array, protocol, None)
    if interface is None:
        raise exception(errc.invalid, f"{site}: {type(array).__name__} objects have no {protocol}")
    dtype = np.dtype(interface["typestr"])
    if not is_scalar(dtype):
        raise exception(errc.invalid, f"{site}: kernels have no type for the array's elements, which are {dtype}")
    expected = 1 if stride_unit_is_element else dtype.itemsize
    if interface.get("strides") and prod(interface["shape"]):
        for extent, stride in zip(interface["shape"][::-1], interface["strides"][::-1], strict=True):
            if extent > 1 and stride != expected:
                raise exception(errc.invalid, f"{site}: the array is not contiguous in C order, so copy it first")
            expected *= extent
    return interface, dtype
