"""Command groups, events, host tasks and asynchronous errors."""

import numpy as np
import pytest
import syclref as sycl

STATUS = sycl.info.event.command_execution_status


@pytest.fixture
def value(q):
    array = sycl.malloc_shared(np.int32, 1, q)
    array[0] = 0
    return array


def append_digit(value, digit):
    def kernel():
        value[0] = value[0] * 10 + digit

    return kernel


def test_every_way_to_name_a_dependency(q, value):
    def fourth(h):
        h.depends_on(third)
        h.single_task(append_digit(value, 4))

    first = q.single_task(append_digit(value, 1))
    second = sycl.queue().single_task(append_digit(value, 2), depends_on=first)
    third = q.single_task([second, sycl.event()], append_digit(value, 3))
    last = q.submit(fourth)
    sycl.event.wait([first, last])
    assert value[0] == 1234
    assert last.get_info(STATUS) == sycl.info.event_command_status.complete


def test_an_in_order_queue_needs_no_events(value):
    q = sycl.queue(sycl.property.queue.in_order())
    for digit in (1, 2, 3):
        q.single_task(append_digit(value, digit))
    q.wait()
    assert value[0] == 123


def test_waiting_covers_what_a_command_follows_in_other_queues(q, value):
    q.submit(lambda h: h.depends_on(sycl.queue().single_task(append_digit(value, 7))))
    q.wait()
    assert value[0] == 7


def test_a_host_task_runs_between_kernels(q, value):
    first = q.single_task(append_digit(value, 1))
    task = q.submit(lambda h: (h.depends_on(first), h.host_task(append_digit(value, 2))))
    q.single_task(append_digit(value, 3), depends_on=[task]).wait()
    assert value[0] == 123


def test_the_asynchronous_handler_gets_each_error_once(q):
    received = []
    handled = sycl.queue(q.get_device(), received.extend)

    def fail():
        raise sycl.exception(sycl.errc.runtime, "from the task")

    handled.submit(lambda h: h.host_task(fail))
    handled.wait()
    assert received == []
    handled.wait_and_throw()
    handled.throw_asynchronous()
    assert [error.what() for error in received] == ["from the task"]


def test_a_command_group_holds_one_command(q, value):
    def two_kernels(h):
        h.single_task(append_digit(value, 1))
        h.single_task(append_digit(value, 2))

    with pytest.raises(sycl.exception) as caught:
        q.submit(two_kernels)
    q.wait()
    assert (caught.value.code, value[0]) == (sycl.errc.invalid, 0)


def test_profiling(q, value):
    profiling = sycl.info.event_profiling
    timed = sycl.queue(sycl.property.queue.enable_profiling()).single_task(append_digit(value, 1))
    times = [
        timed.get_profiling_info(each)
        for each in (profiling.command_submit, profiling.command_start, profiling.command_end)
    ]
    assert times == sorted(times)
    timed.wait()
    with pytest.raises(sycl.exception) as caught:
        q.submit(lambda h: None).get_profiling_info(profiling.command_end)
    assert caught.value.code == sycl.errc.invalid
