"""Questions that an inspector can ask about a whole kernel, without knowing the IR."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from syclref.ir.nodes import ACCESSES, COLLECTIVES, Block, Body, Kernel, Memory, Op, Opcode, walk
from syclref.ir.types import DType, address_space
from syclref.lang.arrays import Array
from syclref.sites import Site

__all__ = ["Allocation", "allocations", "first_access", "local_accessor_names"]


class Allocation(NamedTuple):
    dtype: DType
    site: Site | None
    opens_kernel: bool  # It is outside any branch or loop, and before any access or group function.


def allocations(kernel: Kernel) -> list[Allocation]:
    """Of private and static local memory, in program order."""
    opening = set(_opening(kernel.body))
    calls = (op for op in _ops(kernel.body) if op.opcode is Opcode.ALLOCATE)
    return [Allocation(op.detail.dtype, op.site, op in opening) for op in calls]


def first_access(kernel: Kernel, captured: list[Any], array: Array) -> Site | None:
    """Where the kernel first touches a captured array's memory, if it does."""
    accesses = (op for op in _ops(kernel.body) if op.opcode in ACCESSES and op.detail.memory.slot is not None)
    return next((op.site for op in accesses if op.detail.memory.value(captured) is array.storage), None)


def local_accessor_names(kernel: Kernel) -> list[str]:
    """What the kernel calls each local accessor that it uses."""
    memories = (each for each in kernel.parameters if isinstance(each, Memory))
    return [each.name for each in memories if each.space is address_space.local_space]


def _ops(body: Body) -> Iterator[Op]:
    return (node for node in walk(body) if isinstance(node, Op))


def _opening(body: Body) -> Iterator[Op]:
    """What the kernel does unconditionally, before it first touches memory or waits."""
    for node in body:
        if isinstance(node, Op):
            yield node
        elif isinstance(node, Block):
            yield from _opening(node.body)
        if any(op.opcode in ACCESSES | COLLECTIVES for op in _ops([node])):
            return
