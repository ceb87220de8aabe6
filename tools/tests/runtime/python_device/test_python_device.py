"""CPython really runs the kernel, and the device reports the faults that it promises to."""

import sys
from dataclasses import dataclass

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture
def queue():
    return sycl.queue(sycl.device("python"))


def fault_of(queue, kernel):
    with pytest.raises(sycl.undefined_behavior, match=r"test_python_device\.py:\d+") as caught:
        queue.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    return caught.value


def test_a_breakpoint_sees_each_work_item(queue, monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: seen.append(sys._getframe(1).f_locals["square"]))

    def kernel(it):
        square = it.get_global_id(0) ** 2  # noqa: F841
        breakpoint()

    queue.parallel_for(sycl.nd_range(4, 2), kernel).wait()
    assert seen == [0, 1, 4, 9]


def test_bounds_name_the_variable_and_the_work_item(queue):
    def kernel(it):
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int32, 3, it.get_group())
        tile[it.get_local_id(0)] = 1

    fault = fault_of(queue, kernel)
    assert fault.kind == "out_of_bounds"
    assert "tile[3]" in str(fault)
    assert "work-item 3" in str(fault)


def returns_early(it):
    if it.get_local_id(0) != 2:
        sycl.group_barrier(it.get_group())


def takes_another_call_path(it):
    def wait():
        sycl.group_barrier(it.get_sub_group())

    if it.get_local_id(0):
        wait()
    else:
        wait()


def waits_in_another_iteration(it):
    for k in range(2):
        if k == it.get_local_id(0) % 2:
            sycl.group_barrier(it.get_group())


def waits_in_another_turn_of_an_endless_loop(it):
    k = 0
    while True:
        k += 1
        if k > it.get_local_id(0):
            sycl.group_barrier(it.get_group())
            return


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (returns_early, "work-item 2 has finished"),
        (takes_another_call_path, "work-item 1 waits at another"),
        (waits_in_another_iteration, "another iteration"),
        (waits_in_another_turn_of_an_endless_loop, "another iteration"),
    ],
)
def test_divergence(queue, kernel, words):
    fault = fault_of(queue, kernel)
    assert fault.kind == "divergence"
    assert words in str(fault)


def test_private_loops_between_barriers_are_no_divergence(queue):
    out = sycl.malloc_shared(np.int32, 4, queue)

    def kernel(it):
        me, total, turn = it.get_local_id(0), 0, 0
        while turn < 3:
            turn += 1
            for k in range(me):
                total += k
            sycl.group_barrier(it.get_group())
            if me % 2:
                continue
            total += 10
        out[me] = total

    queue.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    assert list(out) == [30, 0, 33, 9]


def test_what_python_raises_becomes_a_fault(queue):
    assert fault_of(queue, lambda it: 1 // it.get_local_id(0)).kind == "arithmetic"


def test_a_call_is_the_same_once_cpython_has_specialised_it(queue):
    out = sycl.malloc_shared(np.int32, 64, queue)

    def kernel(it):
        group, me = it.get_group(), it.get_local_id(0)
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int32, 64, group)
        tile[me] = sum(sycl.group_broadcast(group, me, k) for k in (1, 2))
        sycl.group_barrier(group)
        out[me] = max(tile[63 - me], sycl.shift_group_left(it.get_sub_group(), 0))

    queue.parallel_for(sycl.nd_range(64, 64), kernel).wait()
    assert list(out) == [3] * 64


def waits_in_another_turn_of_an_unrolled_loop(it):
    for k in (0, 1):
        if k == it.get_local_id(0) % 2:
            sycl.group_barrier(it.get_group())


def waits_in_another_turn_of_a_loop_on_one_line(it):
    for k in range(2): _ = k == it.get_local_id(0) % 2 and sycl.any_of_group(it.get_group(), True)  # noqa: E701  # fmt: skip


@pytest.mark.parametrize(
    "kernel", [waits_in_another_turn_of_an_unrolled_loop, waits_in_another_turn_of_a_loop_on_one_line]
)
def test_every_kind_of_loop_counts_its_iterations(queue, kernel):
    assert "another iteration" in str(fault_of(queue, kernel))


def test_an_array_that_a_method_makes_is_checked(queue):
    @dataclass
    class Kernel:
        def __call__(self, it):
            np.zeros(4, np.int32)[it.get_local_id(0) - 1] = 1

    assert fault_of(queue, Kernel()).kind == "out_of_bounds"
    assert np is sys.modules["numpy"]
