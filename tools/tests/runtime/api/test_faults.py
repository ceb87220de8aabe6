"""Faults that the host side finds, and how every fault reaches the user."""

import threading

import numpy as np
import pytest
import syclref as sycl
from syclref import harness


def fault_of(call, *arguments):
    with pytest.raises(sycl.undefined_behavior) as caught:
        call(*arguments)
    assert "test_faults.py:" in str(caught.value)
    return caught.value.kind


def filled(q, allocate=sycl.malloc_shared):
    array = allocate(np.int32, 4, q)
    q.fill(array, 1).wait()
    return array


def overrun(array):
    def kernel(i):
        array[i[0] + 4] = 0

    return kernel


@pytest.mark.parametrize(
    "use",
    [
        lambda q, a: sycl.free(a, q),
        lambda q, a: a[0],
        lambda q, a: np.asarray(a),
        lambda q, a: (a + 1)[0],
        lambda q, a: q.fill(a, 0).wait(),
        lambda q, a: q.memcpy(np.empty(4, np.int32), a).wait(),
        lambda q, a: q.parallel_for(1, overrun(a)).wait(),
    ],
)
def test_use_after_free(q, use):
    array = filled(q)
    sycl.free(array, q)
    assert fault_of(use, q, array) == "invalid_access"


def test_freed_memory_that_a_kernel_never_uses_is_no_fault(q):
    array, out = filled(q), filled(q)
    sycl.free(array, q)

    def kernel():
        out[0] = (array, 5)[1]

    q.single_task(kernel).wait()
    assert out[0] == 5


def test_other_invalid_accesses(q):
    stranger = sycl.queue(sycl.context(q.get_device()), q.get_device())
    assert fault_of(lambda: filled(q, sycl.malloc_device)[0]) == "invalid_access"
    assert fault_of(lambda: sycl.free(filled(q) + 1, q)) == "invalid_access"
    assert fault_of(lambda: sycl.free(filled(q), stranger)) == "invalid_access"
    assert fault_of(lambda: stranger.fill(filled(q), 0).wait()) == "invalid_access"


def test_misused_accessors(q):
    buffer = sycl.buffer(np.zeros(2, np.int32))
    with sycl.host_accessor(buffer, sycl.read_only) as values:
        assert fault_of(values.__setitem__, 0, 1) == "invalid_access"
        assert not np.asarray(values).flags.writeable
    assert fault_of(lambda: values[0]) == "invalid_access"
    assert fault_of(q.submit, lambda h: sycl.accessor(buffer, h)[0]) == "invalid_access"
    assert fault_of(lambda: sycl.host_accessor(buffer, sycl.no_init)[0]) == "uninitialized_read"


def test_bad_copies(q):
    array = filled(q)
    assert fault_of(q.memcpy(array, np.zeros(5, np.int32)).wait) == "out_of_bounds"
    assert fault_of(q.fill(array + 3, 0, 2).wait) == "out_of_bounds"
    assert fault_of(q.copy(array, array + 1, 2).wait) == "precondition"
    with pytest.raises(sycl.compile_error, match="cannot turn int64 into int32"):
        q.copy(np.arange(4), array)


def test_free_before_a_wait(q):
    array = filled(q)
    q.fill(array, 2)
    assert fault_of(sycl.free, array, q) == "unsynchronized_access"


def test_an_out_of_order_queue_orders_nothing(q):
    array = filled(q)
    q.fill(array, 2)
    q.fill(array, 3)
    assert fault_of(q.wait) == "unsynchronized_access"


@pytest.mark.parametrize("notice", [lambda q, a: q.wait(), lambda q, a: sycl.queue().wait(), lambda q, a: a[0]])
def test_a_fault_comes_out_once_at_the_next_wait_or_host_access(q, notice):
    other = filled(q)
    q.parallel_for(1, overrun(filled(q)))
    assert fault_of(notice, q, other) == "out_of_bounds"
    q.wait()


def test_later_faults_are_notes_on_the_first(q):
    for array in [filled(q) for _ in range(9)]:
        q.parallel_for(1, overrun(array))
    with pytest.raises(sycl.undefined_behavior) as caught:
        q.wait()
    assert caught.value.__notes__[-1] == "So did 5 more."


def test_a_session_ends_with_the_fault_of_a_held_back_command():
    def abandon():
        with harness.session("reference"):
            q, buffer = sycl.queue(), sycl.buffer(np.zeros(4, np.int32))
            values = sycl.host_accessor(buffer)
            q.submit(lambda h: h.parallel_for(1, overrun(sycl.accessor(buffer, h))))
        return values

    assert fault_of(abandon) == "out_of_bounds"


def test_a_host_task_s_error_without_a_handler_is_raised(q):
    q.host_task(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        q.wait()


def test_waiting_behind_one_s_own_host_accessor_is_an_error_not_a_hang(q):
    buffer = sycl.buffer(np.zeros(1, np.int32))
    with sycl.host_accessor(buffer):
        held = q.fill(sycl.accessor(buffer), 3)
        for wait in (held.wait, q.wait, lambda: sycl.host_accessor(buffer)):
            assert fault_of(wait) == "precondition"
        assert fault_of(sycl.queue().submit(lambda h: h.depends_on(held)).wait) == "precondition"
    assert sycl.host_accessor(buffer)[0] == 3


def test_another_thread_waits_for_the_host_accessor(q):
    buffer, seen = sycl.buffer(np.zeros(1, np.int32)), np.zeros(1, np.int32)
    with sycl.host_accessor(buffer) as values:
        waiter = threading.Thread(target=q.copy(sycl.accessor(buffer), seen).wait)
        waiter.start()
        waiter.join(0.05)
        assert waiter.is_alive()
        values[0] = 4
    waiter.join()
    assert seen[0] == 4


UNWAITED = """
    q = sycl.queue()
    out = sycl.malloc_shared(np.int32, 4, q)
    log = open("log", "w")
    log.write("kept")

    def kernel(i):
        out[i] = 1

    q.parallel_for(5, kernel)
"""


def test_a_script_fails_at_exit_and_keeps_its_files(script, tmp_path):
    done = script(UNWAITED)
    assert (done.returncode, (tmp_path / "log").read_text()) == (1, "kept")
    assert "out_of_bounds" in done.stderr


@pytest.mark.parametrize(
    "last", ["q.wait()", "out[0]", "sycl.stream", "q.get_native()", "q.parallel_for(1, 2, kernel)"]
)
def test_a_traceback_has_none_of_our_frames(script, last):
    done = script(f"{UNWAITED}    {last}", device="python")
    files = {line.split('"')[1].rpartition("/")[2] for line in done.stderr.splitlines() if line.startswith("  File")}
    assert files == {"program.py"}


def test_each_of_many_forgotten_commands_is_still_a_hazard(q):
    array = sycl.malloc_shared(np.int32, 100, q)
    for index in range(99):
        q.fill(array + index, 1, 1)
    kept = q.fill(array + 99, 1, 1)
    kept.wait()
    assert array[99] == 1
    assert {fault_of(array.__getitem__, index) for index in range(99)} == {"unsynchronized_access"}


def test_a_command_may_be_submitted_with_no_caller_in_python(script):
    done = script("""
        import atexit
        q, result = sycl.queue(), np.zeros(1, np.int32)
        atexit.register(print, result)
        atexit.register(q.fill, result, np.int32(7))
    """)
    assert (done.stdout, done.stderr) == ("[7]\n", "")
