"""The host side of a reduction: `reduction`, `span`, and the steps that a launch with reductions takes."""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from math import prod
from typing import Any, NamedTuple, cast

import numpy as np

from syclref.api import scheduler, signatures, transfers
from syclref.api.accessors import accessor
from syclref.api.attributes import KernelAttributes, attributes_of
from syclref.api.buffers import buffer
from syclref.api.elements import BYTE, bytes_of, is_type
from syclref.api.handlers import handler
from syclref.api.launches import IndexSpace, KernelLaunch
from syclref.api.ordering import Command
from syclref.api.properties import property, split_properties
from syclref.api.reducers import FAN_IN, Table, fold_reduction, reducer
from syclref.api.tracebacks import ill_formed, public
from syclref.api.usm import allocation_of
from syclref.devices.base import Allocation, AllocationKind, Device, Principal, Span
from syclref.errors import Fault, errc, exception, failed_check, undefined_behavior
from syclref.ir.types import AtomicOperation, DType, LaunchKind
from syclref.lang import functional
from syclref.lang.arrays import Array

__tracebackhide__ = True

_ATOMIC: dict[str | None, AtomicOperation] = {
    "plus": AtomicOperation.add,
    "minimum": AtomicOperation.min,
    "maximum": AtomicOperation.max,
    "bit_and": AtomicOperation.bit_and,
    "bit_or": AtomicOperation.bit_or,
    "bit_xor": AtomicOperation.bit_xor,
}


class span:
    """`span([T, extent], pointer, [count])`: consecutive elements of USM, each of them a reduction variable."""

    @public
    def __init__(self, *arguments: Any) -> None:
        pointers = [each for each in arguments if allocation_of(each) is not None]
        counts = {each for each in arguments if allocation_of(each) is None and not is_type(each)}
        if len(pointers) != 1 or len(counts) > 1:
            raise ill_formed("a span takes a USM array or pointer, and a count")
        self._elements = _elements_at(pointers[0], counts.pop() if counts else None)

    def size(self) -> int:
        return len(self._elements)

    __len__ = size


def _elements_at(pointer: Any, count: int | None) -> Array:
    allocation, start = allocation_of(pointer), getattr(pointer, "position", 0)
    assert allocation is not None
    count = allocation.count - start if count is None else count
    if start < 0 or count < 1 or start + count > allocation.count:
        raise exception(errc.invalid, f"{count} element(s) from element {start} do not lie in the {allocation.count}")
    return Array(allocation, (count,), start or None)


class Reduction(NamedTuple):
    variables: Array
    is_span: bool
    combiner: Any
    identity: Any
    starts_at_identity: bool

    @builtins.property
    def elements(self) -> range:
        start = self.variables.offset or 0
        return range(start, start + len(self.variables))

    @builtins.property
    def operation(self) -> str | None:
        return self.combiner.name if isinstance(self.combiner, functional.FunctionObject) else None


@public
def reduction(
    variable: Any, *arguments: Any, identity: Any = None, combiner: Any = None, properties: Any = (), **switches: bool
) -> Reduction:
    """`reduction(pointer | span | buffer, handler, [identity], combiner, [properties])`"""
    rest, given = split_properties("reduction", arguments, properties, **switches)
    rest += [] if combiner is None else [combiner]
    variables: Array
    if isinstance(variable, buffer):
        if not rest or not isinstance(rest[0], handler):
            raise ill_formed("the reduction of a buffer takes the handler next")
        if variable.size() != 1:
            raise exception(errc.invalid, f"the buffer of a reduction holds one element, not {variable.size()}")
        variables = accessor(variable, rest.pop(0)).flattened()
    elif isinstance(variable, span):
        variables = variable._elements
    elif allocation_of(variable) is not None:
        variables = _elements_at(variable, 1)
    else:
        raise ill_formed(f"a reduction variable is USM, a span or a buffer, not {type(variable).__name__}")
    if not 1 <= len(rest) <= 2 or not callable(rest[-1]):
        raise ill_formed("a reduction takes its variable, perhaps an identity, and an operation such as sycl.plus")
    combiner, dtype = functional.operation_of(rest[-1]), variables.dtype
    identity = rest[0] if len(rest) == 2 else identity
    if identity is None and functional.has_known_identity(combiner, dtype):
        identity = functional.known_identity(combiner, dtype)
    starts_at_identity = property.reduction.initialize_to_identity in given
    if starts_at_identity and identity is None:
        raise exception(errc.invalid, "initialize_to_identity needs an identity, and this operation has no known one")
    if identity is not None and dtype.kind != "V":
        identity = dtype.type(identity)
    return Reduction(variables, isinstance(variable, span), combiner, identity, starts_at_identity)


def _usable_aspects(group: handler, attributes: KernelAttributes) -> set[str]:
    """Those that a reducer may add to a kernel: the device has them, and the kernel's device_has allows them."""
    present = {name for name in ("fp64", "atomic64") if group._queue._device.has(name)}
    return present if attributes.aspects is None else present.intersection(attributes.aspects)


def _sums_in_64_bits(backend: Device, aspects: set[str], dtype: DType) -> bool:
    """A checking device does, to see an integer's overflow and to keep a long sum of floats accurate."""
    is_possible = dtype.kind == "i" or (dtype.kind == "f" and "fp64" in aspects)
    return backend.checks and is_possible and "atomic64" in aspects


