"""What the devices that run on the host share: its memory, copies, fills, and `unsynchronized_access`."""

from __future__ import annotations

from math import prod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.base import Allocation, AllocationKind, Command, Device, Indices, Span
from syclref.devices.ordering import CellSet, Clash, History, Touch, Use, cell_set
from syclref.errors import Fault, errc, exception, undefined_behavior
from syclref.ir.types import DType, cells_of, count_cells
from syclref.sites import Site, calling_site

__tracebackhide__ = True

USM_ASPECTS = {f"usm_{kind}_allocations" for kind in ("device", "host", "shared", "atomic_host", "atomic_shared")}
_MOST_SITES = 4


def element_name(name: str, dtype: DType, shape: tuple[int, ...], cell: int) -> str:
    """A cell of an array as a kernel would spell it, such as `points[2, 3]['x']`."""
    element, within = divmod(cell, count_cells(dtype))
    name += _subscript(element, shape)
    while dtype.subdtype is not None or dtype.names is not None:
        if dtype.subdtype is not None:
            dtype, inner_shape = dtype.subdtype
            element, within = divmod(within, count_cells(dtype))
            name += _subscript(element, inner_shape)
            continue
        for field in dtype.names or ():
            if within < count_cells(dtype[field]):
                is_vector = field.startswith("sycl::")  # Its elements are the one field of a structure.
                name, dtype = name if is_vector else f"{name}[{field!r}]", dtype[field]
                break
            within -= count_cells(dtype[field])
    return name


def _subscript(element: int, shape: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, np.unravel_index(element, shape)))}]" if shape else ""


