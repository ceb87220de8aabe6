"""Prepares a kernel for a driver, on the assumption that its sizes and ints are as small as they nearly always are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from syclref.devices.offload.messages import Message, log_messages
from syclref.ir.clone import clone
from syclref.ir.dead_code import drop_checks, remove_dead_code
from syclref.ir.nodes import Kernel, Op
from syclref.ir.ranges import Ranges, query_bounds
from syclref.ir.selects import flatten_branches
from syclref.ir.small_integers import shrink_integers
from syclref.ir.types import I64

SMALL = 2**30  # The sum of two numbers below it fits an int32.


class Assumptions(NamedTuple):
    """A launch that breaks one gets the kernel compiled again without it."""

    small_launch: bool  # No dimension is above SMALL, and the driver can launch it whole.
    small_arguments: frozenset[Op]  # These are not negative, and below SMALL.

    @classmethod
    def hopeful(cls, kernel: Kernel) -> Assumptions:
        return cls(True, frozenset(p for p in kernel.parameters if isinstance(p, Op) and p.type == I64))

    def kept_by(self, captured: Sequence[Any]) -> Assumptions:
        """Without those that the captured values break."""
        small = frozenset(op for op in self.small_arguments if 0 <= op.detail.value(captured) < SMALL)
        return self._replace(small_arguments=small)


def remove_checks(kernel: Kernel, messages: dict[Message, int]) -> None:
    log_messages(kernel, messages)
    drop_checks(kernel)


def specialised(kernel: Kernel, assumptions: Assumptions, for_ptx: bool) -> Kernel:
    """A copy with plain division, and for PTX 32-bit arithmetic, wherever the assumptions prove them right."""
    variant = clone(kernel)
    queries = query_bounds(kernel.launch, SMALL if assumptions.small_launch else 2**63 - 1)
    ranges = Ranges(variant, queries, dict.fromkeys(assumptions.small_arguments, (0, SMALL - 1)))
    ranges.simplify()
    if for_ptx:
        shrink_integers(ranges)
    remove_dead_code(variant)
    if for_ptx:
        variant.body = flatten_branches(variant.body)
    variant.static_memory = kernel.static_memory
    return variant
