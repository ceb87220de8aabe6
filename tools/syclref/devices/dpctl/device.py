"""Memory and commands on the `dpctl.SyclQueue`s of one context and device."""

from __future__ import annotations

import atexit
import sys
from collections.abc import Callable
from enum import Enum
from math import prod
from types import SimpleNamespace
from typing import Any

import dpctl
import dpctl.memory
import numpy as np

from syclref.devices.base import ALIGNMENT, Allocation, AllocationKind, Executable, Span, Traits
from syclref.devices.dpctl.executable import DpctlExecutable
from syclref.devices.offload.device import (
    Bytes,
    OffloadAllocation,
    OffloadDevice,
    describe_array,
    foreign_interface,
    length,
)
from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel
from syclref.ir.types import DType
from syclref.sites import Site

__tracebackhide__ = True

_PCI_VENDORS = {"Intel": 0x8086, "NVIDIA": 0x10DE}
_PROTOCOL = "__sycl_usm_array_interface__"
_BYTE = np.dtype(np.uint8)
_MEMORY_TYPES = {
    AllocationKind.host: dpctl.memory.MemoryUSMHost,
    AllocationKind.device: dpctl.memory.MemoryUSMDevice,
    AllocationKind.shared: dpctl.memory.MemoryUSMShared,
}
_ASPECTS = (
    *("cpu", "gpu", "accelerator", "custom", "emulated", "fp16", "fp64", "atomic64", "queue_profiling"),
    *(f"usm_{kind}_allocations" for kind in ("device", "host", "shared", "atomic_host", "atomic_shared")),
)


class UsmAllocation(OffloadAllocation):
    def __init__(self, device: DpctlDevice, memory: Any, dtype: DType, shape: tuple[int, ...], site: Site) -> None:
        super().__init__(dtype, shape, AllocationKind(memory.get_usm_type()), site)
        self.device = device
        self.memory, self._sycl_queue = memory, memory.sycl_queue
        self.address = memory.__sycl_usm_array_interface__["data"][0]
        if self.kind is not AllocationKind.device:
            self.host_bytes = np.frombuffer(memory, np.uint8, self.nbytes)

    def export(self, protocol: str, shape: tuple[int, ...], dtype: DType) -> Any:
        """dpnp copies what has only the common protocol. It shares an array that has its own, on the same queue."""
        if protocol == "sycl_queue":
            return self._sycl_queue
        dpnp = sys.modules.get("dpnp") if protocol == "__usm_ndarray__" and self.freed_at is None else None
        if protocol != _PROTOCOL and dpnp is None:
            return super().export(protocol, shape, dtype)
        self.device.drain()
        self.device.shares_memory = self.is_exported = True
        if dpnp:
            return dpnp.tensor.usm_ndarray(shape, dtype, buffer=self.memory)
        return self._interface(0, shape, dtype)

    def _interface(self, offset: int, shape: tuple[int, ...], dtype: DType) -> dict[str, Any]:
        read_only, queue = False, self._sycl_queue
        return {
            **describe_array(shape, dtype),
            "data": (self.address + offset, read_only),
            "version": 1,
            "syclobj": queue,
        }

    def part(self, start: int, stop: int, *, exactly: bool = False) -> Any:
        """dpctl takes no address, only memory objects. A new one is slow to make, and a copy can do with a longer."""
        if start == 0 and (stop == self.nbytes or not exactly):
            return self.memory
        return dpctl.memory.as_usm_memory(
            SimpleNamespace(**{_PROTOCOL: self._interface(start, (stop - start,), _BYTE)})
        )


