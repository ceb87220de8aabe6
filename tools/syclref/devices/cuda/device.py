"""Memory and commands on one GPU, through the CUDA driver."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from cuda.bindings import driver

from syclref.codegen.ptx import COMPUTE_CAPABILITY, WARP_SIZE
from syclref.devices.base import Allocation, AllocationKind, Executable, Span, Traits
from syclref.devices.cuda.executable import CudaExecutable
from syclref.devices.offload.device import (
    Bytes,
    OffloadAllocation,
    OffloadDevice,
    describe_array,
    foreign_interface,
    length,
)
from syclref.errors import DeviceUnavailable, errc, exception
from syclref.ir.nodes import Kernel
from syclref.ir.types import DType
from syclref.sites import Site

__tracebackhide__ = True

_FIGURES: dict[str, int | str] = {  # The same on every CUDA device.
    "vendor_id": 0x10DE,
    "local_mem_type": "local",
    "global_mem_cache_type": "read_write",
    "global_mem_cache_line_size": 128,
}
_PROTOCOL = "__cuda_array_interface__"
_ASPECTS = frozenset(
    {"gpu", "fp16", "fp64", "atomic64", "queue_profiling"} | {f"usm_{kind}_allocations" for kind in AllocationKind}
)


class CudaAllocation(OffloadAllocation):
    device: CudaDevice

    def export(self, protocol: str, shape: tuple[int, ...], dtype: DType) -> Any:
        if protocol != _PROTOCOL:
            return super().export(protocol, shape, dtype)
        self.device.drain()
        self.is_exported = True
        address, read_only = self.address if prod(shape) else 0, False
        return {**describe_array(shape, dtype), "data": (address, read_only), "version": 3, "stream": None}


class CudaDevice(OffloadDevice):
    """It shares the primary context with CuPy and PyTorch, and its stream is ordered with their default one."""

    def __init__(self, ordinal: int) -> None:
        super().__init__()
        self.name = f"cuda:{ordinal}"
        self._ordinal = ordinal
        self._handle = driver.cuDeviceGet(ordinal)[1]
        hardware = driver.cuDeviceGetName(256, self._handle)[1].partition(b"\0")[0].decode()
        if (
            self.attribute("COMPUTE_CAPABILITY_MAJOR"),
            self.attribute("COMPUTE_CAPABILITY_MINOR"),
        ) < COMPUTE_CAPABILITY:
            raise DeviceUnavailable(f"{hardware} is too old", "Use a GPU of compute capability 7.5 or later")
        status, self._context = driver.cuDevicePrimaryCtxRetain(self._handle)
        if status:
            raise DeviceUnavailable(f"{hardware} cannot be used ({status.name})", "See what `nvidia-smi` says of it")
        self.stream = self.call(driver.cuStreamCreate, 0)
        version, memory = self.call(driver.cuDriverGetVersion), self.call(driver.cuDeviceTotalMem, self._handle)
        x, y, z = (self.attribute(f"MAX_BLOCK_DIM_{axis}") for axis in "XYZ")
        self.traits = Traits(
            hardware=hardware,
            vendor="NVIDIA Corporation",
            driver=f"CUDA {version // 1000}.{version % 1000 // 10}",
            device_type="gpu",
            aspects=_ASPECTS,
            max_compute_units=self.attribute("MULTIPROCESSOR_COUNT"),
            max_work_group_size=self.attribute("MAX_THREADS_PER_BLOCK"),
            max_work_item_sizes=(z, y, x),
            sub_group_sizes=(WARP_SIZE,),
            local_mem_size=self.attribute("MAX_SHARED_MEMORY_PER_BLOCK"),
            global_mem_size=memory,
            max_mem_alloc_size=memory,
        )
        self.largest_grid = tuple(self.attribute(f"MAX_GRID_DIM_{axis}") for axis in "ZYX")

    def attribute(self, name: str) -> int:
        attribute = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(driver.cuDeviceGetAttribute(attribute, self._handle)[1])

    def figure(self, descriptor: str) -> int | str | None:
        if "_vector_width_" in descriptor:
            return 1  # Each thread computes on scalars.
        if descriptor == "max_clock_frequency":
            return self.attribute("CLOCK_RATE") // 1000
        if descriptor == "global_mem_cache_size":
            return self.attribute("L2_CACHE_SIZE")
        if descriptor == "error_correction_support":
            return self.attribute("ECC_ENABLED")
        return _FIGURES.get(descriptor)

    def attempt(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The driver's status and results. A thread's context is also what tells CuPy and PyTorch which GPU to use."""
        earlier = driver.cuCtxGetCurrent()[1]
        driver.cuCtxSetCurrent(self._context)
        try:
            return function(*arguments)
        finally:
            if earlier is not None and int(earlier):
                driver.cuCtxSetCurrent(earlier)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        outcome = self.attempt(function, *arguments)
        if outcome[0]:
            raise self.failure(outcome[0])
        return outcome[-1]

    def failure(self, status: Any) -> exception:
        message = f"{self.name} reports {status.name}: {driver.cuGetErrorString(status)[1].decode()}"
        # After a fault in a kernel, the driver answers every call in this process with the same error.
        self.poisoned = bool(self.attempt(driver.cuCtxSynchronize)[0])
        if self.poisoned:
            message += ". This process can no longer use the GPU. The reference device can name the line at fault"
        return exception(errc.runtime, message)

    def build(self, kernel: Kernel) -> Executable:
        return CudaExecutable(self, kernel)

    def try_allocate(self, dtype: DType, shape: tuple[int, ...], kind: AllocationKind, site: Site) -> Allocation | None:
        """Shared memory is pinned host memory, which host and GPU may use at once on every operating system."""
        allocation = CudaAllocation(dtype, shape, kind, site)
        size = max(allocation.nbytes, 1)
        if kind is AllocationKind.device:
            status, address = self.attempt(driver.cuMemAlloc, size)
        else:
            status, address = self.attempt(driver.cuMemHostAlloc, size, driver.CU_MEMHOSTALLOC_DEVICEMAP)
        if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            return None
        if status:
            raise self.failure(status)
        allocation.device, allocation.address = self, int(address)
        if kind is AllocationKind.device:
            allocation.memory = ctypes.c_void_p(allocation.address)
            self.release_with(allocation.memory, driver.cuMemFree, address)
        else:
            allocation.memory = (ctypes.c_uint8 * size).from_address(allocation.address)
            allocation.host_bytes = np.frombuffer(memoryview(allocation.memory), np.uint8, allocation.nbytes)
            self.release_with(allocation.memory, driver.cuMemFreeHost, address)
        return allocation

    def release_with(self, owner: object, release: Callable[..., Any], resource: Any) -> None:
        """At exit the driver releases all by itself, and only once no Python code can use it."""
        weakref.finalize(owner, self.attempt, release, resource).atexit = False

    def adopt(self, array: Any, site: Site) -> Allocation:
        interface, dtype = foreign_interface(array, _PROTOCOL, site, stride_unit_is_element=False)
        address, read_only = interface["data"]
        if read_only:
            raise exception(errc.invalid, f"{site}: the array is read-only, and a kernel could write to it")
        which = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
        if address and self.call(driver.cuPointerGetAttribute, which, address) != self._ordinal:
            raise exception(errc.invalid, f"{site}: the array is on another GPU than this queue")
        self.call(driver.cuCtxSynchronize)  # Its library may be writing to it on a stream of its own.
        allocation = CudaAllocation(dtype, tuple(interface["shape"]), AllocationKind.device, site)
        allocation.device, allocation.address, allocation.memory = self, address, array
        return allocation

    def start_copy(self, target: Bytes, source: Bytes) -> None:
        self.call(driver.cuMemcpyAsync, _address(target), _address(source), length(source), self.stream)

    def wait(self) -> None:
        if status := driver.cuStreamSynchronize(self.stream)[0]:
            raise self.failure(status)


def _address(memory: Bytes) -> int:
    return memory.allocation.address + memory.start if isinstance(memory, Span) else memory.ctypes.data
