"""A cell's few witnesses always suffice, and so checking keeps within 24 bytes a scalar."""

import mmap
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
import syclref as sycl
from syclref import intrinsics
from syclref.devices.reference.witnesses import coverage, records
from syclref.devices.reference.witnesses.coverage import (
    FRESH,
    OF_EARLIER_GROUP,
    PAST_GROUP_BARRIER,
    PAST_SUB_GROUP_BARRIER,
)

SUB_GROUP_MASK = -8
WORK_GROUP, SUB_GROUP = sycl.memory_scope.work_group, sycl.memory_scope.sub_group
TRAITS = [coverage.traits(kind) for kind in coverage.KINDS]


def newcomers(accesses):
    """Each kind of access, from each work-item that has made one, a new one beside it, and a new sub-group."""
    items = {coverage.item_of(access) for access in accesses}
    items |= {max(other for other in items if other // 8 == item // 8) + 1 for item in items}
    items.add(max(items, default=0) // 8 * 8 + 8)
    return [coverage.witness(traits, 0, item, FRESH) for traits, item in product(TRAITS, items)]


def futures(accesses):
    """The accesses as they are, and after each barrier and the end of the group."""

    def aged(age, applies=lambda _: True):
        return [max(each, coverage.with_age(each, age * applies(each))) for each in accesses]

    yield from map(aged, (FRESH, PAST_GROUP_BARRIER, OF_EARLIER_GROUP))
    for sub_group in {coverage.item_of(access) // 8 for access in accesses}:
        yield aged(PAST_SUB_GROUP_BARRIER, lambda access, which=sub_group: coverage.item_of(access) // 8 == which)


def races(accesses, newcomer):
    return any(coverage.races(access, newcomer, SUB_GROUP_MASK) for access in accesses)


def renamed(accesses):
    """With as few work-items as can be, so that sets that are alike are equal."""
    result, sub_groups = set(), {}
    for access in sorted(accesses, key=lambda each: (coverage.age_of(each), coverage.kind_of(each))):
        age, item = coverage.age_of(access), coverage.item_of(access)
        lanes = sub_groups.setdefault(item // 8, {})
        item = 8 * list(sub_groups).index(item // 8) + (age == FRESH) * lanes.setdefault(item, len(lanes))
        result.add(coverage.witness(TRAITS[coverage.kind_of(access)], 0, item * (age < PAST_GROUP_BARRIER), age))
    return frozenset(result)


def is_redundant(access, accesses):
    others = [other for other in accesses if other != access]
    is_own = coverage.age_of(access) != OF_EARLIER_GROUP
    return is_own and coverage.is_redundant(access, others, len(others), SUB_GROUP_MASK)


def test_no_cell_needs_more_witnesses_than_its_record_holds():
    """It makes every set of accesses in which none races and none is redundant, each from a smaller one."""
    level, largest = {frozenset(), frozenset([coverage.witness(TRAITS[-1], 0, 0, OF_EARLIER_GROUP)])}, 0
    while level:
        larger = set()
        for accesses in level:
            is_after_a_group = any(coverage.age_of(access) == OF_EARLIER_GROUP for access in accesses)
            largest = max(largest, len(accesses) + is_after_a_group)
            for newcomer, age in product(newcomers(accesses), (FRESH, PAST_SUB_GROUP_BARRIER, PAST_GROUP_BARRIER)):
                added = coverage.with_age(newcomer, age)
                rivals = [each for each in accesses if coverage.races(each, newcomer, SUB_GROUP_MASK)]
                if added not in accesses and not any(can_see(each, added) for each in rivals):
                    grown = accesses | {added}
                    if not any(is_redundant(access, grown) for access in (added, *accesses)):
                        larger.add(renamed(grown))
        level = larger
    assert largest == records.MOST


def can_see(rival, added):
    """Whether the rival races with an access that is not fresh, given that it would with a fresh one."""
    age = coverage.age_of(added)
    if age == FRESH or coverage.age_of(rival) == OF_EARLIER_GROUP:
        return True
    return age == PAST_SUB_GROUP_BARRIER and not coverage.share(SUB_GROUP_MASK, rival, added)


def test_whatever_races_with_a_redundant_access_races_with_another():
    random, dropped = Random(0), 0
    for _ in range(1000):
        kinds, ages = random.sample(TRAITS, 3), [FRESH] * 3 + list(range(FRESH, OF_EARLIER_GROUP + 1))
        accesses = [
            coverage.witness(random.choice(kinds), place, random.choice([0, 1, 8, 9]), random.choice(ages))
            for place in range(random.randint(2, 4))
        ]
        if is_redundant(accesses[0], accesses):
            dropped += 1
            for first, *rest in futures(accesses):
                assert all(races(rest, each) for each in newcomers(accesses) if races([first], each))
    assert dropped > 100


def plain_and_atomic(values, count):
    def kernel(i):
        mine = i[0] * 40503 % count
        values[mine] = values[mine] * 2
        sycl.atomic_ref(values, mine).fetch_add(sycl.atomic_ref(values, mine).load())

    return count, kernel


def everything(values, count):
    """One group takes every element through every kind of access, with shuffles among them."""

    def kernel(it):
        group, sub_group, me = it.get_group(), it.get_sub_group(), it.get_local_id(0)
        for start in range(0, count, 64):
            mine, neighbours, distant = ((start + (me ^ flip)) * 40503 % count for flip in (0, 1, 32))
            values[mine] = 1
            sycl.group_barrier(group)
            sycl.atomic_ref(values, distant).load()
            sycl.atomic_ref(values, mine).fetch_add(1)
            sycl.group_barrier(sub_group)
            seen = intrinsics.shuffle(values[mine], 0) + values[neighbours]
            seen = sycl.permute_group_by_xor(sub_group, seen, 1)
            sycl.group_barrier(group)
            sycl.atomic_ref(values, distant, scope=WORK_GROUP).fetch_max(seen)
            sycl.group_barrier(group)
            sycl.atomic_ref(values, mine, scope=SUB_GROUP).load()

    return sycl.nd_range(64, 64), kernel


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


@pytest.mark.parametrize("device", ["reference", "reference:shuffled"])
@pytest.mark.parametrize("make", [plain_and_atomic, everything])
def test_checking_takes_at_most_24_bytes_an_element(using, device, make):
    q = sycl.queue(device)

    def growth(count):
        values = sycl.malloc_shared(np.int32, count, q)
        before = resident_bytes()
        values[:] = 0
        q.parallel_for(*make(values, count))
        values.storage.history.is_settled()  # Until the wait, the order of commands needs a record too.
        after = resident_bytes()
        q.wait()
        return (after - before) / count - values.dtype.itemsize

    with using("tuned"):
        growth(1 << 12)
        assert 16 < growth(1 << 22) <= 24
