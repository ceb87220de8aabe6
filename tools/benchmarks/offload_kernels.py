"""The five kernels that the CUDA and OpenCL benchmarks time. The file beside this one has them in C."""

import inspect
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import syclref as sycl
from tiled_kernels import local_array, sum_tile, tiled_matmul

C_SOURCE = Path(__file__).with_suffix(".c").read_text(encoding="utf-8")


def copy(source, out, n):
    def kernel(it):
        i = it.get_global_id(0)
        if i < n:
            out[i] = source[i]

    return kernel


def reduction(source, out, n):
    def kernel(it):
        tile = local_array(np.float32, 256, it.get_group())
        me, total = it.get_local_id(0), np.float32(0)
        for i in range(it.get_global_id(0), n, it.get_global_range(0)):
            total += source[i]
        tile[me] = total
        sum_tile(it, tile, out)

    return kernel


def matmul(source, out, n):
    return tiled_matmul(source, source, out, n)


def histogram(source, out, n):
    def kernel(it):
        bins = local_array(np.int32, 256, it.get_group())
        me = it.get_local_id(0)
        bins[me] = 0
        sycl.group_barrier(it.get_group())
        for i in range(it.get_global_id(0), n, it.get_global_range(0)):
            sycl.atomic_ref(bins, source[i] % 256, scope=sycl.memory_scope.work_group).fetch_add(1)
        sycl.group_barrier(it.get_group())
        sycl.atomic_ref(out, me).fetch_add(bins[me])

    return kernel


def stencil(source, out, n):
    def kernel(it):
        i = it.get_global_id(0)
        row, column = i // n, i % n
        if 0 < row < n - 1 and 0 < column < n - 1:
            out[i] = 0.25 * (source[i - n] + source[i + n] + source[i - 1] + source[i + 1])

    return kernel


class Case(NamedTuple):
    make: Callable
    dtype: type
    source_count: int
    out_count: int
    n: int
    global_range: tuple[int, ...]
    local_range: tuple[int, ...]

    @property
    def name(self):
        return self.make.__name__

    def text(self):
        """With the helpers that it names, so that a copy shares no compiled code with the original."""
        own = inspect.getsource(self.make)
        return "".join(inspect.getsource(each) for each in (sum_tile, tiled_matmul) if each.__name__ in own) + own

    def source(self):
        """Small whole numbers, so that sums are exact in any order and the two sides must agree."""
        return (
            np.random.default_rng(0)
            .integers(0, 4 if self.dtype is np.float32 else 2**20, self.source_count)
            .astype(self.dtype)
        )


def cases(side, matrix_side, groups):
    """On `side` squared elements, with `groups` work-groups where they stride over the input."""
    count, cells = side * side, matrix_side * matrix_side
    return [
        Case(copy, np.float32, count, count, count, (count,), (256,)),
        Case(reduction, np.float32, count, groups, count, (groups * 256,), (256,)),
        Case(matmul, np.float32, cells, cells, matrix_side, (matrix_side, matrix_side), (16, 16)),
        Case(histogram, np.int32, count, 256, count, (groups * 256,), (256,)),
        Case(stencil, np.float32, count, count, side, (count,), (256,)),
    ]


def on_device(q, values):
    array = sycl.malloc_device(values.dtype, values.shape, q)
    q.memcpy(array, values).wait()
    return array


def on_host(q, array):
    values = np.empty(array.shape, array.dtype)
    q.memcpy(values, array).wait()
    return values


def medians(*measures, rounds):
    """They take turns, so that a change in the machine's load falls on all of them."""
    return [
        statistics.median(times)
        for times in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    ]
