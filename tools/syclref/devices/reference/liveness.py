"""Which values a work-item must keep in its frame while it waits."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from syclref.ir.nodes import COLLECTIVES, Block, Body, If, Loop, Op, Opcode, walk


def loops_with_collectives(body: Body) -> set[Loop]:
    return {
        loop
        for loop in walk(body)
        if isinstance(loop, Loop) and any(isinstance(op, Op) and op.opcode in COLLECTIVES for op in walk(loop.body))
    }


def kept_values(body: Body, waiting_loops: Collection[Loop]) -> set[Op]:
    """Those with a collective, or the start of a loop in which the work-item may wait, between definition and use."""
    kept: set[Op] = set()
    recent: set[Op] = set()  # defined since the last such place

    def use(values: Iterable[Op]) -> None:
        kept.update(value for value in values if value not in recent)

    def visit(nodes: Body) -> None:
        for node in nodes:
            if isinstance(node, Op):
                use(node.args)
                if node.opcode in COLLECTIVES:
                    recent.clear()
                    use(node.args[1:])  # A shuffle needs its lane afterwards.
                recent.add(node)
            elif isinstance(node, If):
                use([node.condition])
                visit(node.then)
                visit(node.otherwise)
            elif isinstance(node, Block):
                visit(node.body)
                recent.update(node.phis)
            elif isinstance(node, Loop):
                use(node.initial)
                recent.update(node.phis)
                if node in waiting_loops:
                    recent.clear()
                visit(node.body)
            else:
                use(node.args)

    visit(body)
    return {value for value in kept if value.opcode not in (Opcode.CONSTANT, Opcode.ARGUMENT, Opcode.QUERY)}
