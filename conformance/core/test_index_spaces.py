"""Ids, ranges, items and groups."""

import numpy as np
import pytest
import syclref as sycl


def test_a_one_dimensional_item_acts_as_an_int(q):
    out = sycl.malloc_shared(np.int64, (8, 9), q)
    halves = sycl.malloc_shared(np.float32, 8, q)

    def kernel(i):
        row = out[i]
        row[0] = i
        row[1] = 2 * i + 1
        row[2] = np.int32(10) - i
        row[3] = min(i, 3)
        row[4] = i if i % 2 else -1
        row[5] = sum(k for k in range(i))
        row[6] = (i.get_id() + sycl.id(5))[0]
        row[7] = i.get_range(0) - i.get_linear_id()
        row[8] = np.maximum(i, 4)
        halves[i] = np.float32(i) * 0.5

    q.parallel_for(8, kernel).wait()
    expected = [
        [i, 2 * i + 1, 10 - i, min(i, 3), i if i % 2 else -1, sum(range(i)), i + 5, 8 - i, max(i, 4)] for i in range(8)
    ]
    assert np.asarray(out).tolist() == expected
    assert np.array_equal(halves, np.arange(8) / 2)


def test_an_array_takes_an_item_an_id_a_tuple_or_one_index_after_another(q):
    source = sycl.malloc_shared(np.int32, (2, 3, 4), q)
    out = sycl.malloc_shared(np.int32, (2, 3, 4), q)
    source[:] = np.arange(24).reshape(2, 3, 4)

    def kernel(it):
        i, j, k = it.get_id()
        mirrored = sycl.id(1, 2, 3) - it
        out[it] = source[i, j, k] + source[i][j][k] + source[i, j][k] + source[mirrored] - it.get_linear_id()

    q.parallel_for((2, 3, 4), kernel).wait()
    assert np.array_equal(out, np.arange(24).reshape(2, 3, 4) + 23)


@pytest.mark.parametrize(("whole", "local"), [((128,), (32,)), ((4, 6), (2, 3)), ((2, 4, 6), (1, 2, 3))])
@pytest.mark.covers(
    "sycl_core_id_queries.group-range",
    "sycl_core_id_queries.ids",
    "sycl_core_id_queries.one-dimension",
    "sycl_core_id_queries.linear",
    "sycl_core_id_queries.group",
)
def test_an_nd_item_agrees_with_its_range(q, whole, local):
    out = sycl.malloc_shared(np.int64, (int(np.prod(whole)), 4, len(whole)), q)
    linear = sycl.malloc_shared(np.int64, (int(np.prod(whole)), 5), q)

    def kernel(it):
        me, group = it.get_global_linear_id(), it.get_group()
        for d in range(it.dimensions):
            out[me, 0, d] = it.get_global_id(d)
            out[me, 1, d] = it.get_local_id()[d]
            out[me, 2, d] = group[d]
            out[me, 3, d] = it.get_nd_range().get_group_range()[d]
        linear[me] = (
            it.get_local_linear_id(),
            it.get_group_linear_id(),
            group.get_local_linear_range(),
            group.get_group_linear_range(),
            group.leader(),
        )

    q.parallel_for(sycl.nd_range(whole, local), kernel).wait()
    ids = np.array(list(np.ndindex(whole)))
    groups = np.array(whole) // local
    assert np.array_equal(out, np.stack([ids, ids % local, ids // local, ids * 0 + groups], 1))
    local_ids = np.ravel_multi_index((ids % local).T, local)
    group_ids = np.ravel_multi_index((ids // local).T, groups)
    expected = np.broadcast_arrays(local_ids, group_ids, np.prod(local), groups.prod(), local_ids == 0)
    assert np.array_equal(linear, np.stack(expected, 1))


@pytest.mark.covers(
    "sycl_core_id_queries.ranges", "sycl_core_id_queries.group-range", "sycl_core_id_queries.one-dimension"
)
@pytest.mark.parametrize(("whole", "local"), [((128,), (32,)), ((5, 6), (1, 3)), ((4, 9, 10), (2, 3, 2))])
def test_every_way_to_ask_for_a_range(q, whole, local):
    out = sycl.malloc_shared(np.int64, (len(whole), 8), q)

    def kernel(it):
        group, launched = it.get_group(), it.get_nd_range()
        if it.get_global_linear_id() == it.get_global_range().size() - 1:
            for d in range(it.dimensions):
                out[d][:2] = it.get_global_range(d), launched.get_global_range()[d]
                out[d][2:5] = it.get_local_range(d), launched.get_local_range()[d], group.get_local_range(d)
                out[d][5:] = it.get_group_range(d), it.get_group_range()[d], group.get_group_range(d)

    q.parallel_for(sycl.nd_range(whole, local), kernel).wait()
    assert np.asarray(out).tolist() == [[w] * 2 + [n] * 3 + [w // n] * 3 for w, n in zip(whole, local, strict=True)]


@pytest.mark.covers("sycl_core_id_queries.sub-group")
def test_the_last_sub_group_may_be_short(q):
    out = sycl.malloc_shared(np.int32, (20, 5), q)

    def kernel(it):
        sg = it.get_sub_group()
        out[it.get_global_id()] = (
            sg.get_max_local_range()[0],
            sg.get_group_id(),
            sg.get_local_id(),
            sg.get_local_range().size(),
            sg.get_group_linear_range(),
        )

    q.parallel_for(sycl.nd_range(20, 20), kernel).wait()
    size = int(out[0, 0])
    expected = [[size, i // size, i % size, min(size, 20 - i // size * size), -(-20 // size)] for i in range(20)]
    assert np.asarray(out).tolist() == expected
