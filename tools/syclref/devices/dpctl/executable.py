"""Building SPIR-V with a driver, and launching it through dpctl."""

from __future__ import annotations

import operator
from ctypes import c_int64
from math import prod
from typing import TYPE_CHECKING, Any

import dpctl
import dpctl.program

from syclref.codegen.offload import LOCAL_ALIGNMENT, Geometry
from syclref.codegen.spirv import SpirvEmitter
from syclref.devices.base import KernelTraits
from syclref.devices.offload.executable import Launcher, OffloadExecutable
from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel
from syclref.ir.types import LaunchKind

if TYPE_CHECKING:
    from syclref.devices.dpctl.device import DpctlDevice

__tracebackhide__ = True

_MOST_WORK_ITEMS = 2**31 - 1  # dpctl is built to refuse a launch whose size does not fit an int.
# Without these a driver may give a float's quotient and root some ulps away from NumPy's.
_BUILD_OPTIONS = {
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
            built = dpctl.program.create_program_from_spirv(queue, program.binary, _BUILD_OPTIONS[queue.backend.name])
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

    def block_for(self, global_range: tuple[int, ...]) -> tuple[int, ...]:
        """The driver chooses, so pieces are counted in work-items."""
        return (1,) * len(global_range)

    def largest_grid(self, local_range: tuple[int, ...], group_range: tuple[int, ...]) -> tuple[int, ...]:
        room = _MOST_WORK_ITEMS // prod(local_range)
        grid: list[int] = []
        for count in reversed(group_range):
            grid.insert(0, count if count <= room else 1 << room.bit_length() - 1)
            room //= grid[0]
        return tuple(grid)

    def launcher(self, pieces: list[Geometry], local_bytes: int) -> Launcher:
        block = list(pieces[0].local_range)
        if self._flat:
            block = [1] * (len(block) - 1) + [prod(block)]
        local_range = block if self.kernel.launch.kind is LaunchKind.nd_range else None
        words_of_local = local_bytes // LOCAL_ALIGNMENT
        arena = [dpctl.LocalAccessor(f"u{LOCAL_ALIGNMENT}", (words_of_local,))] if local_bytes else []
        launches = [
            ([*map(c_int64, piece.words(self._settings)), *arena], list(map(operator.mul, piece.grid, block)))
            for piece in pieces
        ]
        submit, entry = self.device.submit, self._entry

        def launch(memories: list[Any], words: list[int]) -> None:
            arguments = [*[allocation.memory for allocation in memories], *map(c_int64, words)]
            for rest, global_range in launches:
                submit(entry, arguments + rest, global_range, local_range)

        return launch
