"""Times whole commands, as users of an installation meet them."""

import compileall
import subprocess
import sys
import time
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path

SYCLSPEC = (sys.executable, "-m", "syclspec")


@cache
def byte_compile() -> None:
    """Installing does this. Without it, a checkout where Python writes no bytecode compiles us at every start."""
    for package in ("syclref", "syclspec"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def seconds(command: Sequence[str | Path], folder: Path | None = None, *, statuses: Container[int] = (0,)) -> float:
    """The wall time of one run. A command that crashes, or exits with another status, ends the benchmark."""
    byte_compile()
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    taken = time.perf_counter() - start
    if done.returncode not in statuses or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return taken
