"""Times `syclspec run --device cxx` beside a plain loop that compiles and runs each example. Needs DPC++ on PATH."""

import subprocess
import sys
import textwrap
import time
from itertools import cycle, islice
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from processes import SYCLSPEC, byte_compile
from syclspec.errors import UsageError
from syclspec.runner.cxx.toolchain import find_toolchain
from syclspec.settings import load_settings

EXAMPLES, SPECS = 20, 5
PROGRAMS = sorted(Path(__file__).with_name("cxx_examples").glob("*.cpp"))


def write_project(folder: Path) -> list[Path]:
    """The same programs as listings in specs, and as files for the plain loop."""
    sources = []
    for number, program in enumerate(islice(cycle(PROGRAMS), EXAMPLES)):
        code = Template(program.read_text()).substitute(size=64 * (number + 1))
        sources.append(folder / f"example_{number}.cpp")
        sources[-1].write_text(code)
        with (folder / f"spec_{number % SPECS}.rst").open("a") as spec:
            spec.write(f".. code-block:: c++\n\n{textwrap.indent(code, '   ')}\n")
    return sources


def plain_loop(sources: list[Path]) -> float:
    toolchain = find_toolchain("cxx", load_settings(sources[0].parent))
    start = time.perf_counter()
    for source in sources:
        program = source.with_suffix("")
        for command in (toolchain.command_line(source, program, toolchain.link_flags), [str(program)]):
            subprocess.run(command, env=toolchain.environment, check=True, capture_output=True)
    return time.perf_counter() - start


def syclspec(folder: Path) -> float:
    start = time.perf_counter()
    command = [*SYCLSPEC, "run", "--device", "cxx"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if f"{EXAMPLES} passed" not in done.stdout:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def main() -> None:
    byte_compile()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plain = plain_loop(write_project(folder))
        rows = [("plain loop", plain), ("syclspec, cold", syclspec(folder)), ("syclspec, unchanged", syclspec(folder))]
    print(f"{f'{EXAMPLES} C++ examples':22}{'seconds':>9}{'speed':>9}")
    for name, seconds in rows:
        print(f"{name:22}{seconds:9.2f}{plain / seconds:8.1f}x")


if __name__ == "__main__":
    try:
        main()
    except UsageError as error:
        sys.exit(str(error))
