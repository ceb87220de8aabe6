"""Times each family of the kernel-side library: a first launch, which compiles, then small and large repeated ones."""

import time
import timeit

import numpy as np
import syclref as sycl
from host_calls import cpu_devices

GROUP, SMALL, LARGE = 64, 64, 1 << 20


def nothing(it, x, n, memory):
    return x


def items_and_ranges(it, x, n, memory):
    place = sycl.id(it.get_local_id(0), it.get_group(0)) + sycl.range(1, 2)
    return np.float32(place[1] + it.get_sub_group().get_local_linear_id() + it.get_nd_range().get_group_range().size())


def exponentials(it, x, n, memory):
    return sycl.exp(x) + sycl.log(x) + sycl.pow(x, x) + sycl.cbrt(x)


def trigonometry(it, x, n, memory):
    return sycl.sin(x) + sycl.atan2(x, x + 1) + sycl.tanh(x) + sycl.cospi(x)


def special_functions(it, x, n, memory):
    return sycl.erf(x) + sycl.tgamma(x) + sycl.lgamma(x)


def representation(it, x, n, memory):
    return sycl.ldexp(x, 2) + sycl.nextafter(x, x + 1) + sycl.fmod(x, x + 1) + sycl.rint(x) + sycl.logb(x)


def native_and_half_precision(it, x, n, memory):
    return sycl.native.exp(x) + sycl.native.rsqrt(x) + sycl.half_precision.sin(x)


def integers(it, x, n, memory):
    return np.float32(sycl.popcount(n) + sycl.clz(n) + sycl.mul_hi(n, n) + sycl.add_sat(n, n) + sycl.rotate(n, n))


def common_and_geometric(it, x, n, memory):
    point = sycl.float4(x, x, 1, 2)
    return sycl.clamp(x, x - 1, x + 1) + sycl.mix(x, x + 1, x / 4) + sycl.dot(sycl.normalize(point), point)


def relational_and_bits(it, x, n, memory):
    return sycl.select(x, sycl.bit_cast(np.float32, n), sycl.isnan(x))


def vectors(it, x, n, memory):
    wide = sycl.vec(np.float32, 8)(x) * 2 + 1
    return wide.lo().w() + (sycl.mfloat4(x) + 1)[2]


def pointers_and_private_arrays(it, x, n, memory):
    own = sycl.private_array(np.float32, 4)
    for k in range(4):
        own[k] = (memory.get_multi_ptr() + k)[0]
    return own[n % 4]


def atomics(it, x, n, memory):
    return sycl.atomic_ref(memory, GROUP + it.get_local_id(0)).fetch_max(x)


def barriers_and_fences(it, x, n, memory):
    sycl.atomic_fence(sycl.memory_order.acq_rel, sycl.memory_scope.work_group)
    sycl.group_barrier(it.get_group())
    return x


def shuffles(it, x, n, memory):
    return sycl.permute_group_by_xor(it.get_sub_group(), x, 1) + sycl.group_broadcast(it.get_sub_group(), x)


def votes(it, x, n, memory):
    return np.float32(sycl.any_of_group(it.get_group(), n > 1) and sycl.all_of_group(it.get_sub_group(), n > 0))


def reductions_and_scans(it, x, n, memory):
    group = it.get_group()
    return sycl.reduce_over_group(group, x, sycl.plus) + sycl.inclusive_scan_over_group(group, x, sycl.maximum)


def joint_algorithms(it, x, n, memory):
    return sycl.joint_reduce(it.get_group(), memory.begin(), memory + GROUP, sycl.plus)


FAMILIES = [
    *(nothing, items_and_ranges, exponentials, trigonometry, special_functions, representation),
    *(native_and_half_precision, integers, common_and_geometric, relational_and_bits, vectors),
    *(pointers_and_private_arrays, atomics, barriers_and_fences, shuffles, votes, reductions_and_scans),
    joint_algorithms,
]


def launcher(q, family, count):
    source, out, memory = (sycl.malloc_shared(np.float32, size, q) for size in (count, count, 2 * GROUP))
    source[:], memory[:] = np.linspace(1, 3, count), 1

    def kernel(it):
        i = it.get_global_id(0)
        out[i] = family(it, source[i], np.int32(source[i]), memory)

    return lambda: q.parallel_for(sycl.nd_range(count, GROUP), kernel).wait()


def main():
    for device in cpu_devices():
        q = sycl.queue(device)
        print(f"\n{device:30}{'first ms':>10}{f'{SMALL} items, µs':>15}{f'{LARGE:,} items, ns each':>26}")
        for family in FAMILIES:
            small, large = (launcher(q, family, count) for count in (SMALL, LARGE))
            start = time.perf_counter()
            small()
            first = time.perf_counter() - start
            few, many = (
                min(timeit.repeat(launch, number=1, repeat=turns)) for launch, turns in ((small, 50), (large, 4))
            )
            name = family.__name__.replace("_", " ")
            print(f"{name:30}{1e3 * first:10.0f}{1e6 * few:15.0f}{1e9 * many / LARGE:26.1f}", flush=True)


if __name__ == "__main__":
    main()
