"""Runs each CUDA kernel under nvcc, and its migration on the `cuda` device, and compares their memory.

It needs an NVIDIA GPU, nvcc and g++:  python tools/tests/compare_with_nvcc.py
"""

import ctypes
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import syclref as sycl
from cuda_samples import KERNELS, launch_of, migrated, run
from random_c import program

SEEDS = range(1, 5)
# A compiler may fuse a multiplication with an addition, so floats may differ in their last bits.
TOLERANCE = 1e-6
HOST = """
extern "C" int launch(unsigned *sizes, size_t shared_bytes, int count, void **values, size_t *bytes) {
    void *memory[16], *arguments[16];
    for (int k = 0; k < count; k++) {
        arguments[k] = bytes[k] ? &memory[k] : values[k];
        if (!bytes[k]) continue;
        cudaMalloc(&memory[k], bytes[k]);
        cudaMemcpy(memory[k], values[k], bytes[k], cudaMemcpyHostToDevice);
    }
    dim3 grid(sizes[0], sizes[1], sizes[2]), block(sizes[3], sizes[4], sizes[5]);
    cudaLaunchKernel((void *)KERNEL, grid, block, arguments, shared_bytes, 0);
    for (int k = 0; k < count; k++)
        if (bytes[k]) cudaMemcpy(values[k], memory[k], bytes[k], cudaMemcpyDeviceToHost);
    return cudaGetLastError();
}
"""


def build(source, folder):
    (folder / "main.cu").write_text(f'#include "{source}"\n{HOST}')
    options = ["-std=c++20", "-w", "-arch=native", "--fmad=false", "-shared", "-Xcompiler", "-fPIC"]
    subprocess.run(["nvcc", *options, f"-DKERNEL={source.stem}", "main.cu", "-o", "main.so"], cwd=folder, check=True)


def run_original(folder, launch):
    values = [np.array(each) for each in launch.arguments]
    sizes = [size for given in (launch.grid, launch.block) for size in [*np.atleast_1d(given).tolist(), 1, 1][:3]]
    status = ctypes.CDLL(str(folder / "main.so")).launch(
        (ctypes.c_uint * 6)(*sizes),
        ctypes.c_size_t(launch.shared_bytes),
        len(values),
        (ctypes.c_void_p * len(values))(*(each.ctypes.data for each in values)),
        (ctypes.c_size_t * len(values))(*(each.nbytes if each.ndim else 0 for each in values)),
    )
    if status:
        sys.exit(f"{folder.name}: CUDA error {status}")
    return values


def verdict(original, migration):
    pairs = [(original[position], array) for position, array in migration.items()]
    if all(a.tobytes() == b.tobytes() for a, b in pairs):
        return "identical"
    is_close = all(np.allclose(a, b, TOLERANCE, 0) if a.dtype.kind == "f" else np.array_equal(a, b) for a, b in pairs)
    return f"within {TOLERANCE}" if is_close else "DIFFERENT"


def main(scratch):
    def folder(name):
        (scratch / name).mkdir()
        return scratch / name

    q = sycl.queue("cuda")
    print(q.get_device().get_info(sycl.info.device.name))
    jobs = {folder(source.stem): (source, launch_of(source)) for source in sorted(KERNELS.glob("*.cu"))}
    with ThreadPoolExecutor() as pool:
        folders = [folder(f"random_{seed}") for seed in SEEDS]
        jobs |= zip(folders, pool.map(lambda seed, where: program(seed, 25, where), SEEDS, folders), strict=True)
        list(pool.map(build, (source for source, _ in jobs.values()), jobs))
    verdicts = []
    for where, (source, launch) in jobs.items():
        verdicts.append(verdict(run_original(where, launch), run(migrated(source, where)[source.stem], q, launch)))
        print(f"{where.name:14}{verdicts[-1]}", flush=True)
    return "DIFFERENT" in verdicts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(directory)))
