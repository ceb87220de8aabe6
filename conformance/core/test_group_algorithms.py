"""Group functions and algorithms, for work-groups and for sub-groups of whatever size the device has."""

from dataclasses import dataclass

import numpy as np
import pytest
import syclref as sycl

OPERATIONS = [
    (sycl.plus, np.add),
    (sycl.minimum(), np.minimum),
    (sycl.maximum[np.uint32](), np.maximum),
    (sycl.multiplies, np.multiply),
    (sycl.bit_and, np.bitwise_and),
    (sycl.bit_or, np.bitwise_or),
    (sycl.bit_xor, np.bitwise_xor),
]
either_group = pytest.mark.parametrize("kind", ["work_group", "sub_group"])


def shared(q, values):
    array = sycl.malloc_shared(values.dtype, values.shape, q)
    array[:] = values
    return array


def per_group(q, kind, values, body, results, local=None):
    """Run `body(group, value)` in each work-item. Gives each group's values, and what its work-items returned."""
    count = len(values)
    data, lanes = shared(q, values), sycl.malloc_shared(np.int32, count, q)
    out = sycl.malloc_shared(values.dtype, (count, results), q)

    def kernel(it):
        group = it.get_group() if kind == "work_group" else it.get_sub_group()
        me = it.get_global_id(0)
        lanes[me] = group.get_local_linear_id()
        out[me] = body(group, data[me])

    q.parallel_for(sycl.nd_range(count, local or count), kernel).wait()
    starts = np.flatnonzero(np.asarray(lanes) == 0)[1:]
    return list(zip(np.split(values, starts), np.split(np.asarray(out).T, starts, axis=1), strict=True))


@either_group
@pytest.mark.parametrize(("count", "local"), [(2, 1), (74, 37), (130, 130)])
def test_reduce_and_scans_of_any_group_size(q, kind, count, local):
    def body(g, x):
        return (
            sycl.reduce_over_group(g, x, sycl.plus),
            sycl.inclusive_scan_over_group(g, x, sycl.plus, np.int32(5)),
            sycl.exclusive_scan_over_group(g, x, 7, sycl.plus),
        )

    values = np.random.default_rng(1).integers(-99, 99, count, np.int32)
    for x, (total, inclusive, exclusive) in per_group(q, kind, values, body, 3, local):
        assert (total == x.sum()).all()
        assert np.array_equal(inclusive, x.cumsum() + 5)
        assert np.array_equal(exclusive, x.cumsum() - x + 7)


def test_every_operation_starts_from_its_identity(q):
    operations = tuple(operation for operation, _ in OPERATIONS)
    values = np.random.default_rng(2).integers(0, 2**32, 20, np.uint32) | 1

    def body(g, x):
        return tuple(sycl.exclusive_scan_over_group(g, x, operation) for operation in operations)

    [(_, scans)] = per_group(q, "work_group", values, body, len(operations))
    assert scans[:, 0].tolist() == [0, 2**32 - 1, 0, 1, 2**32 - 1, 0, 0]
    for scan, (_, ufunc) in zip(scans, OPERATIONS, strict=True):
        assert np.array_equal(scan[1:], ufunc.accumulate(values, dtype=np.uint32)[:-1])


