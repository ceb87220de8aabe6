"""Times a save under `syclspec serve`, in a project of 60 specs, beside the three commands that it stands for.

The clock runs from writing the file until the server announces a page that holds the new results.
"""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from processes import SYCLSPEC, byte_compile
from sample_specs import write_specs

SPECS = 60
SAVES = 7


def edit_prose(spec: Path, turn: int) -> None:
    spec.write_text(f"{spec.read_text()}\nSentence number {turn}.\n")


def edit_kernel(spec: Path, turn: int) -> None:
    spec.write_text(re.sub(r"= \d+$", f"= {100 + turn}", spec.read_text(), flags=re.MULTILINE))


def edit_prototype(spec: Path, turn: int) -> None:
    functions = re.findall(r"T (\w+)\(Group", spec.read_text())
    spec.with_suffix(".py").write_text(
        "".join(f"def {name}(g, value, delta):\n    return {turn}\n" for name in functions)
    )


EDITS = {"prose": edit_prose, "a kernel": edit_kernel, "a prototype": edit_prototype}


def settled_builds(url: str) -> Iterator[None]:
    """Yields each time that a build is announced with nothing still running."""
    seen = None
    for line in build_opener(ProxyHandler({})).open(f"{url}_live/events"):
        if line.startswith(b"data:") and not (state := json.loads(line[5:]))["running"] and state["build"] != seen:
            assert all(each["path"] and each["kind"] != "failed" for each in state["notices"]), state["notices"]
            seen = state["build"]
            yield


@contextmanager
def serving(folder: Path) -> Iterator[Iterator[None]]:
    """Begins once the first build has settled, and gives those that follow."""
    byte_compile()
    command = [*SYCLSPEC, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            builds = settled_builds(next(line for line in server.stdout if line.startswith("Serving")).split()[1])
            next(builds)
            yield builds
        finally:
            server.terminate()


def median_seconds(edit: Callable[[int], None], finish: Callable[[], None], turns: range) -> float:
    seconds = []
    for turn in turns:
        time.sleep(0.5)
        start = time.perf_counter()
        edit(turn)
        finish()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def by_hand(spec: Path) -> None:
    for arguments in (["lint"], ["run", spec.name, "--device", "reference"], ["build"]):
        subprocess.run([*SYCLSPEC, *arguments], cwd=spec.parent, check=True, capture_output=True)


def main() -> None:
    with TemporaryDirectory() as scratch:
        spec = write_specs(Path(scratch, "specs"), SPECS)[0]
        with serving(spec.parent) as builds:
            served = {
                name: median_seconds(partial(edit, spec), partial(next, builds), range(SAVES))
                for name, edit in EDITS.items()
            }
        by_hand(spec)
        print(f"{'edit of':<12} {'serve':>8} {'lint, run, build':>18} {'ratio':>7}")
        for name, edit in EDITS.items():
            commands = median_seconds(partial(edit, spec), partial(by_hand, spec), range(SAVES, SAVES + 3))
            print(f"{name:<12} {served[name]:>7.2f}s {commands:>17.2f}s {commands / served[name]:>6.1f}x")


if __name__ == "__main__":
    main()
