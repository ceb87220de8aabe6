"""CPython really runs the kernel, and the device reports the faults that it promises to."""

import functools
import operator
import sys
from dataclasses import dataclass
from typing import NamedTuple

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


def wait_if(it, condition):
    return condition and sycl.any_of_group(it.get_group(), True)


def odd(it):
    return it.get_local_id(0) % 2


def in_a_loop_over_a_filtered_generator(it):
    for _, _ in enumerate(k for k in range(2) if k == odd(it)):
        wait_if(it, True)


@dataclass
class Waiting:
    it: object
    turn: int

    def __radd__(self, total):
        return total + wait_if(self.it, self.turn == odd(self.it))


@pytest.mark.parametrize("device", ["python", "reference"])
@pytest.mark.parametrize(
    "kernel",
    [
        lambda it: sum(wait_if(it, k == odd(it)) for k in range(2)),
        lambda it: sum(wait_if(it, True) for k in range(2) if k == odd(it)),
        lambda it: any(wait_if(it, j + 1 == k) for j in range(2) for k in range(3) if j == odd(it)),
        lambda it: all(wait_if(it, True) for _ in (k for k in (0, 1) if k == odd(it))),
        lambda it: len([wait_if(it, k == odd(it)) for k in (0, 1)]),
        lambda it: tuple(map(lambda k: wait_if(it, k == odd(it)), (0, 1))),  # noqa: C417
        lambda it: max(0, 1, key=lambda k: wait_if(it, k == odd(it))),
        lambda it: functools.reduce(lambda _, k: wait_if(it, k == odd(it)), (0, 1), False),
        lambda it: sum((Waiting(it, 0), Waiting(it, 1))),
        in_a_loop_over_a_filtered_generator,
    ],
)
def test_the_turns_of_generators_and_built_ins_count_too(device, kernel):
    assert fault_of(sycl.queue(device), kernel).kind == "divergence"


def test_turns_count_under_a_debugger_or_a_coverage_tool(queue):
    earlier = sys.gettrace()
    sys.settrace(lambda *event: None)
    try:
        assert fault_of(queue, waits_in_another_iteration).kind == "divergence"
    finally:
        sys.settrace(earlier)


def test_a_loop_that_is_left_at_different_turns_is_no_divergence(queue):
    out = sycl.malloc_shared(np.int32, 4, queue)

    def first_above(values, limit, group):
        for value in values:
            if value > limit:
                break
        return sycl.reduce_over_group(group, value, sycl.plus)

    def kernel(it):
        me, group, turn = it.get_local_id(0), it.get_group(), 0
        while turn < me:
            turn += 1
        else:
            sycl.group_barrier(group)
        found = any(k == me for k in range(4))
        total = first_above((k for k in (j for j in range(5))), me, group) + first_above(map(abs, range(5)), me, group)
        out[me] = found + total + sum(sum(range(me)) * 0 + sycl.group_broadcast(group, me, k) for k in range(3))

    queue.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    assert list(out) == [24] * 4


class Pair(NamedTuple):
    first: int
    second: int


@dataclass
class Table:
    __rows = (1, 2, 3)
    index: int

    @property
    def row(self):
        return self.__rows[self.index]


def pick(items, index):
    return items[index]


def from_the_rest(it):
    _, *rest = 1, 2, 3
    return rest[-odd(it)]


STRUCTURE = np.zeros((), [("values", np.int32, (2, 2))])[()]
LONG = tuple(range(40))


@pytest.mark.parametrize("device", ["python", "reference"])
@pytest.mark.parametrize(
    "kernel",
    [
        lambda it: (1, 2)[-odd(it)],
        lambda it: LONG[np.int8(-odd(it))],
        lambda it: Pair(1, 2)[-odd(it)],
        lambda it: Table(-odd(it)).row,
        lambda it: pick((1, 2, 3), -2) + pick((1, 2, 3), -odd(it)),
        lambda it: operator.getitem((1, 2), -odd(it)),
        lambda it: sum(LONG[k] for k in range(-1, 1)),
        lambda it: STRUCTURE["values"][0, -odd(it)],
        lambda it: functools.partial(np.zeros, 2)(np.int32)[-odd(it)],
        from_the_rest,
    ],
)
def test_a_negative_run_time_index_is_out_of_bounds(device, kernel):
    fault = fault_of(sycl.queue(device), kernel)
    assert fault.kind == "out_of_bounds"
    assert "-1" in str(fault)


def test_a_negative_constant_index_counts_from_the_end(queue):
    out = sycl.malloc_shared(np.int32, 2, queue)

    def kernel(i):
        last, items = -1, (1, 20, 300)
        out[i] = items[last] + items[i[0]] + pick(items, -2) + pick(items, i[0]) + sum(items[k] for k in (-3, -3))

    queue.parallel_for(2, kernel).wait()
    assert list(out) == [324, 362]


def test_a_command_that_was_held_back_is_checked_too(queue):
    buffer = sycl.buffer(np.int32, 2)

    def command_group(h):
        out = sycl.accessor(buffer, h, sycl.write_only)

        def kernel(i):
            out[i] = pick((1, 2), -i[0])

        h.parallel_for(2, kernel)

    with sycl.host_accessor(buffer):
        queue.submit(command_group)
    with pytest.raises(sycl.undefined_behavior, match="index -1 is outside a tuple of 2"):
        queue.wait()


def test_the_user_s_functions_are_left_as_they_were(queue):
    code = pick.__code__
    fault_of(queue, lambda it: pick((1, 2), -odd(it)))
    assert pick.__code__ is code


def test_a_failed_assertion_names_the_work_item(queue):
    def kernel(i):
        assert i[0] < 2, f"{i[0]} is too large"

    with pytest.raises(AssertionError, match=r"assert i\[0\] < 2 failed: 2 is too large, in work-item 2"):
        queue.parallel_for(4, kernel).wait()


def test_unsynchronized_access_names_the_kernel_s_line(queue):
    values, others = (sycl.malloc_shared(np.int32, 4, queue) for _ in range(2))

    def kernel(i):
        others[i] = 1
        values[i] = 2
        others[i] = values[i]

    queue.parallel_for(4, kernel)
    with pytest.raises(sycl.undefined_behavior, match=r"and writes it\n.*\n +values\[i\] = 2\nThe memory"):
        values[0]
    queue.wait()
