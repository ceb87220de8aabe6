"""The kernels that need the most memory to check, and a measure of it. No proof can follow their indices."""

import gc
import mmap
from pathlib import Path

import numpy as np
import syclref as sycl
from syclref import intrinsics

WORK_GROUP, SUB_GROUP = sycl.memory_scope.work_group, sycl.memory_scope.sub_group


def plain_and_atomic(values, count):
    def kernel(i):
        mine = i[0] * 40503 % count
        values[mine] = values[mine] * 2
        sycl.atomic_ref(values, mine).fetch_add(sycl.atomic_ref(values, mine).load())

    return count, kernel


def steered_in_place(values, count):
    """A report would need what the array held before."""

    def kernel(i):
        mine = i[0] * 40503 % count
        if values[mine] == 0:
            values[i[0] * 40503 % count] = 1

    return count, kernel


def everything(values, count):
    """One group takes every element through every kind of access, with shuffles among them."""

    def kernel(it):
        group, sub_group, me = it.get_group(), it.get_sub_group(), it.get_local_id(0)
        for start in range(0, count, 64):
            mine, neighbours, distant = ((start + (me ^ flip)) * 40503 % count for flip in (0, 1, 32))
            values[mine] = 1
            sycl.group_barrier(group)
            sycl.atomic_ref(values, distant).load()
            sycl.atomic_ref(values, mine).fetch_add(1)
            sycl.group_barrier(sub_group)
            seen = intrinsics.shuffle(values[mine], 0) + values[neighbours]
            seen = sycl.permute_group_by_xor(sub_group, seen, 1)
            sycl.group_barrier(group)
            sycl.atomic_ref(values, distant, scope=WORK_GROUP).fetch_max(seen)
            sycl.group_barrier(group)
            sycl.atomic_ref(values, mine, scope=SUB_GROUP).load()

    return sycl.nd_range(64, 64), kernel


def _resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def bytes_per_element(q, make, count):
    """Beyond the data itself, and with the record of a launch for which nobody has waited yet."""

    def growth(count):
        values = sycl.malloc_shared(np.int32, count, q)
        before = _resident_bytes()
        values[:] = 0
        q.parallel_for(*make(values, count))
        assert not values.storage.history.is_settled()
        after = _resident_bytes()
        q.wait()
        return (after - before) / count - values.dtype.itemsize

    for _ in range(2):  # Compiling takes memory too, and the tuned code may come only with the second launch.
        growth(count)
    gc.collect()
    return growth(count)
