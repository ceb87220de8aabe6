"""Which races a remembered access would show, and when other accesses would show them all. In the kernel language.

A witness is one integer: the `traits` of its place in the source, that place, its work-item's local id, and its age.
"""

from __future__ import annotations

from typing import Any

from syclref.devices.reference.context import SITE_BITS
from syclref.devices.reference.plan import Kind
from syclref.ir.types import memory_scope

# Ages, by the widest barrier that the work-item has passed since.
FRESH, PAST_SUB_GROUP_BARRIER, PAST_GROUP_BARRIER, OF_EARLIER_GROUP = range(1, 5)
# Distances between two accesses: the widest unit in which their work-items differ, unless something orders them.
_ITEMS, _SUB_GROUPS, _GROUPS, _ORDERED = range(4)

_SCOPES = (memory_scope.work_item, memory_scope.sub_group, memory_scope.work_group, memory_scope.device)
KINDS = tuple(Kind(writes, scope) for writes in (True, False) for scope in _SCOPES)  # A plain write is number 0.
_ITEM_SHIFT, _PLACE_SHIFT, _RIVALS_SHIFT, _KIND_SHIFT = 3, 16, 32, 56


def traits(kind: Kind) -> int:
    """The kind's number and, for each distance, a bit for each kind that races with it from that far."""
    rivals = sum(
        1 << 8 * distance + number
        for distance in (_ITEMS, _SUB_GROUPS, _GROUPS)
        for number, other in enumerate(KINDS)
        if (kind.writes or other.writes) and min(kind.scope, other.scope) <= _SCOPES[distance]
    )
    return KINDS.index(kind) << _KIND_SHIFT | rivals << _RIVALS_SHIFT


def witness(place_traits: int, place: int, item: int, age: int) -> int:
    return place_traits | place << _PLACE_SHIFT | item << _ITEM_SHIFT | age


def age_of(access: int) -> int:
    return access & (1 << _ITEM_SHIFT) - 1


def item_of(access: int) -> int:
    return (access & (1 << _PLACE_SHIFT) - 1) >> _ITEM_SHIFT


def place_of(access: int) -> int:
    return access >> _PLACE_SHIFT & (1 << SITE_BITS) - 1


def kind_of(access: int) -> int:
    return access >> _KIND_SHIFT


def with_age(access: int, age: int) -> int:
    return access - age_of(access) + age


def is_plain_write(access: int) -> bool:
    """It stands for every access that came before it."""
    return kind_of(access) == 0


def _rivals(access: int, distance: int) -> int:
    return access >> _RIVALS_SHIFT + 8 * distance & 255


def share(mask: int, one: int, other: int) -> bool:
    """Whether their local ids agree in these bits."""
    return item_of(one ^ other) & mask == 0


def _distance(earlier: int, fresh: int, sub_group_mask: int) -> int:
    age = age_of(earlier)
    if age >= PAST_GROUP_BARRIER:
        return _GROUPS if age == OF_EARLIER_GROUP else _ORDERED
    if not share(sub_group_mask, earlier, fresh):
        return _SUB_GROUPS
    return _ITEMS if age == FRESH and not share(-1, earlier, fresh) else _ORDERED


def outdoes(one: int, other: int) -> bool:
    """Whether every kind that races with the other races with it too, from each distance."""
    return (other & ~one) >> _RIVALS_SHIFT & (1 << _KIND_SHIFT - _RIVALS_SHIFT) - 1 == 0


def are_pair(earlier: int, fresh: int, sub_group_mask: int) -> bool:
    """Whether they are of one kind and unordered, so that they stand for any more of that kind among them."""
    return kind_of(earlier) == kind_of(fresh) and _distance(earlier, fresh, sub_group_mask) in (_ITEMS, _SUB_GROUPS)


def races(earlier: int, fresh: int, sub_group_mask: int) -> bool:
    distance = _distance(earlier, fresh, sub_group_mask)
    return distance != _ORDERED and _rivals(earlier, distance) >> kind_of(fresh) & 1 != 0


def is_redundant(access: int, others: Any, count: int, sub_group_mask: int) -> bool:
    """Whether all that may yet race with the access, which is of the running group, will race with one of the others.

    Of accesses that do not race with each other, at most five are needed, or four if one is of an earlier group.
    """
    from_groups = from_sub_groups = from_items = 0  # the kinds that the others would catch, coming from there
    for index in range(count):
        other = others[index]
        from_groups |= _rivals(other, _GROUPS)
        if age_of(other) == OF_EARLIER_GROUP:
            from_sub_groups |= _rivals(other, _GROUPS)
            from_items |= _rivals(other, _GROUPS)
        elif age_of(other) != PAST_GROUP_BARRIER:
            is_near = share(sub_group_mask, other, access)
            if is_near:
                from_sub_groups |= _rivals(other, _SUB_GROUPS)
                if age_of(other) == FRESH and share(-1, other, access):
                    from_items |= _rivals(other, _ITEMS)
            else:
                from_items |= _rivals(other, _SUB_GROUPS)
            for before in range(index):  # Nothing can come from where both of two are.
                third = others[before]
                if age_of(third) < PAST_GROUP_BARRIER and not share(sub_group_mask, other, third):
                    from_sub_groups |= _rivals(other & third, _SUB_GROUPS)
                elif is_near and age_of(other | third) == FRESH and not share(-1, other, third):
                    from_items |= _rivals(other & third, _ITEMS)
    uncaught = _rivals(access, _GROUPS) & ~from_groups
    if age_of(access) != PAST_GROUP_BARRIER:
        uncaught |= _rivals(access, _SUB_GROUPS) & ~from_sub_groups
    if age_of(access) == FRESH:
        uncaught |= _rivals(access, _ITEMS) & ~from_items
    return uncaught == 0
