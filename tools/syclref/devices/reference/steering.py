"""Finds the memories whose values can decide which cells a kernel touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from syclref.ir.nodes import ACCESSES, Body, If, Jump, Loop, Memory, Op, Opcode, phi_inputs, walk


def steering_memories(body: Body, array_of: Mapping[Memory, Memory]) -> set[Memory]:
    """Those from which a value can reach a branch or an index. `array_of` tells which of them are one."""
    pending: list[Op | Memory] = []
    sources: defaultdict[Op | Memory, list[Op | Memory]] = defaultdict(list)
    for node in walk(body):
        if isinstance(node, If):
            pending.append(node.condition)
        elif isinstance(node, (Jump, Loop)):
            for phi, value in phi_inputs(node):
                sources[phi].append(value)
        elif isinstance(node, Op):
            sources[node] += node.args
            if node.opcode in ACCESSES:
                memory = array_of.get(node.detail.memory, node.detail.memory)
                sources[node].append(memory)
                sources[memory] += node.args[1:]
                # A compare-and-exchange reads or writes by what it finds.
                pending.append(node if node.opcode is Opcode.ATOMIC and len(node.args) > 2 else node.args[0])
    reached: set[Op | Memory] = set()
    while pending:
        if (each := pending.pop()) not in reached:
            reached.add(each)
            pending += sources[each]
    return {each for each in reached if isinstance(each, Memory)}
