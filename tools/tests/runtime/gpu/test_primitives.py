"""Each intrinsic that a target translates for itself gives what CPython gives, with every order, scope and type."""

from itertools import product

import numpy as np
import pytest
import syclref as sycl
from syclref import intrinsics
from syclref.ir.types import AtomicOperation, Query, address_space, memory_order, memory_scope

ORDERS_AND_SCOPES = tuple(zip([*memory_order] * 2, [*memory_scope, *reversed(memory_scope)], strict=True))
UNARY = tuple(name for name in intrinsics.MATH if name not in ("pow", "hypot", "atan2", "copysign", "fmod", "fma"))[:-1]


def on_both(q, shape, dtype, nd_range, make_kernel):
    results = []
    for queue in q, sycl.queue("python"):
        out = sycl.malloc_shared(dtype, shape, queue)
        out[:] = 0
        queue.parallel_for(nd_range, make_kernel(out)).wait()
        results.append(np.asarray(out))
    return results


@pytest.mark.parametrize("space", [address_space.global_space, address_space.local_space])
@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.float32, np.int64, np.uint64, np.float64])
def test_atomics(offload, dtype, space):
    operations = [op for op in AtomicOperation if np.dtype(dtype).kind != "f" or not op.startswith("bit_")]
    steps = tuple(
        (op, {"load": 0, "compare_exchange": 2}.get(op, 1), *ORDERS_AND_SCOPES[index % len(ORDERS_AND_SCOPES)])
        for index, op in enumerate(operations * 3)
    )
    start = np.array(-5).astype(dtype)[()]

    def make_kernel(out):
        def kernel(it):
            is_local = space is address_space.local_space
            memory = intrinsics.allocate(space, np.dtype(dtype), (1,)) if is_local else out.storage
            for index, (operation, count, order, scope) in enumerate(steps):
                intrinsics.store(memory, 0, start)
                operands = (start if index % 2 else dtype(1), dtype(index))[2 - count :]
                old = intrinsics.atomic(operation, memory, 0, operands, order, scope, order)
                intrinsics.fence(order, scope)
                out[1, index] = start if operation is AtomicOperation.store else old
                out[2, index] = intrinsics.load(memory, 0)

        return kernel

    np.testing.assert_array_equal(*on_both(offload, (3, len(steps)), dtype, sycl.nd_range(1, 1), make_kernel))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_contended_float_atomics_lose_no_update(offload, dtype):
    cells = sycl.malloc_shared(dtype, 4, offload)
    cells[:] = [0, 0, np.nan, -1]

    def kernel(i):
        sycl.atomic_ref(cells, 0).fetch_add(dtype(2))
        sycl.atomic_ref(cells, 1).fetch_sub(dtype(1))
        sycl.atomic_ref(cells, 2).fetch_min(dtype(i[0] - 7))
        sycl.atomic_ref(cells, 3).fetch_max(dtype(i[0]))

    offload.parallel_for(1000, kernel).wait()
    assert np.asarray(cells).tolist() == [2000, -1000, -7, 999]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 2e-3), (np.float32, 2e-6), (np.float64, 1e-13)])
def test_math(offload, dtype, tolerance):
    calls = (*product(UNARY, [1]), *product(("pow", "hypot", "atan2", "copysign", "fmod"), [2]), ("fma", 3))

    def make_kernel(out):
        def kernel(it):
            me = it.get_global_id(0)
            operands = dtype(me - 2) * dtype(0.625), dtype(1.5), dtype(-0.375)
            for index, (name, count) in enumerate(calls):
                out[index, me] = intrinsics.math(name, *operands[:count])

        return kernel

    actual, expected = on_both(offload, (len(calls), 8), dtype, sycl.nd_range(8, 8), make_kernel)
    np.testing.assert_allclose(actual, expected, rtol=tolerance)


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.uint16, np.float16, np.float32, np.int64, np.float64])
def test_a_shuffle_in_a_short_sub_group(offload, dtype):
    values = np.random.default_rng(1).normal(0, 2**40, 3).astype(np.int64).astype(np.int8).astype(dtype)
    values *= dtype(-(2**40) - 1) if values.itemsize == 8 else dtype(1)
    data = sycl.malloc_shared(dtype, 3, offload)
    data[:] = values

    def kernel(it):
        lane = intrinsics.query(Query.sub_group_local_id)
        intrinsics.barrier(memory_scope.sub_group, memory_scope.device)
        data[lane] = intrinsics.shuffle(data[lane], (lane + 1) % intrinsics.query(Query.sub_group_local_range))

    offload.parallel_for(sycl.nd_range(3, 3), kernel).wait()
    assert np.array_equal(np.asarray(data), np.roll(values, -1))
