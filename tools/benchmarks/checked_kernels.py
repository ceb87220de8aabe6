"""The kernels that checking.py times. checked_kernels.h has them again, for the two other checkers."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np
import syclref as sycl
from tiled_kernels import local_array, sum_tile, tiled_matmul


def vector_add(a, b, out, n):
    def kernel(i):
        out[i] = a[i] + b[i]

    return kernel


def tree_reduction(a, b, out, n):
    def kernel(it):
        tile = local_array(np.float32, 256, it.get_group())
        tile[it.get_local_id(0)] = a[it.get_global_id(0)]
        sum_tile(it, tile, out)

    return kernel


def histogram(a, b, out, n):
    def kernel(i):
        sycl.atomic_ref(out, a[i] % 256).fetch_add(1)

    return kernel


def mandelbrot(a, b, out, n):
    def kernel(i):
        real, imaginary = np.float32(i[1]) * 3 / n - 2, np.float32(i[0]) * 3 / n - 1.5
        x = y = np.float32(0)
        count = 0
        while count < 256 and x * x + y * y <= 4:
            x, y = x * x - y * y + real, 2 * x * y + imaginary
            count += 1
        out[i[0] * n + i[1]] = count

    return kernel


def stencil(a, b, out, n):
    def kernel(i):
        here = i[0] * n + i[1]
        if 0 < i[0] < n - 1 and 0 < i[1] < n - 1:
            out[here] = 0.25 * (a[here - n] + a[here + n] + a[here - 1] + a[here + 1])

    return kernel


def transpose(a, b, out, n):
    def kernel(i):
        out[i[1] * n + i[0]] = a[i[0] * n + i[1]]

    return kernel


def scatter(a, b, out, n):
    def kernel(i):
        out[b[i]] += a[i]

    return kernel


def prefix_sum(a, b, out, n):
    def kernel(it):
        group, me = it.get_group(), it.get_local_id(0)
        tile = local_array(np.int32, 256, group)
        tile[me] = a[it.get_global_id(0)]
        offset = 1
        while offset < 256:
            sycl.group_barrier(group)
            before = tile[me - offset] if me >= offset else np.int32(0)
            sycl.group_barrier(group)
            tile[me] += before
            offset *= 2
        out[it.get_global_id(0)] = tile[me]

    return kernel


def bitonic_sort(a, b, out, n):
    def kernel(it):
        group, me = it.get_group(), it.get_local_id(0)
        tile = local_array(np.int32, 256, group)
        tile[me] = a[it.get_global_id(0)]
        for stage in range(1, 9):
            for step in range(stage - 1, -1, -1):
                sycl.group_barrier(group)
                partner = me ^ (1 << step)
                if partner > me and (tile[me] > tile[partner]) == (me & (1 << stage) == 0):
                    tile[me], tile[partner] = tile[partner], tile[me]
        sycl.group_barrier(group)
        out[it.get_global_id(0)] = tile[me]

    return kernel


def n_body(a, b, out, n):
    def kernel(i):
        force = np.float32(0)
        for k in range(256):
            distance = b[k] - a[i]
            force += distance / np.sqrt(distance * distance + 1)
        out[i] = force

    return kernel


def sparse_product(a, b, out, n):
    def kernel(i):
        total = np.int32(0)
        for k in range(a[i] % 16):
            total += a[b[(i[0] + k) % n]]
        out[i] = total

    return kernel


class Case(NamedTuple):
    """`size(scale)` gives n, the global range and the local range. Oclgrind gets a smaller scale than the others."""

    make: Callable
    dtype: type
    size: Callable
    scale: int
    oclgrind_scale: int

    @property
    def name(self):
        return self.make.__name__

    def inputs(self, scale):
        """Small whole numbers, so that all the checkers must agree, and a permutation."""
        count, random = max(prod(self.size(scale)[1]), 256 * 256), np.random.default_rng(0)
        if self.dtype is np.float32:
            return random.integers(0, 4, (2, count)).astype(np.float32)
        return np.array([random.integers(0, 1000, count), random.permutation(count)], np.int32)


def line(n):
    return n, (n,), None


def groups(n):
    return n, (n,), (256,)


def square(n):
    return n, (n, n), None


REQUIRED = [
    Case(vector_add, np.float32, line, 1 << 22, 1 << 16),
    Case(tree_reduction, np.float32, groups, 1 << 20, 1 << 14),
    Case(tiled_matmul, np.float32, lambda n: (256, (n, 256), (16, 16)), 256, 16),
    Case(histogram, np.int32, line, 1 << 22, 1 << 16),
    Case(mandelbrot, np.int32, square, 1024, 64),
]
OTHERS = [
    Case(stencil, np.float32, square, 2048, 128),
    Case(transpose, np.float32, square, 2048, 128),
    Case(scatter, np.int32, line, 1 << 20, 1 << 15),
    Case(prefix_sum, np.int32, groups, 1 << 20, 1 << 13),
    Case(bitonic_sort, np.int32, groups, 1 << 17, 1 << 11),
    Case(n_body, np.float32, line, 1 << 17, 1 << 10),
    Case(sparse_product, np.int32, line, 1 << 19, 1 << 13),
]
