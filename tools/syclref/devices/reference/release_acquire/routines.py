"""What a kernel calls at each access, atomic, fence and barrier. Scopes are the values of `memory_scope`.

A release and an acquire meet at the narrower of their scopes, so knowledge is passed on at each scope separately.
`scopes` has a bit for each one that the kernel uses.
"""

from __future__ import annotations

from typing import Any

from syclref.devices.reference.context import SITE_BITS
from syclref.devices.reference.release_acquire.knowledge import join, knows, precedes_in_group, release
from syclref.devices.reference.release_acquire.table import KEY, NEXT, RECORD_SIZE, RECORDS, VALUE, Table
from syclref.devices.reference.routine_library import RoutineLibrary
from syclref.ir.types import Storage, memory_scope

SUB_GROUP, WORK_GROUP, DEVICE = (memory_scope[name].value for name in ("sub_group", "work_group", "device"))

# A work-item's record. Add a scope to all but the first. What a group pools at its barriers is in the record of its
# first work-item, in two places that take turns.
KNOWN = 0
SEEN = 1 - SUB_GROUP  # by relaxed reads, for an acquire fence to come
FENCED = 4 - SUB_GROUP  # at the last release fence, for relaxed writes to come
TURN = 7 - SUB_GROUP
POOL = 9 - SUB_GROUP


def _record(item: int) -> int:
    return RECORDS + RECORD_SIZE * item


def _first_of(table: Table, item: int, scope: int) -> Any:
    return item & table.field("sub_group_mask") >> SITE_BITS if scope == SUB_GROUP else 0


def begin(table: Table) -> None:
    table.enter_group()


def _precedes(table: Table, stamp: int, me: int, floor: int) -> Any:
    return stamp < floor or (
        stamp >= table.field("group_start")
        and precedes_in_group(table, stamp, me, table.field("group_barrier"), table.field("sub_group_barrier"))
    )


def race_with(table: Table, stamp: int, me: int, item: int, floor: int, scope: int) -> Any:
    """The stamp if its access races with this one, and otherwise 0. Two atomics get along within their `scope`."""
    if stamp >= table.field("group_start") and (
        scope == WORK_GROUP or (scope == SUB_GROUP and (stamp ^ me) & table.field("sub_group_mask") == 0)
    ):
        return 0
    return 0 if _precedes(table, stamp, me, floor) or knows(table, table[_record(item) + KNOWN], stamp) else stamp


def race_with_any(table: Table, head: Storage, me: int, item: int, floor: int, scope: int) -> Any:
    link = table.first_link(head)
    while link:
        if stamp := race_with(table, table[link + VALUE], me, item, floor, scope):
            return stamp
        link = table[link + NEXT]
    return 0


def remember_in_list(table: Table, head: Storage, me: int, floor: int) -> None:
    while table.first_link(head) and _precedes(table, table[table.first_link(head) + VALUE], me, floor):
        table.pop(head)
    table.push(head, me, 0)


def forget(table: Table, head: Storage) -> None:
    while table.first_link(head):
        table.pop(head)


def _key(table: Table, item: int, scope: int, is_local: int) -> Any:
    """Which sub-group, work-group or device. It is below `group_start` only for the device or a finished group."""
    if scope == DEVICE and not is_local:
        return 0
    return table.field("group_start") + scope + (DEVICE + 1) * _first_of(table, item, scope)


def _find(table: Table, head: Storage, key: int) -> Any:
    link = table.first_link(head)
    while link and table[link + KEY] != key:
        link = table[link + NEXT]
    return link


def atomic_read(table: Table, head: Storage, item: int, is_local: int, acquires: int, scopes: int) -> None:
    for scope in range(SUB_GROUP, DEVICE + 1):
        if scopes >> scope & 1 and (link := _find(table, head, _key(table, item, scope, is_local))):
            place = _record(item) + (KNOWN if scope <= acquires else SEEN + scope)
            table[place] = join(table, table[place], table[link + VALUE])


def atomic_write(table: Table, head: Storage, item: int, is_local: int, releases: int, scopes: int) -> None:
    """It adds to what the cell passes on, and so continues a release sequence. A mere store first ends that."""
    record = _record(item)
    if releases >= SUB_GROUP:
        table[record + KNOWN] = release(table, table[record + KNOWN], item)
    while table.first_link(head) and 0 < table[table.first_link(head) + KEY] < table.field("group_start"):
        table.pop(head)
    for scope in range(DEVICE, SUB_GROUP - 1, -1):
        if scopes >> scope & 1 and (known := table[record + (KNOWN if scope <= releases else FENCED + scope)]):
            key = _key(table, item, scope, is_local)
            if link := _find(table, head, key):
                table[link + VALUE] = join(table, table[link + VALUE], known)
            else:
                table.push(head, known, key)


def acquire_fence(table: Table, item: int, widest: int) -> None:
    record = _record(item)
    for scope in range(SUB_GROUP, widest + 1):
        table[record + KNOWN] = join(table, table[record + KNOWN], table[record + SEEN + scope])
        table[record + SEEN + scope] = 0


def release_fence(table: Table, item: int, widest: int) -> None:
    record = _record(item)
    table[record + KNOWN] = release(table, table[record + KNOWN], item)
    for scope in range(SUB_GROUP, widest + 1):
        table[record + FENCED + scope] = table[record + KNOWN]


def _pool(table: Table, item: int, scope: int) -> Any:
    return _record(_first_of(table, item, scope)) + POOL + scope + table[_record(item) + TURN + scope]


def arrive(table: Table, item: int, scope: int) -> None:
    table[_record(item) + TURN + scope] ^= 2
    pool = _pool(table, item, scope)
    table[pool] = join(table, table[pool], table[_record(item) + KNOWN])


def depart(table: Table, item: int, scope: int) -> None:
    table[_record(item) + KNOWN] = table[_pool(table, item, scope)]


LIBRARY = RoutineLibrary(
    Table,
    *(begin, race_with, race_with_any, remember_in_list, forget),
    *(atomic_read, atomic_write, acquire_fence, release_fence, arrive, depart),
)
