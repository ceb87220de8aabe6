"""Each kind of fault, what its report says, and that the device goes on afterwards. All hold for both kinds of code."""

import linecache
import re

import numpy as np
import pytest
import syclref as sycl
from syclref import intrinsics

pytestmark = pytest.mark.usefixtures("tier")
for_overwrite = sycl.ext.oneapi.group_local_memory_for_overwrite


@pytest.fixture
def out(q):
    array = sycl.malloc_shared(np.int32, 64, q)
    array[:] = 0
    return array


def report(kind, q, space, kernel):
    """It is the same a second time, and each line number in it goes with that line's text."""
    texts = []
    for _ in range(2):
        with pytest.raises(sycl.undefined_behavior) as caught:
            q.parallel_for(space, kernel).wait()
        assert caught.value.kind == kind
        texts.append(str(caught.value))
    assert texts[0] == texts[1]
    for line, text in re.findall(r"test_faults.py:(\d+)\n    (.*)", texts[0]):
        assert linecache.getline(__file__, int(line)).strip() == text
    return texts[0]


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


def test_a_race_names_the_element_both_work_items_and_both_lines(q):
    grid = sycl.malloc_shared(np.int32, (4, 8), q)
    grid[:] = 0

    def kernel(i):
        grid[i] = 1
        if i[0] == 2:
            grid[1, i[1]]

    text = report("data_race", q, (4, 8), kernel)
    assert in_order(
        text, "work-item (1, 0) writes grid[1, 0]", "grid[i] = 1", "work-item (2, 0) reads", "grid[1, i[1]]"
    )


def test_a_report_names_the_line_of_its_own_launch(q, out):
    def kernel(i):
        out[0] = 1

    q.parallel_for(1, kernel).wait()
    assert "q.parallel_for(space, kernel)" in report("data_race", q, 2, kernel)


def test_equal_values_race_across_groups(q, out):
    def kernel(it):
        if it.get_local_id(0) == 3 and it.get_group(0) in (1, 5):
            out[9] = 0

    text = report("data_race", q, sycl.nd_range(64, 8), kernel)
    assert in_order(text, "out[9] in global", "11 (local id 3 of group 1)", "43 (local id 3 of group 5)")


def test_two_captures_of_one_allocation_race(q, out):
    def shifting(source, target):
        def kernel(i):
            target[i] = source[i[0] + 1]

        return kernel

    other = sycl.malloc_shared(np.int32, 64, q)
    q.parallel_for(63, shifting(out, other)).wait()
    assert in_order(report("data_race", q, 63, shifting(out, out)), "reads source[1]", "writes target[1]")


def test_an_atomic_races_with_a_plain_read(q, out):
    def kernel(i):
        sycl.atomic_ref(out, 0).fetch_add(1)
        out[i[0] + 1] = out[0]

    assert "atomically, with scope device" in report("data_race", q, 8, kernel)


def test_atomics_race_beyond_their_scope(q, out):
    def kernel(it):
        sycl.atomic_ref(out, 0, scope=sycl.memory_scope.work_group).fetch_add(1)

    q.parallel_for(sycl.nd_range(8, 8), kernel).wait()
    assert "scope work_group" in report("data_race", q, sycl.nd_range(16, 8), kernel)


def test_two_fields_of_an_element_do_not_race(q):
    pairs = sycl.malloc_shared(np.dtype([("x", np.int8), ("y", np.float32, 2)]), 4, q)

    def kernel(i):
        if i[0] < 4:
            pairs[i]["x"] = 1
        else:
            pairs[i[0] % 4]["y"][1] = 2

    q.parallel_for(8, kernel).wait()
    assert "pairs[0]['y'][1]" in report("data_race", q, 9, kernel)


def test_a_missing_barrier_is_a_race_though_the_read_comes_first(q, out):
    def kernel(it):
        tile, me = for_overwrite(np.int32, 64, it.get_group()), it.get_local_id(0)
        tile[me] = me
        out[me] = tile[63 - me]

    assert "tile[63] in local memory" in report("data_race", q, sycl.nd_range(64, 64), kernel)


def test_local_memory_is_unwritten_again_in_each_group(q, out):
    def kernel(it):
        tile, me = for_overwrite(np.int32, 8, it.get_group()), it.get_local_id(0)
        if it.get_group(0) != 2 or me != 5:
            tile[me] = me
        sycl.group_barrier(it.get_group())
        out[it.get_global_id(0)] = tile[7 - me]

    text = report("uninitialized_read", q, sycl.nd_range(64, 8), kernel)
    assert in_order(text, "tile[5]", "work-item 18 (local id 2 of group 2)")


def test_each_work_item_of_a_plain_range_has_local_memory_of_its_own(q, out):
    def kernel(i):
        own = intrinsics.allocate(sycl.address_space.local_space, np.dtype(np.int32), (2,))
        if i[0] != 40:
            intrinsics.store(own, 1, i[0])
        intrinsics.barrier(sycl.memory_scope.work_group, sycl.memory_scope.work_group)
        out[i] = intrinsics.load(own, 1)

    q.parallel_for(40, kernel).wait()
    assert list(out)[:40] == list(range(40))
    assert "work-item 40" in report("uninitialized_read", q, 64, kernel)


