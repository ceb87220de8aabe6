"""Structured dtypes, private arrays and pointers."""

import copy

import numpy as np
import pytest
import syclref as sycl

POINT = np.dtype([("x", np.float32), ("y", np.int16)], align=True)
BODY = np.dtype([("flag", np.uint8), ("at", POINT), ("grid", np.int32, (2, 3)), ("path", POINT, 2)], align=True)


def test_structures_mean_what_they_mean_in_numpy(q):
    def update(bodies, i):
        bodies[i]["flag"] = i
        bodies["at"]["x"][i] = 1.5
        bodies["at"][i]["y"] = -i
        body = bodies[i]
        body["grid"][:] = 4
        body["grid"][i % 2][i % 3] = 9
        bodies["grid"][i, 1, 2] += 10
        before = body["at"].copy()
        body["path"][i % 2] = body["at"]
        body["at"] = (2.5, 7)
        body["path"][1 - i % 2]["y"] = before["y"] + len(body["grid"])

    bodies, expected = sycl.malloc_shared(BODY, 6, q), np.zeros(6, BODY)
    bodies[:] = expected
    q.parallel_for(6, lambda i: update(bodies, i[0])).wait()
    for i in range(6):
        update(expected, i)
    assert np.array_equal(np.asarray(bodies), expected)


def test_a_packed_structure_is_copied_and_sent_whole(q):
    packed = np.dtype([("tag", np.uint8), ("value", np.int64)])
    source, out = sycl.malloc_shared(packed, 4, q), sycl.malloc_shared(packed, 4, q)
    source[:] = [(k, -k << 40) for k in range(4)]

    def kernel(it):
        me = it.get_local_id(0)
        record = sycl.group_broadcast(it.get_group(), source[me], 3)
        record.tag += me
        out[me] = record

    q.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    assert np.asarray(out).tolist() == [(3 + k, -3 << 40) for k in range(4)]


def test_private_arrays_mean_what_they_mean_in_numpy(q):
    def compute(i):
        counts = np.zeros((2, 3), np.int32)
        table = np.array([3, 1, 4, 1, 5], dtype=np.int16)
        for digit in table:
            counts[digit % 2, (digit + i) % 3] += 1
        window = np.full(5, np.int32(i))
        window[1:4] = table[:3]
        window[1:] = window[:4]
        copy.copy(window)[:] = 9
        points = np.zeros(2, POINT)
        points[i % 2]["y"] = 6
        return (
            counts[1][0],
            counts.sum(),
            window.copy()[i % 5] + table.max() - table.min(),
            points["y"][0],
            len(window) + counts.size,
        )

    out = sycl.malloc_shared(np.int64, (6, 5), q)

    def kernel(i):
        out[i] = compute(i[0])

    q.parallel_for(6, kernel).wait()
    assert np.array_equal(out, [compute(i) for i in range(6)])


def test_a_private_array_outlives_a_barrier(q):
    out, length = sycl.malloc_shared(np.int32, 8, q), 4

    def kernel(it):
        me, own = it.get_local_id(0), sycl.private_array(np.int32, length)
        for k in range(length):
            own[k] = me * 10 + k
        sycl.group_barrier(it.get_group())
        out[me] = own[me % length]

    q.parallel_for(sycl.nd_range(8, 8), kernel).wait()
    assert np.asarray(out).tolist() == [me * 10 + me % 4 for me in range(8)]


@pytest.mark.parametrize(
    "target", [np.dtype("u8"), np.dtype([("a", "u1"), ("b", "u4"), ("c", "u1", 3)]), np.dtype(("i2", 4))], ids=str
)
def test_bit_cast_between_structures_arrays_and_vectors(q, target):
    pair = np.dtype([("low", np.uint16, 2), ("high", np.float32)])
    source = sycl.malloc_shared(pair, 1, q)
    out = sycl.malloc_shared(np.uint8, (3, 8), q)
    source[0] = (0x8102, 0xF304), -1.7

    def kernel():
        private = np.array([source[0]["low"][0], source[0]["low"][1], 1, 2], np.uint16)
        for row, value in enumerate((source[0], private, sycl.bit_cast(sycl.int2, source[0]))):
            out[row] = tuple(sycl.bit_cast(sycl.uchar8, sycl.bit_cast(target, value)))

    q.single_task(kernel).wait()
    original = np.asarray(source).tobytes()
    assert np.asarray(out).tobytes() == original + original[:4] + b"\1\0\2\0" + original
    assert sycl.bit_cast(target, source[0]).tobytes() == original


