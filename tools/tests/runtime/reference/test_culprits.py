"""Reports about whole commands name the work-item and the line too, on each side."""

import gc
import re
import weakref

import numpy as np
import pytest
import syclref as sycl

pytestmark = pytest.mark.usefixtures("tier")


def shared(q, values, dtype=np.int32):
    array = sycl.malloc_shared(dtype, len(values), q)
    array[:] = values
    return array


def culprits(action):
    """Each work-item that the report names, with what it does and the text of its line."""
    with pytest.raises(sycl.undefined_behavior, match="unsynchronized_access") as caught:
        action()
    return re.findall(r"and (?:its work-item (.*) )?(\w+) it\n.*\n +(.*)", str(caught.value))


def test_two_kernels(q):
    values, out = shared(q, [0] * 32), shared(q, [0] * 32)

    def produce(it):
        me = it.get_global_id(0)
        if me % 2:
            values[31 - me] = 1
        else:
            values[31 - me] = 2

    def consume(i):
        out[i[0] * 4 + i[1]] = values[9] if i[0] * i[1] == 6 else 0

    q.parallel_for(sycl.nd_range(32, 8), produce)
    assert culprits(lambda: q.parallel_for((4, 4), consume).wait()) == [
        ("(2, 3)", "reads", "out[i[0] * 4 + i[1]] = values[9] if i[0] * i[1] == 6 else 0"),
        ("22 (local id 6 of group 2)", "writes", "values[31 - me] = 2"),
    ]


@pytest.mark.parametrize("count", [64, 100_000])
def test_indices_that_come_from_memory_and_through_local_memory(q, count):
    order = np.random.default_rng(0).permutation(count)
    places, values = shared(q, order), shared(q, [0] * count)

    def kernel(it):
        tile = sycl.ext.oneapi.group_local_memory(np.int32, 8, it.get_group())
        tile[it.get_local_id(0)] = places[it.get_global_id(0)]
        sycl.group_barrier(it.get_group())
        values[tile[7 - it.get_local_id(0)]] += 1

    q.parallel_for(sycl.nd_range(count, 8), kernel)
    [(work_item, _, _)] = culprits(lambda: values[int(order[42])])
    assert work_item == "45 (local id 5 of group 5)"


def test_indices_that_the_kernel_itself_changes(q):
    taken, values = shared(q, [0]), shared(q, [0] * 16)

    def kernel(i):
        if i[0] % 3 == 0:
            values[sycl.atomic_ref(taken, 0).fetch_add(1)] = 1

    q.parallel_for(16, kernel)
    assert culprits(lambda: values[4])[0][0] == "12"


@pytest.mark.parametrize(("count", "expected"), [(64, "60"), (100_000, "99996")])
def test_indices_that_a_later_command_overwrites(q, count, expected):
    places, values = shared(q, np.arange(count)[::-1]), shared(q, [0] * count)

    def kernel(i):
        values[places[i]] = 1

    q.copy(shared(q, np.arange(count)), places, count, q.parallel_for(count, kernel))
    assert culprits(lambda: values[3]) == [(expected, "writes", "values[places[i]] = 1")]


def test_a_large_array_s_one_copy_serves_the_latest_launch_and_misleads_no_other(q):
    count = 100_000
    places, first, second = shared(q, np.arange(count)), shared(q, [0] * count), shared(q, [0] * count)

    def scatter_and_shift(values):
        def kernel(i):
            values[places[i]] = 1
            places[i] = (places[i] + 1) % count

        return kernel

    q.parallel_for(count, q.parallel_for(count, scatter_and_shift(first)), scatter_and_shift(second))
    assert [culprits(lambda each=each: each[3])[0][0] for each in (first, second)] == ["", "2"]


def test_the_compare_and_exchange_that_succeeded(q):
    flag = shared(q, [5])

    def kernel(i):
        sycl.atomic_ref(flag, 0).compare_exchange_strong(np.int32(i[0]), -1)

    q.parallel_for(8, kernel)
    assert culprits(lambda: flag[0])[0][0] == "5"


def test_one_of_many_launches_from_one_line(q):
    values = shared(q, [0] * 120)
    for first in range(0, 120, 4):

        def kernel(i):
            values[first + i[0]] = 1  # noqa: B023

        q.parallel_for(4, kernel)
    assert culprits(lambda: values[22])[0][0] == "2"


