"""group_local_memory, for every element type and one to three dimensions, with its errors."""

import math

import numpy as np
import pytest
import syclref as sycl

oneapi = sycl.ext.oneapi

TYPES = [
    *(np.bool_, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64, np.float32),
    pytest.param(np.float16, marks=pytest.mark.requires("fp16")),
    pytest.param(np.float64, marks=pytest.mark.requires("fp64")),
]


@pytest.mark.covers("sycl_ext_oneapi_local_memory.initialised")
@pytest.mark.parametrize("dtype", TYPES)
def test_each_group_starts_with_its_arguments_and_then_zeros(q, dtype):
    out = sycl.malloc_shared(dtype, (3, 2, 8), q)

    def kernel(it):
        group, me = it.get_group(), it.get_local_id(0)
        zeros = oneapi.group_local_memory(dtype, 21, group)
        given = oneapi.group_local_memory(dtype, 8, group, dtype(1), dtype(7))
        out[it.get_group(0), 0, me], out[it.get_group(0), 1, me] = zeros[20 - me], given[me]
        sycl.group_barrier(group)
        zeros[20 - me] = given[me] = 1  # The next group must not see this.

    q.parallel_for(sycl.nd_range(24, 8), kernel).wait()
    assert np.array_equal(out, np.array([[[0] * 8, [1, 7, *[0] * 6]]] * 3, dtype))


@pytest.mark.covers(
    "sycl_ext_oneapi_local_memory.one-per-group",
    "sycl_ext_oneapi_local_memory.for-overwrite",
    "sycl_ext_oneapi_local_memory.lifetime",
)
@pytest.mark.parametrize("shape", [(12,), (3, 4), (2, 3, 2)], ids=str)
def test_a_group_shares_one_object(q, shape):
    whole = (shape[0] * 3, *shape[1:])
    out = sycl.malloc_shared(np.int32, whole, q)

    def kernel(it):
        tile = oneapi.group_local_memory_for_overwrite(np.int32, shape, it.get_group())
        tile[it.get_local_id()] = it.get_global_linear_id()
        sycl.group_barrier(it.get_group())
        if it.get_local_linear_id() == 0:
            return  # The object outlives any one work-item.
        out[it.get_global_id()] = tile[tuple(size - 1 - it.get_local_id(d) for d, size in enumerate(shape))]

    out[:] = -1
    q.parallel_for(sycl.nd_range(whole, shape), kernel).wait()
    expected = np.arange(math.prod(whole)).reshape(3, 12)[:, ::-1].copy()
    expected[:, 0] = -1
    assert np.array_equal(np.asarray(out).reshape(3, 12), expected)


@pytest.mark.covers("sycl_ext_oneapi_local_memory.one-per-call")
@pytest.mark.parametrize("wide", [np.int64, pytest.param(np.float64, marks=pytest.mark.requires("fp64"))])
def test_each_call_has_its_own_aligned_object(q, wide):
    out = sycl.malloc_shared(wide, 3, q)

    def kernel(it):
        group = it.get_group()
        small = oneapi.group_local_memory_for_overwrite(np.int8, 1, group)
        first = oneapi.group_local_memory_for_overwrite(wide, 1, group)
        second = oneapi.group_local_memory_for_overwrite(wide, 1, group)
        if it.get_local_id(0) == 1:
            small[0], first[0], second[0] = 1, 2**40, 3
        sycl.group_barrier(group)
        if group.leader():
            out[0], out[1], out[2] = small[0], first[0], second[0]

    q.parallel_for(sycl.nd_range(2, 2), kernel).wait()
    assert list(out) == [1, 2**40, 3]


@pytest.mark.covers("sycl_ext_oneapi_local_memory.work-group-only")
@pytest.mark.parametrize("allocate", [oneapi.group_local_memory, oneapi.group_local_memory_for_overwrite])
def test_a_sub_group_does_not_compile(q, allocate):
    with pytest.raises(sycl.compile_error, match=r"test_sycl_ext_oneapi_local_memory\.py:\d+.*sycl\.group"):
        q.parallel_for(sycl.nd_range(8, 8), lambda it: allocate(np.int32, 8, it.get_sub_group()))


