"""khr_empty, with commands that are complete, blocked or running."""

import numpy as np
import pytest
import syclref as sycl


@pytest.mark.covers("sycl_khr_queue_empty_query.empty")
def test_only_the_queues_own_commands_count(q):
    idle, follower, buffer = sycl.queue(q.get_device()), sycl.queue(q.get_device()), sycl.buffer(np.int32, 1)
    assert q.khr_empty()
    with sycl.host_accessor(buffer):
        blocked = q.fill(sycl.accessor(buffer), 0)
        follower.single_task(blocked, lambda: None)
        assert [each.khr_empty() for each in (q, follower, idle)] == [False, False, True]
    follower.wait()
    assert [each.khr_empty() for each in (q, follower, idle)] == [True, True, True]


@pytest.mark.covers("sycl_khr_queue_empty_query.empty")
def test_a_running_host_task_is_not_complete(q):
    answers = []
    q.host_task(lambda: answers.append(q.khr_empty())).wait()
    assert answers == [False]


@pytest.mark.covers("sycl_khr_queue_empty_query.synchronises")
@pytest.mark.parametrize("in_order", [False, True])
def test_true_is_as_good_as_a_wait(q, in_order):
    polled = sycl.queue(q.get_device(), in_order=in_order)
    first, second = (sycl.malloc_shared(np.int32, 100, polled) for _ in range(2))
    polled.fill(first, 1)
    polled.fill(second, 2)
    while not polled.khr_empty():
        pass
    assert (list(first), list(second)) == ([1] * 100, [2] * 100)
