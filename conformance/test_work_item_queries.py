"""sycl_khr_work_item_queries and sycl_ext_oneapi_free_function_queries, which give the same queries three names."""

import math

import numpy as np
import pytest
import syclref as sycl

khr, current, deprecated = sycl.khr, sycl.ext.oneapi.this_work_item, sycl.ext.oneapi.experimental

KHR = (khr.this_nd_item, khr.this_group, khr.this_sub_group)
CURRENT = (current.get_nd_item, current.get_work_group, current.get_sub_group)
DEPRECATED = (deprecated.this_nd_item, deprecated.this_group, deprecated.this_sub_group)
each_shape = pytest.mark.parametrize(("whole", "local"), [((40,), (20,)), ((4, 6), (2, 3)), ((2, 4, 6), (1, 2, 3))])


def place_of(it, group, sub_group):
    return (
        it.get_global_linear_id(),
        it.get_local_linear_id(),
        group.get_group_linear_id(),
        group.get_local_linear_range(),
        sub_group.get_group_linear_id(),
        sub_group.get_local_linear_id(),
    )


@each_shape
@pytest.mark.parametrize(
    "queries",
    [
        pytest.param(
            KHR,
            id="khr",
            marks=pytest.mark.covers(
                "sycl_khr_work_item_queries.nd-item",
                "sycl_khr_work_item_queries.group",
                "sycl_khr_work_item_queries.sub-group",
            ),
        ),
        pytest.param(
            CURRENT,
            id="oneapi",
            marks=pytest.mark.covers(
                "sycl_ext_oneapi_free_function_queries.nd-item",
                "sycl_ext_oneapi_free_function_queries.group",
                "sycl_ext_oneapi_free_function_queries.sub-group",
            ),
        ),
        pytest.param(
            DEPRECATED, id="deprecated", marks=pytest.mark.covers("sycl_ext_oneapi_free_function_queries.old-names")
        ),
    ],
)
def test_the_queries_agree_with_the_kernels_item(q, queries, whole, local):
    this_nd_item, this_group, this_sub_group = queries
    asked, given = (sycl.malloc_shared(np.int64, (math.prod(whole), 6), q) for _ in range(2))

    def ask():
        return place_of(this_nd_item(len(whole)), this_group(len(whole)), this_sub_group())

    def kernel(it):
        asked[it.get_global_linear_id()] = ask()
        given[it.get_global_linear_id()] = place_of(it, it.get_group(), it.get_sub_group())

    q.parallel_for(sycl.nd_range(whole, local), kernel).wait()
    assert np.array_equal(asked, given)


@pytest.mark.covers("sycl_ext_oneapi_free_function_queries.item")
@each_shape
@pytest.mark.parametrize("has_groups", [False, True], ids=["range", "nd_range"])
def test_an_item_needs_no_work_groups(q, whole, local, has_groups):
    out = sycl.malloc_shared(np.int64, whole, q)

    def kernel(_):
        out[deprecated.this_id(len(whole))] = deprecated.this_item(len(whole)).get_linear_id()

    q.parallel_for(sycl.nd_range(whole, local) if has_groups else whole, kernel).wait()
    assert np.asarray(out).ravel().tolist() == list(range(math.prod(whole)))


def calling(query, *arguments):
    def kernel(_):
        query(*arguments)

    return kernel


def assert_cites(fault, requirement):
    assert fault.kind == "precondition"
    assert requirement in str(fault)
    assert "test_work_item_queries.py" in str(fault)


@pytest.mark.covers("sycl_khr_work_item_queries.nd-range", "sycl_ext_oneapi_free_function_queries.nd-range")
@pytest.mark.parametrize(("index", "arguments"), [(0, (1,)), (1, (1,)), (2, ())], ids=["item", "group", "sub_group"])
def test_a_launch_without_an_nd_range_is_a_fault(fault_of, index, arguments):
    assert_cites(fault_of(4, calling(KHR[index], *arguments)), "sycl_khr_work_item_queries.nd-range")
    assert_cites(fault_of(4, calling(CURRENT[index], *arguments)), "sycl_ext_oneapi_free_function_queries.nd-range")


@pytest.mark.covers("sycl_ext_oneapi_free_function_queries.nd-range")
def test_a_single_task_has_no_item(q, fault_of):
    fault = fault_of(lambda: deprecated.this_item(1), submit=q.single_task)
    assert_cites(fault, "sycl_ext_oneapi_free_function_queries.nd-range")


@pytest.mark.covers("sycl_khr_work_item_queries.dimensions", "sycl_ext_oneapi_free_function_queries.dimensions")
@pytest.mark.parametrize("dimensions", [1, 3])
def test_the_wrong_number_of_dimensions_is_a_fault(fault_of, dimensions):
    space = sycl.nd_range((2, 2), (2, 2))
    for query in KHR[:2]:
        assert_cites(fault_of(space, calling(query, dimensions)), "sycl_khr_work_item_queries.dimensions")
    for query in (*CURRENT[:2], deprecated.this_id):
        assert_cites(fault_of(space, calling(query, dimensions)), "sycl_ext_oneapi_free_function_queries.dimensions")


@pytest.mark.covers("sycl_khr_work_item_queries.dimensions")
def test_four_dimensions_do_not_compile(q):
    with pytest.raises(sycl.compile_error, match="1, 2 or 3 dimensions"):
        q.parallel_for(sycl.nd_range(2, 2), calling(khr.this_group, 4))
