"""Repeated launches of 64 work-items on `reference`, in each form that a program can give them."""

import statistics
import time

import numpy as np
import syclref as sycl
from checked_kernels import scatter, vector_add

ITEMS = 64


def arrays(q, elements):
    made = [sycl.malloc_shared(np.int32, elements, q) for _ in range(3)]
    for array in made:
        array[:ITEMS] = np.arange(ITEMS)
    return made


def forms():
    q, in_order = sycl.queue("reference"), sycl.queue("reference", in_order=True)
    a, b, out = arrays(q, ITEMS)
    add, unwaited = vector_add(a, b, out, ITEMS), vector_add(*arrays(q, ITEMS), ITEMS)
    on_huge_arrays = scatter(*arrays(q, 1 << 27), ITEMS)
    source, target = sycl.buffer(np.zeros(ITEMS, np.int32)), sycl.buffer(np.int32, ITEMS)

    def grouped(it):
        add(it.get_global_id(0))

    def with_local_memory(h):
        tile = sycl.local_accessor(np.int32, ITEMS, h)

        def reverse(it):
            me = it.get_local_id(0)
            tile[me] = a[me]
            sycl.group_barrier(it.get_group())
            out[me] = tile[ITEMS - 1 - me]

        h.parallel_for(sycl.nd_range(ITEMS, ITEMS), reverse)

    def with_buffers(h):
        reading, writing = sycl.accessor(source, h, sycl.read_only), sycl.accessor(target, h, sycl.write_only)

        def copy(i):
            writing[i] = reading[i]

        h.parallel_for(ITEMS, copy)

    def count(i, total):
        total += 1

    return {
        "range, with its wait": lambda: q.parallel_for(ITEMS, add).wait(),
        "nd_range": lambda: q.parallel_for(sycl.nd_range(ITEMS, ITEMS), grouped).wait(),
        "submit": lambda: q.submit(lambda h: h.parallel_for(ITEMS, add)).wait(),
        "on 134 million elements": lambda: q.parallel_for(ITEMS, on_huge_arrays).wait(),
        "in order, with no wait": lambda: in_order.parallel_for(ITEMS, unwaited),
        "making a local accessor": lambda: q.submit(with_local_memory).wait(),
        "making two accessors": lambda: q.submit(with_buffers).wait(),
        "with a reduction": lambda: q.parallel_for(ITEMS, sycl.reduction(out, sycl.plus), count).wait(),
    }


def median_microseconds(launch):
    times = []
    for _ in range(500):
        start = time.perf_counter()
        launch()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def main():
    launches = forms()
    rounds = [[median_microseconds(launch) for launch in launches.values()] for _ in range(30)]
    print(f"{'us (goal: 50)':28}{'median':>8}{'best round':>12}{'worst':>8}")
    for name, times in zip(launches, zip(*rounds, strict=True), strict=True):
        print(f"{name:28}{statistics.median(times):8.0f}{min(times):12.0f}{max(times):8.0f}")


if __name__ == "__main__":
    main()
