"""Times every command in projects of 1 to 600 specs, and of one spec with 10 to 10,000 examples.

Growth is the cost of one more item in the large project, over that in the middling one: 1 is linear, less is better.
`convert` and `migrate` take one file, which has that many sections or kernels.
"""

import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import SYCLSPEC, seconds
from sample_specs import write_examples, write_specs
from site_serve import edit_prose, serving

FRESH = "sycl_ext_acme_fresh"
# In this order, since each leaves the project as the next expects it.
STEPS = {
    "devices": "devices",
    "lint": "lint",
    "diff": "diff HEAD",
    "convert": "convert ../one.adoc",
    "migrate": "migrate ../one.cu",
    "run": "run",
    "run --stale, with none": "run --stale",
    "build, cold": "build",
    "build, after an edit": "build",
    "check, after an edit": "check",
    "new": f"new {FRESH}",
    "run --mutate, on that": f"run --mutate {FRESH}.py",
}
SERVING = ("serve, to start", "serve, a save")
COMMIT = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=0 commit -qm a"
SECTION = "== Step {0}\n\nThe `step{0}` function returns *{0}*.\n\n[source,c++]\n----\nint step{0}();\n----\n\n"
KERNEL = "__global__ void step{0}(int *out) {{ out[blockIdx.x * blockDim.x + threadIdx.x] = {0}; }}\n"


def specs(folder: Path, count: int) -> list[Path]:
    return write_specs(folder, count)


def examples(folder: Path, count: int) -> list[Path]:
    return write_examples(folder, 1, count)


def times(write: Callable[[Path, int], list[Path]], count: int) -> Iterator[float]:
    """Of the steps, and then of serving. Every spec has changed since the commit."""
    with TemporaryDirectory() as scratch:
        paths = write(folder := Path(scratch, "project"), count)
        subprocess.run(COMMIT, shell=True, cwd=folder, check=True)
        for path in paths:
            path.write_text(path.read_text().replace("further on", "back") + "\nOne more sentence.\n")
        for name, form in (("one.adoc", SECTION), ("one.cu", KERNEL)):
            Path(scratch, name).write_text("".join(map(form.format, range(count))))
        for turn, (step, command) in enumerate(STEPS.items()):
            if step.endswith("after an edit"):
                edit_prose(paths[0], turn)
            may_find_faults = write is examples and command in ("lint", "check")  # Its spec has nothing but examples.
            yield seconds([*SYCLSPEC, *command.split()], folder, statuses=(0, 1) if may_find_faults else (0,))
        start = time.perf_counter()
        with serving(folder) as builds:
            yield time.perf_counter() - start
            time.sleep(2)  # The server gets ready for the next save.
            start = time.perf_counter()
            edit_prose(paths[0], len(STEPS))
            next(builds)
            yield time.perf_counter() - start


def row(sizes: Sequence[int], taken: Sequence[float]) -> str:
    middling, large = ((taken[index] - taken[0]) / (sizes[index] - sizes[0]) for index in (1, 2))
    # A smaller difference is within the noise.
    growth = f"{large / middling:8.1f}" if taken[1] - taken[0] >= 0.1 else f"{'-':>8}"
    return "".join(f"{each:8.2f} s" for each in taken) + growth


def main() -> None:
    for write, sizes in ((specs, (1, 60, 600)), (examples, (10, 1_000, 10_000))):
        columns = [list(times(write, size)) for size in sizes]
        print(f"\n{write.__name__:24}{''.join(f'{size:10,}' for size in sizes)}{'growth':>8}")
        for step, *taken in zip((*STEPS, *SERVING), *columns, strict=True):
            print(f"{step:24}{row(sizes, taken)}", flush=True)


if __name__ == "__main__":
    main()
