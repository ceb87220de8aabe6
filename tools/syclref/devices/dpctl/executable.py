"""Building SPIR-V with a driver, and launching it through dpctl."""

from __future__ import annotations

from ctypes import c_int64
from math import prod
from typing import TYPE_CHECKING, Any

import dpctl
import dpctl.program

from syclref.codegen.offload import LOCAL_ALIGNMENT, Geometry
from syclref.codegen.spirv import RECIPROCAL_BITS, SpirvEmitter
from syclref.devices.base import KernelTraits
from syclref.devices.offload.executable import Launcher, OffloadExecutable
from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel

if TYPE_CHECKING:
    from syclref.devices.dpctl.device import DpctlDevice

__tracebackhide__ = True

# Without these a driver may give a float's quotient and root some ulps away from NumPy's.
BUILD_OPTIONS = {
    "opencl": "-cl-fp32-correctly-rounded-divide-sqrt",
    "level_zero": "-ze-fp32-correctly-rounded-divide-sqrt",
}


class DpctlExecutable(OffloadExecutable):
    target = SpirvEmitter

    def __init__(self, device: DpctlDevice, kernel: Kernel) -> None:
        self.device = device
        super().__init__(device, kernel)

    def load(self, variant: Kernel, small_launch: bool, earlier: KernelTraits | None) -> KernelTraits:
        emitter = SpirvEmitter(variant, self.signature, small_launch)
        program, queue = emitter.compile(opt=2), self.device.sycl_queue
        try:
            built = dpctl.program.create_program_from_spirv(queue, program.binary, BUILD_OPTIONS[queue.backend.name])
        except dpctl.program.SyclProgramCompilationError:
            raise exception(errc.build, f"the driver of {self.device.name} cannot build {variant.name}") from None
        self._built, self._entry = built, built.get_sycl_kernel(program.entry)
        self._settings, self._flat = program.settings, emitter.flat
        entry = self._entry
        return KernelTraits(
            work_group_size=entry.work_group_size,
            preferred_work_group_size_multiple=entry.preferred_work_group_size_multiple,
            private_mem_size=entry.private_mem_size,
            max_num_sub_groups=entry.max_num_sub_groups,
            max_sub_group_size=entry.max_sub_group_size,
            local_static_mem_used=self.static_local_bytes,
        )

    def launcher(self, geometry: Geometry, local_bytes: int) -> Launcher:
        global_range, local_range = list(geometry.global_range), list(geometry.local_range)
        if self._flat and local_range:
            geometry = geometry._replace(
                local_reciprocal=tuple(-(-(2**RECIPROCAL_BITS) // size) for size in local_range)
            )
            groups = [whole // part for whole, part in zip(global_range, local_range, strict=True)]
            local_range = [1] * (len(groups) - 1) + [prod(local_range)]
            global_range = [count * size for count, size in zip(groups, local_range, strict=True)]
        rest: list[Any] = [c_int64(word) for word in geometry.words(self._settings)]
        if local_bytes:
            rest.append(dpctl.LocalAccessor(f"u{LOCAL_ALIGNMENT}", (local_bytes // LOCAL_ALIGNMENT,)))
        submit, entry = self.device.submit, self._entry

        def launch(memories: list[Any], words: list[int]) -> None:
            arguments = [*[allocation.memory for allocation in memories], *map(c_int64, words), *rest]
            submit(entry, arguments, global_range, local_range or None)

        return launch
