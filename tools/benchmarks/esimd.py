"""ESIMD kernels beside ordinary kernels that do the same work, on small and large inputs, on each compiled device."""

import time

import numpy as np
import syclref as sycl

esimd = sycl.ext.intel.esimd
WIDTH, GROUP = 16, 16
SIZES = (1 << 8, 1 << 20)


def saxpy(a, out):
    def plain(it):
        i = it.get_global_id(0)
        out[i] = a[i] * 3 + out[i]

    def explicit(it):
        at = it.get_global_id(0) * WIDTH * 4
        esimd.block_store(out, at, esimd.block_load(np.int32, WIDTH, a, at) * 3 + esimd.simd(np.int32, WIDTH, out, at))

    return plain, explicit


def swap_and_cap(a, out):
    def plain(it):
        i = it.get_global_id(0)
        out[i] = min(a[i ^ 1], 50)

    def explicit(it):
        at = it.get_global_id(0) * WIDTH * 4
        values, swapped = esimd.block_load(np.int32, WIDTH, a, at), esimd.simd(np.int32, WIDTH)
        swapped[::2], swapped[1::2] = values[1::2], values[::2]
        swapped.merge(50, swapped > 50)
        esimd.block_store(out, at, swapped)

    return plain, explicit


def gather(a, out):
    def plain(it):
        i = it.get_global_id(0)
        out[i] = a[a[i]]

    def explicit(it):
        at = it.get_global_id(0) * WIDTH * 4
        esimd.block_store(out, at, esimd.gather(a, esimd.block_load(np.int32, WIDTH, a, at) * 4))

    return plain, explicit


def exchange_in_slm(a, out):
    def plain(it):
        me, i = it.get_local_id(0), it.get_global_id(0)
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int32, GROUP * WIDTH, it.get_group())
        tile[me] = a[i]
        sycl.group_barrier(it.get_group())
        out[i] = tile[me ^ WIDTH]

    def explicit(it):
        esimd.slm_init(GROUP * WIDTH * 4)
        me, at = it.get_local_id(0), it.get_global_id(0) * WIDTH * 4
        esimd.slm_block_store(me * WIDTH * 4, esimd.block_load(np.int32, WIDTH, a, at))
        esimd.barrier()
        esimd.block_store(out, at, esimd.slm_block_load(np.int32, WIDTH, (me ^ 1) * WIDTH * 4))

    return plain, explicit


def measure(q, kernel, space, out):
    """The first launch, which compiles, and the best of the later ones, in seconds; and what the first computed."""
    seconds, result = [], None
    out[:] = 1
    for _ in range(6):
        start = time.perf_counter()
        q.parallel_for(space, kernel).wait()
        seconds.append(time.perf_counter() - start)
        result = np.array(out) if result is None else result
    return seconds[0], min(seconds[1:]), result


def report(name):
    q = sycl.queue(sycl.device(name))
    print(f"\n{name}: {q.get_device().get_info(sycl.info.device.name)}")
    print(f"{'':16}{'elements':>9}{'first launch, ms':>24}{'later launch, us':>31}")
    print(f"{'':25}" + f"{'plain':>11}{'ESIMD':>11}{'ratio':>7}" * 2)
    for make in (saxpy, swap_and_cap, gather, exchange_in_slm):
        for size in SIZES:
            a, out = (sycl.malloc_shared(np.int32, size, q) for _ in range(2))
            a[:] = np.random.default_rng(0).integers(0, 100, size)
            plain, explicit = make(a, out)
            base = measure(q, plain, sycl.nd_range(size, GROUP * WIDTH), out)
            ours = measure(q, esimd.explicit_simd(explicit), sycl.nd_range(size // WIDTH, GROUP), out)
            assert np.array_equal(base[2], ours[2])
            cells = (
                f"{base[k] * unit:11.1f}{ours[k] * unit:11.1f}{ours[k] / base[k]:6.1f}x"
                for k, unit in enumerate((1e3, 1e6))
            )
            print(f"{make.__name__:16}{size:9}{''.join(cells)}")


if __name__ == "__main__":
    for device in ("reference", "dpctl", "cuda"):
        try:
            report(device)
        except sycl.exception as error:
            if error.code is not sycl.errc.runtime:
                raise
            print(f"\n{device}: not measured. {error.what()}")
