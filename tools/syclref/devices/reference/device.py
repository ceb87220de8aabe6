"""The device: its traits, and what the host, copies and fills do to the record of which cells are written."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.base import Allocation, Command, Executable, Indices, Span, Traits
from syclref.devices.host import USM_ASPECTS, HostDevice, element_name
from syclref.devices.reference.allocation import CheckedAllocation
from syclref.devices.reference.profiles import OPTIONAL_ASPECTS, Profile
from syclref.devices.reference.threads import core_count
from syclref.errors import Fault, failed_check
from syclref.ir.nodes import Kernel
from syclref.ir.types import cells_of
from syclref.sites import calling_site

__tracebackhide__ = True

_VECTOR_BYTES = {"sse2": 16, "neon": 16, "avx2": 32, "avx512bw": 64}


def _checked(allocation: Allocation) -> CheckedAllocation:
    assert isinstance(allocation, CheckedAllocation)
    return allocation


class ReferenceDevice(HostDevice):
    allocation_type = CheckedAllocation
    traps_misuse = True
    checking_bytes_per_cell = 17  # a state, the last write and a read

    def __init__(self, name: str, profile: Profile) -> None:
        import llvmlite.binding as llvm

        self.name, self.profile = name, profile
        aspects = {"cpu", "emulated", "queue_profiling", *USM_ASPECTS, *OPTIONAL_ASPECTS}
        self.traits = Traits(
            hardware=f"Checking CPU device ({os.uname().machine})"
            + f", {profile.description}" * bool(profile.description),
            vendor="syclref",
            driver="LLVM " + ".".join(map(str, llvm.llvm_version_info)),
            device_type="cpu",
            aspects=frozenset(aspects.difference(profile.without_aspects)),
            max_compute_units=core_count(),
            max_work_group_size=profile.max_work_group_size,
            max_work_item_sizes=(profile.max_work_group_size,) * 3,
            sub_group_sizes=tuple(sorted(set(profile.sub_group_sizes))),
            local_mem_size=profile.local_mem_size,
            global_mem_size=pages.memory_size(),
            max_mem_alloc_size=pages.memory_size() // (1 + self.checking_bytes_per_cell),
        )

    def vector_bytes(self) -> int:
        from syclref.devices.reference.jit import host_features

        return max((size for name, size in _VECTOR_BYTES.items() if name in host_features()), default=0)

    def build(self, kernel: Kernel) -> Executable:
        from syclref.devices.reference.executable import ReferenceExecutable

        return ReferenceExecutable(kernel, self.profile)

    def copy(self, command: Command, target: Span | NDArray[np.uint8], source: Span | NDArray[np.uint8]) -> None:
        """To copy what was never written is no fault, but the copy is no more written than its source."""
        if isinstance(target, Span):
            written = _written_after_copy(target, source) if isinstance(source, Span) else True
            _checked(target.allocation).mark_bytes(target.start, target.stop, written)
        super().copy(command, target, source)

    def fill(self, command: Command, target: Span, pattern: bytes) -> None:
        _checked(target.allocation).mark_bytes(target.start, target.stop, True)
        super().fill(command, target, pattern)

    def note_host_access(
        self, allocation: Allocation, cells: Indices, *, reads: bool, writes: bool, task: Command | None = None
    ) -> None:
        super().note_host_access(allocation, cells, reads=reads, writes=writes, task=task)
        memory = _checked(allocation)
        if reads and (cell := memory.first_unwritten(cells)) is not None:
            element = element_name("element ", memory.dtype, memory.shape, cell)
            message = f"the host reads {element} of the memory allocated at {memory.site}, which nothing has written"
            raise failed_check(Fault.uninitialized_read, message, calling_site())
        if writes or not reads:
            memory.mark(cells, True)

    def has_host_checks(self, allocation: Allocation) -> bool:
        return super().has_host_checks(allocation) or not _checked(allocation).is_all_written

    def note_indeterminate(self, allocation: Allocation, elements: Indices) -> None:
        memory = _checked(allocation)
        memory.mark(memory.cells_of_elements(elements), False)


def _written_after_copy(target: Span, source: Span) -> NDArray[np.uint8] | bool:
    origin, memory = _checked(source.allocation), _checked(target.allocation)
    source_cells = origin.cells_of_bytes(source.start, source.stop)
    written = origin.written(source_cells)
    if isinstance(written, bool):
        return written
    if origin.dtype == memory.dtype and (source.start - target.start) % memory.dtype.itemsize == 0:
        return written
    # The cells do not line up, so go by bytes: a cell is written unless it takes a byte from one that is not.
    unwritten = np.zeros(source.stop - source.start, np.bool_)
    for offsets in _bytes_of_cells(source, np.asarray(source_cells)[written == 0]):
        unwritten[offsets] = True
    target_cells = np.asarray(memory.cells_of_bytes(target.start, target.stop))
    tainted = np.any([unwritten[offsets] for offsets in _bytes_of_cells(target, target_cells)], axis=0)
    return np.asarray(~tainted, np.uint8)


def _bytes_of_cells(span: Span, cells: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Where in the span each cell's first byte is, then its second, and so on. A cell that has no more repeats."""
    dtype = span.allocation.dtype
    offsets, sizes = np.array([(cell.offset, cell.dtype.itemsize) for cell in cells_of(dtype)]).T
    elements, within = np.divmod(cells, len(offsets))
    firsts = elements * dtype.itemsize + offsets[within] - span.start
    for byte in range(sizes.max()):
        yield np.clip(firsts + np.minimum(byte, sizes[within] - 1), 0, span.stop - span.start - 1)
