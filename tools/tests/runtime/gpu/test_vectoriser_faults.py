"""Kernels that the vectoriser of Intel's CPU driver gets wrong unless operands are hidden from it."""

import numpy as np
import pytest
import syclref as sycl
from syclref.debug import lower

COUNT = 256
NARROW = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32]


def check(q, formula, a, b=0):
    """`formula(id, a, b, a 2 that is loaded)`"""
    out, twos = sycl.malloc_shared(np.int64, COUNT, q), sycl.malloc_shared(np.int16, COUNT, q)
    twos[:] = 2

    def kernel(i):
        out[i] = formula(i[0], a, b, twos[i])

    q.parallel_for(COUNT, kernel).wait()
    with np.errstate(over="ignore"):
        assert np.asarray(out).tolist() == [int(formula(i, a, b, np.int16(2))) for i in range(COUNT)]


@pytest.mark.parametrize("dtype", [*NARROW, np.int64, np.uint64])
def test_a_shift_by_the_id(offload, dtype):
    out = sycl.malloc_shared(dtype, 64, offload)
    out[:] = 0

    def kernel(i):
        if i[0] < 23:
            out[i] = dtype(3) << dtype(i[0])

    offload.parallel_for(64, kernel).wait()
    assert np.array_equal(np.asarray(out)[:23], (3 << np.arange(23)).astype(dtype))


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize(
    "use", [lambda x, y: x >> y, lambda x, y: x // y, lambda x, y: x < y, lambda x, y: np.int64(x) + np.int64(y)]
)
def test_a_multiple_of_the_id_that_wraps(offload, dtype, use):
    check(offload, lambda i, a, _, two: use(dtype(np.int64(i * a)), dtype(two)), 2**29 + 46341)


@pytest.mark.parametrize(
    "formula",
    [
        lambda i, a, _, two: (i * a & 0xFFFF) + int(two),
        lambda i, a, _, two: i * a % 2**32 + int(two),
        lambda i, a, _, two: (np.int64(i * a) << 48 >> 48) + two,
        lambda i, a, _, two: (np.int16(i) * np.int16(np.int64(a))) >> two,
        lambda i, a, b, two: np.int16(np.int64(i * a if b else i * 3 * a)) >> two,
        lambda i, _, __, two: np.int64(np.int32(i - 90) * np.int32(2**26)) + two if 70 < i < 110 else 0,
    ],
)
def test_other_ways_to_lose_the_high_bits(offload, formula):
    check(offload, formula, 2**29 + 46341)


@pytest.mark.parametrize(
    "formula",
    [
        lambda _, a, b, __: a % b if 0 <= a < 2**31 and 0 < b < 2**31 else -1,
        lambda _, a, b, __: a // b if 0 <= a < 1000 and 0 < b < 1000 else -1,
        lambda _, a, b, __: 100 // b if 0 < b < 100 else -1,
        lambda _, a, b, __: a // b if a >= 0 and b != 0 else -1,
        lambda _, a, b, __: int(np.uint64(a) % np.uint64(b)) if 0 <= a < 2**16 and 0 < b < 2**16 else -1,
    ],
)
def test_a_guarded_division_does_not_trap(offload, formula):
    for a, b in (-5, 2**32), (-(2**63), -1), (5, 2**16), (5, 0), (7, 3):
        check(offload, formula, a, b)


def keeps_its_counter(i, a, b, two):
    x, y = a, int(two)
    for _ in range(0, int(two), 2):
        for k in range(i % 4):
            x, y = y // int(two) if 0 <= y <= 2**30 and 0 < two < 99 else 1, k
        for k in range(a):
            x, y = b, k
    return x


def test_an_inner_loop_that_keeps_its_counter_does_not_crash_the_compiler(offload):
    for a in 0, 3:
        check(offload, keeps_its_counter, a, 5)


def test_the_strides_of_indices_stay_in_plain_sight():
    out, n = sycl.malloc_shared(np.int64, 64, sycl.queue("python")), 8

    def kernel(it: sycl.nd_item[2]):
        row, column = it.get_global_id(0), it.get_global_id(1)
        if column < n:
            out[row * n + column] = out[np.int32(column) + np.int32(1)] + out[it.get_local_id(1) << 1]

    assert "get_global_offset" not in lower(kernel).llvm_ir
