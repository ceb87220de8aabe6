"""What has to be remembered about each memory that a kernel touches, in order to find its races."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from syclref.devices.ordering import Touch
from syclref.devices.reference.allocation import MOST_SHADOWS, Role
from syclref.devices.reference.context import HEADER_BYTES, SITE_BITS, WITNESS_BITS
from syclref.devices.reference.copies import Copying
from syclref.devices.reference.meetings import may_interleave, meeting_scope, ordering_scope
from syclref.devices.reference.profiles import Profile
from syclref.devices.reference.touches import Usage
from syclref.errors import compile_error
from syclref.ir.nodes import ACCESSES, COLLECTIVES, Kernel, Memory, Op, Opcode, walk
from syclref.ir.types import AtomicOperation, LaunchKind, Query, address_space, memory_order, memory_scope
from syclref.sites import Site

LOCAL = address_space.local_space
GLOBAL = address_space.global_space
PRIVATE = address_space.private_space
SHADOWS_FROM = 3  # A memory is passed as the addresses of its data, its states, its blocks' flags and its shadows.


class Kind(NamedTuple):
    """Of an access. `scope` is how far it is atomic, so that of a plain access is `work_item`."""

    writes: bool
    scope: memory_scope

    def conflicts_with(self, other: Kind) -> bool:
        return (self.writes or other.writes) and min(self.scope, other.scope) < memory_scope.device

    @property
    def touch(self) -> Touch:
        """As another command sees it."""
        if self.scope is memory_scope.device:
            return Touch.atomic_write if self.writes else Touch.atomic_read
        return Touch.write if self.writes else Touch.read


class Place(NamedTuple):
    """What a stamp's number stands for."""

    site: Site
    memory: Memory
    kind: Kind
    atomic_scope: memory_scope | None


PLAIN_READ = Kind(False, memory_scope.work_item)
PLAIN_WRITE = Kind(True, memory_scope.work_item)


def _place(op: Op, kind: Kind) -> Place:
    assert op.site is not None
    return Place(op.site, op.detail.memory, kind, op.detail.scope if op.opcode is Opcode.ATOMIC else None)


def _may_synchronize(op: Op) -> bool:
    if op.opcode is Opcode.ATOMIC:
        return op.detail.order is not memory_order.relaxed or op.detail.failure_order is not memory_order.relaxed
    if op.opcode is Opcode.BARRIER:
        return bool(op.detail[1] > op.detail[0])
    return op.opcode is Opcode.FENCE and op.detail[0] is not memory_order.relaxed


class Watch(NamedTuple):
    """The shadows of one array, by number: for each kind of access that can race, and for what atomics release."""

    shadows: dict[Kind, tuple[int, ...]]
    released: int | None
    widths: tuple[int, ...]  # the bytes that each has for a cell
    has_witnesses: bool = False  # All kinds share the shadows.


