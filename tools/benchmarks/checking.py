"""Checked execution on `reference`, beside Oclgrind and DPC++'s thread sanitizer. It takes a few minutes.

The peers need `oclgrind` with pyopencl, and `icpx`, on PATH. One that is missing is left out.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from math import prod
from pathlib import Path

import numpy as np
import syclref as sycl
from checked_kernels import OTHERS, REQUIRED
from crowded_kernels import bytes_per_element, everything, plain_and_atomic, steered_in_place

HERE = Path(__file__).parent
ROUNDS = 7
CASES = {case.name: case for case in REQUIRED + OTHERS}


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def shared(q, values):
    array = sycl.malloc_shared(values.dtype, values.shape, q)
    array[:] = values
    return array


def on_reference(case, scale):
    """The first launch, which compiles, the best of the later ones, and the output."""
    q, inputs, (n, global_range, local_range) = sycl.queue("reference"), case.inputs(scale), case.size(scale)
    a, b, out = (shared(q, values) for values in (*inputs, inputs[0]))
    kernel, space = case.make(a, b, out, n), sycl.nd_range(global_range, local_range) if local_range else global_range
    times = []
    for _ in range(ROUNDS):
        out[:] = 0
        times.append(seconds(lambda: q.parallel_for(space, kernel).wait()))
    return times[0], min(times), np.array(out)


def inside_oclgrind(name, file):
    import pyopencl as cl

    case = CASES[name]
    inputs, (n, global_range, local_range) = case.inputs(case.oclgrind_scale), case.size(case.oclgrind_scale)
    context, out = cl.Context(cl.get_platforms()[0].get_devices()), np.zeros_like(inputs[0])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, (HERE / "checked_kernels.cl").read_text()).build(["-I", str(HERE)], cache_dir=False)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for values in (*inputs, out)]
    local_range = local_range or (*(1,) * len(global_range[1:]), 64)  # Left to itself, it makes groups of one.
    kernel = cl.Kernel(program, name)
    print(seconds(lambda: kernel(queue, global_range[::-1], local_range[::-1], *buffers, np.int32(n)).wait()))
    cl.enqueue_copy(queue, out, buffers[2])
    out.tofile(file)


def peer_time(command, file, expected, environment=None):
    """A peer must find nothing wrong, and must compute what we do. It may fuse or reorder float operations."""
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    assert "race" not in done.stderr.lower(), done.stderr[:2000]
    assert np.isclose(np.fromfile(file, expected.dtype), expected, rtol=1e-3, atol=1e-2).mean() > 0.99, command
    return float(done.stdout.split()[-1])


def on_oclgrind(case, file):
    command = ["oclgrind", "--data-races", "--uninitialized", sys.executable, __file__, "oclgrind", case.name, file]
    return peer_time(command, file, on_reference(case, case.oclgrind_scale)[2])


def build_sanitized(icpx, folder):
    libraries, program = Path(icpx).parents[1] / "lib", Path(folder, "sanitized")
    flags = ["-fsycl", "-O2", "-Xarch_device", "-fsanitize=thread", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    subprocess.run([icpx, *flags, HERE / "checked_kernels.cpp", "-o", program], check=True)
    return program, {"OCL_ICD_FILENAMES": str(libraries / "libintelocl.so"), **os.environ}


def on_sanitizer(case, file, expected, program, environment):
    n, global_range, local_range = case.size(case.scale)
    case.inputs(case.scale).tofile(file)
    numbers = n, *(1, *global_range)[-2:], *(1, 1, *(local_range or ()))[-2:], ROUNDS
    return peer_time([program, case.name, *map(str, numbers), file], file, expected, environment)


def compare(folder):
    icpx, file = shutil.which("icpx"), Path(folder, "values")
    has_oclgrind = shutil.which("oclgrind") and importlib.util.find_spec("pyopencl")
    sanitized = icpx and build_sanitized(icpx, folder)
    print("ns per work-item   reference  sanitizer   ratio   Oclgrind    ratio  first launch")
    for cases in REQUIRED, OTHERS:
        ratios = []
        for case in cases:
            items, fewer = (prod(case.size(scale)[1]) for scale in (case.scale, case.oclgrind_scale))
            first, best, out = on_reference(case, case.scale)
            ours = best / items * 1e9
            sanitizer = on_sanitizer(case, file, out, *sanitized) / items * 1e9 if sanitized else np.nan
            oclgrind = on_oclgrind(case, file) / fewer * 1e9 if has_oclgrind else np.nan
            ratios.append((sanitizer / ours, oclgrind / ours))
            print(
                row(case.name, f"{ours:.2f}", f"{sanitizer:.1f}", f"{oclgrind:,.0f}", ratios[-1]),
                f"{first * 1e3:10.0f} ms",
            )
        print(row("geometric mean", "", "", "", np.exp(np.log(ratios).mean(axis=0))), end="\n\n")


def row(name, ours, sanitizer, oclgrind, ratios):
    return f"{name:18}{ours:>10}{sanitizer:>11}{ratios[0]:7.1f}x{oclgrind:>11}{ratios[1]:8,.0f}x"


def limits():
    for make in plain_and_atomic, steered_in_place, everything:
        memory = bytes_per_element(sycl.queue("reference"), make, 1 << 22)
        print(f"{make.__name__}: checking takes {memory:.1f} bytes an element (at most 24)")
    for case in REQUIRED[0], REQUIRED[1], CASES["bitonic_sort"]:
        small, large = (on_reference(case, factor * case.scale)[1] for factor in (1, 10))
        print(f"{case.name}: 10 times the work-items take {large / small:.1f} times as long (at most 12)")


def main():
    match sys.argv[1:]:
        case ["oclgrind", name, file]:
            inside_oclgrind(name, file)
        case _:
            limits()
            print()
            with tempfile.TemporaryDirectory() as folder:
                compare(folder)


if __name__ == "__main__":
    main()
