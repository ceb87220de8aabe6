"""What is kept from one launch for the next changes no result, and keeps no memory alive."""

import gc
import itertools
import sys
import threading
import time
import weakref
from contextlib import suppress

import numpy as np
import pytest
import syclref as sycl
from syclref.api import scheduler


@pytest.fixture
def no_collections():
    gc.disable()
    yield
    gc.enable()


def copying(source, target):
    def kernel(i):
        target[i] = source[i]

    return kernel


def counting(q, count=8, dtype=np.int32):
    array = sycl.malloc_shared(dtype, count, q)
    array[:] = np.arange(count)
    return array


@pytest.mark.usefixtures("tier")
def test_each_launch_uses_its_own_arrays_of_whatever_type_and_size(q):
    for count, dtype in [(8, np.int32)] * 100 + [(9, np.int32), (9, np.float64), (8, np.int32)]:
        source, target = counting(q, count, dtype), sycl.malloc_shared(dtype, count, q)
        q.parallel_for(count, copying(source, target)).wait()
        assert list(target) == list(range(count))


def test_an_array_of_another_rank_gets_another_kernel(q):
    def launch(array):
        def kernel():
            out[0] = len(array.shape)

        q.single_task(kernel).wait()
        return out[0]

    out = counting(q)
    assert [launch(sycl.malloc_shared(np.int32, shape, q)) for shape in (4, (4, 4), 4)] == [1, 2, 1]


def test_a_free_between_two_like_launches_is_seen(q):
    source, target = counting(q), counting(q)
    q.parallel_for(8, copying(source, target)).wait()
    sycl.free(source, q)
    with pytest.raises(sycl.undefined_behavior, match="is used after its free"):
        q.parallel_for(8, copying(source, target)).wait()


@pytest.mark.usefixtures("tier")
def test_equal_numbers_with_other_bits_are_passed(q):
    out = sycl.malloc_shared(np.float64, 1, q)
    for zero in 0.0, -0.0, 0.0:

        def kernel(zero=zero):
            out[0] = zero

        q.single_task(kernel).wait()
        assert np.signbit(out[0]) == np.signbit(zero)


@pytest.mark.usefixtures("tier", "no_collections")
def test_a_launch_keeps_no_allocation_alive_even_until_a_collection(q):
    def launch():
        source, target = counting(q, 4096), counting(q, 4096)
        q.parallel_for(4096, copying(source, target)).wait()
        return [weakref.ref(array.storage) for array in (source, target)]

    launch()  # The compiler's own garbage has cycles.
    storages, deadline = launch(), time.monotonic() + 5
    while any(storage() for storage in storages) and time.monotonic() < deadline:
        time.sleep(0.001)  # A thread may still be ending.
    assert [storage() for storage in storages] == [None, None]


def test_no_finaliser_runs_on_a_thread_that_the_launch_waits_for(q, using):
    """That of a buffer would wait for the launch."""
    source, target, collectors = counting(q, 1 << 16), counting(q, 1 << 16), set()
    thresholds = gc.get_threshold()

    def note(*_):
        if scheduler._issuing:
            collectors.add(threading.get_ident())

    with using("tuned"):
        q.parallel_for(1 << 16, copying(source, target)).wait()
        gc.callbacks.append(note)
        gc.set_threshold(1)
        try:
            for _ in range(20):
                q.parallel_for(1 << 16, copying(source, target)).wait()
        finally:
            gc.set_threshold(*thresholds)
            gc.callbacks.remove(note)
    assert collectors == {threading.get_ident()}
    assert gc.isenabled()


@pytest.mark.usefixtures("no_collections")  # Python would drop an interrupt that fell in a finaliser.
@pytest.mark.parametrize("size", [8, 20_000])
def test_ctrl_c_at_any_call_of_a_launch_leaves_the_checks_right(size):
    q = sycl.queue("reference", in_order=True)
    source, target = counting(q, size), counting(q, size)

    def reverse(i):
        target[7 - i[0]] = source[i]

    def interrupt_at(moment):
        calls = itertools.count()

        def interrupt(_frame, event, function):
            is_possible = event == "call" or (event == "c_return" and function.__name__ != "__enter__")
            if is_possible and next(calls) == moment:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            q.parallel_for(8, reverse)
            sys.setprofile(None)
        return next(calls) > moment

    for moment in itertools.count():
        q.parallel_for(8, copying(source, target))
        q.parallel_for(8, reverse)
        was_interrupted = interrupt_at(moment)
        q.wait()
        q.parallel_for(1, copying(source, target))
        source[5] = target[5] = 1
        with pytest.raises(sycl.undefined_behavior, match="unsynchronized_access"):
            target[0]
        q.wait()
        if not was_interrupted:
            break
    assert moment > 50
