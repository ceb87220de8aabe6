"""Kernels through dpctl on the CPU, beside the same kernels in OpenCL C on the same driver."""

import ctypes
import time

import numpy as np
import syclref as sycl
from offload_kernels import C_SOURCE, cases, medians, on_device, on_host


def seconds(launch):
    start = time.perf_counter()
    launch()
    return time.perf_counter() - start


def compare(q, case):
    from dpctl.memory import as_usm_memory
    from dpctl.program import create_program_from_source

    source = on_device(q, case.source())
    ours_out, their_out = (on_device(q, np.zeros(case.out_count, case.dtype)) for _ in range(2))
    kernel, nd_range = case.make(source, ours_out, case.n), sycl.nd_range(case.global_range, case.local_range)
    arguments = [as_usm_memory(source), as_usm_memory(their_out), ctypes.c_int(case.n)]
    queue = arguments[0].sycl_queue
    program = create_program_from_source(queue, C_SOURCE)
    in_c = program.get_sycl_kernel(case.name)

    def ours():
        return seconds(lambda: q.parallel_for(nd_range, kernel).wait())

    def theirs():
        return seconds(lambda: queue.submit(in_c, arguments, list(case.global_range), list(case.local_range)))

    ours(), theirs()
    assert np.array_equal(on_host(q, ours_out), on_host(q, their_out)), case.name
    return medians(ours, theirs, rounds=25)


def main():
    q = sycl.queue("dpctl:opencl:cpu")
    print(f"{q.get_device().get_info(sycl.info.device.name)}\n")
    print(f"{'kernel':12}{'syclref ms':>12}{'OpenCL C ms':>13}{'speed':>8}")
    for case in cases(side=4096, matrix_side=512, groups=4096):
        ours, theirs = compare(q, case)
        print(f"{case.name:12}{ours * 1e3:12.2f}{theirs * 1e3:13.2f}{theirs / ours:7.2f}x")


if __name__ == "__main__":
    main()
