"""The ways in which one kernel can be compiled."""

from __future__ import annotations

from typing import NamedTuple

from syclref.ir.nodes import Kernel, Op


class Proof(NamedTuple):
    """What is known to hold of a launch."""

    unraced: frozenset[Op] = frozenset()  # accesses that cannot race
    independent: bool = False  # Work-groups may run on several threads,
    contended: frozenset[Op] = frozenset()  # if these atomics are then made with the CPU's own.
    lockstep: bool = False  # Neighbouring work-items may run as the lanes of a vector.


class Variant(NamedTuple):
    """The defaults give the quick one, which assumes nothing, and can be replaced while it runs."""

    kernel: Kernel
    tuned: bool = False
    local_range: tuple[int, ...] | None = None
    proof: Proof = Proof()
    lanes: int = 1
