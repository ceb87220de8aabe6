"""Arithmetic, ids, checks and collectives on vectors. What is the same in all lanes stays scalar."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from syclref.codegen.scalars import RULES, bitcast
from syclref.codegen.text import STORED_TYPES, TYPES
from syclref.devices.reference import context
from syclref.devices.reference.tuning.masks import MaskingEmitter
from syclref.ir.nodes import DIVISIONS, Op, Opcode
from syclref.ir.types import I64, DType, Query


class OperatingEmitter(MaskingEmitter):
    @contextmanager
    def _widened(self, lanes: int) -> Iterator[None]:
        """Have the shared rules write vectors."""
        before, self.lanes = self.lanes, lanes
        yield
        self.lanes = before

    def operation(self, op: Op) -> None:
        if op not in self.analysis.varying or not (op.opcode in RULES or op.opcode is Opcode.MATH):
            return super().operation(op)
        operands = [self.vector(arg) for arg in op.args]
        if op.opcode in DIVISIONS and op.type.kind != "f" and not _is_safe_divisor(op.args[1]):
            vector, one = self.vector_type(op.type), f"splat ({TYPES[op.type]} 1)"
            operands[1] = self.let(f"select {self.mask_type} {self.mask()}, {vector} {operands[1]}, {vector} {one}")
        with self._widened(self.width):
            result = self.math(op, operands) if op.opcode is Opcode.MATH else RULES[op.opcode](self, op, operands)
        return self.define(op, result)

    def library_math(self, name: str, result: str, operands: list[str]) -> str:
        """Lane by lane, so that the result is the C library's, as in scalar code."""
        if self.lanes == 1:
            return super().library_math(name, result, operands)
        scalar, place = result.rstrip(">").rpartition(" ")[2], self.on_stack(result)
        with self.each_lane(self.mask()) as lane:
            scalars = [f"{scalar} {self.let(f'extractelement {operand}, i64 {lane}')}" for operand in operands]
            answer = super().library_math(name, scalar, scalars)
            self.do(f"store {scalar} {answer}, ptr {self.let(f'getelementptr {scalar}, ptr {place}, i64 {lane}')}")
        return self.let(f"load {result}, ptr {place}")

    def emit_query(self, op: Op) -> str:
        """It is made in the entry block, where every resumption sees it."""
        if op not in self.analysis.varying:
            return super().emit_query(op)
        first, size = super().emit_query(op), self.plan.sub_group_size
        with self.in_entry():
            if self.query_stride(*op.detail) == 1:
                return self.counting_from(first)
            is_id = op.detail[0] is Query.sub_group_id
            instruction, operand = ("lshr", size.bit_length() - 1) if is_id else ("and", size - 1)
            return self.let(
                f"{instruction} {self.vector_type(I64)} {self.counting_from('%item')}, splat (i64 {operand})"
            )

    def emit_require(self, op: Op) -> None:
        condition = op.args[0]
        if condition in self.analysis.varying:
            self._fail_where(self.both(self.mask(), self.negated(self.value(condition))), op)
            return
        with self.when(self.let(f"xor i1 {self.value(condition)}, true"), leaves=True):
            self._fail_where(self.mask(), op)
            self.leave()

    def _fail_where(self, lanes: str, op: Op) -> None:
        with self.faulting(lanes) as lane:
            self.post([f"{TYPES[arg.type]} {self.lane_of(arg, lane)}" for arg in op.args[1:]])
            self.record_fault(context.FAILED_CHECK, self.plan.number(op))

    def gather(self, pointers: str, dtype: DType) -> str:
        return self.from_memory(
            lambda vector: self.masked_read("gather", vector, f"<{self.width} x ptr> {pointers}"), dtype
        )

    def masked_read(self, intrinsic: str, vector: str, address: str) -> str:
        operands = [_unaligned(address), f"{self.mask_type} {self.mask()}", f"{vector} zeroinitializer"]
        return self.call(vector, self._masked(intrinsic, vector, address), operands)

    def masked_write(self, intrinsic: str, typed_vector: str, address: str) -> None:
        operands = [typed_vector, _unaligned(address), f"{self.mask_type} {self.mask()}"]
        self.call("void", self._masked(intrinsic, typed_vector, address), operands)

    def _masked(self, intrinsic: str, vector: str, address: str) -> str:
        element = vector.partition(">")[0].rpartition(" ")[2]
        element = {"half": "f16", "float": "f32", "double": "f64"}.get(element, element)
        return f"llvm.masked.{intrinsic}.v{self.width}{element}.{f'v{self.width}' * address.startswith('<')}p0"

    def offer(self, value: Op, place: str) -> None:
        self.do(f"store {self.to_memory(self.vector(value), value.type)}, ptr {place}, align 1")

    def emit_shuffle(self, op: Op) -> str:
        row = self.posted(self.exchange(op), self.sub_group_start(), op.type)
        lanes = f"{self.vector_type(I64)} {self.vector(op.args[1])}"
        return self.gather(self.let(f"getelementptr {STORED_TYPES[op.type]}, ptr {row}, {lanes}"), op.type)

    def emit_uniform(self, op: Op) -> None:
        row, dtype = self.exchange(op), op.args[0].type
        theirs = self.let(f"load {TYPES[dtype]}, ptr {self.posted(row, self.first_to_meet(op), dtype)}")
        vectors = self.spread(theirs, dtype), self.load_lanes(self.posted(row, "%item", dtype), dtype)
        bits = context.bits_type(dtype)
        with self._widened(self.width):
            left, right = (bitcast(self, vector, dtype, bits) for vector in vectors)
        with self.faulting(self.let(f"icmp ne {self.vector_type(bits)} {left}, {right}")) as lane:
            mine = self.let(f"extractelement {self.vector_type(dtype)} {vectors[1]}, i64 {lane}")
            self.post([f"{TYPES[dtype]} {theirs}", f"{TYPES[dtype]} {mine}"])
            self.record_fault(context.FAILED_CHECK, self.plan.number(op))


def _is_safe_divisor(divisor: Op) -> bool:
    """Whether it cannot trap, whatever a lane that is not running may hold."""
    return divisor.opcode is Opcode.CONSTANT and bool(divisor.detail > 0)


def _unaligned(address: str) -> str:
    llvm_type, _, name = address.rpartition(" ")
    return f"{llvm_type} align 1 {name}"