class DpctlDevice(OffloadDevice):
    def __init__(self, sycl_queue: Any) -> None:
        super().__init__()
        self.default_queue = self.sycl_queue = sycl_queue  # The second gets the commands and the allocations.
        self.shares_memory = False
        self._latest: list[Any] = []
        device = sycl_queue.sycl_device
        self.name = f"dpctl:{(device.parent_device or device).filter_string}"
        self.traits = Traits(
            hardware=device.name.strip(),
            vendor=device.vendor,
            driver=f"{device.sycl_platform.name} {device.driver_version}, dpctl {dpctl.__version__}",
            device_type=device.device_type.name,
            aspects=frozenset(name for name in _ASPECTS if getattr(device, f"has_aspect_{name}")),
            max_compute_units=device.max_compute_units,
            max_work_group_size=device.max_work_group_size,
            max_work_item_sizes=device.max_work_item_sizes3d,
            sub_group_sizes=tuple(sorted(device.sub_group_sizes)),
            local_mem_size=device.local_mem_size,
            global_mem_size=device.global_mem_size,
            max_mem_alloc_size=device.max_mem_alloc_size,
        )
        atexit.register(self.drain)

    def through[Result](self, sycl_queue: Any, work: Callable[..., Result], *arguments: Any) -> Result:
        """Do some work with another queue. Its commands still follow the device's earlier ones."""
        before, self.sycl_queue = self.sycl_queue, sycl_queue
        try:
            return work(*arguments)
        finally:
            self.sycl_queue = before

    def figure(self, descriptor: str) -> int | str | None:
        """dpctl asks the driver for all but the vendor's id and the type of local memory."""
        if descriptor == "vendor_id":
            return next((number for name, number in _PCI_VENDORS.items() if name in self.traits.vendor), None)
        if descriptor == "local_mem_type":
            return {"cpu": "global", "gpu": "local"}.get(self.traits.device_type)
        answer = getattr(self.sycl_queue.sycl_device, descriptor, None)
        return answer.name if isinstance(answer, Enum) else answer

    def build(self, kernel: Kernel) -> Executable:
        return DpctlExecutable(self, kernel)

    def try_allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation | None:
        if f"usm_{kind}_allocations" not in self.traits.aspects:
            raise exception(errc.feature_not_supported, f"{site}: {self.name} has no {kind} USM")
        try:
            memory = _MEMORY_TYPES[kind](
                max(prod(shape) * dtype.itemsize, 1), alignment=ALIGNMENT, queue=self.sycl_queue
            )
        except dpctl.memory.USMAllocationError:
            return None
        return UsmAllocation(self, memory, dtype, shape, site)

    def adopt(self, array: Any, site: Site) -> Allocation:
        interface, dtype = foreign_interface(array, _PROTOCOL, site, stride_unit_is_element=True)
        shape = tuple(interface["shape"])
        # dpctl's own memory objects are always writable, yet set the flag that the protocol calls read-only.
        if interface["data"][1] and not isinstance(array, tuple(_MEMORY_TYPES.values())):
            raise exception(errc.invalid, f"{site}: the array is read-only, and a kernel could write to it")
        if not prod(shape):
            return self.allocate(dtype, shape, AllocationKind.device, site)
        memory = dpctl.memory.as_usm_memory(array)
        if memory.sycl_context != self.sycl_queue.sycl_context or memory.sycl_device != self.sycl_queue.sycl_device:
            raise exception(errc.invalid, f"{site}: the array belongs to another context or device than this queue")
        memory.sycl_queue.wait()
        self.shares_memory = True
        return UsmAllocation(self, memory, dtype, shape, site)

    def start_copy(self, target: Bytes, source: Bytes) -> None:
        event = self.sycl_queue.memcpy_async(_operand(target), _operand(source), length(source), self._earlier())
        self._note(event)

    def _fill(self, target: Span, pattern: bytes) -> None:
        """dpctl can set every byte to one value, and waits for no event before it does."""
        if len(set(pattern)) > 1 or not length(target):
            super()._fill(target, pattern)
            return
        for event in self._earlier():
            event.wait()
        assert isinstance(target.allocation, UsmAllocation)
        target.allocation.part(target.start, target.stop, exactly=True).memset(pattern[0])

    def submit(self, kernel: Any, arguments: list[Any], global_range: list[int], local_range: list[int] | None) -> None:
        try:
            event = self.sycl_queue.submit_async(kernel, arguments, global_range, local_range, self._earlier())
        except dpctl.SyclKernelSubmitError:
            raise exception(errc.runtime, f"the driver of {self.name} refused to launch the kernel") from None
        self._note(event)

    def _earlier(self) -> list[Any]:
        """Each command waits for the one before, whether or not the queue is in order.

        dpnp returns before its work is done, so once memory is shared, barriers order ours with all that is queued.
        """
        return [self.sycl_queue.submit_barrier(), *self._latest] if self.shares_memory else self._latest

    def _note(self, event: Any) -> None:
        self._latest = [event, self.sycl_queue.submit_barrier([event])] if self.shares_memory else [event]

    def wait(self) -> None:
        for event in self._latest:
            event.wait()
        self._latest = []


def _operand(memory: Bytes) -> Any:
    if not isinstance(memory, Span):
        return memory
    assert isinstance(memory.allocation, UsmAllocation)
    return memory.allocation.part(memory.start, memory.stop)
