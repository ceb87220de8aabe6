"""Times `syclspec build` on 1 to 600 specs, beside Sphinx with furo on the same files and the same cores."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import SYCLSPEC, seconds
from sample_specs import write_specs

COUNTS = (1, 60, 200, 600)
MOST_FOR_SPHINX = 200  # Its time grows with the square of the count.
BUILD = (*SYCLSPEC, "build")
SPHINX = (sys.executable, "-m", "sphinx", "-q", "-j", "auto", "-C", "-D", "html_theme=furo", ".", "../sphinx")
INDEX = "Specs\n=====\n\n.. toctree::\n   :glob:\n\n   *\n"
STEPS = ("cold", "unchanged", "one edit")


def time_steps(command: tuple[str, ...], spec: Path) -> dict[str, float]:
    times = {}
    for step in STEPS:
        if step == "one edit":
            spec.write_text(f"{spec.read_text()}\nOne more sentence.\n")
        times[step] = seconds(command, spec.parent)
    return times


def main() -> None:
    print(f"{'specs':>5} {'build':<10} {'syclspec':>9} {'ms a spec':>10} {'Sphinx':>8} {'ratio':>6}")
    for count in COUNTS:
        with TemporaryDirectory() as scratch:
            ours, theirs = time_steps(BUILD, write_specs(Path(scratch, "ours"), count, marked=False)[0]), {}
            if count <= MOST_FOR_SPHINX:
                spec = write_specs(Path(scratch, "theirs"), count, marked=False)[0]
                spec.with_name("index.rst").write_text(INDEX)
                theirs = time_steps(SPHINX, spec)
        for step, taken in ours.items():
            peer = f" {theirs[step]:>7.2f}s {theirs[step] / taken:>5.1f}x" if theirs else ""
            print(f"{count:>5} {step:<10} {taken:>8.2f}s {1000 * taken / count:>10.1f}{peer}", flush=True)


if __name__ == "__main__":
    main()
