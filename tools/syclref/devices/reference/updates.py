"""Finds the loads that need no stamp of their own, because a store to the same cell follows, as in `a[i] += 1`."""

from __future__ import annotations

from syclref.ir.nodes import ACCESSES, COLLECTIVES, Body, Op, Opcode, bodies_in

_ARITHMETIC = (Opcode.ADD, Opcode.SUB, Opcode.MUL, Opcode.CONVERT)
_DEEPEST = 6


def overwritten_loads(body: Body) -> set[Op]:
    """Whatever races with such a load races with the store too, as long as nothing between them synchronizes."""
    found: set[Op] = set()
    for nodes in bodies_in(body):
        latest: dict[object, Op] = {}
        for node in nodes:
            if not isinstance(node, Op) or node.opcode in COLLECTIVES or node.opcode in (Opcode.ATOMIC, Opcode.FENCE):
                latest.clear()
            elif node.opcode in ACCESSES:
                cell = node.detail.memory, node.detail.cell, _expression(node.args[0], _DEEPEST)
                if node.opcode is Opcode.LOAD:
                    latest[cell] = node
                elif cell in latest:
                    found.add(latest[cell])
    return found


def _expression(value: Op, depth: int) -> object:
    """Equal for two values that are computed in the same way."""
    if value.opcode is Opcode.CONSTANT:
        return value.type, value.detail.tobytes()
    if value.opcode in _ARITHMETIC and depth:
        return value.opcode, value.type, *(_expression(operand, depth - 1) for operand in value.args)
    return value
