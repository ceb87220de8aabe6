"""Asks a SYCL implementation what it is: its device, its macros and its aspects."""

from __future__ import annotations

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.results import Device
from syclspec.results.fingerprints import digest
from syclspec.runner.cases import shortened
from syclspec.runner.cxx.compiler import PREPROCESS, Build, Compiler

SYCL_HEADER = "#include <sycl/sycl.hpp>"

_DEFINITION = re.compile(r"^#define (\w+) (.*)$", re.MULTILINE)
_RUN_VARIABLES = re.compile(r"LD_LIBRARY_PATH|LD_PRELOAD|(ONEAPI|SYCL|UR|ZE|OCL|CL|ACPP|SIMSYCL|CUDA|HIP)_\w+")


@cache
def source_file(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class Implementation:
    """One preprocessing gives every macro, and one program all else. Raises UsageError if either fails."""

    def __init__(self, name: str, compiler: Compiler) -> None:
        self.compiler = compiler
        with ThreadPoolExecutor(1) as beside:
            preprocessing = beside.submit(compiler.build, f"{SYCL_HEADER}\n", [PREPROCESS, "-dM"])
            facts = self._facts(_succeeded(compiler.build(source_file("probe.cpp"))))
        preprocessed = _succeeded(preprocessing.result())
        self._definitions = dict(_DEFINITION.findall(preprocessed.output.read_text(encoding="utf-8", errors="replace")))
        self.standard_headers = _standard_headers(preprocessed.headers)
        self.device = Device(name, facts["hardware"], f"{compiler.version}, driver {facts['driver']}")
        self.aspects = {key.removeprefix("aspect "): value == "1" for key, value in facts.items() if "aspect " in key}
        self.identity = digest(compiler.identity, self.device, compiler.variables(_RUN_VARIABLES))
        self.holds = cache(self._holds)

    def macro(self, name: str) -> int | None:
        """None if it is not defined, and 0 if it is defined as something other than a number."""
        if name not in self._definitions:
            return None
        text = self._definitions[name].strip("() ")
        number = re.match(r"\d+", self._definitions.get(text, text).strip("() "))
        return int(number[0]) if number else 0

    def macros(self, wanted: Iterable[str]) -> dict[str, int | None]:
        """Those that are wanted, and any other extension's that is defined."""
        defined = (name for name in self._definitions if name.startswith(("SYCL_EXT_", "SYCL_KHR_")))
        return {name: self.macro(name) for name in (*wanted, *defined)}

    def _holds(self, expression: str) -> bool | None:
        """Whether a C++ expression about `device` is true. None if it does not compile or cannot be evaluated."""
        definition = f"#define SYCLSPEC_EXPRESSION ({' '.join(expression.splitlines())})\n"
        build = self.compiler.build(definition + source_file("expression.cpp"))
        answer = build.succeeded and re.search(r"^syclspec-holds (\d)", self.compiler.run(build).stdout, re.MULTILINE)
        return answer[1] == "1" if answer else None

    def _facts(self, probe: Build) -> dict[str, str]:
        finished = self.compiler.run(probe)
        found = re.findall(r"^syclspec-(hardware|driver|aspect \w+) (.*)$", finished.stdout, re.MULTILINE)
        if finished.status != 0 or not found:
            raise UsageError(
                f"a program that opens the default device {finished.ending}. Install a driver, such as intel-opencl-rt "
                f"for the CPU\n{shortened(finished.stderr, 1000)}".rstrip()
            )
        return {key: value.strip() for key, value in found}


def _succeeded(build: Build) -> Build:
    if not build.succeeded or not build.output.exists():
        said = shortened(build.finished.output, 1000)
        raise UsageError(f"the compiler cannot build a SYCL program; it {build.finished.ending}\n{said}".rstrip())
    return build


def _standard_headers(headers: Iterable[str]) -> frozenset[str]:
    """The headers of the C++ library that <sycl/sycl.hpp> includes."""
    paths = [Path(header) for header in headers]
    library = {path.parent for path in paths if path.name == "cstddef"}
    return frozenset(path.name for path in paths if path.parent in library)
