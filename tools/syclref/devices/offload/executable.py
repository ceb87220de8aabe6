"""A kernel that a driver runs: which variant of it a launch needs, and the words that the launch passes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from itertools import product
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

type Launcher = Callable[[list[Any], list[int]], None]  # takes the global allocations and the scalars' words
type _Layout = tuple[tuple[int, ...], int]  # the local accessors' offsets, and their total size
type _Shape = tuple[tuple[int, ...], tuple[int, ...] | None, _Layout]

_NO_LOCAL_MEMORY: _Layout = ((), 0)
_MOST_LAUNCHERS = 64


class OffloadExecutable(Executable):
    target: ClassVar[type[OffloadEmitter]]

    def __init__(self, device: OffloadDevice, kernel: Kernel) -> None:
        remove_checks(kernel, device.messages)
        self.kernel = kernel
        self.signature = Signature.of(kernel)
        self.static_local_bytes = _aligned(kernel.static_local_bytes)
        self._device = device
        self._logs = LOG in kernel.parameters
        self._global_slots: list[Any] = [memory.slot for memory in self.signature.global_memory]
        self._readers = [_word_reader(scalar) for scalar in self.signature.scalars]
        self._traits: KernelTraits | None = None
        self._assume(Assumptions.hopeful(kernel))

    @abstractmethod
    def load(self, variant: Kernel, small_launch: bool, earlier: KernelTraits | None) -> KernelTraits:
        """Compile the variant, and run it from now on. The traits of an earlier one have been given out."""

    @abstractmethod
    def block_for(self, global_range: tuple[int, ...]) -> tuple[int, ...]:
        """The work-group size of a launch that names none."""

    @abstractmethod
    def largest_grid(self, local_range: tuple[int, ...], group_range: tuple[int, ...]) -> tuple[int, ...]:
        """How many of these work-groups the driver takes in one launch."""

    @abstractmethod
    def launcher(self, pieces: list[Geometry], local_bytes: int) -> Launcher:
        """Work out, once, all that is the same in each launch of this shape."""

    @property
    def traits(self) -> KernelTraits:
        assert self._traits is not None
        return self._traits

    def _assume(self, assumptions: Assumptions) -> None:
        if self._traits:
            self._device.drain()  # The variant that is replaced may still be running.
        self._launchers: dict[_Shape, Launcher] = {}
        variant = specialised(self.kernel, assumptions, self.target.prefers_int32)
        traits = self.load(variant, assumptions.small_launch, self._traits)
        self._traits = self._traits or traits
        self._assumptions = assumptions
        self._small_words = [i for i, op in enumerate(self.signature.scalars) if op in assumptions.small_arguments]

    def run(self, invocation: Invocation) -> None:
        captured = (*invocation.captured, self._device.log()) if self._logs else invocation.captured
        memories = [captured[slot] for slot in self._global_slots]
        words = [read(captured) for read in self._readers]
        for index in self._small_words:
            if not 0 <= words[index] < SMALL:
                self._assume(self._assumptions.kept_by(captured))
                break
        layout = self._lay_out_local_memory(captured) if self.signature.local_memory else _NO_LOCAL_MEMORY
        shape = invocation.global_range, invocation.local_range, layout
        (self._launchers.get(shape) or self._add_launcher(shape))(memories, words)
        self._device.keep((self, memories))

    def _add_launcher(self, shape: _Shape) -> Launcher:
        global_range, local_range, (local_offsets, local_bytes) = shape
        block = local_range or self.block_for(global_range)
        groups = tuple(-(-extent // size) for extent, size in zip(global_range, block, strict=True))
        cuts = [
            [(first, min(most, count - first)) for first in range(0, count, most)]
            for count, most in zip(groups, self.largest_grid(block, groups), strict=True)
        ]
        pieces = [
            Geometry(global_range, block, groups, local_offsets, *zip(*cut, strict=True)) for cut in product(*cuts)
        ]
        if self._assumptions.small_launch and (max(global_range) > SMALL or len(pieces) > 1):
            self._assume(self._assumptions._replace(small_launch=False))
        if len(self._launchers) >= _MOST_LAUNCHERS:
            self._launchers.clear()
        launcher = self._launchers[shape] = self.launcher(pieces, local_bytes)
        return launcher

    def _lay_out_local_memory(self, captured: Sequence[Any]) -> _Layout:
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
    if dtype.kind in "iu" and dtype != U64:
        return value  # type: ignore[no-any-return]
    # A NumPy float that has the parameter's type never passes through a Python float, which would change a NaN.
    cast = dtype.type
    return lambda captured: int.from_bytes(memoryview(cast(value(captured))), "little", signed=True)
