"""Chooses, and keeps, the tuned code for each launch of a kernel."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from syclref.devices.reference import jit
from syclref.devices.reference.code import Code, compile_variant
from syclref.devices.reference.plan import Plan
from syclref.devices.reference.tuning.indices import Basis, Indices
from syclref.devices.reference.tuning.lanes import can_run_in_lockstep, waits_on_arithmetic
from syclref.devices.reference.tuning.latches import copy_values_leaving_loops
from syclref.devices.reference.tuning.proofs import Prover
from syclref.devices.reference.variant import Proof, Variant
from syclref.devices.reference.workspace import Geometry
from syclref.ir.clone import clone
from syclref.ir.dead_code import remove_dead_code
from syclref.ir.intervals import Interval
from syclref.ir.nodes import Op, Opcode, constant, substitute, walk
from syclref.ir.ranges import Ranges, query_bounds
from syclref.ir.types import I64, Query

_MODEST = 2**31 - 1  # Products and sums of a few such numbers cannot overflow, so they need no checks.
_FEWEST_LANES = 4
_LONG_ROW = 128  # A wider vector leaves few lanes idle at its end.
_MOST_PROOFS = 256
_COUNTED_BY = {
    Query.local_id: Query.local_range,
    Query.sub_group_id: Query.sub_group_range,
    Query.sub_group_local_id: Query.sub_group_max_local_range,
}

# The local range, the arguments that are modest, and a bound on the global range.
type _Assumptions = tuple[tuple[int, ...] | None, tuple[Op, ...], int]


def _native_lanes() -> int:
    features = jit.host_features()
    return 16 if "avx512bw" in features else 8 if "avx2" in features else 4


def _known_queries(local_range: tuple[int, ...], sub_group_size: int) -> dict[tuple[Query, int], int]:
    known = {(Query.local_range, dimension): size for dimension, size in enumerate(local_range)}
    known[Query.sub_group_max_local_range, 0] = sub_group_size
    known[Query.sub_group_range, 0] = -(-prod(local_range) // sub_group_size)
    if prod(local_range) % sub_group_size == 0:
        known[Query.sub_group_local_range, 0] = sub_group_size
    return known


class _Specialisation:
    """The kernel, simplified for one local range and for the knowledge of which numbers are modest."""

    def __init__(
        self, plan: Plan, local_range: tuple[int, ...] | None, modest: Sequence[Op], largest_range: int
    ) -> None:
        self.plan, self.local_range = plan, local_range
        self.kernel = clone(plan.kernel)
        known = _known_queries(local_range, plan.sub_group_size) if local_range else {}
        queries = [op for op in walk(self.kernel.body) if isinstance(op, Op) and op.opcode is Opcode.QUERY]
        substitute(self.kernel.body, {op: constant(np.int64(known[op.detail])) for op in queries if op.detail in known})
        in_general = query_bounds(self.kernel.launch, largest_range)

        def bounds(query: Query, dimension: int) -> Interval:
            if query in _COUNTED_BY:
                return 0, known[_COUNTED_BY[query], dimension] - 1
            return in_general(query, dimension)

        self.ranges = Ranges(self.kernel, bounds, dict.fromkeys(modest, (0, _MODEST)))
        self.ranges.simplify()
        remove_dead_code(self.kernel)
        copy_values_leaving_loops(self.kernel)
        self.prover = Prover(plan, self.kernel)
        self.allows_lockstep = can_run_in_lockstep(self.kernel)
        self._consulted: list[int] = []  # the positions of the scalars that proofs have depended on
        self._variants: dict[Hashable, Variant] = {}

    def variant_for(self, geometry: Geometry, scalars: tuple[Any, ...], is_brief: bool) -> Variant:
        if variant := self._variants.get(self._key(geometry, scalars)):
            return variant
        if is_brief and self._variants:
            return Variant(self.kernel, True, self.local_range)
        proof = self._prove(geometry, scalars)
        lanes = self._lanes(geometry) if proof.lockstep and self.allows_lockstep else 1
        variant = Variant(self.kernel, True, self.local_range, proof, lanes)
        self._variants[self._key(geometry, scalars)] = variant
        return variant

    @cached_property
    def _waits_on_arithmetic(self) -> bool:
        return waits_on_arithmetic(self.kernel)

    def _key(self, geometry: Geometry, scalars: tuple[Any, ...]) -> Hashable:
        return geometry.global_range, *[scalars[position] for position in self._consulted]

    def _prove(self, geometry: Geometry, scalars: tuple[Any, ...]) -> Proof:
        arguments = dict(zip(self.plan.scalars, scalars, strict=True))
        bases = [
            Indices(self.ranges, self.prover.situations, geometry, self.plan.sub_group_size, arguments, basis)
            for basis in (Basis if self.local_range else [Basis.global_ids])
        ]
        proof = self.prover.prove(bases)
        consulted = {self.plan.scalars.index(scalar) for basis in bases for scalar in basis.consulted}
        if not consulted.issubset(self._consulted) or len(self._variants) > _MOST_PROOFS:
            self._consulted = sorted(consulted.union(self._consulted))
            self._variants.clear()
        return proof

    def _lanes(self, geometry: Geometry) -> int:
        """A vector lies within one row of the range, and within one sub-group if sub-groups meet."""
        plan, lanes = self.plan, _native_lanes()
        if plan.profile.seed is not None or (plan.in_groups and not self.local_range):
            return 1
        if geometry.global_range[-1] >= _LONG_ROW and self._waits_on_arithmetic:
            lanes *= 2
        if self.local_range:
            lanes = min(lanes, self.local_range[-1] & -self.local_range[-1])
            lanes = min(lanes, plan.sub_group_size) if plan.sub_groups_meet else lanes
        return lanes if min(lanes, geometry.global_range[-1]) >= _FEWEST_LANES else 1


class Tuner:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._integers = [(position, scalar) for position, scalar in enumerate(plan.scalars) if scalar.type == I64]
        self._specialisations: dict[_Assumptions, _Specialisation] = {}
        self._codes: dict[Variant, Code] = {}
        self._last_found: tuple[object, Code | None] = None, None

    def find(self, geometry: Geometry, scalars: tuple[Any, ...], is_brief: bool) -> Code | None:
        """Without compiling. A launch that `is_brief` would take less time than a new proof, and so gets none."""
        launch, code = self._last_found
        if code is None or launch != (geometry, scalars, is_brief):
            special = self._specialisations.get(self._assumptions(geometry, scalars))
            code = None if special is None else self._codes.get(special.variant_for(geometry, scalars, is_brief))
            self._last_found = (geometry, scalars, is_brief), code
        return code

    def build(self, geometry: Geometry, scalars: tuple[Any, ...], is_brief: bool) -> Code:
        assumptions = self._assumptions(geometry, scalars)
        if assumptions not in self._specialisations:
            self._specialisations[assumptions] = _Specialisation(self._plan, *assumptions)
        variant = self._specialisations[assumptions].variant_for(geometry, scalars, is_brief)
        code = self._codes[variant] = compile_variant(self._plan, variant)
        return code

    def _assumptions(self, geometry: Geometry, scalars: tuple[Any, ...]) -> _Assumptions:
        modest = tuple([scalar for position, scalar in self._integers if 0 <= scalars[position] <= _MODEST])
        return geometry.local_range, modest, _MODEST if max(geometry.global_range) <= _MODEST else 2**63 - 1
