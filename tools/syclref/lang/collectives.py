"""How the work-items of a group exchange and combine tuples of scalars.

A sub-group uses shuffles. A work-group adds one slot of local memory for each sub-group.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from syclref.intrinsics import allocate, barrier, compile_time, launch, load, query, shuffle, store
from syclref.ir.types import Query, Storage, address_space, memory_scope

__tracebackhide__ = True

Scalars = tuple[Any, ...]
Combine = Callable[[Scalars, Scalars], Scalars]

# A work-group with more sub-groups than this takes several rounds.
_MOST_SLOTS = 32


def _shuffled(values: Scalars, lane: int) -> Scalars:
    return tuple(shuffle(value, lane) for value in values)


def _sub_group_total(values: Scalars, combine: Combine) -> Scalars:
    """Lane 0 gets it. Neighbours are combined in order, and nothing is computed that might overflow in vain."""
    lane, last = query(Query.sub_group_local_id), query(Query.sub_group_local_range) - 1
    step = 1
    while step <= last:
        partner = lane | step
        right = _shuffled(values, min(partner, last))
        if (lane & (2 * step - 1) == 0) & (partner <= last):
            values = combine(values, right)
        step *= 2
    return values


def _sub_group_prefix(values: Scalars, combine: Combine, is_needed: bool) -> Scalars:
    lane, size = query(Query.sub_group_local_id), query(Query.sub_group_local_range)
    step = 1
    while step < size:
        left = _shuffled(values, max(lane - step, 0))
        if lane >= step and is_needed:
            values = combine(left, values)
        step *= 2
    return values


@compile_time
def _slot_count(max_work_group_size: int, min_sub_group_size: int) -> int:
    return min(_MOST_SLOTS, -(-max_work_group_size // min_sub_group_size))


def _scratch(values: Scalars) -> tuple[tuple[Storage, ...], int]:
    """Every call site shares these, which is safe because each begins with a barrier."""
    slots = _slot_count(launch().max_work_group_size, launch().sub_group_size or launch().min_sub_group_size)
    arrays = tuple(
        allocate(address_space.local_space, np.dtype(type(value)), (slots,), ("group algorithms", position))
        for position, value in enumerate(values)
    )
    return arrays, slots


def _write(scratch: tuple[Storage, ...], slot: int, values: Scalars) -> None:
    for array, value in zip(scratch, values, strict=True):
        store(array, slot, value)


def _read(scratch: tuple[Storage, ...], slot: int, like: Scalars) -> Scalars:
    return tuple(type(value)(load(array, slot)) for array, value in zip(scratch, like, strict=True))


def _wait_for_work_group() -> None:
    barrier(memory_scope.work_group, memory_scope.work_group)


def _across_sub_groups(total: Scalars, holds_total: bool, stop: int, combine: Combine) -> Scalars:
    """Combine the totals of the sub-groups before `stop`. If there are none, the result means nothing."""
    scratch, slots = _scratch(total)
    own, result = query(Query.sub_group_id), total
    for first in range(0, query(Query.sub_group_range), slots):
        if holds_total and first <= own < first + slots:
            _write(scratch, own - first, total)
        _wait_for_work_group()
        if query(Query.sub_group_local_id) == 0:
            for index in range(first, min(stop, first + slots)):
                part = _read(scratch, index - first, total)
                result = part if index == 0 else combine(result, part)
        if first + slots >= query(Query.sub_group_range):
            break  # So every path from a read to the next write has a barrier, which lets a checker prove it safe.
        _wait_for_work_group()
    return _shuffled(result, 0)


# The caller of each of these has just passed a barrier of the group.


def from_work_item(scope: memory_scope, values: Scalars, source: int, own: int) -> Scalars:
    """In a work-group, all must name the same source."""
    if scope is memory_scope.work_item:
        return values
    if scope is memory_scope.sub_group:
        return _shuffled(values, source)
    scratch, _ = _scratch(values)
    if own == source:
        _write(scratch, 0, values)
    _wait_for_work_group()
    return _read(scratch, 0, values)


def total(scope: memory_scope, values: Scalars, combine: Combine) -> Scalars:
    if scope is memory_scope.work_item:
        return values
    values = _sub_group_total(values, combine)
    if scope is memory_scope.sub_group:
        return _shuffled(values, 0)
    return _across_sub_groups(values, query(Query.sub_group_local_id) == 0, query(Query.sub_group_range), combine)


def prefix(scope: memory_scope, values: Scalars, combine: Combine, inclusive: bool, is_last: bool) -> Scalars:
    """If it is not inclusive, the first work-item's result means nothing."""
    if scope is memory_scope.work_item:
        return values
    lane = query(Query.sub_group_local_id)
    values = _sub_group_prefix(values, combine, inclusive or not is_last)
    within = values if inclusive else _shuffled(values, max(lane - 1, 0))
    if scope is memory_scope.sub_group:
        return within
    earlier = query(Query.sub_group_id)
    before = _across_sub_groups(values, lane == query(Query.sub_group_local_range) - 1, earlier, combine)
    if earlier == 0:
        return within
    return combine(before, within) if inclusive or lane > 0 else before
