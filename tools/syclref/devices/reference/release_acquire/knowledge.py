"""What a work-item knows to have happened, as a node of a graph.

A vector clock would cost as much as there are work-items, at each atomic. Here a release adds one node, which covers
the accesses that barriers and program order put before it, and an acquire adds one that joins two others. The graph is
searched only about an access that would otherwise race.
"""

from __future__ import annotations

from typing import Any

from syclref.devices.reference.context import SITE_BITS
from syclref.devices.reference.release_acquire.table import (
    FIRST_NODE,
    FLOOR,
    GENERATION,
    NODE_SIZE,
    NODES_END,
    ROOT,
    Table,
)

LEFT, RIGHT, TIME, GROUP_START, GROUP_BARRIER, SUB_GROUP_BARRIER, MARK, BELOW = range(NODE_SIZE)
_NEARBY = 6


def _new_node(table: Table, left: int, right: int, time: int) -> Any:
    node = table[NODES_END]
    table[NODES_END] = node + NODE_SIZE
    table[node + LEFT], table[node + RIGHT], table[node + TIME] = left, right, time
    table[node + GROUP_START] = table[node + MARK] = 0
    return node


def _includes(table: Table, node: int, other: int) -> Any:
    return other == 0 or other == node or other == table[node + LEFT] or other == table[node + RIGHT]


def join(table: Table, one: int, other: int) -> Any:
    if _includes(table, one, other) or table.is_full():
        return one
    if _includes(table, other, one):
        return other
    return _new_node(table, one, other, table.field("time"))


def release(table: Table, known: int, item: int) -> Any:
    """A node for all that the work-item has done and known so far. What it does next has a later time."""
    if table.is_full():
        return known
    node = _new_node(table, known, 0, table.field("time") + (item << SITE_BITS))
    table[node + GROUP_START] = table.field("group_start")
    table[node + GROUP_BARRIER] = table.field("group_barrier")
    table[node + SUB_GROUP_BARRIER] = table.field("sub_group_barrier")
    table.set_field("time", table.field("time") + table.field("tick"))
    return node


def precedes_in_group(table: Table, stamp: int, later: int, group_barrier: int, sub_group_barrier: int) -> Any:
    """For two stamps of one group, and the barriers that the later one's work-item had passed."""
    difference = stamp ^ later
    return (
        stamp < group_barrier
        or (difference & table.field("item_mask") == 0 and stamp >> SITE_BITS <= later >> SITE_BITS)
        or (difference & table.field("sub_group_mask") == 0 and stamp < sub_group_barrier)
    )


def _covers(table: Table, node: int, stamp: int) -> Any:
    return 0 < table[node + GROUP_START] <= stamp and precedes_in_group(
        table, stamp, table[node + TIME], table[node + GROUP_BARRIER], table[node + SUB_GROUP_BARRIER]
    )


def knows(table: Table, known: int, stamp: int) -> bool:
    node = known
    for _ in range(_NEARBY):  # The last holder of a lock is found here.
        left, right = table[node + LEFT], table[node + RIGHT]
        if _covers(table, node, stamp) or _covers(table, min(left, right), stamp):
            return True
        node = max(left, right)
    first = _first_node_from(table, stamp & -table.field("tick"))
    if known < first:
        return False
    _mark_ancestors(table, known, first)
    for node in range(first, known + 1, NODE_SIZE):
        if table[node + GROUP_START] > stamp:
            break
        if table[node + MARK] == table[GENERATION] and _covers(table, node, stamp):
            return True
    return False


def _first_node_from(table: Table, time: int) -> Any:
    low, high = FIRST_NODE, table[NODES_END]
    while low < high:
        middle = low + (high - low) // (2 * NODE_SIZE) * NODE_SIZE
        if table[middle + TIME] < time:
            low = middle + NODE_SIZE
        else:
            high = middle
    return low


def _mark_ancestors(table: Table, node: int, oldest: int) -> None:
    """The marks stay from one question to the next, and are only added to while knowledge only grows."""
    root = table[ROOT]
    table[ROOT] = node
    if 0 < root <= node and table[FLOOR] <= oldest:
        table[root + MARK] = 0
        _mark_from(table, node)
        if table[root + MARK] == table[GENERATION]:
            return
    table[GENERATION] += 1
    table[FLOOR] = max(2 * oldest - node, FIRST_NODE)
    _mark_from(table, node)


def _mark_from(table: Table, start: int) -> None:
    """Depth first, on a stack that is threaded through the nodes."""
    top = start
    table[top + MARK], table[top + BELOW] = table[GENERATION], 0
    while top:
        node, top = top, table[top + BELOW]
        for parent in (table[node + LEFT], table[node + RIGHT]):
            if parent >= table[FLOOR] and table[parent + MARK] != table[GENERATION]:
                table[parent + MARK], table[parent + BELOW] = table[GENERATION], top
                top = parent
