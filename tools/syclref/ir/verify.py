"""Checks that a kernel keeps the IR's rules, so that a mistake in a pass never reaches LLVM."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from syclref.ir.nodes import ACCESSES, Block, Body, If, Jump, Kernel, Loop, Op, Opcode
from syclref.ir.types import BOOL, I64, VOID, DType, cells_of

# The kinds of type that an operation takes, where its operands and its result all have one type.
_UNIFORM_KINDS = {
    **dict.fromkeys((Opcode.ADD, Opcode.SUB, Opcode.MUL, Opcode.DIV, Opcode.MATH), "iuf"),
    **dict.fromkeys((Opcode.REM, Opcode.SHL, Opcode.SHR), "iu"),
    **dict.fromkeys((Opcode.FLOOR_DIV, Opcode.FLOOR_MOD), "i"),
    **dict.fromkeys((Opcode.AND, Opcode.OR, Opcode.XOR), "biu"),
    Opcode.NEG: "f",
}
_TESTS = {Opcode.EQ, Opcode.NE, Opcode.LT, Opcode.LE, Opcode.IN_RANGE, Opcode.OVERFLOWS}


class InvalidIR(Exception):
    """A fault in the compiler, never in the user's kernel."""


def verify(kernel: Kernel) -> None:
    _Verifier(kernel).body(kernel.body, {p for p in kernel.parameters if isinstance(p, Op)})


def _expect(condition: bool, rule: str) -> None:
    if not condition:
        raise InvalidIR(rule)


class _Verifier:
    def __init__(self, kernel: Kernel) -> None:
        self.memories = {*kernel.parameters, *kernel.static_memory}
        self.enclosing: set[Block | Loop] = set()
        self.arrivals: defaultdict[Block | Loop, list[set[Op]]] = defaultdict(list)

    def body(self, body: Body, defined: set[Op]) -> set[Op] | None:
        """The values that are defined at the end, or None if the end is never reached."""
        reached: set[Op] | None = defined
        for node in body:
            if reached is None:
                raise InvalidIR("a node that cannot be reached")
            if isinstance(node, Op):
                _check_uses(node.args, reached)
                _expect(_is_well_typed(node), f"{node.opcode} has the wrong types, at {node.site}")
                _expect(node.opcode not in ACCESSES or node.detail.memory in self.memories, "an unlisted memory")
                reached.add(node)
            elif isinstance(node, If):
                _check_uses([node.condition], reached, [BOOL])
                reached = _common([self.body(arm, set(reached)) for arm in (node.then, node.otherwise)])
            elif isinstance(node, Jump):
                _expect(node.target in self.enclosing, "a jump to something that is not around it")
                _check_uses(node.args, reached, [phi.type for phi in node.target.phis])
                self.arrivals[node.target].append(reached)
                reached = None
            else:
                reached = self._region(node, reached)
        return reached

    def _region(self, node: Block | Loop, defined: set[Op]) -> set[Op] | None:
        if isinstance(node, Loop):
            _check_uses(node.initial, defined, [phi.type for phi in node.phis])
            defined.update(node.phis)
        self.enclosing.add(node)
        _expect(self.body(node.body, defined) is None, "a block or loop that runs off its end")
        self.enclosing.remove(node)
        after = _common(self.arrivals.pop(node, []))
        return None if isinstance(node, Loop) or after is None else after | set(node.phis)


def _common(ways: Sequence[set[Op] | None]) -> set[Op] | None:
    reached = [defined for defined in ways if defined is not None]
    return set.intersection(*reached) if reached else None


def _check_uses(values: Sequence[Op], defined: set[Op], types: Sequence[DType] | None = None) -> None:
    for value in values:
        _expect(value.opcode is Opcode.CONSTANT or value in defined, f"{value.opcode} is used where it is not defined")
    _expect(types is None or [value.type for value in values] == types, "values of the wrong types")


def _is_well_typed(op: Op) -> bool:
    types = [operand.type for operand in op.args]
    if op.opcode in _UNIFORM_KINDS:
        return op.type.kind in _UNIFORM_KINDS[op.opcode] and all(each == op.type for each in types)
    if op.opcode in _TESTS:
        return op.type == BOOL and types[0] == types[1]
    if op.opcode in ACCESSES:
        held = cells_of(op.detail.memory.dtype)[op.detail.cell].dtype
        return types[0] == I64 and op.type in (held, VOID) and all(each == held for each in types[1:])
    match op.opcode:
        case Opcode.SELECT:
            return types == [BOOL, op.type, op.type]
        case Opcode.CONVERT:
            return op.type not in (BOOL, types[0])
        case Opcode.BITCAST:
            return op.type.itemsize == types[0].itemsize and BOOL not in (op.type, types[0])
        case Opcode.SHUFFLE:
            return types == [op.type, I64]
        case Opcode.REQUIRE:
            return types[0] == BOOL
    return op.opcode not in (Opcode.CONSTANT, Opcode.ARGUMENT, Opcode.PHI)
