"""The clocks agree with a plain graph of commands, and forget what nobody can ask about."""

import gc
import tracemalloc

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st

SUBMIT = st.tuples(st.integers(0, 2), st.lists(st.integers(0, 99), max_size=3))
STEPS = st.lists(st.tuples(st.sampled_from(["submit"] * 6 + ["wait for event", "wait for queue"]), SUBMIT), max_size=40)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(STEPS)
def test_follows_is_the_transitive_closure(steps):
    queues = [sycl.queue("python"), sycl.queue("python"), sycl.queue("python", in_order=True)]
    events, owners, pasts, awaited = [], [], [], set()
    for action, (owner, picks) in steps:
        chosen = {pick % len(events) for pick in picks if events}
        own = {number for number, each in enumerate(owners) if each == owner}
        if action == "submit":
            events.append(queues[owner].submit(lambda h: None, depends_on=[events[number] for number in chosen]))
            direct = chosen | own if queues[owner].is_in_order() else chosen
            owners.append(owner)
            pasts.append(direct.union(*(pasts[number] for number in direct)))
            followed = {number for number, each in enumerate(events[:-1]) if events[-1]._command.follows(each._command)}
            assert followed == pasts[-1] | awaited
        elif action == "wait for event":
            sycl.event.wait([events[number] for number in chosen])
            awaited.update(chosen, *(pasts[number] for number in chosen))
        else:
            queues[owner].wait()
            awaited.update(own, *(pasts[number] for number in own))
        assert {number for number, each in enumerate(events) if each._command.awaited} == awaited


def patterns(q):
    out, shared, private = (
        sycl.malloc_shared(np.int32, 1, q),
        sycl.buffer(np.zeros(1, np.int32)),
        sycl.buffer(np.int32, 1),
    )
    ordered, last = sycl.queue(in_order=True), [sycl.event()]

    counter = sycl.malloc_shared(np.int32, 1, q)
    counter[0] = 0

    def kernel():
        out[0] = 1

    def count():
        sycl.atomic_ref(counter, 0).fetch_add(1)

    def chained():
        last[0] = q.single_task(kernel, depends_on=[last[0], q.single_task(lambda: None)])

    return {
        "waited": lambda: q.single_task(kernel).wait(),
        "independent": lambda: q.single_task(lambda: None),
        "atomics": lambda: (q.single_task(count), q.parallel_for(1, lambda i: count())),
        "in order": lambda: ordered.single_task(kernel),
        "events": chained,
        "accessors": lambda: q.submit(lambda h: h.copy(shared.get_access(h, sycl.read_only), private.get_access(h))),
        "readers": lambda: q.submit(lambda h: shared.get_access(h, sycl.read_only)),
    }


@pytest.mark.parametrize("pattern", ["waited", "independent", "atomics", "in order", "events", "accessors", "readers"])
def test_launches_leave_no_memory_behind(q, pattern):
    launch, sizes = patterns(q)[pattern], []
    launch()
    tracemalloc.start()
    for _ in range(3):
        for _ in range(300):
            launch()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    # A leak shows in every round. One that optimises the kernel or enlarges a table keeps a little too.
    assert min(np.diff(sizes)) < 300 * 50
