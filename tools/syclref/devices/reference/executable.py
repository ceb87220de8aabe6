"""A kernel on this device: what it has been compiled to so far, and how a launch finds that."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from operator import attrgetter, call
from typing import Any

from syclref.devices.base import Executable, Invocation, KernelTraits
from syclref.devices.reference.allocation import LARGE
from syclref.devices.reference.copies import allow_partial_copies
from syclref.devices.reference.launch import run_launch
from syclref.devices.reference.plan import GLOBAL, LOCAL, PRIVATE, Plan
from syclref.devices.reference.profiles import Profile
from syclref.devices.reference.program import Program
from syclref.devices.reference.setups import Setup
from syclref.devices.reference.traps import with_traps_on
from syclref.errors import errc, exception
from syclref.ir.nodes import Kernel, Memory

__tracebackhide__ = True

type Numbers = tuple[int, ...]

PRIVATE_MEMORY_LIMIT = 1 << 20
_MOST_SETUPS = 64
# What a setup depends on. Local memory is made anew for each launch.
_IDENTITY = {GLOBAL: attrgetter("serial", "freed_at"), LOCAL: attrgetter("shape")}


class ReferenceExecutable(Executable):
    def __init__(self, kernel: Kernel, profile: Profile) -> None:
        allow_partial_copies(kernel)
        self._kernel, self._profile = kernel, profile
        memories = [parameter for parameter in kernel.parameters if isinstance(parameter, Memory)]
        self._slots = [memory.slot or 0 for memory in memories]
        self._globals = [number for number, memory in enumerate(memories) if memory.space is GLOBAL]
        self._identities = [_IDENTITY[memory.space] for memory in memories]
        self._programs: dict[tuple[Numbers, Numbers, Numbers], Program] = {}
        self._setups: dict[Hashable, Setup] = {}
        private = [memory for memory in kernel.static_memory if memory.space is PRIVATE]
        self._private_bytes = sum(memory.nbytes for memory in private)
        if self._private_bytes > PRIVATE_MEMORY_LIMIT:
            largest = max(private, key=attrgetter("nbytes"))
            raise exception(
                errc.memory_allocation,
                f"kernel '{kernel.name}' needs {self._private_bytes:,} bytes of private memory, {largest.nbytes:,} of "
                f"them for {largest.name}, but a work-item has {PRIVATE_MEMORY_LIMIT:,}. Use global memory instead",
            )

    @cached_property
    def traits(self) -> KernelTraits:
        group, sub_group = self._profile.max_work_group_size, self._profile.sub_group_size_for(self._kernel.launch)
        return KernelTraits(
            work_group_size=group,
            preferred_work_group_size_multiple=min(sub_group, group),
            private_mem_size=self._private_bytes,
            max_num_sub_groups=-(-group // sub_group),
            max_sub_group_size=sub_group,
            local_static_mem_used=self._kernel.static_local_bytes,
        )

    def _program(self, aliases: Numbers, barred: Numbers, large: Numbers) -> Program:
        """The last two are positions among the captured memories."""
        program = self._programs.get((aliases, barred, large))
        if program is None:
            kernel = self._kernel
            if barred:
                kernel = with_traps_on(kernel, {self._slots[number] for number in barred})
            program = self._programs[aliases, barred, large] = Program(Plan(kernel, aliases, self._profile, large))
        return program

    def _set_up(self, invocation: Invocation, storages: list[Any], aliases: Numbers) -> Setup:
        barred = tuple([n for n in self._globals if storages[n].freed_at or storages[n] in invocation.foreign])
        program = self._program(aliases, barred, ())
        if program.plan.is_crowded:
            large = tuple(number for number in self._globals if storages[number].cell_count >= LARGE)
            program = self._program(aliases, barred, large)
        return Setup(program, invocation)

    def run(self, invocation: Invocation) -> None:
        storages = list(map(invocation.captured.__getitem__, self._slots))
        aliases = tuple(map(storages.index, storages))
        key = (
            invocation.global_range,
            invocation.local_range,
            aliases,
            tuple(map(call, self._identities, storages)),
            *map(storages.index, invocation.foreign),
        )
        try:
            if (setup := self._setups.get(key)) is None:
                if len(self._setups) >= _MOST_SETUPS:
                    self._setups.clear()
                setup = self._setups[key] = self._set_up(invocation, storages, aliases)
            run_launch(setup, invocation)
        except MemoryError:
            message = f"the system refused the memory that checking kernel '{self._kernel.name}' needs"
            raise exception(errc.memory_allocation, f"{invocation.command.site}: {message}") from None
