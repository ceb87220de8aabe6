"""What a work-item reads from the context before it starts: its parameters, its ids and its frame."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod

from syclref.codegen.emitter import Emitter
from syclref.codegen.text import TYPES
from syclref.devices.reference.context import offset_of, reciprocal
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.variant import Variant
from syclref.ir.nodes import Op, Opcode, walk
from syclref.ir.types import LaunchKind, Query

_CACHE_LINE = 64


class ItemEmitter(Emitter):
    """Emits into a function of the context `%c`, the `%frames`, and the `%item`: a local id, or a range's last id."""

    def __init__(self, plan: Plan, variant: Variant) -> None:
        super().__init__()
        self.plan, self.variant, self.launch = plan, variant, variant.kernel.launch
        self.operations = [node for node in walk(variant.kernel.body) if isinstance(node, Op)]
        self.item = "%item" if self.launch.kind is LaunchKind.nd_range or not plan.in_groups else "0"
        self.frame_bytes = _CACHE_LINE
        # Work-items that never wait for each other can all use one frame.
        self.frame_count = (
            prod(variant.local_range or [self.launch.max_work_group_size]) if plan.collectives else variant.lanes
        )
        self.frame_number = "%item" if plan.collectives else "0"
        self._entry: list[str] = self.lines
        self._known: dict[str, str] = {}
        self.lines = []
        self.start("start")
        for scalar in plan.scalars:
            self.values[scalar] = self.word(plan.offsets[scalar], TYPES[scalar.type])

    def once(self, instruction: str) -> str:
        """An instruction of the entry block, which runs wherever the work-item resumes."""
        name = self._known.get(instruction)
        if name is None:
            name = self._known[instruction] = self.fresh("%v")
            self.at_entry(f"{name} = {instruction}")
        return name

    @contextmanager
    def in_entry(self) -> Iterator[None]:
        lines, self.lines = self.lines, self._entry
        yield
        self.lines = lines

    def at_entry(self, instruction: str) -> None:
        self._entry.append("  " + instruction)

    def on_stack(self, llvm_type: str) -> str:
        with self.in_entry():
            return self.let(f"alloca {llvm_type}, align 64")

    def place(self, offset: int) -> str:
        return self.once(f"getelementptr i8, ptr %c, i64 {offset}")

    def word(self, offset: int, llvm_type: str = "i64") -> str:
        """Of the context, if it does not change while work-items go from one point to the next."""
        facts = ", !invariant.load !{}" + ", !nonnull !{}" * (llvm_type == "ptr") if self.variant.tuned else ""
        return self.once(f"load {llvm_type}, ptr {self.place(offset)}{facts}")

    def reserve(self, nbytes: int) -> str:
        """Room in the frames. Each piece starts a cache line later than it need, so that pieces do not collide."""
        offset = self.frame_bytes
        self.frame_bytes += -(-nbytes // _CACHE_LINE) * _CACHE_LINE + _CACHE_LINE
        return self.once(f"getelementptr i8, ptr %frames, i64 {offset}")

    def reserve_each(self, nbytes: int) -> str:
        """Room in this work-item's frame."""
        start = self.reserve(nbytes * self.frame_count)
        if self.frame_number == "0":
            return start
        return self.once(f"getelementptr [{nbytes} x i8], ptr {start}, i64 {self.frame_number}")

    @contextmanager
    def when(self, condition: str, *, leaves: bool = False, rare: bool = True) -> Iterator[None]:
        """Emit code under a condition. If it `leaves`, it ends its own block."""
        then, after = self.fresh("if"), self.fresh("on")
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' if rare and self.variant.tuned else ""
        self.do(f"br i1 {condition}, label %{then}, label %{after}{weights}")
        self.start(then)
        yield
        if not leaves:
            self.do(f"br label %{after}")
        self.start(after)

    def function(self, header: str, dispatch: list[str]) -> str:
        """`dispatch` ends the entry block."""
        return "\n".join([header + " {", *self._entry, *dispatch, *self.lines, "}", *self.declarations.values(), ""])

    def library_math(self, name: str, result: str, operands: list[str]) -> str:
        """LLVM must not rewrite the call, or tuning would change last bits."""
        attributes = "nobuiltin nounwind willreturn memory(none)"
        answer = self.call(result, name + "f" * (result == "float"), operands, attributes)
        if (name, result) != ("cbrt", "double"):
            return answer
        # The GNU C library's is beyond SYCL's bound of 2 ulp, so take a step of Newton's method.
        quotient = self.let(f"fdiv {operands[0]}, {self.let(f'fmul double {answer}, {answer}')}")
        error = self.let(f"fdiv double {self.let(f'fsub double {answer}, {quotient}')}, 3.0")
        better, is_number = self.let(f"fsub double {answer}, {error}"), self.let(f"fcmp ord double {error}, 0.0")
        return self.let(f"select i1 {is_number}, double {better}, double {answer}")

    def emit_query(self, op: Op) -> str:
        assert op.opcode is Opcode.QUERY
        return self.query(*op.detail)

    def query(self, query: Query, dimension: int) -> str:
        local_range, size = self.variant.local_range, self.plan.sub_group_size
        match query:
            case Query.global_id if self.launch.kind is LaunchKind.nd_range:
                group, extent = self.query(Query.group_id, dimension), self.query(Query.local_range, dimension)
                first = self.once(f"mul nuw nsw i64 {group}, {extent}")
                return self.once(f"add nuw nsw i64 {first}, {self.query(Query.local_id, dimension)}")
            case Query.global_id:
                is_item = dimension == self.launch.dimensions - 1 and not self.plan.in_groups
                return "%item" if is_item else self.query(Query.group_id, dimension)
            case Query.local_id:
                if not dimension:
                    return self._leading_ids(0)
                whole = (
                    f"mul nuw nsw i64 {self._leading_ids(dimension - 1)}, {self.query(Query.local_range, dimension)}"
                )
                return self.once(f"sub nuw nsw i64 {self._leading_ids(dimension)}, {self.once(whole)}")
            case Query.local_range if local_range:
                return str(local_range[dimension])
            case Query.sub_group_local_id:
                return self.once(f"and i64 %item, {size - 1}")
            case Query.sub_group_max_local_range:
                return str(size)
            case Query.sub_group_id:
                return self.once(f"lshr i64 %item, {size.bit_length() - 1}")
            case Query.sub_group_range:
                return self.once(
                    f"lshr i64 {self.once(f'add i64 {self._group_size()}, {size - 1}')}, {size.bit_length() - 1}"
                )
            case Query.sub_group_local_range:
                left = self.once(f"sub i64 {self._group_size()}, {self.sub_group_start()}")
                return self.once(f"select i1 {self.once(f'icmp ult i64 {left}, {size}')}, i64 {left}, i64 {size}")
        return self.word(offset_of(query) + 8 * (3 - self.launch.dimensions + dimension))

    def _leading_ids(self, dimension: int) -> str:
        """The linear id of the local ids up to this dimension. A reciprocal spares it a division."""
        if dimension == self.launch.dimensions - 1:
            return "%item"
        if self.variant.local_range:
            factor = str(reciprocal(self.variant.local_range[dimension + 1 :]))
        else:
            factor = self.word(offset_of("reciprocals") + 8 * (3 - self.launch.dimensions + dimension))
        return self.once(f"lshr i64 {self.once(f'mul nuw nsw i64 %item, {factor}')}, 32")

    def sub_group_start(self) -> str:
        return self.once(f"and i64 %item, {-self.plan.sub_group_size}")

    def _group_size(self) -> str:
        return str(prod(self.variant.local_range)) if self.variant.local_range else self.word(offset_of("group_size"))
