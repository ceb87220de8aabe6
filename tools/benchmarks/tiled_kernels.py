"""The kernel code that works through local memory, and that the checked and the offloaded benchmarks have in common."""

import numpy as np
import syclref as sycl

local_array = sycl.ext.oneapi.group_local_memory_for_overwrite


def sum_tile(it, tile, out):
    """A tree reduction of a tile that has an element for each work-item, into the group's element of `out`."""
    me, stride = it.get_local_id(0), len(tile) // 2
    while stride > 0:
        sycl.group_barrier(it.get_group())
        if me < stride:
            tile[me] += tile[me + stride]
        stride //= 2
    if me == 0:
        out[it.get_group(0)] = tile[0]


def tiled_matmul(a, b, out, n):
    def kernel(it):
        group = it.get_group()
        left = local_array(np.float32, (16, 16), group)
        right = local_array(np.float32, (16, 16), group)
        row, column, y, x = it.get_global_id(0), it.get_global_id(1), it.get_local_id(0), it.get_local_id(1)
        total = np.float32(0)
        for start in range(0, n, 16):
            left[y, x] = a[row * n + start + x]
            right[y, x] = b[(start + y) * n + column]
            sycl.group_barrier(group)
            for k in range(16):
                total += left[y, k] * right[k, x]
            sycl.group_barrier(group)
        out[row * n + column] = total

    return kernel
