"""What a kernel calls at an access: the common cases, which tuned code inlines, and then the general one."""

from __future__ import annotations

from typing import Any

from syclref.devices.reference.context import SITE_BITS, field
from syclref.devices.reference.routine_library import RoutineLibrary
from syclref.devices.reference.witnesses.coverage import (
    FRESH,
    OF_EARLIER_GROUP,
    PAST_GROUP_BARRIER,
    age_of,
    are_pair,
    is_plain_write,
    is_redundant,
    kind_of,
    outdoes,
    races,
    share,
    with_age,
    witness,
)
from syclref.devices.reference.witnesses.records import (
    HAS_FAR_SLOTS,
    MOST,
    NEAR_SLOTS,
    PAIRED,
    SLOT_BITS,
    Record,
    Witnesses,
)
from syclref.intrinsics import allocate, load
from syclref.ir.types import I64, address_space


def visit_quickly(record: Record, me: int, traits: int) -> bool:
    """Whether it could see that the access races with nothing, and has remembered it if need be."""
    latest = load(record.latest, 0)
    if latest < field(record.context, "launch_start"):
        record.write(me, 0)
        return True
    near, mask = ~load(record.second, 0), record.sub_group_mask
    if (latest ^ me) >> SITE_BITS == 0:  # This work-item made it, and no barrier has come since.
        if near == 0 and is_plain_write(traits):
            record.write(me, 0)
            return True
        if outdoes(record.traits_of_stamp(latest), traits):
            return True
    if near < 0:
        return False
    last, mine = record.of_stamp(latest), witness(traits, 0, record.item_of_stamp(me), FRESH)
    if age_of(last) == PAST_GROUP_BARRIER:
        return _start_phase(record, me, mine, last, _without_partner(near))
    if age_of(last) == OF_EARLIER_GROUP:
        return near == 0 and outdoes(last, mine) and not races(last, mine, mask)
    if near & PAIRED and kind_of(last) == kind_of(mine):
        if not share(mask, last, record.of_slot(near)) or (age_of(last) == FRESH and share(mask, last, mine)):
            return True
        near = _without_partner(near)
    if near >> SLOT_BITS or (near and age_of(record.of_slot(near)) != PAST_GROUP_BARRIER) or races(last, mine, mask):
        return False
    _follow(record, me, mine, last, near, PAIRED * are_pair(last, mine, mask))
    return True


def _without_partner(near: int) -> int:
    return (near & NEAR_SLOTS) >> SLOT_BITS | near & HAS_FAR_SLOTS if near & PAIRED else near


def _follow(record: Record, me: int, mine: int, last: int, older: int, flags: int) -> None:
    record.write(me, 0 if is_plain_write(mine) else older << SLOT_BITS | record.slot(last) | flags)


def _start_phase(record: Record, me: int, mine: int, last: int, near: int) -> bool:
    """A barrier has ordered all the witnesses, which now matter only to other groups."""
    if near >> SLOT_BITS and not is_plain_write(mine):
        return False
    older = near and record.slot(with_age(record.of_slot(near), PAST_GROUP_BARRIER))
    if not is_plain_write(mine) and (outdoes(mine, last) or (near and outdoes(record.of_slot(near), last))):
        record.write(me, older)
    else:
        _follow(record, me, mine, last, older, 0)
    return True


def visit(record: Record, me: int) -> Any:
    """For a cell that the launch has touched before. Gives the stamp of an access that races with this one, or 0."""
    found = Witnesses(allocate(address_space.private_space, I64, (MOST,)))
    mine, count, mask = record.of_stamp(me), record.unpack(found), record.sub_group_mask
    for index in range(count - 1, -1, -1):
        if races(found[index], mine, mask):
            return record.stamp_of(found, index, count)
    if is_plain_write(mine):
        record.write(me, 0)
    elif not is_redundant(mine, found, count, mask):
        if age_of(found[0]) == OF_EARLIER_GROUP:  # They are all atomic reads, or this would race or be redundant.
            record.pack(me, found, 1, load(record.latest, 0))
        else:
            record.pack(me, found, _drop_redundant(found, count, mine, mask), record.earlier_group())
    elif age_of(found[0]) == OF_EARLIER_GROUP:
        _keep_the_strongest(record, found, count)
    return 0


def _drop_redundant(kept: Witnesses, count: int, latest: int, mask: int) -> Any:
    """Those for which the rest and `latest` can stand. Gives how many are left."""
    index = 0
    while index < count:
        candidate, kept[index] = kept[index], latest
        if age_of(candidate) != OF_EARLIER_GROUP and is_redundant(candidate, kept, count, mask):
            count -= 1
            for later in range(index, count):
                kept[later] = kept[later + 1]
        else:
            kept[index], index = candidate, index + 1
    return count


def _keep_the_strongest(record: Record, found: Witnesses, count: int) -> None:
    """If one witness of the finished groups outdoes them all, later visits can be quick."""
    together = 0
    for index in range(count):
        together |= found[index]
    for index in range(count):
        if outdoes(found[index], together):
            record.write(record.stamp_of(found, index, count), 0)
            return


LIBRARY = RoutineLibrary(Record, visit_quickly, visit)
