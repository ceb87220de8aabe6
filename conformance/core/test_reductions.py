"""Reduction variables."""

import numpy as np
import pytest
import syclref as sycl

FROM_IDENTITY = sycl.property.reduction.initialize_to_identity()


def holding(q, dtype, *values):
    array = sycl.malloc_shared(dtype, len(values), q)
    array[:] = list(values)
    return array


@pytest.mark.parametrize("count", [0, 1, 64, 65, 4200])
def test_two_reductions_include_their_initial_values(q, count):
    total, largest = holding(q, np.float32, 0.5), holding(q, np.int32, 10)

    def kernel(i, partial_sum, maximum):
        partial_sum += i[0] % 4
        maximum.combine(i)

    q.parallel_for(count, sycl.reduction(total, sycl.plus), sycl.reduction(largest, sycl.maximum), kernel).wait()
    assert (total[0], largest[0]) == (0.5 + sum(i % 4 for i in range(count)), max(10, count - 1))


def test_a_buffer_over_an_nd_range(q):
    result = sycl.buffer(np.uint8, 1)

    def kernel(it, bits):
        if it.get_local_id(1) == 0:
            bits |= 1 << it.get_global_id(0)

    def command_group(h):
        h.parallel_for(sycl.nd_range((6, 4), (2, 2)), sycl.reduction(result, h, sycl.bit_or, FROM_IDENTITY), kernel)

    q.submit(command_group)
    assert sycl.host_accessor(result)[0] == 0b111111


@pytest.mark.parametrize("dtype", [np.int32, np.int16, np.float32])
def test_a_span(q, dtype):
    bins = holding(q, dtype, 7, 7, 7, 7)

    def kernel(i, counts):
        counts[i[0] % 3] += 1

    q.parallel_for(100, sycl.reduction(sycl.span(bins + 1, 3), sycl.plus, [FROM_IDENTITY]), kernel).wait()
    assert list(bins) == [7, 34, 33, 33]


def test_an_operation_without_an_identity(q):
    nearest = holding(q, np.int32, 1000)

    def nearer_to_zero(a, b):
        return a if abs(a) < abs(b) else b

    def kernel(i, best):
        if i[0] % 2:
            best.combine(i[0] * 10 - 512)

    q.parallel_for(100, sycl.reduction(nearest, nearer_to_zero), kernel).wait()
    assert nearest[0] == -2
    with pytest.raises(sycl.exception) as caught:
        sycl.reduction(nearest, nearer_to_zero, FROM_IDENTITY)
    assert caught.value.code == sycl.errc.invalid


def test_a_given_identity(q):
    product = holding(q, np.int32, 0)

    def kernel(i, partial):
        partial.combine(partial.identity() + i[0])

    q.parallel_for(5, sycl.reduction(product, 1, lambda a, b: a * b, FROM_IDENTITY), kernel).wait()
    assert product[0] == 120


def test_a_buffer_must_hold_one_element(q):
    with pytest.raises(sycl.exception) as caught:
        q.submit(lambda h: sycl.reduction(sycl.buffer(np.int32, 2), h, sycl.plus))
    assert caught.value.code == sycl.errc.invalid


def test_a_structure(q):
    best = holding(q, np.dtype([("distance", np.float32), ("index", np.int32)]), (1000, -1))

    def kernel(i, nearest):
        nearest.combine((abs(i[0] - 70), i[0]))

    q.parallel_for(200, sycl.reduction(best, lambda a, b: a if a["distance"] < b["distance"] else b), kernel).wait()
    assert best.tolist() == [(0, 70)]
