"""The three kinds of USM, the pointer queries and the explicit memory operations."""

import numpy as np
import pytest
import syclref as sycl

KINDS = [sycl.usm.alloc.device, sycl.usm.alloc.host, sycl.usm.alloc.shared]


def fetched(q, array):
    host = np.empty(array.shape, array.dtype)
    q.memcpy(host, array).wait()
    return host.tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_a_round_trip_through_a_kernel(q, kind):
    data = sycl.malloc(np.int32, 8, q, kind)

    def double(i):
        data[i] *= 2

    q.parallel_for(8, q.memcpy(data, np.arange(8, dtype=np.int32), 32), double).wait()
    assert fetched(q, data) == list(range(0, 16, 2))
    assert sycl.get_pointer_type(data + 3, q.get_context()) == kind
    assert sycl.get_pointer_device(data, q.get_context()) == q.get_device()
    sycl.free(data, q.get_context())


def test_other_pointers_are_unknown(q):
    assert sycl.get_pointer_type(np.zeros(1), q.get_context()) == sycl.usm.alloc.unknown
    with pytest.raises(sycl.exception) as caught:
        sycl.get_pointer_device(np.zeros(1), q.get_context())
    assert caught.value.code == sycl.errc.invalid
    sycl.free(None, q)


def test_memset_counts_bytes_and_fill_and_copy_count_elements(q):
    data, other = sycl.malloc_device(np.uint16, 6, q), sycl.malloc_device(np.uint16, 6, q.get_device(), q.get_context())
    cleared = [q.memset(data, 0x101, 12), q.fill(other, 9, 6)]
    filled = q.fill(np.uint16, data + 1, 7, 2, cleared)
    q.copy(data, other + 2, 4, depends_on=filled).wait()
    assert fetched(q, other) == [9, 9, 257, 7, 7, 257]


def test_a_structure_is_a_pattern(q):
    point = np.dtype([("x", np.int8), ("y", np.float32)], align=True)
    points = sycl.malloc_device(point, 3, q)
    q.fill(points, (1, 2.5)).wait()
    assert fetched(q, points) == [(1, 2.5)] * 3


def test_nothing_is_a_valid_size(q):
    empty = sycl.malloc_shared(np.int32, 0, q)
    q.memcpy(empty, np.empty(0, np.int32), 0).wait()
    assert np.asarray(empty).shape == (0,)
    sycl.free(empty, q)


def test_an_aligned_allocation(q):
    for alignment in 16, 256, 256, 256:
        assert np.asarray(sycl.aligned_alloc_shared(np.int32, alignment, 4, q)).ctypes.data % alignment == 0
    assert sycl.aligned_alloc_shared(np.int32, 24, 4, q) is None


def test_hints_change_nothing(q):
    data = sycl.malloc_shared(np.int32, 2, q)
    data[:] = 5
    q.mem_advise(data, 8, 0, q.prefetch(data, 8)).wait()
    assert list(data) == [5, 5]


def test_an_allocation_that_cannot_be_held(q):
    with pytest.raises(sycl.exception) as caught:
        sycl.malloc_device(np.float32, 2**50, q)
    assert caught.value.code == sycl.errc.memory_allocation


def test_a_null_pointer_is_false_until_it_is_assigned(q):
    data, out = sycl.malloc_shared(np.int32, 4, q), sycl.malloc_shared(np.int32, 8, q)
    data[:] = 2, 3, 5, 7

    def kernel(it):
        me, found = it.get_global_id(0), sycl.global_ptr[np.int32]()
        for k in range(4):
            if data[k] == me:
                found = data + k
        if found:
            sycl.atomic_ref(found).load()
        from_the_first = sycl.group_broadcast(it.get_group(), found)
        is_null = found == sycl.multi_ptr(np.int32, None)
        out[me] = (found - data if found else -1) + 10 * is_null + 100 * bool(from_the_first)

    q.parallel_for(sycl.nd_range(8, 2), kernel).wait()
    assert out.tolist() == [9, 9, 100, 101, 9, 2, 9, 3]
    assert not sycl.multi_ptr(np.int32, None)
