"""A private array outlives the function that made it, as a Python object does, and each call makes its own."""

import numpy as np
import syclref as sycl


def pointer_to(value):
    own = sycl.private_array(np.int32, 2)
    own[0], own[1] = value, 0
    return sycl.multi_ptr(own)


def results(q, work):
    out = sycl.malloc_shared(np.int32, 32, q)

    def kernel(it):
        out[it.get_global_id(0)] = work(it, it.get_global_id(0))

    q.parallel_for(sycl.nd_range(32, 16), kernel).wait()
    return out.tolist()


def test_later_calls_and_a_barrier_leave_it_alone(q):
    def work(it, me):
        first, second = pointer_to(me), pointer_to(100)
        third, fourth = tuple(pointer_to(1000 * k) for k in (1, 2))
        sycl.group_barrier(it.get_group())
        second[me % 2] += 1
        return first[0] + second[0] + third[0] + 2 * fourth[0]

    assert results(q, work) == [me + 5101 - me % 2 for me in range(32)]


def test_one_that_is_returned_from_a_loop_keeps_its_iteration_s_values(q):
    def find(wanted):
        for value in range(64):
            candidate = pointer_to(value)
            if value == wanted:
                return candidate
        return pointer_to(-1)

    def work(it, me):
        first, second = find(me), find(2 * me + 10)
        return 100 * first[0] + second[0]

    assert results(q, work) == [100 * me + (2 * me + 10 if me < 27 else -1) for me in range(32)]


def test_calls_in_a_loop_leave_an_earlier_one_alone(q):
    def work(it, me):
        total = pointer_to(0)
        for value in range(me):
            total[0] += pointer_to(value)[0]
        return total[0]

    assert results(q, work) == [sum(range(me)) for me in range(32)]
