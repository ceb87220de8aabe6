"""What a test runner needs of the runtime."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from syclref.api import catalog, platforms, scheduler
from syclref.api.aspects import aspect
from syclref.api.tracebacks import public
from syclref.compiler.source import definition_of
from syclref.devices import registry
from syclref.devices.registry import kinds
from syclref.errors import DeviceUnavailable
from syclref.lang import arrays, entry, items, operators, ranges

__tracebackhide__ = True
__all__ = [
    "Availability",
    "DeviceDescription",
    "DeviceUnavailable",
    "builtin_sources",
    "describe",
    "expand",
    "is_declared",
    "kinds",
    "known_aspects",
    "known_extensions",
    "poisoned",
    "preload",
    "session",
    "survey",
]


class Availability(NamedTuple):
    name: str
    available: bool
    description: str  # The hardware, or the cause of its absence.
    cure: str = ""


class DeviceDescription(NamedTuple):
    name: str
    hardware: str
    driver: str
    aspects: frozenset[str]


def survey() -> list[Availability]:
    """Opens every device that it can."""
    found = []
    for kind in kinds():
        try:
            found += [_availability(name) for name in registry.names_of(kind)]
        except DeviceUnavailable as error:
            found.append(Availability(kind, False, error.cause, error.cure))
    return found


def _availability(name: str) -> Availability:
    try:
        return Availability(name, True, registry.load(name).traits.hardware)
    except DeviceUnavailable as error:
        return Availability(name, False, error.cause, error.cure)


def expand(name: str) -> list[str]:
    kind, _, option = name.partition(":")
    return registry.names_of(kind) if option == "all" else [name]


def describe(name: str) -> DeviceDescription:
    """The aspects include those of the prototypes that have been imported so far."""
    backend = registry.load(name)
    aspects = frozenset(filter(platforms.device_for(backend).has, known_aspects()))
    return DeviceDescription(name, backend.traits.hardware, backend.traits.driver, aspects)


def known_aspects() -> frozenset[str]:
    list(catalog.load_builtins())
    return frozenset(map(str, aspect))


def known_extensions() -> frozenset[str]:
    return frozenset((*catalog.builtin_extensions(), *catalog.declared))


def is_declared(extension: str) -> bool:
    """Whether a module that has been imported has made an `Extension` of this name."""
    return extension in catalog.declared


def builtin_sources(extension: str) -> list[Path]:
    """The files of a built-in extension, or none if there is no such. It is not imported."""
    spec = find_spec(f"syclref.ext.{extension}") if extension in catalog.builtin_extensions() else None
    if spec is None or spec.origin is None:
        return []
    origin = Path(spec.origin)
    return sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]


def preload(name: str) -> None:
    """Import what a first launch on the device would. It opens no driver, so the process may fork afterwards."""
    getattr(registry.module_for(name), "preload", lambda: None)()
    for module in ("api.usm", "api.local_accessors", "api.accessors", "api.building", "extension"):
        import_module(f"syclref.{module}")
    dir(import_module("syclref"))
    _parse_library()


@cache
def _parse_library() -> None:
    """Nearly every kernel inlines code from these modules, and each process that is forked would parse them again."""
    for function in (entry.over_range, items.item.get_id, ranges.linear, arrays.Array.locate, operators.as_number):
        definition_of(function)


_settle = public(scheduler.settle)


@contextmanager
def session(name: str) -> Iterator[None]:
    """Make a device the default. On leaving, wait for every command, and raise a fault that nobody waited for."""
    registry.chosen.append(name)
    try:
        yield
    except BaseException as error:
        try:
            _settle()
        except Exception as fault:
            error.add_note(f"A command also failed, which may be the cause: {fault}")
        raise
    else:
        _settle()
    finally:
        registry.chosen.pop()


def poisoned() -> bool:
    """Whether this process can no longer use one of its devices."""
    return any(backend.poisoned for backend in platforms.wrapped)
