"""A kernel that a driver runs: which variant of it a launch needs, and the words that the launch passes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from syclref.codegen.offload import LOCAL_ALIGNMENT, Geometry, OffloadEmitter, Signature
from syclref.devices.base import Executable, Invocation, KernelTraits
from syclref.devices.offload.messages import LOG
from syclref.devices.offload.variants import SMALL, Assumptions, remove_checks, specialised
from syclref.ir.nodes import Kernel, Op
from syclref.ir.types import U64, Storage

if TYPE_CHECKING:
    from syclref.devices.offload.device import OffloadDevice

__tracebackhide__ = True


class OffloadExecutable(Executable):
    target: ClassVar[type[OffloadEmitter]]

    def __init__(self, device: OffloadDevice, kernel: Kernel) -> None:
        remove_checks(kernel, device.messages)
        self.kernel = kernel
        self.signature = Signature.of(kernel)
        self.static_local_bytes = _aligned(kernel.static_local_bytes)
        self._device = device
        self._logs = LOG in kernel.parameters
        self._readers = [_word_reader(scalar) for scalar in self.signature.scalars]
        self._traits: KernelTraits | None = None
        self._assume(Assumptions.hopeful(kernel))

    @abstractmethod
    def load(self, variant: Kernel, small_launch: bool, earlier: KernelTraits | None) -> KernelTraits:
        """Compile the variant, and run it from now on. The traits of an earlier one have been given out."""

    @abstractmethod
    def geometry(self, invocation: Invocation, local_offsets: tuple[int, ...]) -> tuple[Geometry, bool]:
        """The launch, and whether the hardware can make it in one piece."""

    @abstractmethod
    def launch(self, memories: list[Any], words: list[int], geometry: Geometry, local_bytes: int) -> None: ...

    @property
    def traits(self) -> KernelTraits:
        assert self._traits is not None
        return self._traits

    def _assume(self, assumptions: Assumptions) -> None:
        variant = specialised(self.kernel, assumptions, self.target.prefers_int32)
        traits = self.load(variant, assumptions.small_launch, self._traits)
        self._traits = self._traits or traits
        self._assumptions = assumptions
        self._small_words = [i for i, op in enumerate(self.signature.scalars) if op in assumptions.small_arguments]

    def run(self, invocation: Invocation) -> None:
        captured = (*invocation.captured, self._device.log()) if self._logs else invocation.captured
        memories = [memory.value(captured) for memory in self.signature.global_memory]
        words = [read(captured) for read in self._readers]
        offsets, local_bytes = self._lay_out_local_memory(captured) if self.signature.local_memory else ((), 0)
        geometry, whole = self.geometry(invocation, offsets)
        small_launch = self._assumptions.small_launch and whole and max(invocation.global_range) <= SMALL
        large = [self.signature.scalars[i] for i in self._small_words if not 0 <= words[i] < SMALL]
        if large or small_launch != self._assumptions.small_launch:
            self._device.drain()  # The variant that is replaced may still be running.
            self._assume(Assumptions(small_launch, self._assumptions.small_arguments.difference(large)))
        self.launch(memories, words, geometry, local_bytes)
        self._device.keep((self, memories))

    def _lay_out_local_memory(self, captured: Sequence[Any]) -> tuple[tuple[int, ...], int]:
        """One accessor that is captured twice is one array."""
        offsets: dict[Storage, int] = {}
        end = 0
        storages = [memory.value(captured) for memory in self.signature.local_memory]
        for storage in storages:
            if storage not in offsets:
                offsets[storage] = end
                end += storage.nbytes
        return tuple(offsets[storage] for storage in storages), _aligned(max(end, 1))


def _aligned(size: int) -> int:
    return size + -size % LOCAL_ALIGNMENT


def _word_reader(scalar: Op) -> Callable[[Sequence[Any]], int]:
    """From the captured values to the parameter's bits, as an int64."""
    value, dtype = scalar.detail.value, scalar.type
    if dtype.kind != "f" and dtype != U64:
        return lambda captured: int(value(captured))
    # A NumPy float that has the parameter's type never passes through a Python float, which would change a NaN.
    cast = dtype.type
    return lambda captured: int.from_bytes(memoryview(cast(value(captured))), "little", signed=True)
