"""Group functions in the control flow that tempts an optimiser to split a group, and programs that split one."""

import numpy as np
import pytest
import syclref as sycl

either_group = pytest.mark.parametrize(
    "group_of", [lambda it: it.get_group(), lambda it: it.get_sub_group()], ids=["work_group", "sub_group"]
)


@pytest.mark.covers("sycl_core_group_convergence.any-control-flow", "sycl_core_group_convergence.synchronises")
@either_group
def test_a_loop_with_a_branch_that_is_fixed_for_each_work_item(q, group_of):
    """Hoisting the branch out of the loop would give odd and even work-items a loop each."""
    slots, out, rounds = sycl.malloc_device(np.int32, 64, q), sycl.malloc_shared(np.int32, 64, q), 3

    def inner(g):
        sycl.group_barrier(g)

    def outer(g):
        inner(g)

    def kernel(it):
        g, me, seen = group_of(it), it.get_global_id(0), 0
        writes = g.get_local_linear_id() % 2 == 0
        for step in range(rounds):
            if writes:
                slots[me] = step + 1
            outer(g)
            seen = seen * 10 + (slots[me] if writes else slots[me - 1])
            outer(g)
        out[me] = seen

    q.parallel_for(sycl.nd_range(64, 32), kernel).wait()
    assert list(out) == [123] * 64


@pytest.mark.covers("sycl_core_group_convergence.any-control-flow")
@either_group
def test_a_result_that_only_some_work_items_use(q, group_of):
    """Sinking the call to its one use would leave the others out of the sum."""
    out = sycl.malloc_shared(np.int32, (32, 2), q)

    def kernel(it):
        g = group_of(it)
        total = sycl.reduce_over_group(g, np.int32(1), sycl.plus)
        out[it.get_global_id(0)] = (total, g.get_local_linear_range()) if g.leader() else (0, 0)

    q.parallel_for(sycl.nd_range(32, 32), kernel).wait()
    totals, sizes = np.asarray(out).T
    assert np.array_equal(totals, sizes)
    assert totals.sum() == 32


@pytest.mark.covers("sycl_core_group_convergence.per-group")
@either_group
def test_each_group_makes_its_own_number_of_calls(q, group_of):
    out = sycl.malloc_shared(np.int32, (192, 2), q)

    def kernel(it):
        g, total = group_of(it), 0
        calls = g.get_group_linear_id() % 3
        for _ in range(calls):
            total += sycl.reduce_over_group(g, 1, sycl.plus)
        out[it.get_global_id(0)] = total, calls * g.get_local_linear_range()

    q.parallel_for(sycl.nd_range(192, 96), kernel).wait()
    totals, expected = np.asarray(out).T
    assert np.array_equal(totals, expected)
    assert totals.any()


def some_return_first(it):
    if it.get_local_id(0) < 3:
        return
    sycl.group_barrier(it.get_group())


def one_in_each_branch(it):
    if it.get_local_id(0) % 2:
        sycl.group_barrier(it.get_group())
    else:
        sycl.group_barrier(it.get_group())


def in_different_iterations(it):
    for step in range(2):
        if step == it.get_local_id(0) % 2:
            sycl.group_barrier(it.get_group())


@pytest.mark.covers("sycl_core_group_convergence.converged")
@pytest.mark.parametrize("kernel", [some_return_first, one_in_each_branch, in_different_iterations])
def test_a_divided_group_is_a_fault(fault_of, kernel):
    assert fault_of(sycl.nd_range(8, 8), kernel).kind == "divergence"


@pytest.mark.covers("sycl_core_group_convergence.uniform-arguments")
def test_a_broadcast_from_different_sources_is_a_fault(fault_of):
    def kernel(it):
        sycl.group_broadcast(it.get_group(), 1, it.get_local_id(0))

    assert fault_of(sycl.nd_range(8, 8), kernel).kind == "non_uniform_argument"
