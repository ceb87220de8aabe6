"""Kernel attributes, and the errors that a launch raises at once."""

import numpy as np
import pytest
import syclref as sycl


def error_of(launch, *arguments):
    with pytest.raises(sycl.exception) as caught:
        launch(*arguments)
    return caught.value


def nothing(it):
    pass


def limit(q, name):
    return q.get_device().get_info(getattr(sycl.info.device, name))


@pytest.mark.parametrize("sizes", [(100, 16), ((4, 6), (2, 4)), (8, 0), (8, 16)])
def test_the_local_range_must_divide_the_global_range(q, sizes):
    assert error_of(q.parallel_for, sycl.nd_range(*sizes), nothing).code == sycl.errc.nd_range


def test_a_work_group_above_the_limit(q):
    size = 2 * limit(q, "max_work_group_size")
    assert error_of(q.parallel_for, sycl.nd_range(size, size), nothing).code == sycl.errc.nd_range
    too_large = sycl.reqd_work_group_size(size)(nothing)
    assert error_of(q.parallel_for, sycl.nd_range(size, size), too_large).code == sycl.errc.kernel_not_supported


def test_the_launch_must_have_the_required_size(q):
    fixed = sycl.reqd_work_group_size(2, 4)(nothing)
    q.parallel_for(sycl.nd_range((4, 4), (2, 4)), fixed).wait()
    assert error_of(q.parallel_for, sycl.nd_range((4, 4), (4, 2)), fixed).code == sycl.errc.nd_range


def test_a_required_sub_group_size(q):
    out = sycl.malloc_shared(np.int32, 1, q)

    def kernel(it):
        if it.get_global_id(0) == 0:
            out[0] = it.get_sub_group().get_max_local_range()[0]

    for size in sorted(limit(q, "sub_group_sizes"))[-2:]:
        q.parallel_for(sycl.nd_range(64, 64), sycl.reqd_sub_group_size(size)(kernel)).wait()
        assert out[0] == size
    odd = sycl.reqd_sub_group_size(7)(kernel)
    assert error_of(q.parallel_for, sycl.nd_range(64, 64), odd).code == sycl.errc.kernel_not_supported


def test_device_has(q):
    absent = sycl.aspect.cpu if q.get_device().is_gpu() else sycl.aspect.gpu
    assert error_of(q.parallel_for, 1, sycl.device_has(absent)(nothing)).code == sycl.errc.kernel_not_supported


@pytest.mark.parametrize("space", [0, (3, 0), sycl.nd_range(0, 8), sycl.nd_range(0, 0)])
def test_an_empty_range_runs_nothing(q, space):
    out = sycl.malloc_shared(np.int32, 1, q)
    out[0] = 1

    def kernel(it):
        out[0] = 2

    q.parallel_for(space, kernel).wait()
    assert out[0] == 1


def with_local_memory(space, dynamic_bytes, out):
    def command_group(h):
        dynamic = sycl.local_accessor(np.uint8, dynamic_bytes, h)

        def kernel(it):
            static = sycl.ext.oneapi.group_local_memory_for_overwrite(np.uint8, 4096, it.get_group())
            static[4095] = dynamic[dynamic_bytes - 1] = 3
            out[0] = static[4095] + dynamic[dynamic_bytes - 1]

        h.parallel_for(space, kernel)

    return command_group


def test_static_and_dynamic_local_memory_share_one_limit(q):
    out, too_much = sycl.malloc_shared(np.uint8, 1, q), limit(q, "local_mem_size") - 4095
    error = error_of(q.submit, with_local_memory(sycl.nd_range(1, 1), too_much, out))
    assert error.code == sycl.errc.memory_allocation
    assert f"{too_much} bytes" in error.what()
    assert "bytes of static" in error.what()
    q.submit(with_local_memory(sycl.nd_range(1, 1), 1024, out)).wait()
    assert out[0] == 6


def test_a_local_accessor_needs_an_nd_range(q):
    def command_group(h):
        scratch = sycl.local_accessor(np.int32, 4, h)

        def kernel(i):
            scratch[i] = 1

        h.parallel_for(4, kernel)

    assert error_of(q.submit, command_group).code == sycl.errc.kernel_argument
