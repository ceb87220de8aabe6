"""The other ways in which SYCL 2020 lets a call be written: template arguments, parameter names and iterators."""

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture
def evaluate(q):
    """What work-item 1 of 4 gets from `body(it, data)`. `data` holds 0 to 15."""

    def run(body):
        data, out = sycl.malloc_shared(np.int32, 16, q), sycl.malloc_shared(np.int32, 4, q)
        data[:] = np.arange(16)

        def kernel(it):
            out[it.get_global_id(0)] = body(it, data)

        q.parallel_for(sycl.nd_range(4, 4), kernel).wait()
        return out[1]

    return run


def load_from_global_space(_, data):
    pair = sycl.int2()
    pair.load(sycl.access.address_space.global_space, 3, data)
    return pair.y()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lambda it, data: it.get_global_id(data[0]) + it.get_local_range(data[0]), 5),
        (lambda it, _: sycl.group_broadcast(it.get_group(), it.get_local_id(), local_linear_id=3)[0], 3),
        (lambda it, _: sycl.any_of_group(it.get_group(), pred=it.get_local_id(0) == 2), 1),
        (lambda _, data: sycl.atomic_ref(data, index=7, default_order=sycl.memory_order.acq_rel).load(), 7),
        (lambda _, data: sycl.vec(np.int32, 2, [data[4], 9])[0], 4),
        (load_from_global_space, 7),
    ],
)
def test_in_a_kernel(evaluate, body, expected):
    assert evaluate(body) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda it, data: sycl.reduce_over_group(it.get_group(), data + 1, sycl.plus)[0], "no operand here"),
        (lambda it, data: sycl.group_broadcast(it.get_group(), np.zeros(2, np.int32))[0], "private memory"),
        (lambda it, data: sycl.joint_reduce(it.get_group(), data, data + 4, 0, lambda a, b: a + b), "function objects"),
    ],
)
def test_what_a_group_algorithm_does_not_take(evaluate, body, message):
    with pytest.raises(sycl.compile_error, match=message):
        evaluate(body)


def test_an_accessor_with_template_arguments_and_iterators(q):
    buffer, out = sycl.buffer(np.arange(16, dtype=np.int32)), sycl.malloc_shared(np.int32, 4, q)

    def command_group(h):
        part = sycl.accessor(np.int32, 1, sycl.access_mode.read, buffer, h, 3, 5)

        def kernel(it):
            out[it.get_local_id(0)] = sycl.joint_reduce(it.get_group(), part.begin(), part.end(), sycl.plus)

        h.parallel_for(sycl.nd_range(4, 4), kernel)

    q.submit(command_group).wait()
    assert list(out) == [5 + 6 + 7] * 4
    with pytest.raises(sycl.compile_error, match="does not match a buffer of int32"):
        sycl.host_accessor(np.float32, buffer)


def test_a_default_and_a_combiner_by_name(q):
    step, total = sycl.specialization_id(np.int32, default=3), sycl.malloc_shared(np.int32, 1, q)
    total[0] = 0

    def kernel(_, partial, kh):
        partial += kh.get_specialization_constant(step)

    q.parallel_for(5, sycl.reduction(total, combiner=sycl.plus), kernel).wait()
    assert total[0] == 15
    with pytest.raises(sycl.compile_error, match="one default value"):
        sycl.specialization_id(np.int32, initial=3)
