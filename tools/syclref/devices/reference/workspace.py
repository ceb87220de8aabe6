"""One thread's context and memory for running a kernel, kept from one launch to the next."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from math import gcd, prod
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.reference.code import Code
from syclref.devices.reference.context import SITE_BITS, STATES_MARGIN, Context, reciprocal
from syclref.devices.reference.plan import Plan
from syclref.ir.types import count_cells


class Geometry(NamedTuple):
    global_range: tuple[int, ...]
    local_range: tuple[int, ...] | None
    local_shapes: tuple[tuple[int, ...], ...]  # of the plan's local arrays

    @property
    def group_size(self) -> int:
        return prod(self.local_range or ())

    @property
    def group_range(self) -> tuple[int, ...]:
        if self.local_range is None:
            return self.global_range
        return tuple(whole // part for whole, part in zip(self.global_range, self.local_range, strict=True))


def _padded(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return (1,) * (3 - len(sizes)) + sizes


class Workspace:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.bytes = bytearray(plan.context_type.itemsize)
        self.context = Context.from_buffer(self.bytes)
        self.address = ctypes.addressof(self.context)
        self._words = memoryview(self.bytes).cast("q")
        self._scalars = np.frombuffer(self.bytes, plan.context_type)
        self._passed: tuple[Any, ...] = (None,) * len(plan.scalars)
        self._rooms: dict[str, tuple[NDArray[np.uint8], int]] = {}
        self._geometry: Geometry | None = None
        self._code: Code | None = None
        self._arrays: Sequence[Sequence[int]] = ()

    def room(self, purpose: str, nbytes: int) -> int:
        """The address of some memory, which may hold what it held before."""
        if purpose not in self._rooms or len(self._rooms[purpose][0]) < nbytes:
            memory = pages.zeros(nbytes)
            self._rooms[purpose] = memory, pages.address_of(memory)
        return self._rooms[purpose][1]

    def integers(self, purpose: str, count: int) -> NDArray[np.int64]:
        return self._rooms[purpose][0][: 8 * count].view(np.int64)

    def prepare(self, geometry: Geometry, scalars: tuple[Any, ...], arrays: Sequence[Sequence[int]], time: int) -> None:
        if geometry != self._geometry:
            self._geometry = self._code = None
            self._arrange(geometry)
            self._geometry = geometry
        if not all(map(is_, scalars, self._passed)):  # Equal numbers may differ in their bits.
            self._scalars[0] = self._passed = scalars
        if arrays != self._arrays:
            self._arrays = ()
            for array, addresses in zip(self.plan.global_arrays, arrays, strict=True):
                self._pass(self.plan.offsets[array], addresses)
            self._arrays = arrays
        context = self.context
        context.launch_start = context.time = time
        context.fault, context.threads = 0, 1

    def _pass(self, offset: int, addresses: Sequence[int]) -> None:
        words = self._words
        for index, address in enumerate(addresses, offset >> 3):
            words[index] = address

    def run(self, code: Code, first: int, last: int, fuel: int, host: Callable[[], None]) -> None:
        context = self.context
        if code is not self._code:
            context.items, context.step = code.items, code.step
            context.frames = self.room("frames", code.source.frame_bytes)
            context.piece = 16 if code.step else 4096
            needs_starts = self.plan.groups_vary_in_time and code.source.has_global_shadows
            context.group_starts = self.room("starts", 8 * context.group_count) if needs_starts else 0
            if code.source.has_witnesses:
                self._describe_places()
            self._code = code
        if code.source.synchronizes:
            from syclref.devices.reference.release_acquire.table_memory import words

            context.side_table, context.side_table_size = pages.address_of(words()), len(words())
        context.position, context.last, context.fuel, context.host = first, last, fuel, id(host)
        code.scheduler(self.address)

    def _describe_places(self) -> None:
        from syclref.devices.reference.witnesses.coverage import traits

        places = self.plan.places
        self.context.place_traits = self.room("traits", 8 * len(places))
        self.integers("traits", len(places))[:] = [traits(place.kind) for place in places]

    def conclude(self) -> int:
        """The launch is over. Gives a time above all that it left in any shadow."""
        context = self.context
        if context.side_table:
            from syclref.devices.reference.release_acquire.table_memory import give_back_if_large

            give_back_if_large()
            context.side_table = 0
        latest: int = context.time + (context.global_range[2] << SITE_BITS) + context.side_table_size
        return latest

    def _arrange(self, geometry: Geometry) -> None:
        plan, context, size = self.plan, self.context, geometry.group_size
        context.global_range[:] = _padded(geometry.global_range)
        context.local_range[:] = _padded(geometry.local_range or ())
        context.group_range[:] = _padded(geometry.group_range)
        context.group_count, context.group_size, context.group_stride = prod(geometry.group_range), size, 1
        context.sub_group_barriers = self.room("barriers", 8 * size)
        if not plan.in_groups:
            context.item_mask = context.sub_group_mask = -1 << SITE_BITS
            return
        context.reciprocals[:] = [reciprocal(_padded(geometry.local_range or ())[inner:]) for inner in (1, 2, 3)]
        context.tick = 1 << (size - 1).bit_length() + SITE_BITS
        context.item_mask = context.tick - (1 << SITE_BITS)
        context.sub_group_mask = context.item_mask & -plan.sub_group_size << SITE_BITS
        context.run_size = plan.sub_group_size if plan.sub_groups_meet else size
        self._arrange_local_memory(geometry)
        if plan.profile.seed is not None:
            self._shuffle(plan.profile.seed)

    def _arrange_local_memory(self, geometry: Geometry) -> None:
        plan, arrays = self.plan, self.plan.local_arrays
        counts = [prod(shape) for shape in geometry.local_shapes]
        cells = [count * count_cells(array.dtype) for array, count in zip(arrays, counts, strict=True)]
        states = self.context.local_states = self.room("states", sum(cells) + 2 * STATES_MARGIN) + STATES_MARGIN
        self.context.local_states_size = sum(cells)
        for number, array in enumerate(arrays):
            widths = plan.watches[array].widths
            data = self.room(f"local {number}", counts[number] * array.dtype.itemsize)
            shadows = [self.room(f"shadow {number} {n}", width * cells[number]) for n, width in enumerate(widths)]
            self._pass(plan.offsets[array], [data, states + sum(cells[:number]), 0, *shadows])

    def _shuffle(self, seed: int) -> None:
        """The work-items of a sub-group stay together, and a short sub-group stays last."""
        from random import Random

        random, context, width = Random(seed), self.context, self.plan.sub_group_size
        count, size = context.group_count, context.group_size
        stride = random.randrange(min(count, 2**62 // count)) + 1
        while gcd(stride, count) != 1:
            stride -= 1
        context.group_stride, context.group_offset = stride, random.randrange(count)
        sub_groups = [range(first, min(first + width, size)) for first in range(0, size, width)]
        sub_groups[: size // width] = random.sample(sub_groups[: size // width], size // width)
        context.order = self.room("order", 8 * size)
        self.integers("order", size)[:] = [item for items in sub_groups for item in random.sample(items, len(items))]