def _atomic_operation(backend: Device, aspects: set[str], given: Reduction) -> AtomicOperation | None:
    """Atomics add floats in a fixed order only on a checking device. Elsewhere they spare a span a huge table."""
    dtype = given.variables.dtype
    if dtype.itemsize != 4 and not (dtype.itemsize == 8 and "atomic64" in aspects):
        return None
    operation = _ATOMIC.get(given.operation)
    if dtype.kind == "f" and operation is AtomicOperation.add:
        return operation if given.is_span or _sums_in_64_bits(backend, aspects, dtype) else None
    return operation if dtype.kind in "iu" else None


def _fill(backend: Device, memory: Allocation, pattern: bytes, command: Command) -> None:
    backend.fill(command, Span(memory, 0, memory.nbytes), pattern)


class _Plan:
    """The reducer for one reduction, and the steps before and after the user's kernel."""

    def __init__(self, group: handler, given: Reduction, work_items: int, aspects: set[str]) -> None:
        self.group, self.given = group, given
        backend, dtype, columns = group._queue._device._backend, given.variables.dtype, len(given.variables)
        atomically = _atomic_operation(backend, aspects, given)
        self.rows = 1 if atomically else max(work_items, 1)
        is_split = False
        if atomically is AtomicOperation.add and _sums_in_64_bits(backend, aspects, dtype):
            is_split, dtype = dtype == np.int64, np.dtype(f"{dtype.kind}8")
        partials = self._scratch(dtype, (self.rows + is_split) * columns)
        filled = self._scratch(BYTE, self.rows * columns)
        self.table = Table(partials, filled, given.combiner, atomically, columns, given.variables.dtype, is_split)
        self.reducer = reducer(self.table, given.operation, given.identity, given.is_span, None)
        self.before: list[scheduler.Action] = [partial(_fill, backend, filled, bytes([bool(atomically)]))]
        if atomically:
            start = functional.known_identity(given.combiner, dtype)
            self.before.append(partial(_fill, backend, partials, bytes_of(start, dtype)))

    def _scratch(self, dtype: DType, count: int) -> Allocation:
        owner = self.group._queue._context
        with scheduler.lock:
            made = owner._device._backend.allocate(dtype, (count,), AllocationKind.device, self.group._site)
        made.owner = owner
        return made

    def after(self, principal: Principal) -> Iterator[scheduler.Action]:
        variables, stride = self.given.variables, 1
        if self.given.starts_at_identity:
            plain = Array(variables.storage, variables.shape, variables.offset)
            yield transfers.fill(self.group, (plain, self.given.identity), None)
        while stride == 1 or stride < self.rows:
            space = LaunchKind.range, (-(-self.rows // (stride * FAN_IN)), len(variables)), None
            fold = fold_reduction(self.table, variables, self.rows, stride)
            yield KernelLaunch(self.group, fold, space, principal=principal)
            stride *= FAN_IN


def _checks_of_variables(
    group: handler, launch: KernelLaunch, reductions: Sequence[Reduction]
) -> Iterator[scheduler.Action]:
    """A variable belongs to its one reducer until the kernel ends."""
    backend = group._queue._device._backend
    memories = [each.variables.storage for each in reductions]
    memories += [memory.value(launch.captured) for memory in launch.program.global_memories]
    for position, each in enumerate(reductions):
        if backend.checks and sum(memory is each.variables.storage for memory in memories) > 1:
            yield partial(_check_variable, backend, each, reductions[:position])


def _check_variable(backend: Device, given: Reduction, others: Sequence[Reduction], command: Command) -> None:
    allocation, elements = cast(Allocation, given.variables.storage), given.elements
    for other in others:
        overlaps = max(elements.start, other.elements.start) < min(elements.stop, other.elements.stop)
        if overlaps and other.variables.storage is allocation:
            raise failed_check(Fault.precondition, "two reductions have the same variable", command.site)
    if use := backend.use_by(command, allocation, elements):
        raise undefined_behavior(Fault.precondition, f"a reduction's variable is accessed directly: {use}")


def reducing_steps(
    group: handler, kernel: Any, space: IndexSpace, reductions: Sequence[Any], attributes: KernelAttributes
) -> list[scheduler.Action]:
    for each in reductions:
        if not isinstance(each, Reduction) or space[0] is LaunchKind.single_task:
            advice = "; a kernel captures its data" if isinstance(each, (Array, np.ndarray)) or callable(each) else ""
            raise ill_formed(f"a {type(each).__name__} cannot come before the kernel of this launch{advice}")
    aspects = _usable_aspects(group, attributes_of(kernel) | attributes)
    plans = [_Plan(group, each, prod(space[1]), aspects) for each in reductions]
    launch = KernelLaunch(group, kernel, space, tuple(plan.reducer for plan in plans), attributes)
    names = chain(signatures.free_parameters(kernel)[1:], repeat("the reduction's variable"))
    return [
        *(step for plan in plans for step in plan.before),
        launch,
        *_checks_of_variables(group, launch, reductions),
        *(step for plan in plans for step in plan.after(Principal(launch.program.name, next(names)))),
    ]
