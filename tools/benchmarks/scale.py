"""How the CPU time of each command and runtime call grows with its input. A growth of 1 is linear, and less is better.

Growth is the cost of one more item in a large input, over that in a middling one. runner.py and site_build.py take
`run` and `build` further, to 10,000 examples and 600 specs.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import syclref as sycl
from processes import SYCLSPEC, byte_compile, seconds
from runner import write_project
from sample_specs import write_specs

QUICK = ("lint", "diff HEAD", "new sycl_ext_acme_fresh")
SLOW = ("run", "run --stale", "build")
CALLS = (100, 1_000, 10_000)
COMMIT = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=0 commit -qm a"


def specs(folder: Path, count: int) -> None:
    """Every requirement is reworded after the commit."""
    paths = write_specs(folder, count)
    subprocess.run(COMMIT, shell=True, cwd=folder, check=True)
    for path in paths:
        path.write_text(path.read_text().replace("further on", "back"))


def examples(folder: Path, count: int) -> None:
    folder.mkdir()
    write_project(folder, 1, count)
    subprocess.run(COMMIT, shell=True, cwd=folder, check=True)
    for path in folder.glob("spec/*"):
        path.write_text(f"{path.read_text()}One more sentence.\n")


def command_times(write: Callable[[Path, int], None], count: int, commands: Sequence[str]) -> Iterator[float]:
    with TemporaryDirectory() as scratch:
        write(folder := Path(scratch, "project"), count)
        for command in commands:
            before = os.times()
            seconds([*SYCLSPEC, *command.split()], folder, statuses=(0, 1) if command == "lint" else (0,))
            after = os.times()
            yield after.children_user + after.children_system - before.children_user - before.children_system


def allocate_and_free(q: sycl.queue, count: int) -> None:
    for pointer in [sycl.malloc_shared(np.int32, 16, q) for _ in range(count)]:
        sycl.free(pointer, q)


def fills_in_flight(q: sycl.queue, count: int) -> None:
    data = sycl.malloc_shared(np.int32, count, q)
    sycl.event.wait([q.fill(data + index, 1, 1) for index in range(count)])


def chain_of_kernels(q: sycl.queue, count: int) -> None:
    data, last = sycl.malloc_shared(np.int32, 64, q), sycl.event()

    def kernel(i: int) -> None:
        data[i] = 1

    for _ in range(count):
        last = q.parallel_for(64, last, kernel)


def buffer_commands(q: sycl.queue, count: int) -> None:
    buffer = sycl.buffer(np.zeros(64, np.int32))
    for _ in range(count):
        q.submit(lambda handler: handler.fill(sycl.accessor(buffer, handler, sycl.write_only), 1))


def host_tasks(q: sycl.queue, count: int) -> None:
    for _ in range(count):
        q.submit(lambda handler: handler.host_task(lambda: None))


def call_time(calls: Callable[[sycl.queue, int], None], count: int) -> float:
    q, start = sycl.queue(), time.process_time()
    calls(q, count)
    q.wait()
    return time.process_time() - start


def show(name: str, sizes: Sequence[int], times: Sequence[float]) -> None:
    middling, large = ((times[index] - times[0]) / (sizes[index] - sizes[0]) for index in (1, 2))
    # The clock ticks in hundredths of a second, so a smaller difference says nothing.
    growth = f"{large / middling:6.1f}" if times[1] - times[0] >= 0.03 else f"{'-':>6}"
    cells = "".join(f"{size:>8}{taken:7.2f}s" for size, taken in zip(sizes, times, strict=True))
    print(f"{name:<22}{cells}{1000 * large:10.3f}  {growth}", flush=True)


def main() -> None:
    byte_compile()
    print(f"{'':<22}{'small':>16}{'middling':>16}{'large':>16}{'ms each':>10}  growth")
    for write, sizes, commands in [
        (specs, (1, 60, 600), QUICK),
        (specs, (1, 20, 200), SLOW),
        (examples, (10, 1_000, 10_000), QUICK),
        (examples, (10, 300, 3_000), SLOW),
    ]:
        columns = [list(command_times(write, size, commands)) for size in sizes]
        for command, *times in zip(commands, *columns, strict=True):
            show(f"{write.__name__}: {command.removesuffix(' sycl_ext_acme_fresh')}", sizes, times)
    for calls in (allocate_and_free, fills_in_flight, chain_of_kernels, buffer_commands, host_tasks):
        call_time(calls, 1)
        show(calls.__name__.replace("_", " "), CALLS, [call_time(calls, count) for count in CALLS])


if __name__ == "__main__":
    main()