@either_group
def test_an_exclusive_scan_leaves_out_a_total_that_would_overflow(q, kind):
    values = np.arange(1, 14, dtype=np.int32)
    for x, (scan,) in per_group(q, kind, values, lambda g, x: sycl.exclusive_scan_over_group(g, x, sycl.multiplies), 1):
        assert np.array_equal(scan, x.cumprod() // x)


@either_group
def test_a_literal_in_some_work_items_takes_the_type_of_the_others(q, kind):
    def body(g, x):
        return sycl.reduce_over_group(g, x if g.get_local_linear_id() % 2 else 0, sycl.plus)

    for x, (total,) in per_group(q, kind, np.arange(20, dtype=np.float32) / 4, body, 1):
        assert (total == x[1::2].sum()).all()


@either_group
def test_votes_and_broadcasts(q, kind):
    def body(g, x):
        return (
            sycl.any_of_group(g, x == 19),
            sycl.all_of_group(g, x, lambda value: value < 18),
            sycl.none_of_group(g, x == 3),
            sycl.group_broadcast(g, x),
            sycl.group_broadcast(g, x, g.get_local_range() - 1),
        )

    for x, results in per_group(q, kind, np.arange(40, dtype=np.int8), body, 5, 20):
        assert ([19 in x, x.max() < 18, 3 not in x, x[0], x[-1]] == results.T).all()


def test_broadcast_from_an_id_of_two_dimensions(q):
    out = sycl.malloc_shared(np.int64, (4, 3), q)

    def kernel(it):
        out[it.get_global_id()] = sycl.group_broadcast(it.get_group(), it.get_global_linear_id(), sycl.id(1, 1))

    q.parallel_for(sycl.nd_range((4, 3), (2, 3)), kernel).wait()
    assert np.asarray(out).ravel().tolist() == [4] * 6 + [10] * 6


def test_shifts_permute_and_select(q):
    def body(g, x):
        return (
            sycl.shift_group_left(g, x),
            sycl.shift_group_right(g, x, 2),
            sycl.permute_group_by_xor(g, x, 3),
            sycl.select_from_group(g, x, g.get_local_linear_range() - 1 - g.get_local_id()),
        )

    for x, (left, right, permuted, mirrored) in per_group(q, "sub_group", np.arange(70) << 33, body, 4):
        partners = np.arange(len(x)) ^ 3
        assert np.array_equal(left[:-1], x[1:])
        assert np.array_equal(right[2:], x[:-2])
        assert np.array_equal(permuted[partners < len(x)], x[partners[partners < len(x)]])
        assert np.array_equal(mirrored, x[::-1])


@dataclass(frozen=True)
class Pair:
    first: np.float32
    rest: tuple


@either_group
def test_vectors_and_value_classes_travel_whole(q, kind):
    def body(g, x):
        total = sycl.reduce_over_group(g, sycl.float2(x, -x), sycl.maximum)
        scan = sycl.inclusive_scan_over_group(g, sycl.marray(x, x + x), sycl.plus)
        pair = sycl.group_broadcast(g, Pair(x, (x + 1, sycl.id(7, 8))))
        return total.x(), total.y(), scan[1], pair.first + pair.rest[0] + pair.rest[1][1]

    for x, (most, least, scan, sent) in per_group(q, kind, np.arange(20, dtype=np.float32), body, 4):
        assert (most == x.max()).all()
        assert (least == -x.min()).all()
        assert np.array_equal(scan, 2 * x.cumsum())
        assert (sent == 2 * x[0] + 9).all()


@either_group
@pytest.mark.covers("sycl_core_group_convergence.synchronises")
def test_a_group_function_orders_memory(q, kind):
    slots = sycl.malloc_device(np.int32, 20, q)

    def body(g, x):
        slots[x] = x + 100
        return slots[sycl.group_broadcast(g, x)]

    for x, (seen,) in per_group(q, kind, np.arange(20, dtype=np.int32), body, 1):
        assert (seen == x[0] + 100).all()


def test_the_sums_that_the_specification_gives(q):
    data, out = shared(q, np.arange(1024, dtype=np.int32)), sycl.malloc_shared(np.int32, (16, 2), q)

    def kernel(it):
        g, me = it.get_group(), it.get_local_id(0)
        out[me] = sycl.reduce_over_group(g, data[me], sycl.plus), sycl.joint_reduce(g, data, data + 1024, sycl.plus)

    q.parallel_for(sycl.nd_range(16, 16), kernel).wait()
    assert np.asarray(out).tolist() == [[120, 523776]] * 16


@either_group
def test_joint_reductions_and_votes(q, kind):
    data = shared(q, np.full(50, 100, np.int8))
    data[40] = -1

    def body(g, _):
        return (
            sycl.joint_reduce(g, data, data + 50, np.int32(1), sycl.plus),
            sycl.joint_reduce(g, data + 3, data + 3, 9, sycl.maximum),
            sycl.joint_any_of(g, data, data + 41, lambda x: x < 0),
            sycl.joint_all_of(g, data, data + 40, lambda x: x > 0),
            sycl.joint_none_of(g, data + 40, data + 50, lambda x: x < 0),
        )

    for _, results in per_group(q, kind, np.zeros(12, np.int32), body, 5):
        assert (results.T == [4900, 9, True, True, False]).all()


@pytest.mark.parametrize("count", [0, 5, 100])
def test_joint_scans_work_in_place(q, count):
    values = np.arange(3, 103, dtype=np.int32)
    inclusive, exclusive, lengths = shared(q, values), shared(q, values), sycl.malloc_shared(np.int32, 12, q)

    def kernel(it):
        g = it.get_group()
        end = sycl.joint_inclusive_scan(g, inclusive, inclusive + count, inclusive, sycl.plus)
        sycl.joint_exclusive_scan(g, exclusive, exclusive + count, exclusive, 10, sycl.plus)
        lengths[it.get_local_id()] = end - inclusive

    q.parallel_for(sycl.nd_range(12, 12), kernel).wait()
    sums, rest = values[:count].cumsum(), values[count:]
    assert np.array_equal(inclusive, [*sums, *rest])
    assert np.array_equal(exclusive, [*(sums - values[:count] + 10), *rest])
    assert (np.asarray(lengths) == count).all()


@either_group
def test_a_pointer_is_broadcast_with_its_array(q, kind):
    small, large = shared(q, np.arange(40, dtype=np.int32)), shared(q, np.arange(100, 300, dtype=np.int32))

    def body(group, value):
        own = small + value if value % 2 else large[100:] + value
        first, last = (sycl.group_broadcast(group, (own, value), k) for k in (0, group.get_local_linear_range() - 1))
        return first[0][1] - first[1], last[0][1] - last[1], sycl.group_broadcast(group, small)[39]

    for values, results in per_group(q, kind, np.arange(32, dtype=np.int32), body, 3):
        expected = [1 if value % 2 else 201 for value in (values[0], values[-1])]
        assert results.T.tolist() == [[*expected, 39]] * len(values)


def test_a_pointer_to_local_memory_is_shuffled(q):
    def body(group, value):
        work_group = sycl.khr.this_group(1)
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int32, 32, work_group)
        tile[value] = 3 * value
        sycl.group_barrier(work_group)
        return sycl.select_from_group(group, tile + value, group.get_local_linear_range() - 1)[0]

    for values, results in per_group(q, "sub_group", np.arange(32, dtype=np.int32), body, 1):
        assert results.tolist() == [[3 * values[-1]] * len(values)]
