"""Gives each value that is used after its loop a copy for those uses.

Lanes leave a loop at different times, so such a value must be kept for each lane. With a copy to keep, the loop's own
arithmetic need not wait for the mask, and its counter can stay scalar.
"""

from __future__ import annotations

from collections.abc import Iterable

from syclref.ir.nodes import Block, Body, If, Jump, Kernel, Loop, Op, Opcode


def copy_values_leaving_loops(kernel: Kernel) -> None:
    loop_of: dict[Op, Loop] = {}
    copies: dict[Op, Op] = {}

    def used(values: Iterable[Op], loops: list[Loop]) -> list[Op]:
        return [
            copies.setdefault(value, Op(Opcode.CONVERT, (value,), value.type, True, value.site))
            if value in loop_of and loop_of[value] not in loops
            else value
            for value in values
        ]

    def redirect(body: Body, loops: list[Loop]) -> None:
        for node in body:
            defined = [node] if isinstance(node, Op) else [] if isinstance(node, (If, Jump)) else node.phis
            inner = [*loops, node] if isinstance(node, Loop) else loops
            if inner:
                loop_of.update(dict.fromkeys(defined, inner[-1]))
            if isinstance(node, Op):
                node.args = tuple(used(node.args, loops))
            elif isinstance(node, Jump):
                node.args = used(node.args, loops)
            elif isinstance(node, If):
                (node.condition,) = used([node.condition], loops)
                redirect(node.then, loops)
                redirect(node.otherwise, loops)
            else:
                if isinstance(node, Loop):
                    node.initial = used(node.initial, loops)
                redirect(node.body, inner)

    def copies_of(values: Iterable[Op]) -> Body:
        return [copies[value] for value in values if value in copies]

    def insert(body: Body) -> Body:
        nodes: Body = []
        for node in body:
            nodes.append(node)
            if isinstance(node, Op):
                nodes += copies_of([node])
            elif isinstance(node, If):
                node.then, node.otherwise = insert(node.then), insert(node.otherwise)
            elif isinstance(node, Block):
                node.body = insert(node.body)
                nodes += copies_of(node.phis)
            elif isinstance(node, Loop):
                node.body = copies_of(node.phis) + insert(node.body)
        return nodes

    redirect(kernel.body, [])
    kernel.body = insert(kernel.body)
