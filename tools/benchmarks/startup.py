"""The edit-and-run loop: a script with one new kernel, and each further new kernel, beside importing our libraries."""

import statistics
import sys
import tempfile
from pathlib import Path

from processes import seconds

RUNS = 15
FURTHER_KERNELS = 60
BASELINE = [sys.executable, "-c", "import numpy, llvmlite.binding"]

PREAMBLE = """
import numpy as np
import syclref as sycl

q = sycl.queue()
a, out = sycl.malloc_shared(np.float32, 256, q), sycl.malloc_shared(np.float32, 256, q)
a[:] = 1
"""
# Each copy has a constant of its own, so that none can reuse another's code.
KERNELS = {
    "vector add": """
def kernel(i):
    out[i] = a[i] * {n}.5 + a[i]
q.parallel_for(256, kernel).wait()
""",
    "loop and branch": """
def kernel(i):
    total = np.float32({n})
    for k in range(i[0] % 8):
        total += a[k] if k % 2 else -1
    out[i] = total
q.parallel_for(256, kernel).wait()
""",
    "local memory and barrier": """
def kernel(it):
    group, me = it.get_group(), it.get_local_id(0)
    tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.float32, 64, group)
    tile[me] = a[it.get_global_id(0)] + {n}
    sycl.group_barrier(group)
    out[it.get_global_id(0)] = tile[63 - me]
q.parallel_for(sycl.nd_range(256, 64), kernel).wait()
""",
}


def script(folder, kernel, copies):
    path = Path(folder, f"{copies}_kernels.py")
    path.write_text(PREAMBLE + "".join(kernel.format(n=n + 1) for n in range(copies)))
    return [sys.executable, path]


def main():
    print(f"{'':26}{'baseline':>10}{'one kernel':>12}{'ratio':>7}{'each further':>14}{'ratio':>7}")
    for name, kernel in KERNELS.items():
        with tempfile.TemporaryDirectory() as folder:
            commands = BASELINE, script(folder, kernel, 1), script(folder, kernel, 1 + FURTHER_KERNELS)
            rounds = [[seconds(command) for command in commands] for _ in range(RUNS)]
        baseline, one, many = map(statistics.median, zip(*rounds, strict=True))
        further = (many - one) / FURTHER_KERNELS
        print(
            f"{name:26}{baseline * 1e3:7.0f} ms{one * 1e3:9.0f} ms{one / baseline:7.2f}"
            f"{further * 1e3:11.1f} ms{further / baseline:7.3f}"
        )
    print("The goals are ratios of at most 2 and 0.1.")


if __name__ == "__main__":
    main()
