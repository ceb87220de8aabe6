"""Turns a kernel and a range into a command, with the checks that SYCL makes synchronously."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from math import prod
from typing import TYPE_CHECKING, Any

from syclref.api import signatures
from syclref.api.attributes import NONE, KernelAttributes, attributes_of, extension_checks
from syclref.api.ordering import Command
from syclref.api.platforms import context
from syclref.api.programs import ENTRIES, Program, exceeded_limit, launch_for, programs_for
from syclref.api.tracebacks import ill_formed
from syclref.devices.base import Allocation, Invocation, Principal, Traits
from syclref.errors import Fault, errc, exception, undefined_behavior
from syclref.ir.types import Launch, LaunchKind
from syclref.lang.arrays import Array
from syclref.lang.ranges import indices_of, nd_range

if TYPE_CHECKING:
    from syclref.api.handlers import handler

__tracebackhide__ = True

Sizes = tuple[int, ...]
IndexSpace = tuple[LaunchKind, Sizes, Sizes | None]  # with the global and the local range


def sizes_of(given: Any, what: str = "a range") -> Sizes:
    if type(given) is int and 0 <= given < 2**63:
        return (given,)
    try:
        sizes = indices_of(given)
    except TypeError:
        raise ill_formed(f"{what} is an int, a tuple of ints or a sycl.range, not {given!r}") from None
    if not 1 <= len(sizes) <= 3:
        raise ill_formed(f"{what} has 1, 2 or 3 dimensions, not {len(sizes)}")
    if min(sizes) < 0 or prod(sizes) >= 2**63:
        raise exception(errc.invalid, f"{what} of {sizes} is negative or too large")
    return sizes


def shape_of(arguments: Sequence[Any]) -> Sizes:
    """From `[dimensions], range`."""
    *dimensions, extents = arguments
    shape = sizes_of(extents)
    if dimensions not in ([], [len(shape)]):
        raise ill_formed(f"the range has {len(shape)} dimension(s), not {', '.join(map(str, dimensions))}")
    return shape


def index_space(given: Any) -> IndexSpace:
    if isinstance(given, nd_range):
        return _divided_space(given.global_range.values, given.local_range.values)
    return LaunchKind.range, sizes_of(given), None


@lru_cache(maxsize=256)
def _divided_space(global_range: Sizes, local_range: Sizes) -> IndexSpace:
    for whole, part in zip(sizes_of(global_range), local_range, strict=True):
        if (part < 1 or whole % part) and 0 not in global_range:
            raise exception(
                errc.nd_range, f"the local range {local_range} does not divide the global range {global_range}"
            )
    return LaunchKind.nd_range, global_range, local_range


def unlaunched(kernel: Any, traits: Traits | None = None, constants: Any = None) -> tuple[Any, tuple[Any, ...], Launch]:
    """The entry, its arguments and the launch with which to compile a kernel, for a device's limits or for any."""
    kind, dimensions, reducers, attributes = signatures.required_form(kernel)
    arguments = signatures.arguments_for(kernel, kind, reducers, constants)
    return ENTRIES[kind], arguments, launch_for(kind, dimensions, attributes, traits)