class HostAllocation(Allocation):
    def __init__(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> None:
        super().__init__(dtype, shape, kind, site)
        self.cell_count = self.count * self.cells_per_element
        self.data = self.host_bytes = pages.zeros(self.nbytes)
        self.address = pages.address_of(self.data)
        self._history = History()

    @property
    def history(self) -> History:
        return self._history

    def cells_of_bytes(self, start: int, stop: int) -> Indices:
        """Those that have a byte in the interval."""
        size, cells = self.dtype.itemsize, cells_of(self.dtype)
        if start == stop:
            return range(0)
        if self.cells_per_element == 1 or not (start % size or stop % size):
            return self.cells_of_elements(range(start // size, -(-stop // size)))
        origins = np.arange(start // size, -(-stop // size)).reshape(-1, 1) * size
        firsts = origins + [cell.offset for cell in cells]
        inside = (firsts < stop) & (firsts + [cell.dtype.itemsize for cell in cells] > start)
        return np.flatnonzero(inside) + start // size * self.cells_per_element

    def note_use(self, use: Use, cells: CellSet) -> None:
        if fault := self.record_use(use, cells):
            raise fault

    def record_use(self, use: Use, cells: CellSet) -> undefined_behavior | None:
        """Record what a command did, and give the fault if it clashes with an earlier one."""
        if (clash := self.history.add(use, cells)) is None:
            return None
        cause = "and nothing orders the two. Use an event, accessors or an in-order queue"
        return self._unsynchronized(clash, use.name, f"{use.actor} {use.touch.verb}", cause, _where(use, clash.cell))

    def note_host_use(self, touch: Touch, cells: Indices, verb: str) -> None:
        history = self.history
        if not history.is_settled() and (clash := history.clash(None, touch, cell_set(cells))):
            where = f"The host:\n{calling_site().quote()}"
            raise self._unsynchronized(clash, "", f"the host {verb}", "without having waited for it", where)

    def _unsynchronized(self, clash: Clash, name: str, action: str, cause: str, where: str) -> undefined_behavior:
        earlier = clash.earlier
        element = element_name(name or earlier.name or "element ", self.dtype, self.shape, clash.cell)
        return undefined_behavior(
            Fault.unsynchronized_access,
            f"{action} {element}, which {earlier.actor} {earlier.touch.verb}, {cause}\n"
            f"{where}\n{_where(earlier, clash.cell)}\nThe memory was allocated\n{self.site.quote()}",
        )


def _where(use: Use, cell: int) -> str:
    culprit = next(filter(None, (find(cell, len(use.finders) == 1) for find in use.finders)), None)
    sites = [culprit.site] if culprit and culprit.site else use.sites
    who = f"its work-item {culprit.work_item} " if culprit and culprit.work_item else ""
    submitted = f"{use.actor[0].upper()}{use.actor[1:]} was submitted\n{use.command.site.quote()}"
    lines = "\nor\n".join(
        list(dict.fromkeys((site.submitted_at(None) or site).quote() for site in sites))[:_MOST_SITES]
    )
    return f"{submitted}\nand {who}{use.touch.verb} it\n{lines}" if lines else submitted


def on_host(allocation: object) -> HostAllocation:
    assert isinstance(allocation, HostAllocation)
    return allocation


class HostDevice(Device):
    """Each command is complete when the call that gives it returns."""

    checks = True
    allocation_type: ClassVar[type[HostAllocation]] = HostAllocation
    checking_bytes_per_cell: ClassVar[int] = 0

    def allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation:
        nbytes = prod(shape) * dtype.itemsize
        needed = nbytes + prod(shape) * count_cells(dtype) * self.checking_bytes_per_cell
        cause = f"this machine has {pages.memory_size():,}"
        if needed <= pages.memory_size():
            try:
                return self.allocation_type(dtype, shape, kind, site)
            except MemoryError:
                cause = "the system refused them"
        amount = f"{nbytes:,} bytes" + (f" ({needed:,} with what checking needs)" if needed > nbytes else "")
        raise exception(errc.memory_allocation, f"{site}: cannot allocate {amount}: {cause}")

    def copy(self, command: Command, target: Span | NDArray[np.uint8], source: Span | NDArray[np.uint8]) -> None:
        _bytes_of(target)[:] = _bytes_of(source)
        _note_span(Use(command, Touch.read, "a copy"), source)
        _note_span(Use(command, Touch.write, "a copy"), target)

    def fill(self, command: Command, target: Span, pattern: bytes) -> None:
        unit = pages.opaque_type(len(pattern))
        _bytes_of(target).view(unit)[:] = np.frombuffer(pattern, unit)[0]
        _note_span(Use(command, Touch.write, "a fill"), target)

    def figure(self, descriptor: str) -> int | str | None:
        from syclref.devices import processor

        return processor.figures(self.vector_bytes()).get(descriptor)

    def vector_bytes(self) -> int:
        """The size of the vector registers that kernels can use, or 0."""
        return 0

    def finish(self) -> None:
        """Nothing is ever left to do."""

    def note_host_access(
        self, allocation: Allocation, cells: Indices, *, reads: bool, writes: bool, task: Command | None = None
    ) -> None:
        memory = on_host(allocation)
        if task is None and memory.history.is_settled():
            return
        touch = Touch.write if writes else Touch.read
        if task is None:
            memory.note_host_use(touch, cells, touch.verb if reads or writes else "takes a view of")
        else:
            memory.note_use(Use(task, touch, "a host task", sites=(calling_site(),)), cell_set(cells))

    def has_host_checks(self, allocation: Allocation) -> bool:
        return not on_host(allocation).history.is_settled()

    def use_by(self, command: Command, allocation: Allocation, elements: range) -> str | None:
        memory = on_host(allocation)
        if (clash := memory.history.use_by(command, cell_set(memory.cells_of_elements(elements)))) is None:
            return None
        use = clash.earlier
        element = element_name(use.name, memory.dtype, memory.shape, clash.cell)
        return f"{use.actor} {use.touch.verb} {element}\n{_where(use, clash.cell)}"

    def note_free(self, allocation: Allocation) -> None:
        memory = on_host(allocation)
        memory.note_host_use(Touch.write, range(memory.cell_count), "frees")


def _bytes_of(place: Span | NDArray[np.uint8]) -> NDArray[np.uint8]:
    return on_host(place.allocation).data[place.start : place.stop] if isinstance(place, Span) else place


def _note_span(use: Use, place: Span | NDArray[np.uint8]) -> None:
    if isinstance(place, Span):
        memory = on_host(place.allocation)
        memory.note_use(use, cell_set(memory.cells_of_bytes(place.start, place.stop)))
