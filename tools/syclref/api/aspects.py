"""The optional features that a device may have."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from syclref.api.catalog import Scope, load_until
from syclref.api.tracebacks import ill_formed

__tracebackhide__ = True

# Whether a device has each aspect that an extension adds.
extension_tests: dict[str, Callable[[Any], bool]] = {}


class _Aspects(Scope):
    def __iter__(cls) -> Iterator[aspect]:
        return iter([member for member in vars(cls).values() if isinstance(member, aspect)])


class aspect(str, metaclass=_Aspects):
    """An enumeration that extensions add to."""

    cpu: ClassVar[aspect]
    gpu: ClassVar[aspect]
    accelerator: ClassVar[aspect]
    custom: ClassVar[aspect]
    emulated: ClassVar[aspect]
    host_debuggable: ClassVar[aspect]
    fp16: ClassVar[aspect]
    fp64: ClassVar[aspect]
    atomic64: ClassVar[aspect]
    image: ClassVar[aspect]
    online_compiler: ClassVar[aspect]
    online_linker: ClassVar[aspect]
    queue_profiling: ClassVar[aspect]
    usm_device_allocations: ClassVar[aspect]
    usm_host_allocations: ClassVar[aspect]
    usm_atomic_host_allocations: ClassVar[aspect]
    usm_shared_allocations: ClassVar[aspect]
    usm_atomic_shared_allocations: ClassVar[aspect]
    usm_system_allocations: ClassVar[aspect]

    @property
    def name(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"aspect.{self}"


for _name in aspect.__annotations__:
    setattr(aspect, _name, aspect(_name))

# The API provides these itself, whatever the device.
UNIVERSAL = frozenset({"online_compiler", "online_linker", "queue_profiling"})


def as_aspect(name: object) -> aspect:
    """A misspelt name is an error, never an aspect that no device has."""
    if isinstance(name, str) and load_until(lambda: isinstance(vars(aspect).get(name), aspect), name):
        return aspect(name)
    raise ill_formed(f"{name!r} is not an aspect")
