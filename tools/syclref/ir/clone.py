"""Copies a kernel, so that passes can change one version of it and leave another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from syclref.ir.nodes import Block, Body, If, Jump, Kernel, Loop, Node, Op


def clone(kernel: Kernel) -> Kernel:
    """The copy shares the parameters, constants and memories, which no pass changes."""
    copies: dict[Any, Any] = {}

    def used(values: Any) -> list[Op]:
        return [copies.get(value, value) for value in values]

    def defined(op: Op) -> Op:
        new = copies[op] = Op(op.opcode, tuple(used(op.args)), op.type, op.detail, op.site)
        return new

    def copy(node: Node) -> Node:
        if isinstance(node, Op):
            return defined(node)
        if isinstance(node, If):
            return If(copies.get(node.condition, node.condition), body(node.then), body(node.otherwise))
        if isinstance(node, Jump):
            return Jump(copies[node.target], used(node.args))
        phis = list(map(defined, node.phis))
        region = copies[node] = Loop([], phis, used(node.initial)) if isinstance(node, Loop) else Block([], phis)
        region.body = body(node.body)
        return region

    def body(nodes: Body) -> Body:
        return list(map(copy, nodes))

    return replace(kernel, body=body(kernel.body))
