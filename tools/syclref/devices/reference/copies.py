"""Lets a kernel copy a structure, a vector or an array that is partly written. To use an unwritten part is the fault.

Each value that may be such a part gets an `origin` beside it: 0 if it was written, and otherwise where it was read.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from syclref.compiler.names import UNNAMED
from syclref.devices.reference.traps import number, trap
from syclref.errors import Fault
from syclref.ir.evaluate import PURE
from syclref.ir.nodes import Access, Block, Body, If, Jump, Kernel, Loop, Node, Op, Opcode, bodies_in, walk
from syclref.ir.types import BOOL, I64, address_space, count_cells

if TYPE_CHECKING:
    from syclref.devices.reference.reports import Report


class Copying(Access):
    """The detail of a LOAD that may find its cell unwritten, or of a STORE whose third operand says if its value is."""

    __slots__ = ()


def _is_part(access: Op) -> bool:
    return access.detail.is_copy or count_cells(access.detail.memory.dtype) > 1


def _is_in_transit(access: Op) -> bool:
    """Group functions pass values through local memory that no variable of the user's names."""
    return bool(access.detail.memory.name == UNNAMED[address_space.local_space])


def _speculated(kernel: Kernel) -> set[Op]:
    """What is computed only for a SELECT to choose from. In the source it may stand in a branch that is not taken."""
    needed, found = set[Op](), set[Op]()
    for node in reversed(list(walk(kernel.body))):
        if isinstance(node, Op):
            if node.opcode in PURE and node not in needed:
                found.add(node)
            else:
                needed.update(node.args[:1] if node.opcode is Opcode.SELECT else node.args)
        elif not isinstance(node, Block):
            needed.update(
                [node.condition] if isinstance(node, If) else node.args if isinstance(node, Jump) else node.initial
            )
    return found


def _passed_on(op: Op, speculated: set[Op]) -> Sequence[int]:
    """The positions of the operands that may be unwritten, in which case so is the result."""
    if op in speculated:
        return range(len(op.args))
    if op.opcode is Opcode.STORE:
        return (1,) if _is_part(op) or _is_in_transit(op) else ()
    return {Opcode.SELECT: (1, 2), Opcode.SHUFFLE: (0,)}.get(op.opcode, ())


def _used(op: Op, speculated: set[Op]) -> list[Op]:
    moved = _passed_on(op, speculated)
    return [operand for position, operand in enumerate(op.args) if position not in moved]


def _copied_parts(kernel: Kernel) -> list[Op]:
    """The loads that say they copy, or by which one expression reads several parts of an element."""
    together: defaultdict[object, list[Op]] = defaultdict(list)
    for node in walk(kernel.body):
        if isinstance(node, Op) and node.opcode is Opcode.LOAD and _is_part(node):
            index = node.args[0].detail if node.args[0].opcode is Opcode.CONSTANT else node.args[0]
            together[node.detail.memory, index, node.site].append(node)
    parts: list[Op] = []
    for loads in together.values():
        is_whole = len({load.detail.cell for load in loads}) > 1
        parts += [load for load in loads if is_whole or load.detail.is_copy]
    return parts


def _used_at_once(kernel: Kernel, speculated: set[Op]) -> set[Op]:
    used: set[Op] = set()
    for body in bodies_in(kernel.body):
        recent: set[Op] = set()
        for node in body:
            if isinstance(node, Op):
                used |= recent.intersection(_used(node, speculated))
                recent.add(node)
            else:
                recent.clear()
    return used


def _reach(kernel: Kernel, loads: list[Op], speculated: set[Op]) -> list[Op]:
    """The loads, and the values that may be copies of theirs."""
    copies: defaultdict[Any, list[Any]] = defaultdict(list)  # A value in transit goes to its memory, and from there.
    for node in walk(kernel.body):
        if isinstance(node, Op) and node.opcode in (Opcode.LOAD, Opcode.STORE):
            if _is_in_transit(node):
                ends = (node.args[1], node.detail.memory) if node.args[1:] else (node.detail.memory, node)
                copies[ends[0]].append(ends[1])
        elif isinstance(node, Op):
            for position in _passed_on(node, speculated):
                copies[node.args[position]].append(node)
        elif isinstance(node, (Jump, Loop)):
            phis, values = (node.target.phis, node.args) if isinstance(node, Jump) else (node.phis, node.initial)
            for phi, value in zip(phis, values, strict=True):
                copies[value].append(phi)
    found: dict[Any, None] = {}
    pending = list(loads)
    while pending:
        if (value := pending.pop()) not in found:
            found[value] = None
            pending += copies[value]
    return [value for value in found if isinstance(value, Op)]