def test_pointer_arithmetic(q):
    data, other = sycl.malloc_shared(np.int32, (2, 5), q), sycl.malloc_shared(np.int32, 10, q)
    out = sycl.malloc_shared(np.int64, 8, q)
    data[:] = np.arange(10).reshape(2, 5)
    middle, end = data + 4, data + 10

    def kernel():
        walker, total = middle, 0
        while walker != end:
            total += walker[0]
            walker += 2
        second_row = sycl.multi_ptr(data[1])
        (other + 3)[1] = 77
        out[:] = total, middle[-1], end - middle, second_row - data, middle < end, other + 4 == middle, second_row[1], 0

    q.single_task(kernel).wait()
    assert np.asarray(out).tolist() == [18, 3, 6, 5, True, False, 6, 0]
    assert (other + 4)[0] == 77


def test_a_generic_pointer_reaches_each_address_space(q):
    out = sycl.malloc_shared(np.int32, (3, 2), q)
    out[:] = 0

    def command_group(h):
        local = sycl.local_accessor(np.int32, 1, h)

        def kernel(it):
            me, private = it.get_local_id(0), np.zeros(1, np.int32)
            pointer = sycl.global_ptr(out) if me == 0 else local if me == 1 else sycl.private_ptr[np.int32](private)
            pointer[0] = me + 5
            out[me, 0] = pointer[0]
            as_local = sycl.address_space_cast(sycl.access.address_space.local_space, sycl.access.decorated.no, pointer)
            out[me, 1] = as_local[0] if as_local else -1

        h.parallel_for(sycl.nd_range(3, 3), kernel)

    q.submit(command_group).wait()
    assert np.asarray(out).tolist() == [[5, -1], [6, 6], [7, -1]]


def test_a_captured_structure_is_a_value(q):
    points, bits = sycl.malloc_shared(POINT, 2, q), sycl.malloc_shared(np.uint32, 2, q)
    points[:] = 0
    for value in 1, 2:
        captured = np.void((value, -value), POINT)

        def kernel(i, captured=captured):
            points[i] = points[i] if i == 0 else captured
            bits[i] = sycl.bit_cast(sycl.uint2, captured)[0] + np.uint32(captured["y"] < 0)

        q.parallel_for(2, kernel).wait()
        assert np.asarray(points).tolist() == [(0, 0), (value, -value)]
        assert bits[1] == np.float32(value).view(np.uint32) + 1


def test_a_variable_may_hold_either_of_two_kinds_of_array(q):
    data = sycl.malloc_shared(np.int32, 4, q)
    data[:] = 1

    def kernel():
        source, target = data, np.arange(4, dtype=np.int32)
        for _ in range(4):
            for k in range(len(source)):
                target[k] = source[k] + k
            source, target = target, source

    q.single_task(kernel).wait()
    assert np.asarray(data).tolist() == [1, 5, 9, 13]


def test_a_copy_of_part_of_a_private_array_has_elements_of_its_own(q):
    out = sycl.malloc_shared(np.int32, 4, q)

    def kernel():
        grid = np.ones((2, 2), np.int32)
        row, rows = copy.copy(grid[0]), copy.copy(grid[:1])
        row[0], rows[0, 1] = 5, 7
        out[:] = grid[0, 0], grid[0, 1], row[0], rows[0, 1]

    q.single_task(kernel).wait()
    assert np.asarray(out).tolist() == [1, 1, 5, 7]