@pytest.mark.covers("sycl_ext_oneapi_local_memory.same-arguments")
def test_arguments_that_vary_between_groups_but_not_within_one(q):
    out = sycl.malloc_shared(np.int32, 16, q)

    def kernel(it):
        out[it.get_global_id(0)] = oneapi.group_local_memory(np.int32, 1, it.get_group(), it.get_group(0) + 5)[0]

    q.parallel_for(sycl.nd_range(16, 8), kernel).wait()
    assert list(out) == [5] * 8 + [6] * 8


@pytest.mark.covers("sycl_ext_oneapi_local_memory.one-per-group")
def test_more_than_the_device_has(q):
    size = q.get_device().get_info(sycl.info.device.local_mem_size) + 1
    with pytest.raises(sycl.exception) as caught:
        q.parallel_for(sycl.nd_range(8, 8), lambda it: oneapi.group_local_memory(np.int8, size, it.get_group()))
    assert caught.value.code == sycl.errc.memory_allocation


PAIR = np.dtype([("count", np.int32), ("weight", np.float32)])


@pytest.mark.covers("sycl_ext_oneapi_local_memory.initialised")
def test_without_a_shape_the_object_is_one_value(q):
    out = sycl.malloc_shared(np.int32, (4, 2), q)

    def kernel(it):
        group, me = it.get_group(), it.get_local_id(0)
        out[me, 0] = oneapi.group_local_memory(np.int32, group)[0]
        out[me, 1] = oneapi.group_local_memory(np.int32, group, 9)[0]

    q.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    assert np.asarray(out).tolist() == [[0, 9]] * 4


@pytest.mark.covers("sycl_ext_oneapi_local_memory.initialised")
def test_a_structure_is_constructed_from_its_first_fields_or_from_a_copy(q):
    out = sycl.malloc_shared(PAIR, 5, q)

    def kernel(it):
        group = it.get_group()
        whole = oneapi.group_local_memory(PAIR, group, 3, 0.5)
        empty = oneapi.group_local_memory(PAIR, group)
        partial = oneapi.group_local_memory(PAIR, group, 4)
        copy = oneapi.group_local_memory(PAIR, group, whole[0])
        array = oneapi.group_local_memory(PAIR, 2, group, partial[0], whole[0])
        if it.get_local_id(0) == 1:
            out[0], out[1], out[2], out[3], out[4] = whole[0], partial[0], copy[0], array[1], empty[0]

    q.parallel_for(sycl.nd_range(2, 2), kernel).wait()
    assert np.asarray(out).tolist() == [(3, 0.5), (4, 0), (3, 0.5), (3, 0.5), (0, 0)]


ILL_FORMED = {
    "no-group": (lambda it: oneapi.group_local_memory(np.int32), "the work-group"),
    "too-many-elements": (lambda it: oneapi.group_local_memory(np.int32, 1, it.get_group(), 1, 2), "more initial"),
    "too-many-fields": (lambda it: oneapi.group_local_memory(PAIR, it.get_group(), 1, 2, 3), "more initial"),
    "for-overwrite": (lambda it: oneapi.group_local_memory_for_overwrite(np.int32, it.get_group(), 1), "no initial"),
}


@pytest.mark.covers("sycl_ext_oneapi_local_memory.initialised", "sycl_ext_oneapi_local_memory.for-overwrite")
@pytest.mark.parametrize(("kernel", "complaint"), ILL_FORMED.values(), ids=ILL_FORMED)
def test_arguments_that_construct_nothing_do_not_compile(q, kernel, complaint):
    with pytest.raises(sycl.compile_error) as caught:
        q.parallel_for(sycl.nd_range(2, 2), kernel).wait()
    assert complaint in caught.value.message


@pytest.mark.covers("sycl_ext_oneapi_local_memory.same-arguments")
def test_arguments_that_vary_within_a_group_are_a_fault(fault_of):
    def kernel(it):
        oneapi.group_local_memory(np.int32, it.get_group(), it.get_local_id(0))

    fault = fault_of(sycl.nd_range(4, 4), kernel)
    assert fault.kind == "non_uniform_argument"
    assert "same-arguments" in str(fault)