def allow_partial_copies(kernel: Kernel) -> None:
    if parts := _copied_parts(kernel):
        speculated = _speculated(kernel)
        used = _used_at_once(kernel, speculated)
        if loads := [load for load in parts if load not in used]:
            _Tracker(_reach(kernel, loads, speculated), speculated).rewrite(kernel.body)


class _Tracker:
    def __init__(self, values: list[Op], speculated: set[Op]) -> None:
        self._speculated = speculated
        self._origins = {value: Op(value.opcode, (), I64, None, value.site) for value in values}
        self._loads = [value for value in self._origins if value.opcode is Opcode.LOAD]
        self._numbers = {load: position for position, load in enumerate(self._loads, 1)}

    def _origin(self, value: Op) -> Op:
        return self._origins.get(value) or number(0)

    def _beside(self, phis: list[Op], values: list[Op]) -> list[Op]:
        return [self._origin(value) for phi, value in zip(phis, values, strict=False) if phi in self._origins]

    def rewrite(self, body: Body) -> None:
        body[:] = [new for node in body for new in self._rewritten(node)]

    def _rewritten(self, node: Node) -> Iterator[Node]:
        if isinstance(node, Op):
            for operand in dict.fromkeys(_used(node, self._speculated)):
                yield from self._check(operand, node)
            yield from self._tracked(node)
            return
        if isinstance(node, If):
            yield from self._check(node.condition, node.condition)
            self.rewrite(node.then)
            self.rewrite(node.otherwise)
        elif isinstance(node, Jump):
            node.args = [*node.args, *self._beside(node.target.phis, node.args)]
        else:
            self.rewrite(node.body)
            if not isinstance(node, Block):
                node.initial = [*node.initial, *self._beside(node.phis, node.initial)]
            node.phis = [*node.phis, *self._beside(node.phis, node.phis)]
        yield node

    def _check(self, value: Op, user: Op) -> Iterator[Op]:
        if origin := self._origins.get(value):
            yield (is_written := Op(Opcode.EQ, (origin, number(0)), BOOL))
            yield trap(user, is_written, Fault.uninitialized_read, self._explain, origin)

    def _tracked(self, op: Op) -> Iterator[Op]:
        if op.opcode is Opcode.STORE and _passed_on(op, self._speculated) and op.args[1] in self._origins:
            yield (is_written := Op(Opcode.EQ, (self._origins[op.args[1]], number(0)), BOOL))
            op.args, op.detail = (*op.args, is_written), Copying(*op.detail)
        yield op
        if (origin := self._origins.get(op)) is None:
            return
        if op.opcode is Opcode.LOAD:
            op.detail = Copying(*op.detail)
            yield (is_written := Op(Opcode.WRITTEN, (op.args[0], op), BOOL, op.detail))
            yield (scaled := Op(Opcode.MUL, (op.args[0], number(len(self._loads))), I64, True))
            yield (place := Op(Opcode.ADD, (scaled, number(self._numbers[op])), I64, True))
            origin.opcode, origin.args = Opcode.SELECT, (is_written, number(0), place)
        elif op in self._speculated:
            origin.opcode, origin.args = Opcode.ADD, (number(0), (yield from self._first_origin(op)))
        else:
            origin.args = self._moved(op)
        yield origin

    def _moved(self, op: Op) -> tuple[Op, ...]:
        moved = _passed_on(op, set())
        return tuple(self._origin(arg) if at in moved else arg for at, arg in enumerate(op.args))

    def _first_origin(self, op: Op) -> Generator[Op, None, Op]:
        """That of the first unwritten operand. A SELECT has its condition, and the one that it chooses."""
        found, operands = number(0), op.args
        if op.opcode is Opcode.SELECT:
            yield (found := Op(Opcode.SELECT, self._moved(op), I64))
            operands = operands[:1]
        for origin in filter(None, map(self._origins.get, reversed(operands))):
            yield (is_written := Op(Opcode.EQ, (origin, number(0)), BOOL))
            yield (found := Op(Opcode.SELECT, (is_written, found, origin), I64))
        return found

    def _explain(self, report: Report, use: Op, origin: int) -> Exception:
        index, position = divmod(origin - 1, len(self._loads))
        load = self._loads[position]
        message = f"{report.part(load, index)} is read before anything has written it, and then used"
        if _is_in_transit(load):
            message = "a part of what a group function gave is used, but its sender had never written that part"
        return report.failure(Fault.uninitialized_read, message, use if use.site else load)
