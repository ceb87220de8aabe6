"""The names of core SYCL, and where its guidelines put an extension's own."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from syclspec.cxx import Declaration
from syclspec.settings import read_toml


class Core(NamedTuple):
    names: frozenset[str]
    standard_names: frozenset[str]
    members: dict[str, frozenset[str]]


@cache
def core() -> Core:
    data = read_toml(Path(__file__).with_suffix(".toml"))
    members = {name: frozenset(f"{text} {data['common']}".split()) for name, text in data["types"].items()}
    return Core(frozenset((*data["names"].split(), *members)), frozenset(data["standard"].split()), members)


def home_of(extension: str) -> tuple[str, ...]:
    """The namespace for an extension's names. One whose name gives no vendor may use any inside `sycl::ext`."""
    match extension.lower().split("_"):
        case ["sycl", "khr", *_]:
            return ("sycl", "khr")
        case ["sycl", "ext", vendor, *_]:
            return ("sycl", "ext", vendor)
    return ("sycl", "ext")


def prefix_of(extension: str) -> str:
    """What an extension's additions to core types begin with: `khr_` or `ext_<vendor>_`."""
    return "".join(f"{part}_" for part in home_of(extension)[1:])


def core_owner(declaration: Declaration) -> str | None:
    """The core class or enumeration of which this is a member."""
    *outer, owner, _ = ("", *declaration.path)
    in_core = outer[1:2] in ([], ["sycl"]) and not {"ext", "khr", "property"} & set(outer)
    is_descriptor = "info" in outer and owner in ("context", "device", "event", "kernel", "platform", "queue")
    return owner if in_core and not is_descriptor and owner in core().members else None
