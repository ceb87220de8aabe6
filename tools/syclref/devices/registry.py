"""Finds devices by name. Each module of this package that defines `open_device` is a kind of device."""

from __future__ import annotations

import os
from importlib import import_module
from types import ModuleType

from syclref.devices.base import Device
from syclref.errors import DeviceUnavailable

__tracebackhide__ = True

DEFAULT = "reference"

opened: dict[str, Device] = {}
chosen: list[str] = []  # The innermost session's device is last.


def requested_name() -> str | None:
    """The device that the runner or the environment asks for."""
    return chosen[-1] if chosen else os.environ.get("SYCLREF_DEVICE", "").strip() or None


def _module_of(kind: str) -> ModuleType | None:
    name = f"{__package__}.{kind}"
    try:
        module = import_module(name) if kind.isidentifier() else None
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return None
    return module if hasattr(module, "open_device") and hasattr(module, "device_names") else None


def kinds() -> list[str]:
    """The default comes first."""
    from pkgutil import iter_modules

    found = [module.name for module in iter_modules([__file__.rpartition(os.sep)[0]]) if _module_of(module.name)]
    return sorted(found, key=lambda kind: kind != DEFAULT)


def module_for(name: str) -> ModuleType:
    kind = name.partition(":")[0]
    if module := _module_of(kind):
        return module
    raise DeviceUnavailable(f"There is no kind of device named '{kind}'", f"Name one of: {', '.join(kinds())}.")


def names_of(kind: str) -> list[str]:
    return list(module_for(kind).device_names())


def load(name: str) -> Device:
    """Two names for one device give the same object."""
    if name not in opened:
        device = module_for(name).open_device(name.partition(":")[2] or None)
        opened[name] = opened.setdefault(device.name, device)
    return opened[name]
