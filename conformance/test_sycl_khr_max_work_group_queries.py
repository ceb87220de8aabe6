"""The limits on the number of work-groups, and launches within and beyond them."""

import math

import numpy as np
import pytest
import syclref as sycl

MOST = 2**31 - 1  # The prototype's limit, as the spec gives it.


def limits(q, dimensions):
    device, descriptors = q.get_device(), sycl.khr.info.device
    each = device.get_info(descriptors.max_work_group_range[dimensions])
    return each, device.get_info(descriptors.max_work_group_range_size)


@pytest.mark.covers("sycl_khr_max_work_group_queries.at-least-one", "sycl_khr_max_work_group_queries.per-dimension")
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_each_limit_is_a_positive_size(q, dimensions):
    each, total = limits(q, dimensions)
    assert isinstance(each, sycl.range[dimensions])
    assert min(*each, total) >= 1


@pytest.mark.covers("sycl_khr_max_work_group_queries.dimensions")
def test_the_dimensions_are_one_to_three_and_three_by_default(q):
    assert q.get_device().get_info(sycl.khr.info.device.max_work_group_range) == limits(q, 3)[0]
    for dimensions in (0, 4):
        with pytest.raises(sycl.compile_error, match="max_work_group_range has 1, 2 or 3"):
            limits(q, dimensions)


@pytest.mark.covers("sycl_khr_max_work_group_queries.per-dimension", "sycl_khr_max_work_group_queries.total")
@pytest.mark.parametrize("long", [0, 1, 2])
def test_many_work_groups_in_one_dimension(q, long):
    """Some GPUs count two dimensions in 16 bits. CPython has no such edge, and would take too long to pass it."""
    each, total = limits(q, 3)
    count = min(each[long], total, 300 if q.get_backend() == sycl.backend.python else 70_000)
    out = sycl.malloc_shared(np.int32, count, q)

    def kernel(it):
        out[it.get_group(long)] = it.get_group_range(long) - it.get_group_linear_id()

    q.parallel_for(sycl.nd_range(tuple(count if d == long else 1 for d in range(3)), (1, 1, 1)), kernel).wait()
    assert np.array_equal(out, np.arange(count, 0, -1))


@pytest.mark.covers("sycl_khr_max_work_group_queries.within-limits")
def test_too_many_work_groups_are_a_fault(q, fault_of):
    (most,), total = limits(q, 1)
    side = math.isqrt(total) + 1
    for space in (sycl.nd_range(2 * (most + 1), 2), sycl.nd_range((side, side), (1, 1))):
        fault = fault_of(space, lambda it: None)
        assert fault.kind == "precondition"
        assert "sycl_khr_max_work_group_queries.within-limits" in str(fault)


@pytest.mark.covers("sycl_khr_max_work_group_queries.within-limits", "sycl_khr_max_work_group_queries.total")
@pytest.mark.parametrize(
    "space", [sycl.nd_range(2 * MOST, 2), 2 * MOST, sycl.nd_range((0, 2), (0, 2))], ids=["most", "range", "empty"]
)
def test_what_is_within_the_limits(q, space):
    """No device can run this kernel, so the launch ends at the next check, and takes no time."""
    assert limits(q, 1) == (sycl.range(MOST), MOST)
    with pytest.raises(sycl.exception) as caught:
        q.parallel_for(space, sycl.reqd_sub_group_size(7)(lambda it: None))
    assert caught.value.code == sycl.errc.kernel_not_supported
