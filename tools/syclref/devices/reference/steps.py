"""A work-item as the function `step`, which runs from one point where it waits to the next, and returns a token."""

from __future__ import annotations

from syclref.codegen.scalars import bitcast
from syclref.codegen.text import STORED_TYPES, TYPES
from syclref.devices.reference import context
from syclref.devices.reference.liveness import kept_values, loops_with_collectives
from syclref.devices.reference.meetings import meeting_scope, ordering_scope
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.prologue import ItemEmitter
from syclref.devices.reference.variant import Variant
from syclref.ir.nodes import Body, Loop, Op, Opcode, walk
from syclref.ir.types import DType, memory_scope

STEP = "i64 @step(ptr %c, ptr noalias %frames, ptr %fuel, i64 %point, i64 %item)"
_ODD_MULTIPLIER = 0x9E3779B97F  # spreads an outer loop's count over the digest


class StepEmitter(ItemEmitter):
    def __init__(self, plan: Plan, variant: Variant) -> None:
        super().__init__(plan, variant)
        body = variant.kernel.body
        self.resumes: dict[int, str] = {}  # the label of each point
        self._counted = loops_with_collectives(body) if plan.collectives else set()
        waiting = self._counted if variant.tuned else {node for node in walk(body) if isinstance(node, Loop)}
        self.kept = kept_values(body, waiting) if waiting or plan.collectives else set()
        self._slots: dict[Op, str] = {}
        self._counters: list[str] = []
        self._exchanges: dict[memory_scope, tuple[str, str]] = {}

    def text(self) -> str:
        self.begin()
        self.work_item(self.variant.kernel.body)
        dispatch = []
        for point, label in self.resumes.items():  # A `switch` would take LLVM's quick selector off its quick path.
            test, otherwise = self.fresh("%v"), self.fresh("not")
            dispatch += [
                f"  {test} = icmp eq i64 %point, {point}",
                f"  br i1 {test}, label %{label}, label %{otherwise}",
            ]
            dispatch.append(otherwise + ":")
        return self.function(f"define {STEP}{' alwaysinline' * self.variant.tuned}", [*dispatch, "  br label %start"])

    def begin(self) -> None:
        for scope in sorted({meeting_scope(op) for op in self.plan.collectives if op.opcode is not Opcode.BARRIER}):
            turn = self.reserve_each(8)
            self._exchanges[scope] = self.reserve(16 * self.frame_count), turn
            self.do(f"store i64 0, ptr {turn}")

    def work_item(self, body: Body) -> None:
        if self.body(body):
            self.do(f"ret i64 {context.FINISHED}")

    def define(self, op: Op, name: str) -> None:
        if op in self.kept:
            self._slots[op] = self.reserve_each(op.type.itemsize)
            self.do(f"store {TYPES[op.type]} {name}, ptr {self._slots[op]}")
        else:
            self.values[op] = name

    def value(self, op: Op) -> str:
        return self.let(f"load {TYPES[op.type]}, ptr {self._slots[op]}") if op in self.kept else super().value(op)

    def loop(self, node: Loop) -> None:
        if node not in self._counted:
            return self.repeat(node)
        start = self.let(f"mul i64 {self.iterations()}, {_ODD_MULTIPLIER}")
        self._counters.append(self.reserve_each(8))
        self.do(f"store i64 {start}, ptr {self._counters[-1]}")
        self.repeat(node)
        self._counters.pop()
        return None

    def repeat(self, node: Loop) -> None:
        super().loop(node)

    def iterations(self) -> str:
        return self.let(f"load i64, ptr {self._counters[-1]}") if self._counters else "0"

    def iteration(self, node: Loop) -> None:
        if node in self._counted:
            count = self.let(f"add i64 {self.iterations()}, {1 << context.ITERATION_SHIFT}")
            self.do(f"store i64 {count}, ptr {self._counters[-1]}")
        self.burn_fuel()
        super().iteration(node)

    def burn_fuel(self) -> None:
        left = self.let(f"sub i64 {self.let('load i64, ptr %fuel')}, 1")
        self.do(f"store i64 {left}, ptr %fuel")
        empty = self.let(f"icmp slt i64 {left}, 0")
        if self.variant.tuned:
            with self.when(empty):
                self.ask_host(0)
                refilled = self.let(f"load i64, ptr {self.place(context.offset_of('fuel'))}")
                self.do(f"store i64 {refilled}, ptr %fuel")
        else:
            point = self.plan.number(object()) << context.POINT_SHIFT | context.PAUSED
            with self.when(empty, leaves=True):
                self.do(f"ret i64 {point}")
            self.resumes[point] = self.block

    def ask_host(self, request: int) -> None:
        answer = self.call("i64", "ask_host", ["ptr %c", f"i64 {request}"], "cold")
        with self.when(self.let(f"icmp eq i64 {answer}, 0"), leaves=True):
            self.do(f"ret i64 {context.STOPPED}")

    def point_of(self, op: Op) -> int:
        point = self.plan.number(op) << context.POINT_SHIFT
        point |= context.WAITS_FOR_SUB_GROUP * (meeting_scope(op) is memory_scope.sub_group)
        point |= context.ORDERS_SUB_GROUP * (ordering_scope(op) is memory_scope.sub_group)
        return point | context.ORDERS_WORK_GROUP * (ordering_scope(op) is memory_scope.work_group)

    def wait(self, op: Op) -> None:
        point = self.point_of(op)
        self.do(f"ret i64 {self.let(f'or i64 {self.iterations()}, {point}')}")
        self.start(self.resumes.setdefault(point, self.fresh("resume")))

    def emit_barrier(self, op: Op) -> None:
        self.wait(op)

    def exchange(self, op: Op) -> str:
        """Post the first operand, wait, and give the address of what the group's work-items posted.

        There are two rows that take turns, since one work-item may post again before the next has read.
        """
        rows, turn = self._exchanges[meeting_scope(op)]
        other = self.let(f"xor i64 {self.let(f'load i64, ptr {turn}')}, {self.frame_count}")
        self.do(f"store i64 {other}, ptr {turn}")
        row = self.let(f"getelementptr i64, ptr {rows}, i64 {other}")
        self.offer(op.args[0], self.posted(row, "%item", op.args[0].type))
        self.wait(op)
        return self.let(f"getelementptr i64, ptr {rows}, i64 {self.let(f'load i64, ptr {turn}')}")

    def offer(self, value: Op, place: str) -> None:
        self.do(f"store {self.typed(value)}, ptr {place}")

    def posted(self, row: str, item: str, dtype: DType) -> str:
        return self.let(f"getelementptr {STORED_TYPES[dtype]}, ptr {row}, i64 {item}")

    def first_to_meet(self, op: Op) -> str:
        return self.sub_group_start() if meeting_scope(op) is memory_scope.sub_group else "0"

    def emit_shuffle(self, op: Op) -> str:
        row = self.exchange(op)
        item = self.let(f"add i64 {self.sub_group_start()}, {self.value(op.args[1])}")
        return self.let(f"load {TYPES[op.type]}, ptr {self.posted(row, item, op.type)}")

    def emit_uniform(self, op: Op) -> None:
        row, dtype = self.exchange(op), op.args[0].type
        places = [self.posted(row, item, dtype) for item in (self.first_to_meet(op), "%item")]
        values = [self.let(f"load {TYPES[dtype]}, ptr {place}") for place in places]
        bits = context.bits_type(dtype)
        theirs, mine = (bitcast(self, value, dtype, bits) for value in values)
        with self.when(self.let(f"icmp ne {TYPES[bits]} {theirs}, {mine}"), leaves=True):
            self.fail(op, [f"{TYPES[dtype]} {value}" for value in values])

    def emit_require(self, op: Op) -> None:
        failed, passed = self.fresh("failed"), self.fresh("on")
        self.do(f"br i1 {self.value(op.args[0])}, label %{passed}, label %{failed}")
        self.start(failed)
        self.fail(op, [self.typed(value) for value in op.args[1:]])
        self.start(passed)

    def emit_print(self, op: Op) -> None:
        self.post([self.typed(value) for value in op.args])
        self.ask_host(self.plan.number(op))

    def post(self, values: list[str]) -> None:
        """Leave the values of a message where Python will look for them."""
        for position, value in enumerate(values):
            self.do(f"store {value}, ptr {self.place(context.HEADER_BYTES + 8 * position)}")

    def record_fault(self, fault: int, what: object, other: str = "0", cell: str = "0") -> None:
        operands = [f"i64 {operand}" for operand in (fault, self.item, what, other, cell)]
        self.call("void", "fail", ["ptr %c", *operands])

    def fail(self, op: Op, values: list[str]) -> None:
        self.post(values)
        self.record_fault(context.FAILED_CHECK, self.plan.number(op))
        self.do(f"ret i64 {context.STOPPED}")
