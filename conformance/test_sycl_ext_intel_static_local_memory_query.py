"""local_static_mem_used, for every element type and one to three dimensions, and at the edge of local memory."""

import math

import numpy as np
import pytest
import syclref as sycl

USED = sycl.info.kernel_device_specific.local_static_mem_used
allocate = sycl.ext.oneapi.group_local_memory_for_overwrite


@pytest.mark.covers(
    "sycl_ext_intel_static_local_memory_query.descriptor", "sycl_ext_intel_static_local_memory_query.lower-bound"
)
@pytest.mark.parametrize("shape", [(1000,), (30, 7), (5, 6, 7)], ids=str)
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.float32, np.int64])
def test_an_allocation_is_counted_whole_even_if_one_element_is_used(q, query, dtype, shape):
    out = sycl.malloc_shared(dtype, 1, q)
    first = (0,) * len(shape)

    def kernel(it: sycl.nd_item[len(shape)]):
        tile = allocate(dtype, shape, it.get_group())
        tile[first] = 1
        out[0] = tile[first]

    used = query(kernel, USED)
    assert isinstance(used, int)
    assert (
        math.prod(shape) * np.dtype(dtype).itemsize <= used <= q.get_device().get_info(sycl.info.device.local_mem_size)
    )


@pytest.mark.covers("sycl_ext_intel_static_local_memory_query.lower-bound")
def test_allocations_add_up_through_helpers_and_unused_ones_count(query):
    def helper(group):
        return allocate(np.int32, 300, group)

    def kernel(it: sycl.nd_item[1]):
        allocate(np.uint8, 500, it.get_group())
        sycl.ext.oneapi.group_local_memory(np.int64, 100, it.get_group())
        helper(it.get_group())

    assert query(kernel, USED) >= 500 + 800 + 1200


def filling(window, last):
    def kernel(it: sycl.nd_item[1]):
        group, me = it.get_group(), it.get_local_id(0)
        fixed = allocate(np.int32, 64, group)
        fixed[me] = me
        if me == 0:
            window[0], window[len(window) - 1] = 1, 2
        sycl.group_barrier(group)
        if me == 0:
            last[0] = fixed[63] * 100 + np.int32(window[0] * 10 + window[len(window) - 1])

    return kernel


def launch_with_window(q, length):
    last = sycl.malloc_shared(np.int32, 1, q)
    q.submit(
        lambda h: h.parallel_for(sycl.nd_range(64, 64), filling(sycl.local_accessor(np.uint8, length, h), last))
    ).wait()
    return last[0]


@pytest.fixture
def used_by_filling(q, query):
    return query(filling(sycl.local_accessor(np.uint8), sycl.malloc_shared(np.int32, 1, q)), USED)


@pytest.mark.covers("sycl_ext_intel_static_local_memory_query.no-local-accessors")
@pytest.mark.parametrize("length", [2, 8192])
def test_a_local_accessor_is_left_out(q, query, used_by_filling, length):
    last = sycl.malloc_shared(np.int32, 1, q)
    kernels = []

    def command_group(h):
        kernels.append(filling(sycl.local_accessor(np.uint8, length, h), last))
        h.parallel_for(sycl.nd_range(64, 64), kernels[0])

    q.submit(command_group).wait()
    assert 256 <= query(kernels[0], USED) == used_by_filling < 8192


@pytest.mark.covers("sycl_ext_intel_static_local_memory_query.room-left")
def test_the_room_left_is_exact(q, used_by_filling):
    room = q.get_device().get_info(sycl.info.device.local_mem_size) - used_by_filling
    assert launch_with_window(q, room) == 6312
    with pytest.raises(sycl.exception, match=f"{used_by_filling} .* {room + 1} ") as caught:
        launch_with_window(q, room + 1)
    assert caught.value.code == sycl.errc.memory_allocation


@pytest.mark.covers("sycl_ext_intel_static_local_memory_query.descriptor")
def test_a_device_of_another_context(kernel_of, other_device):
    def kernel(it: sycl.nd_item[1]):
        pass

    with pytest.raises(sycl.exception) as caught:
        kernel_of(kernel).get_info(USED, other_device)
    assert caught.value.code == sycl.errc.invalid
