"""Kernels on the cuda device, beside the same kernels in CUDA C through CuPy's RawKernel."""

import os
import runpy
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import offload_kernels
import syclref as sycl
from offload_kernels import C_SOURCE, cases, medians, on_device, on_host

os.environ["CUPY_CACHE_IN_MEMORY"] = "1"  # so that CuPy is not charged for writing its cache
try:
    import cupy
except ImportError:
    sys.exit("This benchmark needs an NVIDIA GPU and CuPy.")

C_PREAMBLE, *C_KERNELS = C_SOURCE.split("\nKERNEL ")
BATCH = 10


class Contest:
    """One case, with the memory that both sides use."""

    def __init__(self, q, case):
        self.q, self.case = q, case
        self.source = on_device(q, case.source())
        self.ours_out, self.their_out = (on_device(q, np.zeros(case.out_count, case.dtype)) for _ in range(2))
        self.nd_range = sycl.nd_range(case.global_range, case.local_range)
        self.block = case.local_range[::-1]
        self.grid = tuple(whole // part for whole, part in zip(case.global_range[::-1], self.block, strict=True))
        self.arguments = cupy.asarray(self.source), cupy.asarray(self.their_out), np.int32(case.n)

    def ours(self, make):
        kernel = make(self.source, self.ours_out, self.case.n)
        return lambda: self.q.parallel_for(self.nd_range, kernel)

    def theirs(self, name):
        text = next(text for text in C_KERNELS if text.startswith(self.case.name)).replace(self.case.name, name, 1)
        kernel = cupy.RawKernel(f"{C_PREAMBLE}\nKERNEL {text}", name)
        return lambda: kernel(self.grid, self.block, self.arguments)

    def kernel_seconds(self):
        ours, theirs = self.ours(self.case.make), self.theirs(self.case.name)
        ours(), theirs(), self.q.wait()
        assert np.array_equal(on_host(self.q, self.ours_out), on_host(self.q, self.their_out)), self.case.name
        return medians(lambda: self._on_the_gpu(ours), lambda: self._on_the_gpu(theirs), rounds=15)

    def _on_the_gpu(self, launch):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        launch()
        start.record()
        for _ in range(BATCH):
            launch()
        stop.record()
        stop.synchronize()
        self.q.wait()
        return cupy.cuda.get_elapsed_time(start, stop) / 1e3 / BATCH

    def first_result_seconds(self, folder):
        """Each kernel has a name that no cache has seen, the driver's included."""

        def ours():
            name = f"kernel_{uuid.uuid4().hex}"
            file = folder / f"{name}.py"
            file.write_text(self.case.text().replace("kernel", name))
            start = time.perf_counter()
            self.ours(runpy.run_path(str(file), vars(offload_kernels))[self.case.name])().wait()
            return time.perf_counter() - start

        def theirs():
            start = time.perf_counter()
            self.theirs(f"kernel_{uuid.uuid4().hex}")()
            cupy.cuda.Stream.null.synchronize()
            return time.perf_counter() - start

        return medians(ours, theirs, rounds=41)

    def launch_seconds(self, *, waiting):
        """Waiting for each launch, or only for the last of many."""
        ours, theirs, stream = self.ours(self.case.make), self.theirs(self.case.name), cupy.cuda.Stream.null

        def mean(launch, wait):
            start = time.perf_counter()
            for _ in range(1000):
                launch()
                if waiting:
                    wait()
            wait()
            return (time.perf_counter() - start) / 1000

        return medians(lambda: mean(ours, self.q.wait), lambda: mean(theirs, stream.synchronize), rounds=7)


def row(name, seconds):
    ours, theirs = seconds
    print(f"{name:32}{ours * 1e6:12.1f}{theirs * 1e6:12.1f}{theirs / ours:8.2f}x")


def main():
    q = sycl.queue("cuda")
    print(f"{q.get_device().get_info(sycl.info.device.name)}\n")
    print(f"{'':32}{'syclref us':>12}{'CUDA C us':>12}{'speed':>9}")
    for case in cases(side=8192, matrix_side=2048, groups=2048):
        row(case.name, Contest(q, case).kernel_seconds())
    small = [Contest(q, case) for case in cases(side=16, matrix_side=16, groups=1)]
    with tempfile.TemporaryDirectory() as folder:
        firsts = [contest.first_result_seconds(Path(folder)) for contest in small]
    for contest, seconds in zip(small, firsts, strict=True):
        row(f"source to result: {contest.case.name}", seconds)
    row("their geometric mean", map(geometric_mean, zip(*firsts, strict=True)))
    row("repeated launch", small[0].launch_seconds(waiting=False))
    row("repeated launch and wait", small[0].launch_seconds(waiting=True))


if __name__ == "__main__":
    main()
