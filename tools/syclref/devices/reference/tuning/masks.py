"""Control flow for several work-items at once: both arms of a branch run, each under a mask of its lanes.

Every value has a place on the stack or in the frames, and LLVM makes registers of the former.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from syclref.codegen.text import TYPES
from syclref.devices.reference import context
from syclref.devices.reference.accesses import CheckingEmitter
from syclref.devices.reference.meetings import meeting_scope
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.tuning.lanes import ITEM_QUERIES, Lanes, Target
from syclref.devices.reference.variant import Variant
from syclref.ir.nodes import Block, Body, If, Jump, Loop, Op, Opcode
from syclref.ir.types import BOOL, I64, DType, Query, memory_scope


class MaskingEmitter(CheckingEmitter):
    def __init__(self, plan: Plan, variant: Variant) -> None:
        super().__init__(plan, variant)
        self.width = variant.lanes
        self.analysis = Lanes(variant.kernel, lambda *query: self.query_stride(*query) != 0)
        self.mask_type = self.vector_type(BOOL)
        self.lane_numbers = "<" + ", ".join(f"i64 {lane}" for lane in range(self.width)) + ">"
        self._mask = self.on_stack(self.mask_type)  # the lanes that are here
        self._alive = self.on_stack(self.mask_type)  # those below any that has had a fault
        self._places: dict[Op, str] = {}
        self._incoming: dict[Op, str] = {}
        self._targets: dict[Target, tuple[str, str]] = {}  # a label, and the place of the lanes that have jumped
        self._skip = ""  # where to go when no lane is left here

    def query_stride(self, query: Query, dimension: int) -> int | None:
        if query in (Query.global_id, Query.local_id):
            return int(dimension == self.launch.dimensions - 1)
        if query in ITEM_QUERIES and self.width > self.plan.sub_group_size:
            return None
        return int(query is Query.sub_group_local_id)

    def vector_type(self, dtype: DType) -> str:
        return f"<{self.width} x {TYPES[dtype]}>"

    def _type(self, op: Op) -> str:
        return self.vector_type(op.type) if op in self.analysis.varying else TYPES[op.type]

    def spread(self, scalar: str, dtype: DType) -> str:
        vector = self.vector_type(dtype)
        first = self.let(f"insertelement {vector} poison, {TYPES[dtype]} {scalar}, i64 0")
        return self.let(f"shufflevector {vector} {first}, {vector} poison, <{self.width} x i32> zeroinitializer")

    def counting_from(self, first: str) -> str:
        return self.let(f"add {self.vector_type(I64)} {self.spread(first, I64)}, {self.lane_numbers}")

    def vector(self, op: Op) -> str:
        return self.value(op) if op in self.analysis.varying else self.spread(self.value(op), op.type)

    def lane_of(self, op: Op, lane: str) -> str:
        if op not in self.analysis.varying:
            return self.value(op)
        return self.let(f"extractelement {self.vector_type(op.type)} {self.value(op)}, i64 {lane}")

    def to_memory(self, vector: str, dtype: DType) -> str:
        """As a typed operand in which a bool is a byte."""
        if dtype != BOOL:
            return f"{self.vector_type(dtype)} {vector}"
        return f"<{self.width} x i8> " + self.let(f"zext {self.mask_type} {vector} to <{self.width} x i8>")

    def from_memory(self, load: Callable[[str], str], dtype: DType) -> str:
        if dtype != BOOL:
            return load(self.vector_type(dtype))
        return self.let(f"icmp ne <{self.width} x i8> {load(f'<{self.width} x i8>')}, zeroinitializer")

    def load_lanes(self, place: str, dtype: DType) -> str:
        return self.from_memory(lambda vector: self.let(f"load {vector}, ptr {place}, align 1"), dtype)

    def value(self, op: Op) -> str:
        if op in self.kept and op in self.analysis.varying:
            return self.load_lanes(self._places[op], op.type)
        return self.let(f"load {self._type(op)}, ptr {self._places[op]}") if op in self._places else super().value(op)

    def define(self, op: Op, name: str) -> None:
        place = self._places[op] = (
            self.reserve_each(op.type.itemsize) if op in self.kept else self.on_stack(self._type(op))
        )
        if op.opcode is Opcode.QUERY and self.plan.collectives:
            self.at_entry(f"store {self._type(op)} {name}, ptr {place}")
            return
        if op in self.analysis.latched:
            name = self._blend(op, name, self.value(op))
        if op in self.kept and op in self.analysis.varying:
            self.do(f"store {self.to_memory(name, op.type)}, ptr {place}, align 1")
        else:
            self.do(f"store {self._type(op)} {name}, ptr {place}")

    def _blend(self, op: Op, new: str, old: str) -> str:
        return self.let(f"select {self.mask_type} {self.mask()}, {self._type(op)} {new}, {self._type(op)} {old}")

    def mask(self, place: str | None = None) -> str:
        return self.let(f"load {self.mask_type}, ptr {place or self._mask}")

    def _set(self, place: str, mask: str) -> None:
        self.do(f"store {self.mask_type} {mask}, ptr {place}")

    def both(self, mask: str, condition: str) -> str:
        """The condition may be poison in the lanes that the mask leaves out."""
        return self.let(
            f"select {self.mask_type} {mask}, {self.mask_type} {condition}, {self.mask_type} zeroinitializer"
        )

    def negated(self, mask: str) -> str:
        return self.let(f"xor {self.mask_type} {mask}, splat (i1 true)")

    def bits(self, mask: str) -> str:
        return self.let(f"bitcast {self.mask_type} {mask} to i{self.width}")

    def any_of(self, mask: str) -> str:
        return self.let(f"icmp ne i{self.width} {self.bits(mask)}, 0")

    def _lowest(self, bits: str) -> str:
        count = self.call(f"i{self.width}", f"llvm.cttz.i{self.width}", [f"i{self.width} {bits}", "i1 true"])
        return self.let(f"zext i{self.width} {count} to i64")

    @contextmanager
    def each_lane(self, mask: str) -> Iterator[str]:
        """A loop over the lanes of a mask that is not empty."""
        word, again, after = f"i{self.width}", self.fresh("lane"), self.fresh("on")
        place = self.on_stack(word)
        self.do(f"store {word} {self.bits(mask)}, ptr {place}")
        self.do(f"br label %{again}")
        self.start(again)
        bits = self.let(f"load {word}, ptr {place}")
        yield self._lowest(bits)
        rest = self.let(f"and {word} {bits}, {self.let(f'sub {word} {bits}, 1')}")
        self.do(f"store {word} {rest}, ptr {place}")
        self.do(f"br i1 {self.let(f'icmp ne {word} {rest}, 0')}, label %{again}, label %{after}")
        self.start(after)

    @contextmanager
    def faulting(self, lanes: str) -> Iterator[str]:
        """Record a fault of the lowest of these lanes. Only lower lanes go on, and a fault of theirs replaces it.

        So the report is the one that running the work-items in turn would give.
        """
        with self.when(self.any_of(lanes)):
            lane = self._lowest(self.bits(lanes))
            self.do(f"store i64 0, ptr {self.place(context.offset_of('fault'))}")
            self.item = self.let(f"add i64 %item, {lane}")
            yield lane
            self.item = "%item"
            self._set(
                self._alive, self.let(f"icmp ult {self.vector_type(I64)} {self.lane_numbers}, {self.spread(lane, I64)}")
            )
            self._continue_with(self.mask())

    def _continue_with(self, mask: str) -> None:
        living, label = self.both(self.mask(self._alive), mask), self.fresh("on")
        self._set(self._mask, living)
        self.do(f"br i1 {self.any_of(living)}, label %{label}, label %{self._skip}")
        self.start(label)

    def leave(self) -> None:
        self._set(self._mask, "zeroinitializer")
        self.do(f"br label %{self._skip}")

    def _under(self, mask: str, emit: Callable[[], bool | None]) -> None:
        outer, end = self._skip, self.fresh("rejoin")
        self._skip = end
        self._continue_with(mask)
        if emit():
            self.do(f"br label %{end}")
        self.start(end)
        self._skip = outer

    def work_item(self, body: Body) -> None:
        lanes = "splat (i1 true)"
        if not self.plan.in_groups:
            end = self.spread(self.word(context.offset_of("end")), I64)
            lanes = self.let(f"icmp slt {self.vector_type(I64)} {self.counting_from('%item')}, {end}")
        for place in self._mask, self._alive:
            self.at_entry(f"store {self.mask_type} splat (i1 true), ptr {place}")
        self._under(lanes, lambda: self.body(body))
        self._stop_after_fault()
        self.do(f"ret i64 {context.FINISHED}")

    def _stop_after_fault(self) -> None:
        with self.when(self.any_of(self.negated(self.mask(self._alive))), leaves=True):
            self.do(f"ret i64 {context.STOPPED}")

    def wait(self, op: Op) -> None:
        """All lanes get here together, or the kernel would not run in lockstep."""
        self._stop_after_fault()
        if meeting_scope(op) is memory_scope.work_group or self.width < self.plan.sub_group_size:
            super().wait(op)

    def branch(self, node: If) -> bool:
        if node.condition not in self.analysis.varying:
            return super().branch(node)
        mask, condition = self.mask(), self.value(node.condition)
        arms = (self.both(mask, condition), node.then), (self.both(mask, self.negated(condition)), node.otherwise)
        ends = ["zeroinitializer"] * 2
        for lanes, arm in arms:
            if len(arm) == 1 and isinstance(arm[0], Jump):  # It does no harm with no lanes, so it needs no branch.
                self._set(self._mask, self.both(self.mask(self._alive), lanes))
                self._depart(arm[0])
            elif arm:
                self._under(lanes, partial(self.body, arm))
                ends.append(self.mask())
            else:
                ends.append(lanes)
        self._continue_with(self.let(f"or {self.mask_type} {ends[-2]}, {ends[-1]}"))
        return True

    def _open(self, node: Target) -> tuple[str, str]:
        self._incoming.update({phi: self.on_stack(self._type(phi)) for phi in node.phis})
        return self._targets.setdefault(node, (self.fresh("target"), self.on_stack(self.mask_type)))

    def _pass(self, phis: list[Op], arguments: list[Op], *, blend: bool) -> None:
        for phi, argument in zip(phis, arguments, strict=True):
            value, place = (
                self.vector(argument) if phi in self.analysis.varying else self.value(argument),
                self._incoming[phi],
            )
            if blend and phi in self.analysis.blended:
                value = self._blend(phi, value, self.let(f"load {self._type(phi)}, ptr {place}"))
            self.do(f"store {self._type(phi)} {value}, ptr {place}")

    def _receive(self, phis: list[Op]) -> None:
        for phi in phis:
            self.define(phi, self.let(f"load {self._type(phi)}, ptr {self._incoming[phi]}"))

    def _gather_jumps(self, jumped: str, emit: Callable[[], bool | None]) -> None:
        self._set(jumped, "zeroinitializer")
        self._under(self.mask(), emit)
        self._continue_with(self.mask(jumped))

    def region(self, node: Block) -> bool:
        label, jumped = self._open(node)
        if node in self.analysis.divergent:
            self._gather_jumps(jumped, partial(self.body, node.body))
        else:
            self.body(node.body)
            self.start(label)
        self._receive(node.phis)
        return True

    def repeat(self, node: Loop) -> None:
        label, jumped = self._open(node)
        self._pass(node.phis, node.initial, blend=False)
        self.do(f"br label %{label}")
        self.start(label)
        self._receive(node.phis)
        if node in self.analysis.divergent:
            self._gather_jumps(jumped, partial(self.iteration, node))
            self.do(f"br label %{label}")
        else:
            self.iteration(node)

    def _depart(self, node: Jump) -> None:
        _, jumped = self._targets[node.target]
        self._pass(node.target.phis, node.args, blend=True)
        self._set(jumped, self.let(f"or {self.mask_type} {self.mask(jumped)}, {self.mask()}"))

    def jump(self, node: Jump) -> None:
        if node.target in self.analysis.divergent:
            self._depart(node)
            self.leave()
        else:
            self._pass(node.target.phis, node.args, blend=False)
            self.do(f"br label %{self._targets[node.target][0]}")
