"""What an atomic operation does to memory, apart from its checks."""

from __future__ import annotations

from syclref.codegen.text import TYPES, suffix
from syclref.devices.reference import context
from syclref.devices.reference.steps import StepEmitter
from syclref.ir.nodes import Op
from syclref.ir.types import AtomicOperation, DType, cells_of

_UPDATES = {  # for signed, unsigned and float
    AtomicOperation.add: ("add", "add", "fadd"),
    AtomicOperation.sub: ("sub", "sub", "fsub"),
    AtomicOperation.bit_and: ("and", "and"),
    AtomicOperation.bit_or: ("or", "or"),
    AtomicOperation.bit_xor: ("xor", "xor"),
    AtomicOperation.min: ("llvm.smin", "llvm.umin", "llvm.minimumnum"),
    AtomicOperation.max: ("llvm.smax", "llvm.umax", "llvm.maximumnum"),
}


class AtomicEmitter(StepEmitter):
    def update(self, op: Op, pointer: str, alignment: int, operands: list[str]) -> str:
        """Any atomic but a compare-and-exchange. Gives the old value. Only a contended one needs the CPU's help."""
        operation, dtype = op.detail.operation, cells_of(op.detail.memory.dtype)[op.detail.cell].dtype
        llvm_type = TYPES[dtype]

        def plainly() -> str:
            old = self.let(f"load {llvm_type}, {pointer}, align {alignment}")
            if operands:
                self.do(
                    f"store {llvm_type} {self._updated(operation, dtype, old, *operands)}, {pointer}, align {alignment}"
                )
            return old

        if op not in self.variant.proof.contended:
            return plainly()
        threads = self.word(context.offset_of("threads"))
        with self.when(self.once(f"icmp eq i64 {threads}, 1"), rare=False):
            count = self.place(context.offset_of("contended"))
            before = self.let(f"load i64, ptr {count}")
            self.do(f"store i64 {self.let(f'add i64 {before}, 1')}, ptr {count}")
            plainly()
        with self.when(self.once(f"icmp ne i64 {threads}, 1")):
            name = _UPDATES[operation]["iu".index(dtype.kind)].removeprefix("llvm.s").removeprefix("llvm.")
            self.let(f"atomicrmw {name} {pointer}, {llvm_type} {operands[0]} monotonic")
        return "poison"  # Nothing uses it.

    def _updated(self, operation: AtomicOperation, dtype: DType, old: str, operand: str) -> str:
        if operation not in _UPDATES:
            return operand
        instruction, llvm_type = _UPDATES[operation]["iuf".index(dtype.kind)], TYPES[dtype]
        if instruction.startswith("llvm."):
            operands = [f"{llvm_type} {old}", f"{llvm_type} {operand}"]
            return self.call(llvm_type, f"{instruction}.{suffix(dtype)}", operands)
        return self.let(f"{instruction} {llvm_type} {old}, {operand}")
