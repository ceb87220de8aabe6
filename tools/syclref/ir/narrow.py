"""Keeps Python floats, which are doubles, out of kernels that only ever use them as narrower types."""

from __future__ import annotations

from collections import defaultdict

from syclref.ir.evaluate import PURE, dependencies, on_host
from syclref.ir.nodes import (
    Argument,
    Block,
    Body,
    If,
    Jump,
    Kernel,
    Loop,
    Op,
    Opcode,
    bodies_in,
    constant,
    substitute,
    walk,
)
from syclref.ir.types import F64, DType


def narrow_doubles(kernel: Kernel) -> None:
    """Dead code removal then takes the doubles away."""
    narrowing = _Narrowing(kernel.body)
    replacements = {}
    for op in [node for node in walk(kernel.body) if isinstance(node, Op)]:
        if op.opcode not in PURE or op.type == F64 or not any(operand.type == F64 for operand in op.args):
            continue
        if op.opcode is Opcode.CONVERT and op.type.kind == "f" and narrowing.is_possible(op.args[0], op.type):
            replacements[op] = narrowing.narrowed(op.args[0], op.type)
        elif op in narrowing.invariant:
            replacements[op] = _as_argument(op)
    if replacements:
        narrowing.place(kernel.body)
        substitute(kernel.body, replacements)


def _as_argument(value: Op) -> Op:
    source = next((op for op in dependencies(value) if op.opcode is Opcode.ARGUMENT), None)
    if source is None:
        return constant(on_host(value)(()))
    if value.opcode is Opcode.CONVERT and value.args[0] is source and value.type.kind == "f":
        # By far the commonest case, and it is paid for at every launch.
        cast, read = value.type.type, source.detail.value
        return Op(Opcode.ARGUMENT, (), value.type, Argument(source.detail.name, lambda captured: cast(read(captured))))
    return Op(Opcode.ARGUMENT, (), value.type, Argument(source.detail.name, on_host(value)))


class _Narrowing:
    """Rounds a double where it is made instead of where it is used, if all that happens between is choosing."""

    def __init__(self, body: Body) -> None:
        self.invariant: set[Op] = set()
        self.owner: dict[Op, Block | Loop] = {}
        self.incoming: defaultdict[Block | Loop, list[list[Op]]] = defaultdict(list)
        self.made: dict[tuple[Op, DType], Op] = {}
        self.after: defaultdict[Op, list[Op]] = defaultdict(list)
        for node in walk(body):
            if isinstance(node, Op):
                if node.opcode in PURE and all(map(self._is_invariant, node.args)):
                    self.invariant.add(node)
            elif isinstance(node, Jump):
                self.incoming[node.target].append(node.args)
            elif not isinstance(node, If):
                self.owner.update(dict.fromkeys(node.phis, node))
                if isinstance(node, Loop):
                    self.incoming[node].append(node.initial)

    def _is_invariant(self, value: Op) -> bool:
        return value.opcode in (Opcode.CONSTANT, Opcode.ARGUMENT) or value in self.invariant

    def _choices(self, value: Op) -> list[Op]:
        if value.opcode is Opcode.PHI:
            owner = self.owner[value]
            return [values[owner.phis.index(value)] for values in self.incoming[owner]]
        return [operand for operand in value.args if operand.type == F64]

    def is_possible(self, value: Op, target: DType) -> bool:
        seen, pending = set(), [value]
        while pending:
            value = pending.pop()
            if value in seen or self._is_invariant(value) or _is_widened(value, target):
                continue
            if value.opcode not in (Opcode.PHI, Opcode.SELECT, Opcode.NEG):
                return False
            seen.add(value)
            pending += self._choices(value)
        return True

    def narrowed(self, value: Op, target: DType) -> Op:
        unfinished: list[tuple[Op, Op]] = []

        def counterpart(double: Op) -> Op:
            if double.type != F64:
                return double
            if _is_widened(double, target):
                return double.args[0]
            if (double, target) not in self.made:
                if self._is_invariant(double):
                    narrow = _as_argument(Op(Opcode.CONVERT, (double,), target))
                else:
                    narrow = Op(double.opcode, (), target, None, double.site)
                    unfinished.append((double, narrow))
                self.made[double, target] = narrow
            return self.made[double, target]

        result = counterpart(value)
        while unfinished:
            double, narrow = unfinished.pop()
            if double.opcode is Opcode.PHI:
                owner = self.owner[double]
                for values, choice in zip(self.incoming[owner], self._choices(double), strict=True):
                    values.append(counterpart(choice))
                owner.phis.append(narrow)
            else:
                narrow.args = tuple(map(counterpart, double.args))
                self.after[double].append(narrow)
        return result

    def place(self, body: Body) -> None:
        for nodes in bodies_in(body):
            nodes[:] = [
                new for node in nodes for new in (node, *(self.after.get(node, ()) if type(node) is Op else ()))
            ]


def _is_widened(value: Op, source: DType) -> bool:
    return value.opcode is Opcode.CONVERT and value.args[0].type == source
