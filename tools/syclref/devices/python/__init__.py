"""The `python` device: CPython runs the kernel function itself. It is the oracle for the compiler."""

from __future__ import annotations

import platform

import numpy as np

from syclref.devices import pages
from syclref.devices.base import Device, Executable, Invocation, KernelTraits, Traits
from syclref.devices.host import HostDevice
from syclref.devices.python.launch import run_launch
from syclref.errors import DeviceUnavailable
from syclref.ir.nodes import Kernel
from syclref.ir.types import address_space

__tracebackhide__ = True

DEFAULT_SUB_GROUP_SIZE = 16


def device_names() -> list[str]:
    return ["python"]


def open_device(option: str | None) -> Device:
    if option is not None:
        raise DeviceUnavailable(f"there is no device python:{option}", "The python device takes no option")
    return PythonDevice()


class PythonDevice(HostDevice):
    name = "python"
    runs_python = True

    def __init__(self) -> None:
        usm = {f"usm_{kind}_allocations" for kind in ("device", "host", "shared", "atomic_host", "atomic_shared")}
        self.traits = Traits(
            hardware="CPython interpreter",
            vendor="syclref",
            driver=f"Python {platform.python_version()}, NumPy {np.__version__}",
            device_type="cpu",
            aspects=frozenset(
                {"cpu", "emulated", "host_debuggable", "fp16", "fp64", "atomic64", "queue_profiling"} | usm
            ),
            max_compute_units=1,
            max_work_group_size=1024,
            max_work_item_sizes=(1024, 1024, 1024),
            sub_group_sizes=(1, 4, 8, 16, 32, 64),
            local_mem_size=64 * 1024,
            global_mem_size=pages.memory_size(),
            max_mem_alloc_size=pages.memory_size(),
        )

    def build(self, kernel: Kernel) -> Executable:
        return PythonExecutable(kernel, self.traits)


class PythonExecutable(Executable):
    """The IR is not run. It answers queries, and gives reports the kernel's names for its memory."""

    def __init__(self, kernel: Kernel, device: Traits) -> None:
        self._kernel = kernel
        self._device = device
        self._sub_group_size = kernel.launch.sub_group_size or DEFAULT_SUB_GROUP_SIZE

    @property
    def traits(self) -> KernelTraits:
        private = (memory for memory in self._kernel.static_memory if memory.space is address_space.private_space)
        return KernelTraits(
            work_group_size=self._device.max_work_group_size,
            preferred_work_group_size_multiple=self._sub_group_size,
            private_mem_size=sum(memory.nbytes for memory in private),
            max_num_sub_groups=-(-self._device.max_work_group_size // self._sub_group_size),
            max_sub_group_size=self._sub_group_size,
            local_static_mem_used=self._kernel.static_local_bytes,
        )

    def run(self, invocation: Invocation) -> None:
        run_launch(self._kernel, invocation, self._sub_group_size)