def test_private_memory_is_unwritten_again_in_each_iteration(q, out):
    def kernel(i):
        for turn in range(2):
            own = sycl.private_array(np.int32, 4)
            if turn == 0 or i[0] != 21:
                own[2] = turn
            out[i] += own[2]

    assert in_order(report("uninitialized_read", q, 64, kernel), "own[2]", "work-item 21")


def test_an_atomic_update_reads(q):
    counts = sycl.malloc_device(np.int32, 4, q)

    def kernel(i):
        sycl.atomic_ref(counts, 3).fetch_add(1)

    assert in_order(report("uninitialized_read", q, 256, kernel), "counts[3]", "work-item 0")


def test_the_first_work_item_to_go_wrong_is_reported_whatever_its_line(q, out):
    def kernel(i):
        out[i[0] + 64 * (i[0] == 7)] = 1
        out[i] = 1 // (i[0] - 3)

    assert "work-item 3" in report("arithmetic", q, 64, kernel)


def returns_early(it):
    if it.get_local_id(0) >= 5:
        return
    sycl.group_barrier(it.get_group())


def wait(it):
    sycl.group_barrier(it.get_group())


def calls_from_two_places(it):
    if it.get_local_id(0) % 2:
        wait(it)
    else:
        wait(it)


def waits_in_different_iterations(it):
    for outer in range(2):
        for inner in range(2):
            if outer + inner == 1 and inner == it.get_local_id(0) % 2:
                sycl.group_barrier(it.get_group())


def splits_a_sub_group(it):
    if it.get_local_id(0) != 19:
        sycl.group_barrier(it.get_sub_group())


def splits_between_sub_groups(it):
    sycl.group_barrier(it.get_sub_group())
    if it.get_sub_group().get_group_linear_id() == 1:
        sycl.group_barrier(it.get_group())


@pytest.mark.parametrize(
    ("kernel", "parts"),
    [
        (returns_early, ["work-item 0 ", "work-group", "work-item 5 ", "ends without"]),
        (calls_from_two_places, ["work-item 0 ", "wait(it)", "work-item 1 ", "another path", "wait(it)"]),
        (waits_in_different_iterations, ["work-item 1 ", "another iteration"]),
        (splits_a_sub_group, ["work-item 16 ", "sub-group", "work-item 19 ", "ends without"]),
        (splits_between_sub_groups, ["work-item 16 ", "work-group", "work-item 0 ", "ends without"]),
    ],
)
def test_divergence(q, kernel, parts):
    assert in_order(report("divergence", q, sycl.nd_range(32, 32), kernel), *parts)


def test_sub_groups_may_go_their_own_ways(q, out):
    def kernel(it):
        sub_group, me = it.get_sub_group(), it.get_global_id(0)
        value = me
        for _ in range(sub_group.get_group_linear_id()):
            value = sycl.permute_group_by_xor(sub_group, value, 1) + 100
        sycl.group_barrier(it.get_group())
        out[me] = value

    q.parallel_for(sycl.nd_range(64, 64), kernel).wait()
    assert list(out) == [(me ^ (me // 16 % 2)) + 100 * (me // 16) for me in range(64)]


def test_a_non_uniform_argument_shows_both_values(q, out):
    def kernel(it):
        me = it.get_local_id(0)
        out[me] = sycl.group_broadcast(it.get_group(), me, 2 + (me > 20))

    text = report("non_uniform_argument", q, sycl.nd_range(32, 32), kernel)
    assert in_order(text, "work-item 0 ", "passes 2", "work-item 21 ", "passes 3")


def test_nothing_is_printed_after_a_fault(q, out, capsys):
    def kernel(i):
        print("item", i[0], np.float32(0.1), i[0] > 0)
        out[i[0] % 2] = 1

    report("data_race", q, 8, kernel)
    assert capsys.readouterr().out == "item 0 0.1 False\nitem 1 0.1 True\nitem 2 0.1 True\n" * 2


def test_a_kernel_works_again_after_its_fault(q, out):
    def up_to(count):
        def kernel(it):
            sycl.group_barrier(it.get_group())
            out[it.get_global_id(0) % count] = count

        return kernel

    report("data_race", q, sycl.nd_range(64, 16), up_to(40))
    q.parallel_for(sycl.nd_range(64, 16), up_to(64)).wait()
    assert list(out) == [64] * 64


def test_a_conditional_write_and_read_around_a_barrier(q, out):
    def kernel(it):
        tile, me = for_overwrite(np.int32, 16, it.get_group()), it.get_local_id(0)
        is_even = me % 2 == 0
        if is_even:
            tile[me] = me + 1
        sycl.group_barrier(it.get_group())
        if is_even:
            out[me] = tile[14 - me]

    q.parallel_for(sycl.nd_range(16, 16), kernel).wait()
    assert list(out)[:16] == [0 if me % 2 else 15 - me for me in range(16)]


def test_a_work_group_of_20_has_sub_groups_of_8_8_and_4(q, out):
    @sycl.reqd_sub_group_size(8)
    def kernel(it):
        out[it.get_global_id(0)] = sycl.reduce_over_group(it.get_sub_group(), 1, sycl.plus)

    q.parallel_for(sycl.nd_range(40, 20), kernel).wait()
    assert list(out)[:40] == ([8] * 16 + [4] * 4) * 2
