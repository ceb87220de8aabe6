"""Loads, stores and atomics with their checks: for reading what was never written, and for races."""

from __future__ import annotations

from math import prod

from syclref.codegen.scalars import bitcast, convert
from syclref.codegen.text import TYPES
from syclref.devices.pages import READABLE_MARGIN
from syclref.devices.reference import context
from syclref.devices.reference.atomics import AtomicEmitter
from syclref.devices.reference.copies import Copying
from syclref.devices.reference.plan import GLOBAL, LOCAL, PLAIN_WRITE, PRIVATE, SHADOWS_FROM, Kind, Plan
from syclref.devices.reference.updates import overwritten_loads
from syclref.devices.reference.variant import Variant
from syclref.ir.nodes import ACCESSES, Memory, Op, Opcode
from syclref.ir.types import I64, AtomicOperation, count_cells, memory_scope

_LARGEST_ON_STACK = 1024


def cell_count(memory: Memory) -> int:
    return prod(memory.shape) * count_cells(memory.dtype)


class CheckingEmitter(AtomicEmitter):
    def __init__(self, plan: Plan, variant: Variant) -> None:
        super().__init__(plan, variant)
        self.accesses = [op for op in self.operations if op.opcode in ACCESSES]
        self._unstamped = overwritten_loads(variant.kernel.body)
        # Which witnesses stay depends on them all, so a report would change if tuning left some of them out.
        raced = {plan.array_of[op.detail.memory] for op in self.accesses if self.may_race(op)}
        self.witnessed = {array for array in raced if plan.watches[array].has_witnesses}
        self._stamped = {
            (plan.array_of[op.detail.memory], kind)
            for op in self.accesses
            if self.may_race(op) and op not in self._unstamped
            for kind in plan.kinds(op)
        }
        self.states: dict[Memory, str] = {}
        for memory in plan.array_of:
            self.bases[memory], self.states[memory] = self.pointer(memory, 0), self.pointer(memory, 1)
        for memory in variant.kernel.static_memory:
            if memory.space is PRIVATE:
                self.bases[memory] = self.private(-(-memory.nbytes // 8) * 8)
                self.states[memory] = self.private(cell_count(memory))

    def pointer(self, memory: Memory, number: int) -> str:
        return self.word(self.plan.offsets[self.plan.array_of[memory]] + 8 * number, "ptr")

    def private(self, nbytes: int) -> str:
        if self.variant.tuned and not self.plan.collectives and nbytes <= _LARGEST_ON_STACK:  # It may end in registers.
            return self.on_stack(f"[{nbytes * self.variant.lanes + context.STATES_MARGIN} x i8]")
        return self.reserve_each(nbytes)

    def blocks(self, memory: Memory) -> str:
        return self.pointer(memory, 2) if memory.space is GLOBAL else "null"

    def emit_allocate(self, op: Op) -> None:
        if op.detail.space is PRIVATE:
            size = cell_count(op.detail) * self.variant.lanes
            self.call(
                "void", "llvm.memset.p0.i64", [f"ptr {self.states[op.detail]}", "i8 0", f"i64 {size}", "i1 false"]
            )

    def emit_fence(self, op: Op) -> None:
        """Work-items that share memory run on one thread."""

    def emit_load(self, op: Op) -> str:
        self.check(op, self.plan.kinds(op)[0])
        return super().emit_load(op)

    def emit_store(self, op: Op) -> None:
        self.check(op, PLAIN_WRITE)
        super().emit_store(op)
        if isinstance(op.detail, Copying):
            with self.when(self.let(f"xor i1 {self.value(op.args[2])}, true")):
                self.mark_unwritten(op.detail.memory, self.cell(op))

    def mark_unwritten(self, memory: Memory, cell: str) -> None:
        place = self.let(f"getelementptr i8, ptr {self.states[memory]}, i64 {cell}")
        state = self.let(f"load i8, ptr {place}")
        self.do(f"store i8 {self.let(f'and i8 {state}, {~context.WRITTEN}')}, ptr {place}")

    def emit_written(self, op: Op) -> str:
        place = self.let(f"getelementptr i8, ptr {self.states[op.detail.memory]}, i64 {self.cell(op)}")
        return self.let(f"trunc i8 {self.let(f'load i8, ptr {place}')} to i1")  # WRITTEN is the lowest bit.

    def emit_atomic(self, op: Op) -> str | None:
        pointer, alignment = self.address(op)
        kind, *on_failure = self.plan.kinds(op)
        if not on_failure:
            self.check(op, kind)
            old = self.update(op, pointer, alignment, [self.value(operand) for operand in op.args[1:]])
            return None if op.detail.operation is AtomicOperation.store else old
        old, bits = self.let(f"load {TYPES[op.type]}, {pointer}, align {alignment}"), context.bits_type(op.type)
        found, expected = (bitcast(self, value, op.type, bits) for value in (old, self.value(op.args[1])))
        with self.when(self.let(f"icmp ne {TYPES[bits]} {found}, {expected}"), rare=False):
            self.check(op, on_failure[0])
        with self.when(self.let(f"icmp eq {TYPES[bits]} {found}, {expected}"), rare=False):
            self.check(op, kind)
            self.do(f"store {self.typed(op.args[2])}, {pointer}, align {alignment}")
        return old

    def cell(self, op: Op) -> str:
        index, width = self.value(op.args[0]), count_cells(op.detail.memory.dtype)
        return index if width == 1 else self.let(f"add i64 {self.let(f'mul i64 {index}, {width}')}, {op.detail.cell}")

    def now(self) -> str:
        """This work-item's stamp, without a place."""
        item = self.once(f"shl i64 {self.item}, {context.SITE_BITS}")
        return self.once(f"add i64 {self.word(context.offset_of('time'))}, {item}")

    def may_race(self, op: Op) -> bool:
        memory = op.detail.memory
        if memory.space is PRIVATE or op in self.variant.proof.unraced:
            return False
        return bool(self.plan.watches[self.plan.array_of[memory]].shadows)

    def state_bits(self, op: Op, kind: Kind) -> int:
        is_marked = op.detail.memory.space is GLOBAL and op not in self._unstamped
        is_copied = op.opcode is Opcode.LOAD and isinstance(op.detail, Copying)
        return context.WRITTEN * (not is_copied) | kind.touch * is_marked

    def unwritten_fault(self, op: Op) -> int:
        """What to record if the cell was never written."""
        if op.opcode is Opcode.STORE or op.detail.operation is AtomicOperation.store or isinstance(op.detail, Copying):
            return 0
        if not self.may_race(op):
            return context.UNWRITTEN
        if op.detail.memory.space is LOCAL or self.variant.proof.independent:
            return context.UNWRITTEN_SO_FAR_IN_GROUP
        return context.UNWRITTEN_SO_FAR_IN_LAUNCH

    def touch(self, op: Op, kind: Kind, cell: str) -> str:
        """Check and update the cell's state, and give the access's stamp."""
        memory, me = op.detail.memory, self.let(f"add i64 {self.now()}, {self.plan.place_number(op, kind)}")
        numbers = [f"i64 {number}" for number in (cell, self.state_bits(op, kind), self.unwritten_fault(op), me)]
        self.call("void", "touch", ["ptr %c", f"ptr {self.states[memory]}", f"ptr {self.blocks(memory)}", *numbers])
        return me

    def check(self, op: Op, kind: Kind) -> None:
        memory, cell = op.detail.memory, self.cell(op)
        me = self.touch(op, kind, cell)
        if self.variant.tuned and memory.space is GLOBAL and self.may_race(op) and op not in self._unstamped:
            self._prefetch(op)
        if self.plan.array_of.get(memory) in self.witnessed:
            self._check_witnesses(memory, kind, cell, me)
        elif self.may_race(op):
            self._check_shadows(op, kind, cell, me)

    def _check_witnesses(self, memory: Memory, kind: Kind, cell: str, me: str) -> None:
        from syclref.devices.reference.witnesses.coverage import traits

        plan, widths = self.plan, self.plan.watches[self.plan.array_of[memory]].widths
        tables = [self.word(context.offset_of(name), "ptr") for name in ("place_traits", "sub_group_barriers")]
        parts = [self.shadow_of_cell(memory, number, cell, width) for number, width in enumerate(widths)]
        group_start = self.word(context.offset_of("group_start")) if plan.in_groups else self.now()
        numbers = widths[-1], plan.item_bits, -plan.sub_group_size * plan.sub_groups_matter, group_start, me
        operands = [*(f"ptr {pointer}" for pointer in ("%c", *tables, *parts)), *(f"i64 {n}" for n in numbers)]
        is_done = self.call("i64", "visit_quickly", [*operands, f"i64 {traits(kind)}"])
        with self.when(self.let(f"icmp eq i64 {is_done}, 0")):
            self.race_unless_zero(self.call("i64", "visit", operands), me, cell)

    def race_unless_zero(self, rival: str, me: str, cell: str) -> None:
        with self.when(self.let(f"icmp ne i64 {rival}, 0")):
            self.record_fault(context.RACE, me, rival, cell)

    def _check_shadows(self, op: Op, kind: Kind, cell: str, me: str) -> None:
        memory = op.detail.memory
        for other, number in self.shadows_in_use(memory):
            if kind.conflicts_with(other):
                self.compare(memory, number, other, cell, me, min(kind.scope, other.scope))
        if kind in self.plan.watches[self.plan.array_of[memory]].shadows and op not in self._unstamped:
            self.remember(memory, kind, cell, me)

    def _prefetch(self, op: Op) -> None:
        """For `a[b[i]]`, fetch what `a[b[i + n]]` will need. With checks, the CPU cannot see so far ahead."""
        memory, index = op.detail.memory, op.args[0]
        index = index.args[0] if index.opcode is Opcode.CONVERT else index
        if index.opcode is not Opcode.LOAD or index.type.kind not in "iu" or index.detail.memory.space is not GLOBAL:
            return
        if index in self.kept or op.args[0] in self.kept:  # Its address was lost at the wait that came between.
            return
        ahead = self.let(f"getelementptr i8, {self.address(index).pointer}, i64 {READABLE_MARGIN - 8}")
        later = convert(self, self.let(f"load {TYPES[index.type]}, ptr {ahead}, align 1"), index.type, I64)
        cells = count_cells(memory.dtype)
        numbers = (
            [0, 1] if self.plan.array_of[memory] in self.witnessed else [n for _, n in self.shadows_in_use(memory)]
        )
        shadows = [(self.pointer(memory, SHADOWS_FROM + number), 8 * cells) for number in numbers]
        for start, size in (self.bases[memory], memory.dtype.itemsize), (self.states[memory], cells), *shadows:
            place = self.let(f"getelementptr [{size} x i8], ptr {start}, i64 {later}")
            self.call("void", "llvm.prefetch.p0", [f"ptr {place}", "i32 1", "i32 3", "i32 1"])

    def shadows_in_use(self, memory: Memory) -> list[tuple[Kind, int]]:
        array = self.plan.array_of[memory]
        shadows = self.plan.watches[array].shadows
        return [(kind, number) for kind in shadows if (array, kind) in self._stamped for number in shadows[kind]]

    def shadow_of_cell(self, memory: Memory, number: int, cell: str, width: int = 8) -> str:
        return self.let(f"getelementptr [{width} x i8], ptr {self.pointer(memory, SHADOWS_FROM + number)}, i64 {cell}")

    def floor(self, memory: Memory) -> str:
        """The field that holds a time before which no access to the memory can race."""
        return "group_barrier" if memory.space is LOCAL else "launch_start"

    def _floor(self, memory: Memory) -> str:
        return "ptr " + self.place(context.offset_of(self.floor(memory)))

    def compare(self, memory: Memory, number: int, other: Kind, cell: str, me: str, scope: memory_scope) -> None:
        shadow = f"ptr {self.pointer(memory, SHADOWS_FROM + number)}"
        operands = ["ptr %c", shadow, f"i64 {cell}", f"i64 {me}", self._floor(memory), f"i64 {scope.value}"]
        self.call("void", "compare", operands)

    def remember(self, memory: Memory, kind: Kind, cell: str, me: str) -> None:
        numbers = self.plan.watches[self.plan.array_of[memory]].shadows[kind]
        if kind == PLAIN_WRITE:
            self.do(f"store i64 {me}, ptr {self.shadow_of_cell(memory, numbers[0], cell)}")
            return
        first, second, *_ = [f"ptr {self.pointer(memory, SHADOWS_FROM + number)}" for number in numbers] + ["ptr null"]
        self.call("void", "remember", ["ptr %c", first, second, f"i64 {cell}", f"i64 {me}", self._floor(memory)])
