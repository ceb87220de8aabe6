"""Structured control flow as blocks and phis, and what memory and math look like on most targets."""

from __future__ import annotations

from collections.abc import Mapping
from math import gcd
from typing import ClassVar, NamedTuple

from syclref.codegen.scalars import RULES, convert
from syclref.codegen.text import STORED_TYPES, TYPES, Writer, literal
from syclref.ir.nodes import Block, Body, If, Jump, Loop, Memory, Op, Opcode
from syclref.ir.types import BOOL, F16, F32, address_space, cells_of

# These have one right answer, which LLVM's intrinsic of the same name gives.
EXACT_MATH = frozenset({"sqrt", "fabs", "floor", "ceil", "trunc", "rint", "copysign", "fma"})

type Edge = tuple[str, list[str]]  # The block that a jump leaves, and its arguments.


class Address(NamedTuple):
    pointer: str  # a typed operand
    alignment: int


class Emitter(Writer):
    """Emits a kernel's body into the current function.

    A target fills `values` for the scalar parameters and `bases` for the memories. For each opcode that is not a
    scalar operation it has a method `emit_<opcode>(op)`, which gives the result's name if there is a result.
    """

    pointer_types: ClassVar[Mapping[address_space, str]] = dict.fromkeys(address_space, "ptr")

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[Op, str] = {}
        self.bases: dict[Memory, str] = {}
        self._exits: dict[Block | Loop, tuple[str, list[Edge]]] = {}

    def value(self, op: Op) -> str:
        name = self.values.get(op)
        if name is None:
            assert op.opcode is Opcode.CONSTANT, f"{op.opcode} is used before it is defined"
            name = self.values[op] = literal(op.detail)
        return name

    def define(self, op: Op, name: str) -> None:
        self.values[op] = name

    def typed(self, op: Op) -> str:
        return f"{TYPES[op.type]} {self.value(op)}"

    def body(self, body: Body) -> bool:
        """Emit the nodes, and say whether control can run off their end. If not, the last block is terminated."""
        for node in body:
            if isinstance(node, Op):
                self.operation(node)
            elif isinstance(node, If):
                if not self.branch(node):
                    return False
            elif isinstance(node, Block):
                if not self.region(node):
                    return False
            elif isinstance(node, Loop):
                self.loop(node)
                return False
            else:
                self.jump(node)
                return False
        return True

    def operation(self, op: Op) -> None:
        if rule := RULES.get(op.opcode):
            self.define(op, rule(self, op, [self.value(arg) for arg in op.args]))
        elif name := getattr(self, "emit_" + op.opcode)(op):
            self.define(op, name)

    def branch(self, node: If) -> bool:
        join = self.fresh("endif")
        arms = [(self.fresh("then"), node.then), (self.fresh("else"), node.otherwise)]
        taken, not_taken = (label if arm else join for label, arm in arms)
        self.do(f"br i1 {self.value(node.condition)}, label %{taken}, label %{not_taken}")
        joins = not (node.then and node.otherwise)
        for label, arm in arms:
            if arm:
                self.start(label)
                if self.body(arm):
                    self.do(f"br label %{join}")
                    joins = True
        if joins:
            self.start(join)
        return joins

    def region(self, node: Block) -> bool:
        label, edges = self._exits[node] = self.fresh("after"), []
        self.body(node.body)
        if not edges:
            return False
        self.start(label)
        names = [self.fresh("%v") for _ in node.phis]
        self.lines += _phis(node.phis, names, edges)
        for phi, name in zip(node.phis, names, strict=True):
            self.define(phi, name)
        return True

    def loop(self, node: Loop) -> None:
        label, edges = self._exits[node] = self.fresh("loop"), []
        self.jump(Jump(node, node.initial))
        self.start(label)
        first = len(self.lines)
        self.lines += [""] * len(node.phis)
        names = [self.fresh("%v") for _ in node.phis]
        for phi, name in zip(node.phis, names, strict=True):
            self.define(phi, name)
        self.iteration(node)
        self.lines[first : first + len(names)] = _phis(node.phis, names, edges)

    def iteration(self, node: Loop) -> None:
        self.body(node.body)

    def jump(self, node: Jump) -> None:
        label, edges = self._exits[node.target]
        arguments = [self.value(arg) for arg in node.args]
        edges.append((self.block, arguments))
        self.do(f"br label %{label}")

    def address(self, op: Op) -> Address:
        """Of the cell that a load, store or atomic names. Every memory starts aligned for its widest cell."""
        memory, index = op.detail.memory, self.value(op.args[0])
        offset, dtype = cells_of(memory.dtype)[op.detail.cell]
        pointer_type, stride = self.pointer_types[memory.space], memory.dtype.itemsize
        alignment = gcd(dtype.itemsize, stride, offset)
        unit = STORED_TYPES[dtype] if alignment == dtype.itemsize else f"i{8 * alignment}"
        if stride != alignment:
            index = self.let(f"mul nsw i64 {index}, {stride // alignment}")
        if offset:
            index = self.let(f"add nsw i64 {index}, {offset // alignment}")
        pointer = self.let(f"getelementptr inbounds {unit}, {pointer_type} {self.bases[memory]}, i64 {index}")
        return Address(f"{pointer_type} {pointer}", alignment)

    def emit_load(self, op: Op) -> str:
        pointer, alignment = self.address(op)
        loaded = self.let(f"load {STORED_TYPES[op.type]}, {pointer}, align {alignment}")
        return self.let(f"icmp ne i8 {loaded}, 0") if op.type == BOOL else loaded

    def emit_store(self, op: Op) -> None:
        pointer, alignment = self.address(op)
        stored = self.typed(op.args[1])
        if op.args[1].type == BOOL:
            stored = "i8 " + self.let(f"zext {stored} to i8")
        self.do(f"store {stored}, {pointer}, align {alignment}")

    def emit_math(self, op: Op) -> str:
        return self.math(op, [self.value(arg) for arg in op.args])

    def math(self, op: Op, operands: list[str]) -> str:
        """Like NumPy, work on a half as a float. That is exact for all that are exact, except `fma`."""
        name = op.detail
        dtype = F32 if op.type == F16 and name not in ("fabs", "copysign", "fma") else op.type
        typed = [f"{self.type_of(dtype)} {convert(self, operand, op.type, dtype)}" for operand in operands]
        if name == "popcount":
            result = self.call(self.type_of(dtype), f"llvm.ctpop.{self.suffix_of(dtype)}", typed)
        elif name in EXACT_MATH:
            result = self.call(self.type_of(dtype), f"llvm.{name}.{self.suffix_of(dtype)}", typed)
        else:
            result = self.library_math(name, self.type_of(dtype), typed)
        return convert(self, result, dtype, op.type)

    def library_math(self, name: str, result: str, operands: list[str]) -> str:
        """A function of the C library, on `float` or `double`."""
        return self.call(result, name + "f" * (result == "float"), operands, "nounwind willreturn memory(none)")


def _phis(phis: list[Op], names: list[str], edges: list[Edge]) -> list[str]:
    return [
        f"  {name} = phi {TYPES[phi.type]} " + ", ".join(f"[{values[index]}, %{block}]" for block, values in edges)
        for index, (phi, name) in enumerate(zip(phis, names, strict=True))
    ]
