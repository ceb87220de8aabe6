"""What the API asks of a device."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel
from syclref.ir.types import DType, Storage, address_space, count_cells
from syclref.sites import Site

type Indices = range | NDArray[np.intp]

ALIGNMENT = 256  # of every allocation, in bytes. It is what the CUDA driver promises.


class Traits(NamedTuple):
    hardware: str
    vendor: str
    driver: str
    device_type: str  # cpu, gpu or accelerator
    aspects: frozenset[str]
    max_compute_units: int
    max_work_group_size: int
    max_work_item_sizes: tuple[int, int, int]  # in SYCL's order
    sub_group_sizes: tuple[int, ...]
    local_mem_size: int
    global_mem_size: int
    max_mem_alloc_size: int


class KernelTraits(NamedTuple):
    """The answers to info::kernel_device_specific that depend on the device."""

    work_group_size: int
    preferred_work_group_size_multiple: int
    private_mem_size: int
    max_num_sub_groups: int
    max_sub_group_size: int
    local_static_mem_used: int


class AllocationKind(StrEnum):
    host = auto()
    device = auto()
    shared = auto()


class Allocation(Storage):
    """Global memory. Bytes that the host can reach last as long as this object or any view of them, freed or not."""

    def __init__(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> None:
        super().__init__(address_space.global_space, dtype, shape)
        self.cells_per_element = count_cells(dtype)
        self.kind = kind
        self.site = site
        self.freed_at: Site | None = None
        self.owner: Any = None  # The API's: a context, or a buffer's contents.
        self.address = 0
        self.host_bytes: NDArray[np.uint8] | None = None  # None if the host cannot reach them

    def cells_of_elements(self, elements: Indices) -> Indices:
        """A cell's number is `element * cells_per_element + cell`. A range of elements has no gaps."""
        width = self.cells_per_element
        if isinstance(elements, range):
            return range(elements.start * width, elements.stop * width)
        return elements.ravel() if width == 1 else (elements.reshape(-1, 1) * width + range(width)).ravel()

    def export(self, protocol: str, shape: tuple[int, ...], dtype: DType) -> Any:
        """The attribute by which another library takes an array, such as `__cuda_array_interface__`."""
        raise AttributeError(f"memory on this device has no {protocol}")


class Span(NamedTuple):
    """Bytes of an allocation."""

    allocation: Allocation
    start: int
    stop: int


class Command(Protocol):
    """A submission. The API hands commands to the device in an order that respects their dependencies."""

    site: Site

    @property
    def awaited(self) -> bool:
        """The host knows that it is complete, so all that the host does from now on comes after it."""

    def follows(self, earlier: Any) -> bool:
        """Whether events, accessors, an in-order queue or a wait put it after the other. Takes constant time."""

    def alias(self) -> Hashable:
        """Equal for commands from one line that nothing can follow, or wait for, one without the other."""


class Principal(NamedTuple):
    """What reports call a kernel of the runtime's own, and its memory, when it finishes the work of a user's."""

    kernel: str
    variable: str


class Invocation(NamedTuple):
    """One launch. Ranges are in SYCL's order, hold no 0, and have been checked against the device's limits."""

    command: Command
    captured: Sequence[Any]  # for Kernel.arguments
    global_range: tuple[int, ...]  # (1,) for a single task
    local_range: tuple[int, ...] | None  # of an nd_range alone
    in_python: Callable[[], None] | None  # one work-item, for a device that `runs_python`
    principal: Principal | None = None
    foreign: Collection[Allocation] = ()  # captured, but of another context, for a device that `traps_misuse`


class Executable(ABC):
    """A kernel built for one device."""

    @property
    @abstractmethod
    def traits(self) -> KernelTraits: ...

    @abstractmethod
    def run(self, invocation: Invocation) -> None: ...


class Device(ABC):
    """Commands take effect in the order of the calls, and are complete once `finish` returns.

    A checking device raises a command's fault from the call that gives it the command; the API keeps it for the next
    wait. Each device module has `open_device(option: str | None) -> Device`, for the text after the colon of its
    name, and `device_names() -> list[str]`. Both raise DeviceUnavailable.
    """

    name: str
    traits: Traits
    runs_python = False
    checks = False  # It reports faults, and may safely be given a kernel that could reach freed memory.
    traps_misuse = False  # A kernel that touches freed or foreign memory raises the fault at that access.
    poisoned = False  # After a failure from which this process cannot recover.

    @abstractmethod
    def allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation:
        """Indeterminate memory, or errc.memory_allocation."""

    @abstractmethod
    def build(self, kernel: Kernel) -> Executable:
        """The kernel is the device's to change. It needs no aspect that the device lacks."""

    @abstractmethod
    def copy(self, command: Command, target: Span | NDArray[np.uint8], source: Span | NDArray[np.uint8]) -> None:
        """Equal lengths. An array is ordinary host memory, which the device is done with when this returns."""

    @abstractmethod
    def fill(self, command: Command, target: Span, pattern: bytes) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    def figure(self, descriptor: str) -> int | str | None:
        """The answer to a descriptor of info.device that describes the hardware, or None if nothing here tells it.

        An enumerator is given by its name. Unlike the traits, these are looked up only when someone asks.
        """
        return None

    def adopt(self, array: Any, site: Site) -> Allocation:
        """The memory of another library's contiguous array on this device, which the allocation keeps alive."""
        raise exception(errc.invalid, f"{site}: the {self.name} device shares memory with no other library")

    def note_host_access(  # noqa: B027
        self, allocation: Allocation, cells: Indices, *, reads: bool, writes: bool, task: Command | None = None
    ) -> None:
        """The host, or a host task, is about to touch these cells. A checking device may raise a fault.

        With neither `reads` nor `writes` it takes a view, through which it may do either, or nothing: that marks the
        cells as written, and clashes with any command that writes them and that nobody has waited for.
        """

    def has_host_checks(self, allocation: Allocation) -> bool:
        """Whether `note_host_access` could do anything now, for the host itself."""
        return False

    def note_indeterminate(self, allocation: Allocation, elements: Indices) -> None:  # noqa: B027
        """A `no_init` accessor discards these elements."""

    def use_by(self, command: Command, allocation: Allocation, elements: range) -> str | None:
        """On a checking device, a report of one access that the running command has made to these elements."""
        return None

    def note_free(self, allocation: Allocation) -> None:  # noqa: B027
        """The host is about to free it. A checking device raises a fault if a command may still be using it."""
