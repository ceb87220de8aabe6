"""Unified shared memory: allocation, `free` and the pointer queries."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import Any

from syclref.api import faults, scheduler
from syclref.api.catalog import Scope
from syclref.api.elements import BYTE, element_type, is_type
from syclref.api.host_arrays import HostArray, host_fault
from syclref.api.launches import sizes_of
from syclref.api.platforms import context, device
from syclref.api.properties import split_properties
from syclref.api.queues import queue
from syclref.api.tracebacks import ill_formed, public
from syclref.devices.base import ALIGNMENT, Allocation, AllocationKind
from syclref.errors import Fault, errc, exception
from syclref.intrinsics import on_device
from syclref.ir.types import DType
from syclref.lang.arrays import Array
from syclref.sites import calling_site

__tracebackhide__ = True


class usm(metaclass=Scope):
    class alloc(StrEnum):
        host = auto()
        device = auto()
        shared = auto()
        unknown = auto()


class usm_array(HostArray):
    """What the allocation functions return: a pointer that knows its type and its shape."""

    def __init__(self, allocation: Allocation, shape: tuple[int, ...]) -> None:
        super().__init__(allocation, shape)
        self._backend = allocation.owner._device._backend
        self._form = allocation.dtype, len(shape)

    def _check_reachable(self) -> None:
        if self.storage.freed_at is not None:
            raise host_fault(Fault.invalid_access, f"the host uses memory after its free at {self.storage.freed_at}")
        if self.storage.kind is AllocationKind.device:
            raise host_fault(
                Fault.invalid_access,
                f"the host cannot touch the device memory from {self.storage.site}: use queue.memcpy or queue.copy, "
                "with `array + n` to start at element n",
            )

    def flattened(self) -> Array:
        return super().flattened() if on_device() else usm_array(self.storage, (self.storage.count,))

    @property
    def nbytes(self) -> int:
        return self.byte_size()

    @property
    def __sycl_usm_array_interface__(self) -> Any:
        return self._export("__sycl_usm_array_interface__")

    @property
    def __cuda_array_interface__(self) -> Any:
        return self._export("__cuda_array_interface__")

    @property
    def __usm_ndarray__(self) -> Any:
        """With `sycl_queue`, what dpnp looks for before it resorts to a copy."""
        return self._export("__usm_ndarray__")

    @property
    def sycl_queue(self) -> Any:
        return self._export("sycl_queue")

    def _export(self, protocol: str) -> Any:
        with scheduler.lock:
            described = self.storage.export(protocol, self.shape, self.dtype)
        if self.storage.freed_at is not None:
            self._check_reachable()
        return described

    def __repr__(self) -> str:
        freed = "" if self.storage.freed_at is None else ", freed"
        return f"<{self.storage.kind} USM: {self.dtype}{list(self.shape)}, from {self.storage.site}{freed}>"


def _context_of(*given: Any) -> context:
    """From a queue, a context, or a device and a context."""
    match given:
        case (queue() as owner,):
            return owner._context
        case (context() as owner,):
            return owner
        case (device() as member, context() as owner):
            owner._require(member)
            return owner
    found = ", ".join(type(each).__name__ for each in given) or "nothing"
    raise ill_formed(f"expected a queue, a context, or a device and a context, not {found}")


def _split(arguments: tuple[Any, ...], *numbers: str) -> tuple[DType, tuple[Any, ...], queue | context]:
    """`[T]`, then the named numbers, then the owner."""
    dtype, rest = BYTE, arguments
    if arguments and (is_type(arguments[0]) or arguments[0] is None or isinstance(arguments[0], list)):
        dtype, rest = element_type(arguments[0]), arguments[1:]
    given, owner = rest[: len(numbers)], rest[len(numbers) :]
    if not owner or isinstance(given[-1], (queue, context, device)):
        raise ill_formed(f"expected a type, {', '.join(numbers)} and a queue")
    owners = split_properties("malloc", owner)[0]
    found = _context_of(*owners)
    return dtype, given, owners[0] if isinstance(owners[0], queue) else found


def _allocate(kind: str, dtype: DType, size: Any, given: queue | context) -> usm_array:
    shape, owner = sizes_of(size, "a size"), _context_of(given)
    if not owner._device.has(f"usm_{kind}_allocations"):
        raise exception(errc.feature_not_supported, f"{owner._device!r} lacks aspect.usm_{kind}_allocations")
    allocate = owner._device._backend.allocate
    if isinstance(given, queue):
        allocate = given._directed(allocate)
    with scheduler.lock:
        allocation = allocate(dtype, shape, AllocationKind(kind), calling_site())
    allocation.owner = owner
    return usm_array(allocation, shape)


def _malloc(kind: str, arguments: tuple[Any, ...]) -> usm_array:
    dtype, (size,), owner = _split(arguments, "a count")
    return _allocate(kind, dtype, size, owner)


def _aligned_alloc(kind: str, arguments: tuple[Any, ...]) -> usm_array | None:
    """SYCL's answer to an alignment that the implementation does not support is a null pointer."""
    dtype, (alignment, size), owner = _split(arguments, "an alignment", "a count")
    return _allocate(kind, dtype, size, owner) if alignment >= 1 and ALIGNMENT % alignment == 0 else None


