"""Faults that depend on what a launch really does, and not on what its text could do."""

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture(params=["reference", "python"])
def queue(request):
    return sycl.queue(request.param)


def shared(queue, values, dtype=np.int32):
    array = sycl.malloc_shared(dtype, len(values), queue)
    array[:] = values
    return array


def copy_where_wanted_from_freed_memory(queue, wanted):
    freed, out = shared(queue, [5, 6, 7, 8]), shared(queue, wanted)
    sycl.free(freed, queue)

    def kernel(i):
        out[i] = freed[i] if out[i] else -1

    queue.parallel_for(4, kernel).wait()
    return list(out)


def test_freed_memory_may_be_captured(queue):
    assert copy_where_wanted_from_freed_memory(queue, [0, 0, 0, 0]) == [-1] * 4


def test_a_use_after_free_names_its_element(queue):
    with pytest.raises(sycl.undefined_behavior, match=r"after its free at .* reads freed\[2\]") as caught:
        copy_where_wanted_from_freed_memory(queue, [0, 0, 1, 0])
    assert caught.value.kind == "invalid_access"


def sum_of(queue, values, dtype=np.int32, initial=0):
    terms, total = shared(queue, values, dtype), shared(queue, [initial], dtype)
    queue.parallel_for(len(values), sycl.reduction(total, sycl.plus), lambda i, part: part.combine(terms[i])).wait()
    return total[0]


def test_a_reduction_may_reach_the_limit_of_its_type(queue):
    assert sum_of(queue, [-(2**30), -(2**30)]) == -(2**31)


def test_a_reduction_that_overflows(queue):
    with pytest.raises(sycl.undefined_behavior, match="2147483648, overflows int32") as caught:
        sum_of(queue, [2**30, 2**30])
    assert caught.value.kind == "arithmetic"


@pytest.mark.parametrize("initial", [0, 1, -1, 2**31, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize(
    "values", [[2**62, 2**62 - 1], [-(2**62), -(2**62)], [2**62] * 4, [2**31, -(2**31) - 1, 2**32 - 1], [-1, -1]]
)
def test_a_sum_of_int64_is_exact_or_a_fault(queue, values, initial):
    exact = initial + sum(values)
    if -(2**63) <= exact < 2**63:
        assert sum_of(queue, values, np.int64, initial) == exact
    else:
        with pytest.raises(sycl.undefined_behavior, match=r"arithmetic: .* overflows int64"):
            sum_of(queue, values, np.int64, initial)


def test_a_sum_of_floats_keeps_its_small_terms(queue):
    assert sum_of(queue, [2**24] + [1] * 100, np.float32) == 2**24 + 100


def test_a_sum_of_floats_may_overflow(queue):
    assert sum_of(queue, [3e38, 3e38], np.float32) == np.inf


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32])
def test_a_reduction_needs_no_aspect_that_device_has_omits(queue, dtype):
    total = shared(queue, [0], dtype)
    kernel = sycl.device_has()(lambda i, part: part.combine(1))
    queue.parallel_for(4, sycl.reduction(total, sycl.plus), kernel).wait()
    assert total[0] == 4


def reduce_beside_a_read(queue, variables, read):
    data, out = shared(queue, [10, 20, 30]), shared(queue, [0] * 4)

    def kernel(i, first, second):
        first += 1
        second += 2
        out[i] = data[read]

    queue.parallel_for(4, *(sycl.reduction(data + k, sycl.plus) for k in variables), kernel).wait()
    return list(data)


def test_the_neighbours_of_a_reduction_s_variable_are_free(queue):
    assert reduce_beside_a_read(queue, (0, 1), 2) == [14, 28, 30]


@pytest.mark.parametrize(
    ("variables", "read", "message"), [((0, 1), 1, r"directly: .* reads data\[1\]"), ((1, 1), 2, "same variable")]
)
def test_a_reduction_s_variable_is_its_own(queue, variables, read, message):
    with pytest.raises(sycl.undefined_behavior, match=message) as caught:
        reduce_beside_a_read(queue, variables, read)
    assert caught.value.kind == "precondition"


def count_into(queue, variable):
    def count(i, total):
        total += 1

    return queue.parallel_for(4, sycl.reduction(variable, sycl.plus), count)


def test_a_reduction_is_reported_by_its_kernel_and_reducer(queue):
    variable = shared(queue, [0])
    done = count_into(queue, variable)
    with pytest.raises(sycl.undefined_behavior, match=r"reads total\[0\], which kernel '\S*count' writes"):
        variable[0]
    done.wait()


def test_an_unwritten_reduction_variable_is_reported_by_its_reducer(q):
    with pytest.raises(sycl.undefined_behavior, match=r"total\[0\] is read before anything has written it\n"):
        count_into(q, sycl.malloc_shared(np.int32, 1, q)).wait()


def test_a_freed_reduction_variable_is_reported_by_its_reducer(queue):
    variable = shared(queue, [0])
    sycl.free(variable, queue)
    with pytest.raises(sycl.undefined_behavior, match="'total'"):
        count_into(queue, variable).wait()
