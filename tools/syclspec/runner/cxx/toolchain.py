"""Finds the compiler that a `cxx` device stands for, and words its command lines."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.settings import Settings

_HOW_TO_GET_ONE = (
    "no SYCL compiler is on PATH. Install DPC++ (`micromamba create -n dpcpp -c conda-forge dpcpp_linux-64 "
    "intel-opencl-rt`, then activate it), or describe another under [tool.syclspec.cxx.NAME] in pyproject.toml"
)


@dataclass(frozen=True, slots=True)
class Toolchain:
    command: tuple[str, ...]
    environment: Mapping[str, str]
    # DPC++'s own run-time libraries, which need not be on the system's library path.
    libraries: Path | None

    def command_line(self, source: Path, output: Path, flags: Sequence[str]) -> list[str]:
        words = [*self.command, *flags]
        if not any("{source}" in word for word in words):
            words.append("{source}")
        if not any("{output}" in word for word in words):
            words += ["-o", "{output}"]
        return [word.replace("{source}", str(source)).replace("{output}", str(output)) for word in words]

    @property
    def link_flags(self) -> tuple[str, ...]:
        return (f"-L{self.libraries}",) if self.libraries else ()

    @property
    def sharing_flags(self) -> tuple[str, ...]:
        """Without this, each example of a shared program would wait for the driver to compile the kernels of all."""
        return ("-fsycl-device-code-split=per_kernel",) if self.libraries and "-fsycl" in self.command else ()

    @property
    def files(self) -> list[str]:
        """What changes when an implementer rebuilds the implementation and keeps its version."""
        runtime = [*self.libraries.glob("libsycl.so"), *self.libraries.glob("libur_*.so")] if self.libraries else []
        return [
            *(word for word in self.command if Path(word).is_absolute() and Path(word).is_file()),
            *sorted(map(str, runtime)),
        ]


def configured_names(settings: Settings) -> list[str]:
    return ["cxx", *(f"cxx:{name}" for name in settings.table("cxx").values)]


def find_toolchain(device: str, settings: Settings) -> Toolchain:
    if device == "cxx":
        return _toolchain((_find_dpcpp(), "-fsycl"), {})
    name, root = device.partition(":")[2], settings.path.parent
    if device not in configured_names(settings):
        raise UsageError(f"{settings.path} has no [tool.syclspec.cxx.{name}] table with a `command`")
    table = settings.table("cxx").table(name)
    table.allow_only(["command", "environment"])
    program, *arguments = (word.replace("{root}", str(root)) for word in _command(table))
    variables = table.table("environment")
    environment = {key: variables.get(key, str, "").replace("{root}", str(root)) for key in variables.values}
    if not (found := shutil.which(root / program if "/" in program else program, path=environment.get("PATH"))):
        raise table.error("command", f"begins with `{program}`, and no such program can be found")
    return _toolchain((str(Path(found).absolute()), *arguments), environment)


def _command(table: Settings) -> Sequence[str]:
    written = table.values.get("command")
    try:
        words = shlex.split(written) if isinstance(written, str) else table.strings("command")
    except ValueError as error:
        raise table.error("command", f"cannot be split into words: {str(error).lower()}") from None
    if not words:
        raise table.error("command", "is missing")
    return words


def _find_dpcpp() -> str:
    if icpx := shutil.which("icpx"):
        return str(Path(icpx).absolute())
    for folder in os.get_exec_path():
        # An ordinary Clang takes -fsycl too, but has no SYCL library.
        if (clang := shutil.which("clang++", path=folder)) and _libraries(clang):
            return str(Path(clang).absolute())
    raise UsageError(_HOW_TO_GET_ONE)


def _libraries(compiler: str) -> Path | None:
    folders = (path.parent.parent / "lib" for path in (Path(compiler).resolve(), Path(compiler).absolute()))
    return next((folder for folder in folders if (folder / "libsycl.so").exists()), None)


def _toolchain(command: tuple[str, ...], variables: Mapping[str, str]) -> Toolchain:
    environment, libraries = {**os.environ, **variables}, _libraries(command[0])
    if libraries:
        searched = filter(None, (str(libraries), environment.get("LD_LIBRARY_PATH")))
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(searched)
    return Toolchain(command, environment, libraries)
