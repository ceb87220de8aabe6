"""The hardware that the device can pretend to be: a TOML file for each, ours or the user's."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from syclref.errors import DeviceUnavailable
from syclref.ir.types import Launch

if TYPE_CHECKING:
    from pathlib import Path

__tracebackhide__ = True

PATH_VARIABLE = "SYCLREF_PROFILES"
DEFAULT_FOLDER = "syclref-profiles"
LARGEST_WORK_GROUP = 8192
OPTIONAL_ASPECTS = ("fp16", "fp64", "atomic64")


class Profile(NamedTuple):
    """The defaults are the plain `reference` device."""

    description: str = ""
    sub_group_sizes: tuple[int, ...] = (16, 1, 4, 8, 32, 64)  # A kernel gets the first unless it requires another.
    max_work_group_size: int = 1024
    local_mem_size: int = 64 * 1024
    without_aspects: tuple[str, ...] = ()
    seed: int | None = None  # shuffles the schedule

    def sub_group_size_for(self, launch: Launch) -> int:
        return launch.sub_group_size or self.sub_group_sizes[0]


def _is_between(value: Any, low: int, high: int) -> bool:
    return type(value) is int and low <= value <= high


def _are_sub_group_sizes(value: Any) -> bool:
    return type(value) is list and bool(value) and all(_is_between(n, 1, 128) and n.bit_count() == 1 for n in value)


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "description": (lambda value: type(value) is str, "a string"),
    "sub_group_sizes": (_are_sub_group_sizes, "a list of powers of two up to 128, such as [32, 16]"),
    "max_work_group_size": (
        lambda value: _is_between(value, 1, LARGEST_WORK_GROUP),
        f"an integer from 1 to {LARGEST_WORK_GROUP}",
    ),
    "local_mem_size": (lambda value: _is_between(value, 0, 1 << 24), "a number of bytes from 0 to 16777216"),
    "without_aspects": (
        lambda value: type(value) is list and all(name in OPTIONAL_ASPECTS for name in value),
        f"a list of some of {list(OPTIONAL_ASPECTS)}",
    ),
    "seed": (lambda value: _is_between(value, 0, 2**63 - 1), "an integer that is not negative"),
}


def profile_files() -> dict[str, Path]:
    """By name. A user's file takes the place of ours of the same name."""
    from pathlib import Path

    folders = [Path(folder) for folder in os.environ.get(PATH_VARIABLE, "").split(os.pathsep) if folder]
    for folder in folders:
        if not folder.is_dir():
            raise DeviceUnavailable(f"{PATH_VARIABLE} names {folder}, which is not a folder", "Correct or unset it")
    folders = [Path(__file__).parent / "hardware", Path(DEFAULT_FOLDER), *reversed(folders)]
    return {file.stem: file for folder in folders for file in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))}


def load_profile(name: str) -> Profile:
    """By its name, or by the path of its file."""
    from pathlib import Path

    if name.lower().endswith(".toml"):
        return _read(Path(name))
    files = profile_files()
    if name not in files:
        cure = f"Name one of {', '.join(files)}, or add {DEFAULT_FOLDER}/{name}.toml"
        raise DeviceUnavailable(f"The reference device has no profile '{name}'", cure)
    return _read(files[name])


def _read(file: Path) -> Profile:
    import tomllib

    try:
        text = file.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except OSError as error:
        raise DeviceUnavailable(f"{file}: {error.strerror}", "Name a profile that can be read") from None
    except ValueError as error:
        raise DeviceUnavailable(f"{file}: {error}", "A profile is a TOML file in UTF-8") from None
    for key, value in table.items():
        lines = (number for number, line in enumerate(text.split("\n"), 1) if line.lstrip(" \t\"'[").startswith(key))
        where = f"{file}:{next(lines, 1)}"
        if key not in _RULES:
            raise DeviceUnavailable(f"{where}: a profile has no key '{key}'", f"The keys are {', '.join(_RULES)}")
        is_valid, expected = _RULES[key]
        if not is_valid(value):
            raise DeviceUnavailable(f"{where}: {key} cannot be {value!r}", f"Make it {expected}")
    fields: dict[str, Any] = {key: tuple(value) if type(value) is list else value for key, value in table.items()}
    return Profile(**fields)
