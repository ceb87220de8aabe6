"""Loading PTX with the CUDA driver, and launching it."""

from __future__ import annotations

import ctypes
import struct
from typing import TYPE_CHECKING, Any

from cuda.bindings import driver

from syclref.codegen.offload import Geometry
from syclref.codegen.ptx import WARP_SIZE, PtxEmitter
from syclref.devices.base import KernelTraits
from syclref.devices.offload.executable import Launcher, OffloadExecutable
from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel

if TYPE_CHECKING:
    from syclref.devices.cuda.device import CudaDevice

__tracebackhide__ = True

_LOG_BYTES = 1024
_RANGE_BLOCK = 256  # the work-items in a block of a launch that names no work-group size


class CudaExecutable(OffloadExecutable):
    target = PtxEmitter

    def __init__(self, device: CudaDevice, kernel: Kernel) -> None:
        self.device = device
        super().__init__(device, kernel)

    def load(self, variant: Kernel, small_launch: bool, earlier: KernelTraits | None) -> KernelTraits:
        device = self.device
        if self.static_local_bytes > device.traits.local_mem_size:
            # The driver would refuse to build it. It is for the launch to refuse, with the amounts.
            size = device.traits.max_work_group_size
            return KernelTraits(size, WARP_SIZE, 0, size // WARP_SIZE, WARP_SIZE, self.static_local_bytes)
        program = PtxEmitter(variant, self.signature, small_launch, earlier and earlier.work_group_size).compile(opt=2)
        module = self._load_module(program.binary)
        self._function = device.call(driver.cuModuleGetFunction, module, program.entry.encode())
        self._settings = program.settings
        size, static = self._attribute("MAX_THREADS_PER_BLOCK"), self._attribute("SHARED_SIZE_BYTES")
        if self.signature.local_memory:
            # The driver pads between the two kinds, and needs leave to go past its usual limit by that much.
            limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            room = device.attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN") - static
            device.call(driver.cuFuncSetAttribute, self._function, limit, min(room, device.traits.local_mem_size))
        private = self._attribute("LOCAL_SIZE_BYTES")
        return KernelTraits(size, min(size, WARP_SIZE), private, -(-size // WARP_SIZE), WARP_SIZE, static)

    def _load_module(self, ptx: bytes) -> Any:
        device, log = self.device, bytearray(_LOG_BYTES)
        options = [
            driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER,
            driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ]
        status, module = device.attempt(driver.cuModuleLoadDataEx, ptx + b"\0", len(options), options, [log, len(log)])
        if status == driver.CUresult.CUDA_ERROR_INVALID_PTX:
            reason = log.partition(b"\0")[0].decode(errors="replace")
            raise exception(errc.build, f"the driver of {device.name} cannot build '{self.kernel.name}':\n{reason}")
        if status:
            raise device.failure(status)
        device.release_with(self, driver.cuModuleUnload, module)
        return module

    def _attribute(self, name: str) -> int:
        attribute = getattr(driver.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
        return int(self.device.call(driver.cuFuncGetAttribute, attribute, self._function))

    def block_for(self, global_range: tuple[int, ...]) -> tuple[int, ...]:
        """Rows as long as they can be, since neighbours in a row usually touch neighbouring memory."""
        room = min(self.traits.work_group_size, _RANGE_BLOCK)
        block: list[int] = []
        for extent, limit in zip(global_range[::-1], self.device.traits.max_work_item_sizes[::-1], strict=False):
            block.insert(0, min(1 << (extent - 1).bit_length(), room, limit))
            room //= block[0]
        return tuple(block)

    def largest_grid(self, local_range: tuple[int, ...], group_range: tuple[int, ...]) -> tuple[int, ...]:
        return self.device.largest_grid[-len(group_range) :]

    def launcher(self, pieces: list[Geometry], local_bytes: int) -> Launcher:
        """The driver takes the address of each word, and has copied them all when the launch returns."""
        count = len(self.signature.global_memory) + len(self.signature.scalars) + len(self._settings)
        pack, packed = struct.Struct(f"{count}q").pack_into, (ctypes.c_int64 * (2 * count))()
        first = ctypes.addressof(packed)
        packed[count:] = list(range(first, first + 8 * count, 8))  # The addresses follow the words.
        device, function = self.device, self._function
        common = (local_bytes, device.stream, count and first + 8 * count, 0)
        launches = [
            (piece.words(self._settings), (function, *_xyz(piece.grid), *_xyz(piece.local_range), *common))
            for piece in pieces
        ]

        def launch(memories: list[Any], words: list[int]) -> None:
            for settings, arguments in launches:
                pack(packed, 0, *[memory.address for memory in memories], *words, *settings)
                # The context is nearly always current already, and a launch that fails has no effect.
                if driver.cuLaunchKernel(*arguments)[0]:
                    device.call(driver.cuLaunchKernel, *arguments)

        return launch


def _xyz(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return (*sizes[::-1], 1, 1)[:3]
