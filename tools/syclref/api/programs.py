"""Compiles kernels for a device, once, and knows whether the device can run them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from math import prod
from typing import Any

from syclref.api.attributes import KernelAttributes
from syclref.api.platforms import device
from syclref.compiler.cache import KernelCache
from syclref.devices.base import Executable, Traits
from syclref.errors import compile_error
from syclref.ir.nodes import Kernel, Memory
from syclref.ir.types import Launch, LaunchKind, address_space
from syclref.lang import entry

__tracebackhide__ = True

ENTRIES: dict[LaunchKind, Callable[..., None]] = {
    LaunchKind.single_task: entry.single_task,
    LaunchKind.range: entry.over_range,
    LaunchKind.nd_range: entry.over_nd_range,
}


class Program:
    """A kernel that has passed the front end. The device builds it when it is first launched or queried."""

    def __init__(self, target: device, kernel: Kernel) -> None:
        self.target = target
        self.name = kernel.name
        self.aspects = dict(kernel.aspects)
        self.static_local_bytes = kernel.static_local_bytes
        memories = [parameter for parameter in kernel.parameters if isinstance(parameter, Memory)]
        self.local_memories = [memory for memory in memories if memory.space is address_space.local_space]
        self.global_memories = [memory for memory in memories if memory.space is address_space.global_space]
        self.global_slots = [memory.slot or 0 for memory in self.global_memories]
        self.accessor_slots: list[int] | None = None  # among what it captures, once a launch has looked
        self.vetted: set[tuple[Any, ...]] = set()  # The launches that have passed every check.
        self._kernel = kernel

    @cached_property
    def executable(self) -> Executable:
        return self.target._backend.build(self._kernel)

    def obstacle(self, attributes: KernelAttributes) -> str | None:
        """Why the device cannot run it, if it cannot."""
        target, traits = self.target, self.target._backend.traits
        for name, site in self.aspects.items():
            if attributes.aspects is not None and name not in attributes.aspects:
                raise compile_error(f"this needs aspect.{name}, which the kernel's device_has does not list", site)
            if not target.has(name):
                return f"{site}: this needs aspect.{name}, which {target!r} lacks\n{site.quote()}"
        for name in sorted(attributes.needs.union(attributes.aspects or ())):
            if not target.has(name):
                return f"kernel '{self.name}' needs aspect.{name}, which {target!r} lacks"
        if (size := attributes.sub_group_size) is not None and size not in traits.sub_group_sizes:
            return f"kernel '{self.name}' needs sub-groups of {size}; {target!r} has {list(traits.sub_group_sizes)}"
        if attributes.work_group_size is not None and (excess := exceeded_limit(attributes.work_group_size, traits)):
            return f"kernel '{self.name}' has a reqd_work_group_size that {target!r} cannot run: {excess}"
        return None


def exceeded_limit(local_range: tuple[int, ...], traits: Traits) -> str | None:
    if prod(local_range) > traits.max_work_group_size:
        return f"a work-group of {prod(local_range)} exceeds max_work_group_size, {traits.max_work_group_size}"
    limits = traits.max_work_item_sizes[-len(local_range) :]
    if any(size > limit for size, limit in zip(local_range, limits, strict=True)):
        return f"a work-group of {local_range} exceeds max_work_item_sizes, {limits}"
    return None


def launch_for(kind: LaunchKind, dimensions: int, attributes: KernelAttributes, traits: Traits | None = None) -> Launch:
    """Only an nd_range has work-groups for a required size to apply to."""
    required = attributes.work_group_size if kind is LaunchKind.nd_range else None
    launch = Launch(
        kind,
        dimensions,
        work_group_size=required,
        sub_group_size=attributes.sub_group_size,
        attributes=attributes.names,
    )
    if traits is None:
        return launch
    return launch._replace(
        max_work_group_size=traits.max_work_group_size, min_sub_group_size=min(traits.sub_group_sizes)
    )


@lru_cache(maxsize=256)
def programs_for(
    target: device, kind: LaunchKind, dimensions: int, attributes: KernelAttributes
) -> KernelCache[Program]:
    launch = launch_for(kind, dimensions, attributes, target._backend.traits)
    return KernelCache(ENTRIES[kind], launch, partial(Program, target))


forget_all = programs_for.cache_clear