def test_a_field_and_a_host_task(q):
    pairs = sycl.malloc_shared(np.dtype([("x", np.int32), ("y", np.int32)]), 4, q)

    def kernel(i):
        pairs[i]["x"] = 1
        pairs[3 - i[0]]["y"] = 2

    def task():
        pairs[1] = 0

    q.parallel_for(4, kernel)
    assert culprits(lambda: q.submit(lambda h: h.host_task(task)).wait()) == [
        ("", "writes", "pairs[1] = 0"),
        ("1", "writes", 'pairs[i]["x"] = 1'),
    ]


def test_a_launch_keeps_no_large_input_alive(q):
    out = shared(q, [0])

    def launch(source):
        def kernel():
            out[0] = source[0]

        q.single_task(kernel).wait()
        sycl.free(source, q)
        return weakref.ref(source.storage.data)

    launch(shared(q, [0] * 100_000))
    data = launch(shared(q, [0] * 100_000))
    gc.collect()
    assert data() is None


@pytest.mark.parametrize("is_written", [True, False])
def test_a_use_after_free(q, is_written):
    freed, out = sycl.malloc_shared(np.int32, (4, 8), q), shared(q, [0] * 32)
    if is_written:
        freed[:] = 0
    sycl.free(freed, q)

    def kernel(i):
        if i[0] > 20:
            out[i] = freed[2, i[0] % 8]

    pattern = r"invalid_access: .* reads freed\[2, 5\], in work-item 21\n.*\n +out\[i\] = freed"
    with pytest.raises(sycl.undefined_behavior, match=pattern):
        q.parallel_for(32, kernel).wait()


def test_another_fault_is_not_blamed_on_freed_memory_that_is_only_captured(q):
    freed, out = shared(q, [0]), shared(q, [0])
    sycl.free(freed, q)

    def kernel(i):
        out[0] = freed[0] if i[0] > 8 else 1

    with pytest.raises(sycl.undefined_behavior, match="data_race"):
        q.parallel_for(2, kernel).wait()


def test_a_use_of_another_context_s_memory(q):
    values, elsewhere = shared(q, [0] * 8), sycl.queue(sycl.context(q.get_device()), q.get_device())

    def kernel(i):
        if i[0] == 5:
            values[2] = 1

    elsewhere.parallel_for(4, kernel).wait()
    with pytest.raises(sycl.undefined_behavior, match=r"another context .* writes values\[2\], in work-item 5"):
        elsewhere.parallel_for(8, kernel).wait()


def test_a_write_through_a_read_only_accessor(q):
    def command_group(h):
        values = sycl.accessor(sycl.buffer(np.zeros(8, np.int32)), h, sycl.read_only)

        def kernel(i):
            if i[0] == 5:
                values[2] = 1

        h.parallel_for(8, kernel)

    with pytest.raises(sycl.undefined_behavior, match=r"invalid_access: element 2 of values .* in work-item 5"):
        q.submit(command_group).wait()


@pytest.mark.parametrize(
    ("dtype", "width", "expected"), [(np.int32, 2, "(6, 14)"), (np.int64, 1, "(3, 7)"), (np.int64, 2, "")]
)
def test_with_no_room_for_a_copy_it_is_the_only_work_item_that_could_have_touched_it(q, dtype, width, expected):
    values = shared(q, np.arange(100_000) % 2, dtype)

    def kernel(i):
        place = (i[0] * 1000 + i[1]) // width
        if i[1] % width == 0 and values[place] == 1:
            values[place] = 0

    q.parallel_for((100, 1000), kernel)
    assert culprits(lambda: values[3007]) == [(expected, "writes", "values[place] = 0")]


def test_a_single_task_that_changed_what_steered_it(q):
    values = shared(q, [1] * 100_000)

    def kernel():
        if values[5]:
            values[5] = 0

    q.single_task(kernel)
    assert culprits(lambda: values[5]) == [("", "writes", "values[5] = 0")]


def test_a_work_item_that_keeps_to_its_own_element_needs_no_copy(q):
    values = shared(q, np.arange(100_000) % 2)

    def kernel(i):
        if values[i] == 1:
            values[i] = 0

    q.parallel_for(100_000, kernel)
    assert culprits(lambda: values[3007]) == [("3007", "writes", "values[i] = 0")]
    assert values.storage._copy is None