class KernelLaunch:
    """An action for the scheduler."""

    __slots__ = ("arguments", "captured", "faults", "global_range", "kind", "local_range", "principal", "program")

    def __init__(
        self,
        group: handler,
        kernel: Any,
        space: IndexSpace,
        reducers: tuple[Any, ...] = (),
        given: KernelAttributes = NONE,
        principal: Principal | None = None,
    ) -> None:
        self.principal = principal
        self.kind, self.global_range, self.local_range = kind, global_range, _ = space
        self.arguments = signatures.arguments_for(kernel, kind, reducers, group._constants)
        attributes = attributes_of(kernel) if given is NONE else attributes_of(kernel) | given
        if attributes.checks or extension_checks:
            for check in (*extension_checks, *attributes.checks):
                check(group._queue._device, global_range, self.local_range)
            attributes = attributes._replace(checks=NONE.checks)
        programs = programs_for(group._queue._device, kind, len(global_range), attributes)
        self.program, self.captured = program, captured = programs.lookup(self.arguments, group._site)
        dynamic = _dynamic_local_bytes(group, program, captured) if program.local_memories or group._locals else 0
        if (self.local_range, dynamic) not in program.vetted:
            self._vet(kernel, attributes, dynamic)
            program.vetted.add((self.local_range, dynamic))
            signatures.launched[signatures.function_of(kernel)[0].__code__] = signatures.Form(kind, len(global_range))
        if reducers or given is not NONE:
            form = signatures.Form(kind, len(global_range), tuple(each.outline() for each in reducers), given)
            signatures.launched[signatures.function_of(kernel)[0]] = form
        self.faults: tuple[tuple[Allocation, undefined_behavior], ...] = ()
        own_context = group._queue._context
        for slot in program.global_slots:
            allocation = captured[slot]
            is_own_usm = allocation.owner is own_context and allocation.freed_at is None
            if not is_own_usm and allocation not in group._accessed:
                self._note_misuse(group, slot)
        if group._accessed:
            self._check_accessors(group)

    def _check_accessors(self, group: handler) -> None:
        """That the command group has some accessor to a buffer does not let a kernel use another."""
        program, captured = self.program, self.captured
        if program.accessor_slots is None:
            program.accessor_slots = [slot for slot, each in enumerate(captured) if _is_accessor(each)]
        for slot in program.accessor_slots:
            if captured[slot]._identity not in group._accessed:
                for memory in program.global_memories:
                    if memory.value(captured) is captured[slot].storage:
                        raise not_bound(f"'{memory.name}'")

    def _note_misuse(self, group: handler, slot: int) -> None:
        memory = self.program.global_memories[self.program.global_slots.index(slot)]
        name = self.principal.variable if self.principal else memory.name
        if fault := misuse(group, self.captured[slot], f"'{name}'"):
            self.faults += ((self.captured[slot], fault),)

    def _vet(self, kernel: Any, attributes: KernelAttributes, dynamic: int) -> None:
        program, local_range = self.program, self.local_range
        traits = program.target._backend.traits
        self._check_annotation(kernel)
        if obstacle := program.obstacle(attributes):
            raise exception(errc.kernel_not_supported, obstacle)
        if local_range is None and program.local_memories:
            message = f"the local_accessor '{program.local_memories[0].name}' needs a launch over an nd_range"
            raise exception(errc.kernel_argument, message)
        if local_range is not None:
            if attributes.work_group_size not in (None, local_range):
                message = f"the local range is {local_range}, but the kernel requires {attributes.work_group_size}"
                raise exception(errc.nd_range, message)
            if excess := exceeded_limit(local_range, traits):
                raise exception(errc.nd_range, excess)
        # A driver may refuse to build a kernel whose static memory is too large, so ask it only if that fits.
        static = program.static_local_bytes
        if static <= traits.local_mem_size:
            static = program.executable.traits.local_static_mem_used
        if static + dynamic > traits.local_mem_size:
            raise exception(
                errc.memory_allocation,
                f"kernel '{program.name}' needs {static} bytes of static local memory and {dynamic} bytes for local "
                f"accessors, but local_mem_size is {traits.local_mem_size}",
            )
        if local_range is not None and prod(local_range) > (limit := program.executable.traits.work_group_size):
            message = f"a work-group of {prod(local_range)} exceeds this kernel's work_group_size, {limit}"
            raise exception(errc.nd_range, message)

    def _check_annotation(self, kernel: Any) -> None:
        form, dimensions = signatures.annotated_form(kernel), len(self.global_range)
        if form is None or form.kind is LaunchKind.single_task:
            return
        if form.kind is not self.kind or form.dimensions not in (0, dimensions):
            expected = f"{form.kind}[{form.dimensions}]" if form.dimensions else form.kind
            raise ill_formed(
                f"the parameters of kernel '{self.program.name}' are for a launch as {expected}, "
                f"not as {self.kind}[{dimensions}]"
            )

    def keep_captures(self) -> None:
        """The command cannot start yet, and CPython would read the kernel's variables only when it does."""
        if self.program.target._backend.runs_python:
            from syclref.devices.python.snapshot import snapshot

            self.arguments = snapshot(self.arguments)

    def __call__(self, command: Command) -> None:
        if 0 in self.global_range:
            return
        if self.faults:
            self._run_suspect(command)
        else:
            self._run(command)

    def _run_suspect(self, command: Command) -> None:
        """To capture freed memory is no fault, so a checking device runs the kernel to see whether it is touched."""
        backend, first = self.program.target._backend, self.faults[0][1]
        if not backend.checks or any(each.owner._device._backend is not backend for each, _ in self.faults):
            raise first
        foreign = [each for each, _ in self.faults if each.freed_at is None]
        if backend.traps_misuse:
            self._run(command, foreign)
            return
        if foreign:
            raise first
        try:
            self._run(command)
        except undefined_behavior:
            raise first from None
        for allocation, fault in self.faults:
            if use := backend.use_by(command, allocation, range(allocation.count)):
                raise undefined_behavior(fault.kind, f"{fault.message.splitlines()[0]}: {use}")

    def _run(self, command: Command, foreign: Sequence[Allocation] = ()) -> None:
        program = self.program
        in_python = partial(ENTRIES[self.kind], *self.arguments) if program.target._backend.runs_python else None
        ranges = self.global_range, self.local_range
        program.executable.run(Invocation(command, self.captured, *ranges, in_python, self.principal, foreign))


def _dynamic_local_bytes(group: handler, program: Program, captured: Sequence[Any]) -> int:
    for memory in program.local_memories:
        if memory.value(captured).count and memory.value(captured) not in group._locals:
            raise exception(errc.kernel_argument, f"the local_accessor '{memory.name}' is another command group's")
    return sum(storage.nbytes for storage in group._locals)


def _is_accessor(candidate: object) -> bool:
    return isinstance(candidate, Array) and "_identity" in vars(candidate)


def not_bound(name: str) -> exception:
    message = f"the accessor {name} is not bound to this command group: give it the handler, or call require"
    return exception(errc.kernel_argument, message)


def misuse(group: handler, allocation: Any, name: str) -> undefined_behavior | None:
    """The fault, if any, in a command's use of some memory. An accessor that is not the command group's is refused."""
    if not isinstance(allocation.owner, context):
        if allocation in group._accessed:
            return None
        raise not_bound(name)
    if allocation.freed_at is not None:
        message = f"{name} is used after its free at {allocation.freed_at}"
    elif allocation.owner is not group._queue._context:
        message = f"{name} was allocated at {allocation.site} in another context than this queue's"
    else:
        return None
    return undefined_behavior(Fault.invalid_access, f"{message}\n{group._site.quote()}")
