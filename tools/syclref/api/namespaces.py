"""The namespaces under `sycl.ext` and `sycl.khr`. They are modules, so that `from ... import` works on them."""

from __future__ import annotations

import sys
from functools import partial
from types import ModuleType
from typing import Any

from syclref.api.catalog import load_until, missing
from syclref.api.tracebacks import ill_formed, public

__tracebackhide__ = True

ROOT = "syclref"


@public
def look_up(module: ModuleType, name: str) -> Any:
    """A name that the namespace lacks may come from a built-in extension of its vendor that is not loaded yet."""
    path = module.__name__.split(".")[1:]
    vendor = path[:1] if path[0] == "khr" else [*path, name][:2]
    if name[0] != "_" and load_until(lambda: name in vars(module), name, "_".join(["sycl", *vendor, ""])):
        return vars(module)[name]
    raise missing(".".join(["sycl", *path]), name)


def create(parent: Any, name: str) -> ModuleType:
    module = sys.modules[f"{parent.__name__}.{name}"] = ModuleType(f"{parent.__name__}.{name}")
    vars(module).update(__path__=[], __getattr__=partial(look_up, module))
    setattr(parent, name, module)
    return module


def find(path: str) -> Any:
    """The namespace or class at a dotted path below `sycl`. Missing namespaces are made."""
    found: Any = sys.modules[ROOT]
    for name in filter(None, path.split(".")):
        if defines(found, name):
            found = getattr(found, name)
        elif isinstance(found, ModuleType) and name.isidentifier():
            found = create(found, name)
        else:
            raise ill_formed(f"sycl.{path} cannot be a namespace")
    return found


def defines(owner: Any, name: str) -> bool:
    """Unlike `hasattr`, it loads no extension."""
    if isinstance(owner, type):
        return any(name in vars(base) for base in owner.__mro__[:-1])
    return name in vars(owner) or (owner.__name__ == ROOT and not name.isupper() and name in dir(owner))
