"""Loads, stores and atomics on vectors. None of them can race, so only the cells' states are checked."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from syclref.codegen.emitter import Emitter
from syclref.codegen.text import TYPES
from syclref.devices.reference import context
from syclref.devices.reference.copies import Copying
from syclref.devices.reference.plan import PRIVATE
from syclref.devices.reference.tuning.vector_operations import OperatingEmitter
from syclref.ir.nodes import Op
from syclref.ir.types import I64, DType, cells_of

_BYTE: DType = np.dtype(np.uint8)


class Cells(NamedTuple):
    """Those that the lanes touch. If they are `adjacent`, `number` is the first lane's, and otherwise a vector."""

    number: str
    adjacent: bool
    address: str  # a typed operand, likewise


class VectorEmitter(OperatingEmitter):
    """A private array lies lane by lane: the same cell of all lanes, and then the next."""

    def _cells(self, op: Op) -> Cells:
        memory, index = op.detail.memory, op.args[0]
        cells, stride = cells_of(memory.dtype), self.analysis.stride(index, self.query_stride)
        is_plain = len(cells) == 1 and memory.dtype.names is None
        adjacent = stride == 0 if memory.space is PRIVATE else stride == 1 and is_plain
        integer = "i64" if adjacent else self.vector_type(I64)

        def scaled(value: str, factor: int, offset: int) -> str:
            factor_text, offset_text = (str(n) if adjacent else f"splat (i64 {n})" for n in (factor, offset))
            return self.let(f"add {integer} {self.let(f'mul {integer} {value}, {factor_text}')}, {offset_text}")

        element = self.lane_of(index, "0") if adjacent else self.vector(index)
        number = scaled(element, len(cells), op.detail.cell)
        if memory.space is PRIVATE:
            number = scaled(number, self.width, 0)
            number = number if adjacent else self.let(f"add {integer} {number}, {self.lane_numbers}")
            offset = scaled(number, cells[0].dtype.itemsize, 0)
        else:
            offset = scaled(element, memory.dtype.itemsize, cells[op.detail.cell].offset)
        return Cells(number, adjacent, self._offset(self.bases[memory], offset, adjacent))

    def _offset(self, base: str, offset: str, is_scalar: bool) -> str:
        if is_scalar:
            return "ptr " + self.let(f"getelementptr i8, ptr {base}, i64 {offset}")
        return f"<{self.width} x ptr> " + self.let(f"getelementptr i8, ptr {base}, {self.vector_type(I64)} {offset}")

    def emit_load(self, op: Op) -> str:
        if self._is_one_cell(op):
            self._touch_one(op)
            loaded = Emitter.emit_load(self, op)
            return self.spread(loaded, op.type) if op in self.analysis.varying else loaded
        cells = self._touch(op)
        intrinsic = "load" if cells.adjacent else "gather"
        return self.from_memory(lambda vector: self.masked_read(intrinsic, vector, cells.address), op.type)

    def emit_store(self, op: Op) -> None:
        cells, value = self._touch(op), op.args[1]
        stored = self.to_memory(self.vector(value), value.type)
        self.masked_write("store" if cells.adjacent else "scatter", stored, cells.address)
        if isinstance(op.detail, Copying):
            unwritten = self.both(self.mask(), self.negated(self.vector(op.args[2])))
            with self.when(self.any_of(unwritten)), self.each_lane(unwritten) as lane:
                self.mark_unwritten(op.detail.memory, self._cell_of(cells, lane))

    def emit_written(self, op: Op) -> str:
        if self._is_one_cell(op):
            written = super().emit_written(op)
            return self.spread(written, op.type) if op in self.analysis.varying else written
        return self._are_written(self._states(op, self._cells(op))[1])

    def _is_one_cell(self, op: Op) -> bool:
        return op.args[0] not in self.analysis.varying and op.detail.memory.space is not PRIVATE

    def _are_written(self, states: str) -> str:
        return self.let(f"trunc {self.vector_type(_BYTE)} {states} to {self.mask_type}")

    def _states(self, op: Op, cells: Cells) -> tuple[str, str]:
        """Their address, and the states."""
        vector, words = self.vector_type(_BYTE), f"<{self.width} x i32>"
        address = self._offset(self.states[op.detail.memory], cells.number, cells.adjacent)
        if cells.adjacent:  # Every array of states has room on both sides.
            return address, self.let(f"load {vector}, {address}, align 1")
        gathered = self.masked_read("gather", words, address)  # No CPU gathers bytes.
        return address, self.let(f"trunc {words} {gathered} to {vector}")

    def emit_atomic(self, op: Op) -> str | None:
        cells, dtype = self._touch(op), cells_of(op.detail.memory.dtype)[op.detail.cell].dtype
        scalar, results = TYPES[dtype], self.on_stack(self.vector_type(dtype))
        with self.each_lane(self.mask()) as lane:
            if cells.adjacent:
                pointer = self.let(f"getelementptr {scalar}, {cells.address}, i64 {lane}")
            else:
                pointer = self.let(f"extractelement {cells.address}, i64 {lane}")
            old = self.update(op, f"ptr {pointer}", 1, [self.lane_of(operand, lane) for operand in op.args[1:]])
            self.do(f"store {scalar} {old}, ptr {self.let(f'getelementptr {scalar}, ptr {results}, i64 {lane}')}")
        return self.let(f"load {self.vector_type(dtype)}, ptr {results}") if op.type == dtype else None

    def _touch_one(self, op: Op) -> None:
        """Of a cell that all lanes read."""
        cell, bits = self.cell(op), self.state_bits(op, self.plan.kinds(op)[0])
        state = self.let(f"load i8, {self._offset(self.states[op.detail.memory], cell, True)}")
        with self.when(self.let(f"icmp ne i8 {self.let(f'and i8 {state}, {bits}')}, {bits}")):
            if self.unwritten_fault(op):
                with self.when(self.let(f"xor i1 {self.let(f'trunc i8 {state} to i1')}, true"), leaves=True):
                    with self.faulting(self.mask()):
                        self._record_unwritten(op, cell)
                    self.leave()
            self.touch(op, self.plan.kinds(op)[0], cell)

    def _record_unwritten(self, op: Op, cell: str) -> None:
        self.record_fault(context.UNWRITTEN, self.plan.place_number(op, self.plan.kinds(op)[0]), cell=cell)

    def _touch(self, op: Op) -> Cells:
        cells, kind, vector = self._cells(op), self.plan.kinds(op)[0], self.vector_type(_BYTE)
        address, states = self._states(op, cells)
        marked = self.let(f"or {vector} {states}, splat (i8 {self.state_bits(op, kind)})")
        changed = self.let(f"icmp ne {vector} {marked}, {states}")
        with self.when(self.any_of(self.both(self.mask(), changed)), rare=False):
            if self.unwritten_fault(op):
                unwritten = self.negated(self._are_written(states))
                with self.faulting(self.both(self.mask(), unwritten)) as lane:
                    cell = self._cell_of(cells, lane)
                    is_private = op.detail.memory.space is PRIVATE
                    self._record_unwritten(op, self.let(f"udiv i64 {cell}, {self.width}") if is_private else cell)
            if self.state_bits(op, kind) != context.WRITTEN or kind.writes:
                self._mark(op, cells, f"store {vector} {marked}, {address}, align 1")
        return cells

    def _mark(self, op: Op, cells: Cells, store_of_all: str) -> None:
        mask, partly = self.mask(), "true"
        if cells.adjacent:
            partly = self.any_of(self.negated(mask))
            with self.when(self.let(f"xor i1 {partly}, true"), rare=False):
                self.do(store_of_all)
                for lane in 0, self.width - 1:
                    operands = [f"ptr {self.blocks(op.detail.memory)}", f"i64 {self._cell_of(cells, str(lane))}"]
                    self.call("void", "flag_block", operands)
        with self.when(partly, rare=cells.adjacent), self.each_lane(mask) as lane_number:
            self.touch(op, self.plan.kinds(op)[0], self._cell_of(cells, lane_number))

    def _cell_of(self, cells: Cells, lane: str) -> str:
        if cells.adjacent:
            return self.let(f"add i64 {cells.number}, {lane}")
        return self.let(f"extractelement {self.vector_type(I64)} {cells.number}, i64 {lane}")
