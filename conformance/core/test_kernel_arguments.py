"""Whatever a kernel captures arrives whole: scalars of every type, local accessors and packed structures."""

import numpy as np
import pytest
import syclref as sycl

NUMBERS = [
    *(np.dtype(f"{kind}{size}").type for kind in "iu" for size in (1, 2, 4, 8)),
    np.float32,
    pytest.param(np.float16, marks=pytest.mark.requires("fp16")),
    pytest.param(np.float64, marks=pytest.mark.requires("fp64")),
]


def extremes(dtype):
    if dtype is np.bool_:
        return np.array([True, False])
    if np.issubdtype(dtype, np.integer):
        return np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 1], dtype)
    values = np.array([-0.0, np.finfo(dtype).smallest_subnormal, np.finfo(dtype).min, np.inf], dtype)
    values.view(f"u{values.itemsize}")[-1] += 1  # a signalling NaN
    return values


@pytest.mark.parametrize("dtype", [*NUMBERS, np.bool_])
def test_a_scalar_passes_through_a_capture_and_a_local_accessor(q, dtype):
    values = extremes(dtype)
    out = sycl.malloc_shared(dtype, len(values), q)

    def send(index, value):
        def command_group(h):
            tile = sycl.local_accessor(dtype, 3, h)

            def kernel(it):
                if it.get_local_id(0) == 0:
                    tile[2] = value
                sycl.group_barrier(it.get_group())
                if it.get_local_id(0) == 1:
                    out[index] = tile[2]

            h.parallel_for(sycl.nd_range(2, 2), kernel)

        q.submit(command_group).wait()

    for index, value in enumerate(values):
        send(index, value)
    assert np.asarray(out).tobytes() == values.tobytes()


def test_an_int_may_outgrow_32_bits_or_turn_negative_between_launches(q):
    out = sycl.malloc_shared(np.int64, (4, 4), q)

    def results(i, n, d):
        return (n + i) // d, (n + i) % d, n + n + n + i, (n - i) * 3 >> 1

    def launch(n, d):
        def kernel(i):
            for row, result in enumerate(results(i[0], n, d)):
                out[row, i[0]] = result

        q.parallel_for(4, kernel).wait()
        assert np.asarray(out).T.tolist() == [list(results(i, n, d)) for i in range(4)]

    for n, d in (0, 3), (2**30 - 1, 7), (2**30, 7), (2**40, 7), (-11, 3), (11, -3), (5, 2**33), (5, 3):
        launch(n, d)


def test_local_accessors_of_odd_sizes_are_aligned_and_apart(q):
    out = sycl.malloc_shared(np.int64, 4, q)

    def command_group(h):
        a, b, c = (sycl.local_accessor(dtype, 3, h) for dtype in (np.int8, np.int64, np.int16))
        same_as_c = c

        def kernel(it):
            me = it.get_local_id(0)
            a[me], b[me], c[me] = me, 2**40 + me, 300 + me
            sycl.group_barrier(it.get_group())
            if me == 0:
                out[0], out[1], out[2], out[3] = a[2], b[2], c[2], same_as_c[1]

        h.parallel_for(sycl.nd_range(3, 3), kernel)

    q.submit(command_group).wait()
    assert list(np.asarray(out)) == [2, 2**40 + 2, 302, 301]


def test_the_fields_of_a_packed_structure(q):
    packed = np.dtype([("tag", "u1"), ("weight", "f4"), ("count", "i8"), ("code", "i2")])
    records = sycl.malloc_shared(packed, 8, q)
    records[:] = np.array([(i, i / 2, 2**40 + i, -i) for i in range(8)], packed)

    def kernel(it):
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(packed, 8, it.get_group())
        me = it.get_local_id(0)
        tile[me] = records[me]
        sycl.group_barrier(it.get_group())
        records[me] = tile[7 - me]
        records[me]["count"] += 1

    q.parallel_for(sycl.nd_range(8, 8), kernel).wait()
    assert np.asarray(records).tolist() == [(i, i / 2, 2**40 + i + 1, -i) for i in range(7, -1, -1)]
