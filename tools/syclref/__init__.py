"""A reference SYCL runtime. `__init__.pyi` lists its names, and each is imported when it is first used."""

import re
from functools import cache
from importlib import import_module
from typing import Any

__tracebackhide__ = True


@cache
def _exports() -> list[tuple[str, str]]:
    with open(f"{__file__}i", encoding="utf-8") as stub:  # noqa: PTH123
        return re.findall(r"^from (\S+) import (\w+|\*)", stub.read(), re.MULTILINE)


def _names_in(module: str, name: str) -> list[str]:
    return import_module(module).__all__ if name == "*" else [name]


def _find(name: str) -> Any:
    for module, exported in _exports():
        if exported == name:
            return import_module(f"{module}.{name}") if module == __name__ else getattr(import_module(module), name)
    if not name.startswith("_"):
        for module, exported in _exports():
            if exported == "*" and name in _names_in(module, exported):
                return getattr(import_module(module), name)
    return import_module("syclref.api.catalog").find_in_root(name)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    try:
        globals()[name] = found = _find(name)
    except AttributeError as error:
        error.__traceback__ = None
        raise
    return found


def __dir__() -> list[str]:
    return sorted(name for export in _exports() for name in _names_in(*export))
