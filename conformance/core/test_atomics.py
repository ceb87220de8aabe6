"""`atomic_ref` and fences."""

import numpy as np
import pytest
import syclref as sycl

needs_64 = pytest.mark.requires("atomic64")
INTEGERS = [np.int32, np.uint32, pytest.param(np.int64, marks=needs_64), pytest.param(np.uint64, marks=needs_64)]
FLOATS = [np.float32, pytest.param(np.float64, marks=[needs_64, pytest.mark.requires("fp64")])]


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_arithmetic(q, dtype):
    cells, tickets = sycl.malloc_shared(dtype, 5, q), sycl.malloc_shared(dtype, 64, q)
    cells[:] = 0, 5000, 99, 0, 0

    def kernel(i):
        tickets[i] = sycl.atomic_ref(cells, 0).fetch_add(1)
        sycl.atomic_ref(cells, 1).fetch_sub(dtype(i))
        sycl.atomic_ref(cells + 2).fetch_min(dtype(i + 7))
        sycl.atomic_ref(cells, 3).fetch_max(dtype(i))
        total = sycl.atomic_ref[dtype, sycl.memory_order.relaxed, sycl.memory_scope.device](cells, 4)
        total += 2

    q.parallel_for(64, kernel).wait()
    assert np.asarray(cells).tolist() == [64, 5000 - 2016, 7, 63, 128]
    assert sorted(tickets) == list(range(64))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bitwise_operations_and_exchange(q, dtype):
    cells, previous = sycl.malloc_shared(dtype, 4, q), sycl.malloc_shared(dtype, 16, q)
    cells[:] = 0, 0x1FFFF, 1, 16

    def kernel(i):
        sycl.atomic_ref(cells, 0).fetch_or(1 << i)
        sycl.atomic_ref(cells, 1).fetch_and(~dtype(1 << i))
        sycl.atomic_ref(cells, 2).fetch_xor(3 << i)
        previous[i] = sycl.atomic_ref(cells, 3).exchange(i)

    q.parallel_for(16, kernel).wait()
    assert np.asarray(cells)[:3].tolist() == [0xFFFF, 0x10000, 0x10000]
    assert sorted([*previous, cells[3]]) == list(range(17))


def test_compare_exchange_in_each_spelling(q):
    cells, winners = sycl.malloc_shared(np.float32, 3, q), sycl.malloc_shared(np.int32, 16, q)
    cells[:] = 1, 1, np.nan

    def kernel(i):
        doubled, done = sycl.atomic_ref(cells, 0), False
        found = doubled.load()
        while not done:
            done, found = doubled.compare_exchange_strong(found, found * 2)
        expected = np.zeros(1, np.float32)
        while not sycl.atomic_ref(cells, 1).compare_exchange_weak(expected, expected[0] + 1):
            pass
        winners[i] = sycl.atomic_ref(cells, 2).compare_exchange_strong(np.nan, 0)

    q.parallel_for(16, kernel).wait()
    assert np.asarray(cells).tolist() == [65536, 17, 0]
    assert np.sum(winners) == 1


def test_local_memory_and_fields(q):
    totals = sycl.malloc_shared(np.dtype([("groups", np.int32), ("bins", np.int32, 3)]), 1, q)
    totals[:] = 0

    def command_group(h):
        bins = sycl.local_accessor(np.int32, 3, h)

        def kernel(it):
            me = it.get_local_id(0)
            if me < 3:
                bins[me] = 0
            sycl.group_barrier(it.get_group())
            local = sycl.address_space.local_space
            sycl.atomic_ref(bins, me % 3, scope=sycl.memory_scope.work_group, address_space=local).fetch_add(1)
            sycl.group_barrier(it.get_group())
            if me < 3:
                sycl.atomic_ref(totals["bins"], (0, me)).fetch_add(bins[me])
            if me == 0:
                sycl.atomic_ref(totals[0], "groups").fetch_add(1)

        h.parallel_for(sycl.nd_range(64, 16), kernel)

    q.submit(command_group).wait()
    assert totals[0]["groups"] == 4
    assert totals[0]["bins"].tolist() == [24, 20, 20]


@pytest.mark.parametrize(
    ("fields", "index"), [([("tag", "u1"), ("hits", "i4"), ("rest", "u1", 3)], 0), ([("hits", "i4"), ("tag", "u1")], 1)]
)
def test_a_field_that_is_not_aligned_is_a_fault(q, fault_of, fields, index):
    records = sycl.malloc_shared(np.dtype(fields), 2, q)
    records[:] = 0

    fault = fault_of(1, lambda _: sycl.atomic_ref(records["hits"], index).fetch_add(1))
    assert fault.kind == "precondition"
    assert "not aligned" in str(fault)


def test_an_aligned_field_of_a_packed_structure(q):
    records = sycl.malloc_shared(np.dtype([("tag", "u1"), ("hits", "i4")]), 4, q)
    records[:] = 0

    q.parallel_for(8, lambda _: sycl.atomic_ref(records["hits"], 3).fetch_add(1)).wait()
    assert records[3]["hits"] == 8


def test_fences_publish_what_came_before(q):
    parts, state = sycl.malloc_device(np.int32, 8, q), sycl.malloc_shared(np.int32, 2, q)
    state[:] = 0

    def kernel(it):
        me = it.get_global_id(0)
        parts[me] = me + 1
        sycl.atomic_fence(sycl.memory_order_release, sycl.memory_scope_device)
        if sycl.atomic_ref(state, 0).fetch_add(1) == 7:
            sycl.atomic_fence(sycl.memory_order_acquire, sycl.memory_scope_device)
            sycl.atomic_ref(state, 1).store(sum(parts))

    q.parallel_for(sycl.nd_range(8, 1), kernel).wait()
    assert state[1] == 36
