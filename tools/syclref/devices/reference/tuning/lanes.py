"""Which values differ between neighbouring work-items, and where their paths part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from syclref.codegen.emitter import EXACT_MATH
from syclref.devices.reference.plan import PRIVATE
from syclref.ir.nodes import (
    ACCESSES,
    COLLECTIVES,
    DIVISIONS,
    Block,
    Body,
    If,
    Jump,
    Kernel,
    Loop,
    Memory,
    Op,
    Opcode,
    walk,
)
from syclref.ir.types import I64, AtomicOperation, Query, cells_of, count_cells

Target = Block | Loop

_SUB_GROUP_QUERIES = frozenset({Query.sub_group_id, Query.sub_group_local_id, Query.sub_group_local_range})
ITEM_QUERIES = _SUB_GROUP_QUERIES | {Query.global_id, Query.local_id}
_MOST_PRIVATE_BYTES = 4096


class Lanes:
    """`seeds` says which of the queries differ between the lanes."""

    def __init__(self, kernel: Kernel, seeds: Callable[[Query, int], bool]) -> None:
        self.varying: set[Op] = set()
        self.divergent: set[Target] = set()  # Lanes may jump to it, or out of it, at different times.
        self.latched: set[Op] = set()  # used after a divergent loop, so each lane must keep its last value
        self.blended: set[Op] = set()  # phis that each lane must be given when it jumps
        self.is_feasible = True
        self._allocations: dict[Memory, Op] = {}
        self._seeds = seeds
        self._inputs: defaultdict[Op, set[Op]] = defaultdict(set)
        self._initial: dict[Op, Op] = {}
        self._loops_around: dict[Op, tuple[Loop, ...]] = {}
        self._jumps = {
            node: {jump.target for jump in walk([node]) if isinstance(jump, Jump)}.difference(walk([node]))
            for node in walk(kernel.body)
            if isinstance(node, (If, Block, Loop))
        }
        size = -1
        while size != (size := len(self.varying) + len(self.divergent) + len(self._loops_around)):
            self._body(kernel.body, (), False)

    def _escapes(self, value: Op, loops: tuple[Loop, ...]) -> bool:
        return any(loop in self.divergent and loop not in loops for loop in self._loops_around.get(value, ()))

    def _use(self, values: Iterable[Op], loops: tuple[Loop, ...]) -> None:
        for value in values:
            if self._escapes(value, loops):
                self.varying.add(value)
                self.latched.add(value)

    def _body(self, body: Body, loops: tuple[Loop, ...], parted: bool) -> set[Target]:
        """The targets outside it to which only some lanes may jump."""
        left: set[Target] = set()
        for node in body:
            if isinstance(node, Op):
                self._operation(node, loops, parted)
            elif isinstance(node, Jump):
                self._use(node.args, loops)
                for phi, value in zip(node.target.phis, node.args, strict=True):
                    self._inputs[phi].add(value)
            elif isinstance(node, If):
                self._use([node.condition], loops)
                parts = node.condition in self.varying
                for arm in node.then, node.otherwise:
                    left |= self._body(arm, loops, parted or parts)
                left |= self._jumps[node] if parts else set()
            else:
                left |= self._target(node, loops, parted)
        return left

    def _operation(self, op: Op, loops: tuple[Loop, ...], parted: bool) -> None:
        self._use(op.args, loops)
        if op.opcode is Opcode.QUERY:
            varies = self._seeds(*op.detail)
        else:
            self._loops_around[op] = loops
            is_private = op.opcode is Opcode.LOAD and op.detail.memory.space is PRIVATE
            varies = is_private or op.opcode in (Opcode.ATOMIC, Opcode.SHUFFLE) or not self.varying.isdisjoint(op.args)
        if varies:
            self.varying.add(op)
        if op.opcode is Opcode.ALLOCATE and op.detail.space is PRIVATE:
            self._allocations[op.detail] = op
        # All lanes meet, and all lanes' private arrays are renewed, at once.
        allocation = self._allocations.get(op.detail.memory) if op.opcode in ACCESSES else None
        if (parted and op.opcode in COLLECTIVES) or (allocation and self._escapes(allocation, loops)):
            self.is_feasible = False

    def _target(self, node: Target, loops: tuple[Loop, ...], parted: bool) -> set[Target]:
        initial = node.initial if isinstance(node, Loop) else []
        self._use(initial, loops)
        self._initial.update(zip(node.phis, initial, strict=False))
        loops += (node,) if isinstance(node, Loop) else ()
        self._loops_around.update(dict.fromkeys(node.phis, loops))
        if self._body(node.body, loops, parted or node in self.divergent):
            self.divergent.add(node)
        for phi in node.phis:
            inputs = self._inputs[phi]
            if node in self.divergent and (len(inputs) > 1 or any(self._escapes(value, loops) for value in inputs)):
                self.blended.add(phi)
            if phi in self.blended or self._initial.get(phi) in self.varying or self.varying & inputs:
                self.varying.add(phi)
        return self._jumps[node] if node in self.divergent else set()

    def stride(self, value: Op, of_query: Callable[[Query, int], int | None]) -> int | None:
        """By how much an int64 goes up from each lane to the next, whether or not they are running."""
        if value not in self.varying:
            return 0
        if value in self.latched or value.type != I64:
            return None
        if value.opcode is Opcode.QUERY:
            return of_query(*value.detail)
        if value in self._initial and value not in self.blended and len(self._inputs[value]) == 1:
            (following,) = self._inputs[value]
            if following.opcode is Opcode.ADD and following.args[0] is value and following.args[1] not in self.varying:
                return None if following in self.latched else self.stride(self._initial[value], of_query)
        if value.opcode is Opcode.CONVERT:
            return self.stride(value.args[0], of_query)
        if value.opcode in (Opcode.ADD, Opcode.SUB):
            left, right = (self.stride(arg, of_query) for arg in value.args)
            if left is not None and right is not None:
                return left + right if value.opcode is Opcode.ADD else left - right
        return None


def can_run_in_lockstep(kernel: Kernel) -> bool:
    """A group must not be able to diverge, and private arrays must be able to lie lane by lane."""
    private = [memory for memory in kernel.static_memory if memory.space is PRIVATE]
    if sum(memory.nbytes for memory in private) > _MOST_PRIVATE_BYTES:
        return False
    for memory in private:
        cells = cells_of(memory.dtype)
        if len({cell.dtype for cell in cells}) > 1:
            return False
    for op in walk(kernel.body):
        if (
            isinstance(op, Op)
            and op.opcode is Opcode.ATOMIC
            and op.detail.operation is AtomicOperation.compare_exchange
        ):
            return False
    return Lanes(kernel, lambda query, _: query in ITEM_QUERIES).is_feasible


def waits_on_arithmetic(kernel: Kernel) -> bool:
    """Whether its time goes on loops in which each float waits for the last, so that a second vector costs little."""
    loops = [node for node in walk(kernel.body) if isinstance(node, Loop)]
    if not any(phi.type.kind == "f" for loop in loops for phi in loop.phis):
        return False

    def step(query: Query, dimension: int) -> int:
        return int(query in (Query.global_id, Query.local_id) and dimension == kernel.launch.dimensions - 1)

    lanes = Lanes(kernel, lambda query, dimension: bool(step(query, dimension)) or query in _SUB_GROUP_QUERIES)

    def goes_lane_by_lane(op: Op) -> bool:
        if op.opcode in (Opcode.LOAD, Opcode.STORE):
            return count_cells(op.detail.memory.dtype) > 1 or lanes.stride(op.args[0], step) not in (0, 1)
        if op.opcode is Opcode.MATH:
            return op.detail not in EXACT_MATH
        return op.opcode in (Opcode.ATOMIC, Opcode.SHUFFLE) or (op.opcode in DIVISIONS and op.type.kind != "f")

    varying = [op for loop in loops for op in walk(loop.body) if isinstance(op, Op) and lanes.varying & {op, *op.args}]
    return not any(map(goes_lane_by_lane, varying))
