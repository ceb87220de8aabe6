"""A cell's few witnesses always suffice, and so checking keeps within 24 bytes a scalar."""

import runpy
import tracemalloc
from itertools import pairwise, product
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st
from syclref.devices import pages
from syclref.devices.reference import executable
from syclref.devices.reference.witnesses import coverage, records
from syclref.devices.reference.witnesses.coverage import (
    FRESH,
    OF_EARLIER_GROUP,
    PAST_GROUP_BARRIER,
    PAST_SUB_GROUP_BARRIER,
)

SUB_GROUP_MASK = -8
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


@pytest.mark.parametrize("device", ["reference", "reference:shuffled"])
@pytest.mark.parametrize("kernel", ["plain_and_atomic", "steered_in_place", "everything"])
def test_checking_takes_at_most_24_bytes_an_element(using, device, kernel):
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/crowded_kernels.py"))
    with using("tuned"):
        assert 16 < benchmark["bytes_per_element"](sycl.queue(device), benchmark[kernel], 1 << 21) <= 24


@pytest.mark.parametrize("is_grouped", [False, True])
@settings(derandomize=True, max_examples=40, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_witnesses_and_shadows_find_the_same_first_race_launch_after_launch(is_grouped, seed):
    """Each launch meets what the other kind of check has left behind."""
    random, q = Random(seed), sycl.queue("reference")
    values, deeds = sycl.malloc_shared(np.int32, 2, q), sycl.malloc_shared(np.int32, (6, 3), q)
    values[:] = 0

    def kernel(it):
        for deed in deeds[it.get_global_id(0) if is_grouped else it[0]]:
            if deed // 2 == 1:
                sycl.atomic_ref(values, deed % 2).load()
            elif deed // 2 == 2:
                sycl.atomic_ref(values, deed % 2).fetch_add(0)
            elif deed // 2 == 3:
                values[deed % 2]
            elif deed // 2 == 4:
                values[deed % 2] = 0

    def last_deed(large):
        with patch.object(executable, "LARGE", large):
            try:
                apart = sycl.work_group_size_hint(large)  # so that each way of checking has its own build
                q.parallel_for(sycl.nd_range(6, 2) if is_grouped else 6, apart, kernel).wait()
            except sycl.undefined_behavior as fault:
                return str(fault).rpartition("\nwork-item")[2]
        return None

    for _ in range(3):
        deeds[:] = np.reshape(random.choices(range(10), [9, 9, 6, 6, 2, 0.3, 0.3, 2, 0.2, 0.2], k=18), (6, 3))
        assert last_deed(large=1) == last_deed(large=3)


def test_small_arrays_keep_two_shadows_and_do_not_see_each_other_s_stamps(q):
    def launch(first, second):
        def kernel(it):
            me = it.get_local_id(0)
            first[me] = second[63 - me] = 0
            sycl.group_barrier(it.get_group())
            for array in first, second:
                sycl.atomic_ref(array, me // 2).fetch_add(1)
            sycl.group_barrier(it.get_group())
            assert first[0] == second[0] == 2

        q.parallel_for(sycl.nd_range(64, 64), kernel).wait()

    arrays = [sycl.malloc_shared(np.int32, 4000, q) for _ in range(20)]
    launch(*arrays[:2])
    tracemalloc.start()
    try:
        for first, second in pairwise(arrays):
            launch(first, second)
        shadows = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, pages.__file__)])
        assert 8 < sum(trace.size for trace in shadows.traces) / (20 * 4000) < 17
    finally:
        tracemalloc.stop()