@public
def malloc_device(*arguments: Any) -> usm_array:
    """`([T], count or shape, queue | device, context)`. Without T, the count is of bytes."""
    return _malloc("device", arguments)


@public
def malloc_host(*arguments: Any) -> usm_array:
    """`([T], count or shape, queue | context)`"""
    return _malloc("host", arguments)


@public
def malloc_shared(*arguments: Any) -> usm_array:
    """`([T], count or shape, queue | device, context)`"""
    return _malloc("shared", arguments)


@public
def aligned_alloc_device(*arguments: Any) -> usm_array | None:
    """`([T], alignment, count or shape, queue | device, context)`"""
    return _aligned_alloc("device", arguments)


@public
def aligned_alloc_host(*arguments: Any) -> usm_array | None:
    return _aligned_alloc("host", arguments)


@public
def aligned_alloc_shared(*arguments: Any) -> usm_array | None:
    return _aligned_alloc("shared", arguments)


def _with_kind(arguments: tuple[Any, ...], kind: usm.alloc | None) -> tuple[str, tuple[Any, ...]]:
    kinds = [each for each in (*arguments, kind) if isinstance(each, usm.alloc)]
    if len(kinds) != 1 or kinds[0] is usm.alloc.unknown:
        raise exception(errc.invalid, "expected one of sycl.usm.alloc.host, device and shared")
    return kinds[0], tuple(each for each in arguments if each is not kinds[0])


@public
def malloc(*arguments: Any, kind: usm.alloc | None = None) -> usm_array:
    """As the other allocation functions, with a `usm.alloc` after the queue."""
    return _malloc(*_with_kind(arguments, kind))


@public
def aligned_alloc(*arguments: Any, kind: usm.alloc | None = None) -> usm_array | None:
    return _aligned_alloc(*_with_kind(arguments, kind))


@public
def from_usm(array: Any, owner: queue | context) -> usm_array:
    """The memory of a dpctl, dpnp or CuPy array, without a copy."""
    found = _context_of(owner)
    with scheduler.lock:
        allocation = found._device._backend.adopt(array, calling_site())
    allocation.owner = found
    return usm_array(allocation, allocation.shape)


def allocation_of(pointer: Any) -> Allocation | None:
    """The USM that an array, or a pointer into one, refers to."""
    array = getattr(pointer, "array", pointer)
    storage = array.storage if isinstance(array, Array) else None
    return storage if isinstance(storage, Allocation) and isinstance(storage.owner, context) else None


@public
def free(pointer: Any, owner: queue | context) -> None:
    """NumPy views of the memory stay safe to touch."""
    found, allocation = _context_of(owner), allocation_of(pointer)
    if pointer is None:
        return
    faults.raise_pending()
    if allocation is None or getattr(pointer, "position", 0) != 0:
        raise host_fault(Fault.invalid_access, "free is given something that no allocation function returned")
    if allocation.freed_at is not None:
        raise host_fault(Fault.invalid_access, f"this memory was already freed at {allocation.freed_at}")
    if allocation.owner is not found:
        raise host_fault(Fault.invalid_access, f"this memory was allocated at {allocation.site} in another context")
    with scheduler.lock:
        found._device._backend.note_free(allocation)
        allocation.freed_at = calling_site()


@public
def get_pointer_type(pointer: Any, owner: context) -> usm.alloc:
    allocation = allocation_of(pointer)
    if allocation is None or allocation.freed_at is not None or allocation.owner is not _context_of(owner):
        return usm.alloc.unknown
    return usm.alloc(allocation.kind)


@public
def get_pointer_device(pointer: Any, owner: context) -> device:
    if get_pointer_type(pointer, owner) is usm.alloc.unknown:
        raise exception(errc.invalid, "the pointer is not into a live USM allocation of this context")
    return _context_of(owner)._device
