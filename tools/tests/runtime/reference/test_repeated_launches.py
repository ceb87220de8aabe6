"""What is kept from one launch for the next changes no result, and keeps no memory alive."""

import gc
import weakref

import numpy as np
import pytest
import syclref as sycl


def copying(source, target):
    def kernel(i):
        target[i] = source[i]

    return kernel


def counting(q, count=8, dtype=np.int32):
    array = sycl.malloc_shared(dtype, count, q)
    array[:] = np.arange(count)
    return array


@pytest.mark.usefixtures("tier")
def test_each_launch_uses_its_own_arrays_of_whatever_type_and_size(q):
    for count, dtype in [(8, np.int32)] * 100 + [(9, np.int32), (9, np.float64), (8, np.int32)]:
        source, target = counting(q, count, dtype), sycl.malloc_shared(dtype, count, q)
        q.parallel_for(count, copying(source, target)).wait()
        assert list(target) == list(range(count))


def test_an_array_of_another_rank_gets_another_kernel(q):
    def launch(array):
        def kernel():
            out[0] = len(array.shape)

        q.single_task(kernel).wait()
        return out[0]

    out = counting(q)
    assert [launch(sycl.malloc_shared(np.int32, shape, q)) for shape in (4, (4, 4), 4)] == [1, 2, 1]


def test_a_free_between_two_like_launches_is_seen(q):
    source, target = counting(q), counting(q)
    q.parallel_for(8, copying(source, target)).wait()
    sycl.free(source, q)
    with pytest.raises(sycl.undefined_behavior, match="is used after its free"):
        q.parallel_for(8, copying(source, target)).wait()


@pytest.mark.usefixtures("tier")
def test_equal_numbers_with_other_bits_are_passed(q):
    out = sycl.malloc_shared(np.float64, 1, q)
    for zero in 0.0, -0.0, 0.0:

        def kernel(zero=zero):
            out[0] = zero

        q.single_task(kernel).wait()
        assert np.signbit(out[0]) == np.signbit(zero)


def test_a_launch_keeps_no_allocation_alive(q):
    source, target = counting(q), counting(q)
    q.parallel_for(8, copying(source, target)).wait()
    storages = [weakref.ref(array.storage) for array in (source, target)]
    del source, target
    gc.collect()
    assert [storage() for storage in storages] == [None, None]