class Plan:
    """For one pattern of aliasing: `aliases` gives, for each captured memory, the first that is the same array.

    Those of the captured memories that are `large` must keep within 24 bytes for each cell.
    """

    def __init__(self, kernel: Kernel, aliases: Sequence[int], profile: Profile, large: Collection[int] = ()) -> None:
        self.kernel, self.profile = kernel, profile
        self.sub_group_size = profile.sub_group_size_for(kernel.launch)
        self.numbered: list[Any] = [None]  # the checks, prints and points that compiled code refers to
        self.places: dict[Place, int] = {}
        self.operations = [node for node in walk(kernel.body) if isinstance(node, Op)]
        self.collectives = [op for op in self.operations if op.opcode in COLLECTIVES]
        self.prints = any(op.opcode is Opcode.PRINT for op in self.operations)
        captured = [parameter for parameter in kernel.parameters if isinstance(parameter, Memory)]
        static_local = [memory for memory in kernel.static_memory if memory.space is LOCAL]
        self.array_of = {memory: captured[first] for memory, first in zip(captured, aliases, strict=True)}
        self.array_of.update({memory: memory for memory in static_local})
        self._large = {captured[number] for number in large}
        self.accesses: dict[Memory, list[Op]] = {array: [] for array in self.array_of.values()}
        for op in self.operations:
            if op.opcode in ACCESSES and op.detail.memory.space is not PRIVATE:
                self.accesses[self.array_of[op.detail.memory]].append(op)

        self.has_atomics = any(op.opcode is Opcode.ATOMIC for op in self.operations)
        racing = {array: self._kinds_that_can_race(ops) for array, ops in self.accesses.items()}
        self.synchronizes = self.has_atomics and any(racing.values()) and any(map(_may_synchronize, self.operations))
        self._loose_meetings = {meeting_scope(op) for op in self.collectives if ordering_scope(op) < meeting_scope(op)}
        self.sub_groups_meet = any(
            memory_scope.sub_group in (meeting_scope(op), ordering_scope(op)) for op in self.collectives
        )
        scopes = {kind.scope for kinds in racing.values() for kind in kinds}.union(
            map(ordering_scope, self.collectives)
        )
        self.sub_groups_matter = memory_scope.sub_group in scopes  # to whether two accesses race
        self.item_bits = (profile.max_work_group_size - 1).bit_length()
        self.watches = {array: self._watch(array, kinds) for array, kinds in racing.items()}
        self.global_arrays = [array for array in self.accesses if array.space is GLOBAL]
        self.local_arrays = [array for array in self.accesses if array.space is LOCAL]
        self.roles = [self._role(*each) for each in enumerate(self.global_arrays)]
        # Any other launch that needs what a group has, or a shuffled order, runs as groups of one.
        needs_groups = bool(self.synchronizes or self.local_arrays or self.collectives)
        self.in_groups = kernel.launch.kind is LaunchKind.nd_range or needs_groups or profile.seed is not None
        self.groups_vary_in_time = self.synchronizes or any(op.opcode is Opcode.BARRIER for op in self.collectives)
        self._lay_out()

    def number(self, thing: object) -> int:
        self.numbered.append(thing)
        return len(self.numbered) - 1

    def place_number(self, op: Op, kind: Kind) -> int:
        number = self.places.setdefault(_place(op, kind), len(self.places))
        if number >> SITE_BITS:
            raise compile_error(f"this kernel touches memory in more than {1 << SITE_BITS:,} places", op.site)
        return number

    def kinds(self, op: Op) -> tuple[Kind, ...]:
        """A compare-and-exchange has two: it writes if it succeeds, and only reads if it fails."""
        if op.opcode is not Opcode.ATOMIC:
            return (PLAIN_WRITE if op.opcode is Opcode.STORE else PLAIN_READ,)
        scope, operation = self.effective_scope(op.detail.scope), op.detail.operation
        if op.detail.memory.space is LOCAL and scope is memory_scope.work_group:
            scope = memory_scope.device
        if operation is AtomicOperation.compare_exchange:
            return Kind(True, scope), Kind(False, scope)
        return (Kind(operation is not AtomicOperation.load, scope),)

    def effective_scope(self, scope: memory_scope) -> memory_scope:
        """Nothing says how a plain range is cut into groups, so a scope of one promises nothing there."""
        if scope < memory_scope.device and self.kernel.launch.kind is not LaunchKind.nd_range:
            return memory_scope.work_item
        return min(scope, memory_scope.device)

    def _kinds_that_can_race(self, accesses: list[Op]) -> list[Kind]:
        if self.kernel.launch.kind is LaunchKind.single_task:
            return []
        kinds = sorted({kind for op in accesses for kind in self.kinds(op)}, reverse=True)  # A report prefers a write.
        return [kind for kind in kinds if any(map(kind.conflicts_with, kinds))]

    def _role(self, position: int, array: Memory) -> Role:
        opcodes = {op.opcode for op in self.accesses[array]}
        reads, writes = opcodes != {Opcode.STORE}, opcodes != {Opcode.LOAD}
        unwrites = any(op.opcode is Opcode.STORE and isinstance(op.detail, Copying) for op in self.accesses[array])
        return Role(position, array.slot or 0, self.watches[array].widths, self._usages(array), reads, writes, unwrites)

    def _usages(self, array: Memory) -> list[Usage]:
        by_touch: dict[Touch, list[Op]] = {}
        for op in self.accesses[array]:
            for kind in self.kinds(op):
                by_touch.setdefault(kind.touch, []).append(op)
        return [
            Usage(array, touch, ops[0].detail.memory.name, tuple(op.site for op in ops if op.site))
            for touch, ops in sorted(by_touch.items(), key=lambda item: item[0] is not Touch.write)
        ]

    @cached_property
    def steering(self) -> set[Memory]:
        """None matter if each work-item keeps to its own elements, since an element then tells who touched it."""
        from syclref.devices.reference.steering import steering_memories

        indices = (op.args[0] for array in self.global_arrays for op in self.accesses[array])
        is_own = (index.opcode is Opcode.QUERY and index.detail[0] is Query.global_id for index in indices)
        if self.kernel.launch.dimensions == 1 and all(is_own):
            return set()
        return steering_memories(self.kernel.body, self.array_of)

    @cached_property
    def is_crowded(self) -> bool:
        """Whether an array has more shadows than it could have if it were large."""
        widths = [len(self.watches[array].widths) for array in self.global_arrays]
        return not self.synchronizes and max(widths, default=0) > MOST_SHADOWS

    def _watch(self, array: Memory, kinds: list[Kind]) -> Watch:
        shadows, count = {}, 0
        groups = self._loose_meetings if kinds and kinds != [PLAIN_WRITE] and not self.synchronizes else ()
        interleaves = any(may_interleave(self.kernel.body, set(self.accesses[array]), group) for group in groups)
        for kind in kinds:
            needed = 2 if interleaves and kind != PLAIN_WRITE else 1
            shadows[kind] = tuple(range(count, count + needed))
            count += needed
        if self.synchronizes and any(op.opcode is Opcode.ATOMIC for op in self.accesses[array]):
            return Watch(shadows, count, (8,) * (count + 1))
        is_too_many = count > MOST_SHADOWS and array in self._large and not self.synchronizes
        if is_too_many and (width := self._number_early(array)):
            return Watch(dict.fromkeys(kinds, ()), None, (8, 8, width), has_witnesses=True)
        return Watch(shadows, None, (8,) * count)

    def _number_early(self, array: Memory) -> int | None:
        """Give the array's places the lowest numbers, and say how many bytes two witnesses then need, if any do."""
        for op in self.accesses[array]:
            for kind in self.kinds(op):
                self.place_number(op, kind)
        needed = (len(self.places) - 1).bit_length() + self.item_bits
        return next((width for width, bits in WITNESS_BITS.items() if needed <= bits), None)

    def _lay_out(self) -> None:
        """Place the values of a message, the scalar parameters and the arrays after the context's header."""
        messages = (op for op in self.operations if op.opcode in (Opcode.REQUIRE, Opcode.PRINT))
        offset = HEADER_BYTES + 8 * max([2, *(len(op.args) for op in messages)])  # A UNIFORM has two.
        self.offsets: dict[Op | Memory, int] = {}
        self.scalars = [parameter for parameter in self.kernel.parameters if isinstance(parameter, Op)]
        for scalar in self.scalars:
            self.offsets[scalar] = offset
            offset += 8
        self.scalar_readers = [scalar.detail.value for scalar in self.scalars]
        for array, watch in self.watches.items():
            self.offsets[array] = offset
            offset += 8 * (SHADOWS_FROM + len(watch.widths))
        self.context_type = np.dtype(
            {
                "names": [str(number) for number in range(len(self.scalars))],
                "formats": [scalar.type for scalar in self.scalars],
                "offsets": [self.offsets[scalar] for scalar in self.scalars],
                "itemsize": offset,
            }
        )
