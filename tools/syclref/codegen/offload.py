"""What the SPIR-V and PTX targets share: a kernel's signature, its memory, and what they build from smaller parts."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import gcd
from typing import ClassVar, NamedTuple

import numpy as np

from syclref.codegen.emitter import Emitter
from syclref.codegen.scalars import bitcast, convert
from syclref.codegen.text import STORED_TYPES, TYPES
from syclref.ir.nodes import Access, Kernel, Memory, Op
from syclref.ir.types import BOOL, I64, U32, U64, AtomicOperation, DType, Query, address_space, cells_of, memory_order

LOCAL_ALIGNMENT = 8  # of the one array that holds all of a launch's local accessors
RECIPROCAL_BITS = 32  # (id * ceil(2**32 / size)) >> 32 is id // size for any id and size below 2**16.


class Geometry(NamedTuple):
    """The numbers of a launch, for a kernel that cannot get them from the hardware. Ranges are in SYCL's order.

    A launch that is too large for the driver is made in pieces.
    """

    global_range: tuple[int, ...]
    local_range: tuple[int, ...]
    group_range: tuple[int, ...]
    local_offset: tuple[int, ...]  # in bytes, for each of `Signature.local_memory`
    first_group: tuple[int, ...]  # of this piece
    grid: tuple[int, ...]  # the work-groups in this piece

    @property
    def local_reciprocal(self) -> tuple[int, ...]:
        return tuple(-(-(2**RECIPROCAL_BITS) // size) for size in self.local_range)

    def words(self, settings: list[tuple[str, int]]) -> list[int]:
        return [getattr(self, field)[index] for field, index in settings]


class Signature(NamedTuple):
    """A kernel takes a pointer for each global memory, then a word of 64 bits for each scalar and each setting.

    A word holds a float as its bits, so the drivers need to know no other type.
    """

    global_memory: list[Memory]
    scalars: list[Op]
    local_memory: list[Memory]  # most strictly aligned first, so that they need no padding

    @classmethod
    def of(cls, kernel: Kernel) -> Signature:
        memories = [p for p in kernel.parameters if isinstance(p, Memory)]
        local = [memory for memory in memories if memory.space is address_space.local_space]
        return cls(
            [memory for memory in memories if memory.space is address_space.global_space],
            [p for p in kernel.parameters if isinstance(p, Op)],
            sorted(local, key=lambda memory: -gcd(memory.dtype.itemsize, LOCAL_ALIGNMENT)),
        )


class Program(NamedTuple):
    entry: str
    llvm_ir: str
    binary: bytes
    settings: list[tuple[str, int]]  # a field of Geometry, and an index into it


class OffloadEmitter(Emitter, ABC):
    """`small` promises that every dimension of the launch fits an int32, and that it is made in one piece."""

    prefers_int32: ClassVar[bool]
    pointer_types: ClassVar = {
        address_space.global_space: "ptr addrspace(1)",
        address_space.local_space: "ptr addrspace(3)",
        address_space.private_space: "ptr",
    }

    def __init__(self, kernel: Kernel, signature: Signature, small: bool) -> None:
        super().__init__()
        self.kernel, self.signature, self.small = kernel, signature, small
        self.entry = re.sub(r"\W", "_", kernel.name, flags=re.ASCII) + "_kernel"
        self.settings: list[tuple[str, int]] = []

    @abstractmethod
    def compile(self, opt: int) -> Program: ...

    @abstractmethod
    def integer_atomic(self, access: Access, dtype: DType, pointer: str, operands: list[str]) -> str:
        """The operands are names. A store gives an empty name."""

    @abstractmethod
    def shuffle_word(self, word: str, lane: str) -> str:
        """Both are the names of an i32."""

    def setting(self, field: str, index: int) -> str:
        if (field, index) not in self.settings:
            self.settings.append((field, index))
        return f"%{field}{index}"

    def query_of(self, op: Op) -> tuple[Query, int]:
        """To ask about a dimension that the launch lacks is undefined behaviour, so any answer will do."""
        return op.detail[0], min(op.detail[1], self.kernel.launch.dimensions - 1)

    def emit_kernel(self, local_arena: str) -> list[str]:
        """Emit the whole body, and give the typed parameters."""
        signature = self.signature
        for index, memory in enumerate(signature.global_memory):
            self.bases[memory] = f"%memory{index}"
        for index, scalar in enumerate(signature.scalars):
            self.values[scalar] = self.from_bits(f"%word{index}", U64, scalar.type)
        for index, memory in enumerate(signature.local_memory):
            offset = self.setting("local_offset", index) if index else "0"
            self.bases[memory] = self.let(f"getelementptr inbounds i8, ptr addrspace(3) {local_arena}, i64 {offset}")
        self._declare_static(sorted(self.kernel.static_memory, key=lambda memory: -_alignment(memory)))
        self.prologue()
        if self.body(self.kernel.body):
            self.do("ret void")
        return [
            *(f"ptr addrspace(1) {self.bases[memory]}" for memory in signature.global_memory),
            *(f"i64 %word{index}" for index in range(len(signature.scalars))),
            *(f"i64 %{field}{index}" for field, index in self.settings),
        ]

    def prologue(self) -> None:
        """What a target does before the body."""

    def _declare_static(self, memories: Iterable[Memory]) -> None:
        for memory in memories:
            cells = cells_of(memory.dtype)
            uniform = (
                all(cell.dtype == cells[0].dtype for cell in cells) and not memory.nbytes % cells[0].dtype.itemsize
            )
            unit, size = (STORED_TYPES[cells[0].dtype], cells[0].dtype.itemsize) if uniform else ("i8", 1)
            array = f"[{max(memory.nbytes // size, 1)} x {unit}]"
            if memory.space is address_space.private_space:
                self.bases[memory] = self.let(f"alloca {array}, align {_alignment(memory)}")
            else:
                name = self.bases[memory] = self.fresh("@local")
                self.declarations[name] = (
                    f"{name} = internal addrspace(3) global {array} undef, align {_alignment(memory)}"
                )

    def emit_allocate(self, op: Op) -> None:
        """Static memory is declared on entry."""

    def to_bits(self, value: str, dtype: DType, bits: DType) -> str:
        same_size = _unsigned(dtype)
        return convert(self, bitcast(self, value, dtype, same_size), same_size, bits)

    def from_bits(self, value: str, bits: DType, dtype: DType) -> str:
        if dtype == BOOL:
            return self.let(f"icmp ne {TYPES[bits]} {value}, 0")
        same_size = _unsigned(dtype)
        return bitcast(self, convert(self, value, bits, same_size), same_size, dtype)

    def emit_shuffle(self, op: Op) -> str:
        value, lane = self.value(op.args[0]), convert(self, self.value(op.args[1]), I64, U32)
        if op.type.itemsize < 8:
            return self.from_bits(self.shuffle_word(self.to_bits(value, op.type, U32), lane), U32, op.type)
        bits = self.to_bits(value, op.type, U64)
        low, high = (
            convert(self, self.shuffle_word(convert(self, half, U64, U32), lane), U32, U64)
            for half in (bits, self.let(f"lshr i64 {bits}, 32"))
        )
        return self.from_bits(self.let(f"or i64 {low}, {self.let(f'shl i64 {high}, 32')}"), U64, op.type)

    def emit_atomic(self, op: Op) -> str:
        access: Access = op.detail
        dtype = cells_of(access.memory.dtype)[access.cell].dtype
        pointer, operands = self.address(op).pointer, [self.value(arg) for arg in op.args[1:]]
        if dtype.kind != "f":
            return self.integer_atomic(access, dtype, pointer, operands)
        if access.operation in (AtomicOperation.add, AtomicOperation.sub, AtomicOperation.min, AtomicOperation.max):
            return self.float_atomic(access, dtype, pointer, operands[0])
        bits = _unsigned(dtype)
        old = self.integer_atomic(access, bits, pointer, [bitcast(self, value, dtype, bits) for value in operands])
        return old and bitcast(self, old, bits, dtype)

    def float_atomic(self, access: Access, dtype: DType, pointer: str, operand: str) -> str:
        """A loop of compare and exchange, which needs nothing of a device but its integer atomics."""
        bits, real = _unsigned(dtype), TYPES[dtype]
        relaxed = access._replace(order=memory_order.relaxed, operation=AtomicOperation.load)
        first, before = self.integer_atomic(relaxed, bits, pointer, []), self.block
        retry, done, expected = self.fresh("retry"), self.fresh("exchanged"), self.fresh("%v")
        self.do(f"br label %{retry}")
        self.start(retry)
        top = len(self.lines)
        old = bitcast(self, expected, bits, dtype)
        if access.operation in (AtomicOperation.add, AtomicOperation.sub):
            new = self.let(f"f{access.operation} {real} {old}, {operand}")
        else:
            test = "olt" if access.operation is AtomicOperation.min else "ogt"
            beyond = self.let(f"fcmp {test} {real} {operand}, {old}")
            replaces = self.let(f"or i1 {beyond}, {self.let(f'fcmp uno {real} {old}, {old}')}")
            new = self.let(f"select i1 {replaces}, {real} {operand}, {real} {old}")
        exchange = access._replace(operation=AtomicOperation.compare_exchange, failure_order=memory_order.relaxed)
        found = self.integer_atomic(exchange, bits, pointer, [expected, bitcast(self, new, dtype, bits)])
        self.lines.insert(top, f"  {expected} = phi {TYPES[bits]} [{first}, %{before}], [{found}, %{retry}]")
        self.do(f"br i1 {self.let(f'icmp eq {TYPES[bits]} {found}, {expected}')}, label %{done}, label %{retry}")
        self.start(done)
        return old

    def module_text(self, triple: str, header: str) -> str:
        return "\n".join(
            [f'target triple = "{triple}"', *self.declarations.values(), header + " {", *self.lines, "}\n"]
        )


def _unsigned(dtype: DType) -> DType:
    return dtype if dtype == BOOL else np.dtype(f"u{dtype.itemsize}")


def _alignment(memory: Memory) -> int:
    """As strict as it can be without leaving a gap before an array that is no stricter."""
    return gcd(memory.nbytes, 16)
