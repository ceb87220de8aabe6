"""The witnesses of one cell as they lie in memory. In the kernel language.

The latest witness is a whole stamp. The others need no time of their own: each has a slot for its place, its local id,
and its age as of that stamp. To a later launch, however it uses them, both words look like old stamps.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from syclref.devices.reference.context import SITE_BITS, WITNESS_BITS, field
from syclref.devices.reference.routine_library import Bytes
from syclref.devices.reference.witnesses.coverage import (
    FRESH,
    OF_EARLIER_GROUP,
    PAST_GROUP_BARRIER,
    PAST_SUB_GROUP_BARRIER,
    age_of,
    are_pair,
    item_of,
    place_of,
    with_age,
    witness,
)
from syclref.intrinsics import load, store
from syclref.ir.types import Storage

MOST = 5
_AGE_BITS = 2
SLOT_BITS = max(WITNESS_BITS.values()) + _AGE_BITS
# The complement of a record's second word has two slots and these flags, unless the word is an earlier group's stamp.
NEAR_SLOTS = (1 << 2 * SLOT_BITS) - 1
HAS_FAR_SLOTS = 1 << 2 * SLOT_BITS
PAIRED = 2 << 2 * SLOT_BITS  # `are_pair` is true of the latest two witnesses.


def _low(bits: int, value: int) -> int:
    return value & (1 << bits) - 1


@dataclass(frozen=True)
class Witnesses:
    """The latest first, and one of an earlier group last."""

    room: Storage

    def __getitem__(self, index: int) -> Any:
        return load(self.room, index)

    def __setitem__(self, index: int, value: int) -> None:
        store(self.room, index, value)


@dataclass(frozen=True)
class Record:
    context: Storage
    traits: Storage  # of each place
    sub_group_barriers: Storage
    latest: Storage
    second: Storage
    far_slots: Bytes
    far_bytes: int  # Each of the two slots there has half of them.
    item_bits: int
    sub_group_mask: int  # of a local id. It is 0 if the kernel treats all sub-groups as one.
    group_start: int  # In a plain range each work-item is a group.

    def _witness(self, place: int, item: int, age: int) -> Any:
        return witness(load(self.traits, place), place, item, age)

    def item_of_stamp(self, stamp: int) -> Any:
        return (stamp & max(field(self.context, "tick") - 1, 0)) >> SITE_BITS

    def traits_of_stamp(self, stamp: int) -> Any:
        return load(self.traits, _low(SITE_BITS, stamp))

    def of_stamp(self, stamp: int) -> Any:
        return self.aged(self._witness(_low(SITE_BITS, stamp), self.item_of_stamp(stamp), FRESH), stamp)

    def of_slot(self, slots: int) -> Any:
        """The lowest one, with the age that is written there."""
        who = _low(SLOT_BITS, slots) >> _AGE_BITS
        return self._witness(who >> self.item_bits, _low(self.item_bits, who), _low(_AGE_BITS, slots))

    def slot(self, access: int) -> Any:
        return (place_of(access) << self.item_bits | item_of(access)) << _AGE_BITS | age_of(access)

    def aged(self, access: int, since: int) -> Any:
        """A witness as of now, from what it was at that time."""
        if since < self.group_start:
            return with_age(access, OF_EARLIER_GROUP)
        if since < field(self.context, "group_barrier"):
            return with_age(access, PAST_GROUP_BARRIER)
        if self.sub_group_mask and since < load(self.sub_group_barriers, item_of(access) & self.sub_group_mask):
            return with_age(access, max(age_of(access), PAST_SUB_GROUP_BARRIER))
        return access

    def earlier_group(self) -> Any:
        """The stamp of the witness from before the latest one's group, or 0."""
        return max(load(self.second, 0), 0)

    def write(self, latest: int, near: int) -> None:
        store(self.latest, 0, latest)
        store(self.second, 0, ~near)

    def unpack(self, found: Witnesses) -> Any:
        """Gives their number."""
        latest, near = load(self.latest, 0), HAS_FAR_SLOTS if self.earlier_group() else ~load(self.second, 0)
        far = self._load_far() if near & HAS_FAR_SLOTS else 0
        found[0], count = self.of_stamp(latest), 1
        for slots in near & NEAR_SLOTS, far:
            left = slots
            while left:
                found[count], count, left = self.aged(self.of_slot(left), latest), count + 1, left >> SLOT_BITS
        if self.earlier_group():
            found[count], count = self.of_stamp(self.earlier_group()), count + 1
        return count

    def stamp_of(self, found: Witnesses, index: int, count: int) -> Any:
        """With a time of its group, which is all that a report needs."""
        if index == count - 1 and self.earlier_group():
            return self.earlier_group()
        difference = found[0] ^ found[index]
        return load(self.latest, 0) ^ item_of(difference) << SITE_BITS ^ place_of(difference)

    def pack(self, me: int, kept: Witnesses, count: int, earlier_group: int) -> None:
        """`earlier_group` is the stamp of the last of those kept, if that is of one."""
        near = far = 0
        for index in range(count - (earlier_group != 0)):
            slot = self.slot(kept[index]) << SLOT_BITS * (index & 1)
            near, far = (near, far | slot) if earlier_group or index >= 2 else (near | slot, far)
        if count and are_pair(kept[0], self.of_stamp(me), self.sub_group_mask):
            near |= PAIRED
        self.write(me, ~earlier_group if earlier_group else near | HAS_FAR_SLOTS * (far != 0))
        if earlier_group or far:
            self._store_far(far)

    def _load_far(self) -> Any:
        packed, bits = 0, 4 * self.far_bytes
        for index in range(self.far_bytes):
            packed |= int(load(self.far_slots, index)) << 8 * index
        return packed >> bits << SLOT_BITS | _low(bits, packed)

    def _store_far(self, slots: int) -> None:
        packed = slots >> SLOT_BITS << 4 * self.far_bytes | _low(SLOT_BITS, slots)
        for index in range(self.far_bytes):
            store(self.far_slots, index, np.int64(packed >> 8 * index))
