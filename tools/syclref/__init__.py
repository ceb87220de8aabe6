"""A reference SYCL runtime.

The imports in `__init__.pyi` are its public names. Type checkers read them there, and each is carried out here when its
name is first used, so that a program pays only for what it needs.
"""

import ast
from importlib import import_module
from typing import Any

__tracebackhide__ = True

with open(f"{__file__}i", encoding="utf-8") as _stub:  # noqa: PTH123
    _IMPORTS = [
        (node.module or "", alias.name)
        for node in ast.parse(_stub.read()).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]

_HOMES = {name: module for module, name in _IMPORTS if name != "*"}
_STARRED = [module for module, name in _IMPORTS if name == "*"]


def _find(name: str) -> Any:
    starred = (module for module in _STARRED if name[0] != "_" and name in import_module(module).__all__)
    home = _HOMES.get(name) or next(starred, None)
    if home is None:
        return import_module("syclref.api.catalog").find_in_root(name)
    module = import_module(home)
    return import_module(f"{home}.{name}") if module.__package__ == home else getattr(module, name)


def __getattr__(name: str) -> Any:
    try:
        globals()[name] = found = _find(name)
    except AttributeError as error:
        error.__traceback__ = None  # With the bare `raise`, this leaves the user's frames alone.
        raise
    return found


def __dir__() -> list[str]:
    return sorted([*_HOMES, *(name for module in _STARRED for name in import_module(module).__all__)])
