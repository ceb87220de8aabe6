"""All nine descriptors: their types, their limits and their errors, for kernels of every form."""

import numpy as np
import pytest
import syclref as sycl

about = sycl.info.kernel_device_specific

NUMBERS = [
    "work_group_size",
    "preferred_work_group_size_multiple",
    "private_mem_size",
    "max_num_sub_groups",
    "compile_num_sub_groups",
    "max_sub_group_size",
    "compile_sub_group_size",
]
ALL = [*NUMBERS, "compile_work_group_size", "global_work_size"]
FORMS = ["task", *(f"{item}[{dimensions}]" for item in ("item", "nd_item") for dimensions in (1, 2, 3))]


def kernel_in(form):
    def task():
        pass

    def over_a_range(item):
        pass

    if form == "task":
        return task
    over_a_range.__annotations__["item"] = getattr(sycl, form[:-3])[int(form[-2])]
    return over_a_range


def error_code(call, *arguments):
    with pytest.raises(sycl.exception) as caught:
        call(*arguments)
    return caught.value.code


@pytest.mark.covers(
    "sycl_ext_intel_device_specific_kernel_queries.get-info",
    "sycl_ext_intel_device_specific_kernel_queries.preferred-multiple",
    "sycl_ext_intel_device_specific_kernel_queries.max-num-sub-groups",
    "sycl_ext_intel_device_specific_kernel_queries.compile-num-sub-groups",
)
@pytest.mark.parametrize("form", FORMS)
def test_a_kernel_without_attributes(q, query, form):
    kernel = kernel_in(form)
    answers = {name: query(kernel, getattr(about, name)) for name in NUMBERS}
    assert all(isinstance(answer, int) and answer >= 0 for answer in answers.values())
    limit = q.get_device().get_info(sycl.info.device.max_work_group_size)
    assert 1 <= answers["preferred_work_group_size_multiple"] <= answers["work_group_size"] <= limit
    assert answers["max_num_sub_groups"] >= 1
    assert answers["compile_num_sub_groups"] == answers["compile_sub_group_size"] == 0
    assert query(kernel, about.compile_work_group_size) == sycl.range(0, 0, 0)


@pytest.mark.covers(
    "sycl_ext_intel_device_specific_kernel_queries.work-group-size",
    "sycl_ext_intel_device_specific_kernel_queries.max-num-sub-groups",
    "sycl_ext_intel_device_specific_kernel_queries.max-sub-group-size",
)
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_largest_work_group_launches_and_no_larger(q, query, dimensions):
    seen = sycl.malloc_shared(np.int64, 3, q)

    def kernel(it: sycl.nd_item[dimensions]):
        if it.get_global_linear_id() == 0:
            seen[0] = it.get_group().get_local_linear_range()
            seen[1] = it.get_sub_group().get_group_linear_range()
            seen[2] = it.get_sub_group().get_local_linear_range()

    def launch(size):
        shape = (1,) * (dimensions - 1) + (size,)
        q.parallel_for(sycl.nd_range(shape, shape), kernel).wait()

    largest = query(kernel, about.work_group_size)
    launch(largest)
    assert seen[0] == largest
    assert seen[1] <= query(kernel, about.max_num_sub_groups)
    assert seen[2] <= query(kernel, about.max_sub_group_size)
    assert error_code(launch, largest + 1) == sycl.errc.nd_range


@pytest.mark.covers("sycl_ext_intel_device_specific_kernel_queries.compile-work-group-size")
@pytest.mark.parametrize("size", [(2, 4, 8), (8, 4, 2), (1, 1, 16), (3, 5), (24,)], ids=str)
def test_a_required_work_group_size(q, query, size):
    kernel = sycl.reqd_work_group_size(*size)(kernel_in(f"nd_item[{len(size)}]"))
    answer = tuple(query(kernel, about.compile_work_group_size))
    assert len(answer) == 3
    # How a shorter size is padded is not specified.
    assert size in (answer[: len(size)], answer[-len(size) :])


@pytest.mark.covers(
    "sycl_ext_intel_device_specific_kernel_queries.compile-sub-group-size",
    "sycl_ext_intel_device_specific_kernel_queries.max-sub-group-size",
)
def test_each_required_sub_group_size(q, query):
    seen = sycl.malloc_shared(np.int64, 1, q)
    sizes = q.get_device().get_info(sycl.info.device.sub_group_sizes)
    assert sizes
    for size in sizes:

        @sycl.reqd_sub_group_size(size)
        def kernel(it: sycl.nd_item[1]):
            if it.get_global_id(0) == 0:
                seen[0] = it.get_sub_group().get_local_linear_range()

        assert query(kernel, about.compile_sub_group_size) == query(kernel, about.max_sub_group_size) == size
        q.parallel_for(sycl.nd_range(128, 128), kernel).wait()
        assert seen[0] == size


@pytest.mark.covers("sycl_ext_intel_device_specific_kernel_queries.private-mem-size")
def test_private_memory_is_a_stable_lower_bound(q, query):
    """An implementation may answer 0 for any kernel, but it may not claim far more than the kernel has."""
    out = sycl.malloc_shared(np.int32, 4, q)

    def kernel(i: sycl.item[1]):
        table = np.zeros(256, np.int32)
        table[out[i]] = 1
        out[i] = table[i[0]]

    before = query(kernel, about.private_mem_size)
    assert 0 <= before <= 64 * 1024
    out[:] = 2
    q.parallel_for(4, kernel).wait()
    assert list(out) == [0, 0, 1, 0]
    assert query(kernel, about.private_mem_size) == before


@pytest.mark.covers("sycl_ext_intel_device_specific_kernel_queries.global-work-size")
@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_kernel_has_no_global_work_size(query, form):
    assert error_code(query, kernel_in(form), about.global_work_size) == sycl.errc.invalid


@pytest.mark.covers("sycl_ext_intel_device_specific_kernel_queries.incompatible-device")
@pytest.mark.parametrize("name", ALL)
def test_a_device_of_another_context(kernel_of, other_device, name):
    kernel = kernel_of(kernel_in("nd_item[1]"))
    assert error_code(kernel.get_info, getattr(about, name), other_device) == sycl.errc.invalid


@pytest.mark.covers("sycl_ext_intel_device_specific_kernel_queries.incompatible-device")
def test_a_kernel_that_the_device_cannot_run(q, query):
    too_many = q.get_device().get_info(sycl.info.device.max_work_group_size) + 1
    kernel = sycl.reqd_work_group_size(too_many)(kernel_in("nd_item[1]"))
    assert error_code(query, kernel, about.work_group_size) == sycl.errc.invalid
    assert error_code(q.parallel_for, sycl.nd_range(too_many, too_many), kernel) == sycl.errc.kernel_not_supported
