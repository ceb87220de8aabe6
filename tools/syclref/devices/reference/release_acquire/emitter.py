"""Checks whose shadows hold lists of accesses, and that follow what releases and acquires put in order."""

from __future__ import annotations

from syclref.devices.reference import context
from syclref.devices.reference.accesses import CheckingEmitter
from syclref.devices.reference.meetings import ordering_scope
from syclref.devices.reference.plan import LOCAL, PLAIN_WRITE, PRIVATE, Kind, Plan
from syclref.devices.reference.variant import Variant
from syclref.ir.nodes import Memory, Op, Opcode
from syclref.ir.types import AtomicOperation, memory_order, memory_scope

_ACQUIRING = (memory_order.acquire, memory_order.acq_rel, memory_order.seq_cst)
_RELEASING = (memory_order.release, memory_order.acq_rel, memory_order.seq_cst)


class SynchronizingEmitter(CheckingEmitter):
    def __init__(self, plan: Plan, variant: Variant) -> None:
        super().__init__(plan, variant)
        fences = [op.detail[1] for op in self.operations if op.opcode in (Opcode.FENCE, Opcode.BARRIER)]
        atomics = [op.detail.scope for op in self.operations if op.opcode is Opcode.ATOMIC]
        self._scopes = sum({1 << plan.effective_scope(scope) for scope in fences + atomics})

    def routine(self, name: str, *operands: object, head: str | None = None) -> str:
        pointers = ["%c", self.word(context.offset_of("side_table"), "ptr"), *filter(None, [head])]
        return self.call("i64", name, [*(f"ptr {p}" for p in pointers), *(f"i64 {operand}" for operand in operands)])

    def begin(self) -> None:
        super().begin()
        self.routine("begin")

    def _field(self, name: str) -> str:
        return self.let(f"load i64, ptr {self.place(context.offset_of(name))}")

    def now(self) -> str:
        return self.let(f"add i64 {self._field('time')}, {self.once(f'shl i64 {self.item}, {context.SITE_BITS}')}")

    def check(self, op: Op, kind: Kind) -> None:
        memory = op.detail.memory
        if memory.space is PRIVATE:
            return super().check(op, kind)
        watch, operation = self.plan.watches[self.plan.array_of[memory]], op.detail.operation
        if watch.released is None:
            return super().check(op, kind)
        head = self.shadow_of_cell(memory, watch.released, self.cell(op))
        failed = operation is AtomicOperation.compare_exchange and not kind.writes
        order = op.detail.failure_order if failed else op.detail.order
        scope, is_local = self.plan.effective_scope(op.detail.scope).value, int(memory.space is LOCAL)
        if operation not in (None, AtomicOperation.store):
            self.routine("atomic_read", self.item, is_local, scope * (order in _ACQUIRING), self._scopes, head=head)
        elif kind.writes:
            self.routine("forget", head=head)
        super().check(op, kind)
        if operation is not None and kind.writes:
            self.routine("atomic_write", self.item, is_local, scope * (order in _RELEASING), self._scopes, head=head)
        return None

    def compare(self, memory: Memory, number: int, other: Kind, cell: str, me: str, scope: memory_scope) -> None:
        shadow = self.shadow_of_cell(memory, number, cell)
        operands = me, self.item, self._field(self.floor(memory)), scope.value
        if other == PLAIN_WRITE:
            stamp = self.routine("race_with", self.let(f"load i64, ptr {shadow}"), *operands)
        else:
            stamp = self.routine("race_with_any", *operands, head=shadow)
        self.race_unless_zero(stamp, me, cell)

    def remember(self, memory: Memory, kind: Kind, cell: str, me: str) -> None:
        shadows = self.plan.watches[self.plan.array_of[memory]].shadows
        heads = {other: self.shadow_of_cell(memory, numbers[0], cell) for other, numbers in shadows.items()}
        if kind != PLAIN_WRITE:
            self.routine("remember_in_list", me, self._field(self.floor(memory)), head=heads[kind])
            return
        self.do(f"store i64 {me}, ptr {heads.pop(kind)}")
        for head in heads.values():  # All in them come before this write, which now stands for them.
            self.routine("forget", head=head)

    def emit_fence(self, op: Op) -> None:
        order, scope = op.detail[0], self.plan.effective_scope(op.detail[1])
        if order in _ACQUIRING:
            self.routine("acquire_fence", self.item, scope.value)
        if order in _RELEASING:
            self.routine("release_fence", self.item, scope.value)

    def emit_barrier(self, op: Op) -> None:
        """Its fences add nothing if they end where the barrier does, since the barrier orders all within that."""
        fence, ordered = self.plan.effective_scope(op.detail[1]), ordering_scope(op)
        if fence > ordered:
            self.routine("acquire_fence", self.item, fence.value)
        if ordered > memory_scope.work_item:
            self.routine("arrive", self.item, ordered.value)
        super().emit_barrier(op)
        if ordered > memory_scope.work_item:
            self.routine("depart", self.item, ordered.value)
        if fence > ordered:
            self.routine("release_fence", self.item, fence.value)
