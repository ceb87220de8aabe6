"""The explicit memory operations. Each function checks its arguments and gives an action for the scheduler."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from syclref.api import scheduler
from syclref.api.boxes import Box, exchange
from syclref.api.elements import BYTE, bytes_of, element_type, is_type, same_elements
from syclref.api.handlers import handler
from syclref.api.host_arrays import HostArray
from syclref.api.launches import misuse, not_bound
from syclref.api.ordering import Command
from syclref.api.tracebacks import ill_formed
from syclref.devices.base import Allocation, AllocationKind, Device, Span
from syclref.devices.pages import opaque_type
from syclref.errors import Fault, errc, exception, failed_check
from syclref.ir.types import DType
from syclref.lang.arrays import Array

__tracebackhide__ = True

Run = Span | NDArray[np.uint8]
Writer = Callable[[list[Run], Command], None]


class _Operand(NamedTuple):
    """A source or a destination."""

    role: str
    dtype: DType
    nbytes: int
    runs: list[Run]  # A ranged accessor has one for each row, or none if its rows are to be packed.
    is_accessor: bool = False
    box: Box | None = None


def _length(run: Run) -> int:
    return run.stop - run.start if isinstance(run, Span) else len(run)


def _part(run: Run, start: int, stop: int) -> Run:
    return Span(run.allocation, run.start + start, run.start + stop) if isinstance(run, Span) else run[start:stop]


def _in_memory(role: str, array: Array, is_accessor: bool = False) -> _Operand:
    box = Box.of(array)
    return _Operand(role, array.dtype, box.nbytes, [] if box.is_worth_packing() else [*box.rows()], is_accessor, box)


def _from_position(whole: _Operand, position: int) -> _Operand:
    """What lies ahead of a pointer. One that has left its array has nothing there."""
    (run,) = whole.runs
    start = position * whole.dtype.itemsize
    ahead = _part(run, start if 0 <= start <= whole.nbytes else whole.nbytes, whole.nbytes)
    return whole._replace(nbytes=_length(ahead), runs=[ahead], box=None)


def _operand(group: handler, given: Any, role: str, dtype: DType | None = None) -> _Operand:
    if hasattr(given, "_bind"):
        group.require(given)
        if given._identity not in group._accessed:
            raise not_bound(f"that is the {role}")
        if (role == "destination" and not given._writes) or (role == "source" and not given._reads):
            raise ill_formed(f"the accessor's mode does not let it be the {role}")
        return _in_memory(role, given, is_accessor=True)
    if hasattr(given, "position"):
        return _from_position(_operand(group, given.array, role), given.position)
    if isinstance(given, Array) and isinstance(given.storage, Allocation) and not hasattr(given, "_hold"):
        return _in_memory(role, given)
    if isinstance(given, (bytes, bytearray, memoryview)):
        given = np.frombuffer(given, BYTE)
    elif isinstance(given, HostArray) or (role == "source" and isinstance(given, (list, tuple, np.generic))):
        given = np.asarray(given, dtype if isinstance(given, (list, tuple)) else None)
    if not isinstance(given, np.ndarray) or given.dtype.hasobject:
        raise ill_formed(f"the {role} must be USM, an accessor or a NumPy array, not {type(given).__name__}")
    if role == "destination" and not (given.flags.c_contiguous and given.flags.writeable):
        raise ill_formed("a NumPy array that is copied to must be contiguous and writeable")
    return _Operand(role, given.dtype, given.nbytes, [np.ascontiguousarray(given).reshape(-1).view(BYTE)])


def _size(given: int | None, unit: int, default: int) -> int:
    if given is not None and operator.index(given) < 0:
        raise exception(errc.invalid, f"the size, {given}, is negative")
    return default if given is None else operator.index(given) * unit


def _raise(fault: Exception, command: Command) -> None:
    raise fault


def _checked(group: handler, nbytes: int, action: scheduler.Action, *operands: _Operand) -> scheduler.Action:
    """Undefined behaviour is the command's, and so comes out at the next wait."""
    for operand in operands if nbytes else ():
        run = operand.runs[0] if operand.runs else None
        if isinstance(run, Span) and (fault := misuse(group, run.allocation, f"the {operand.role}")):
            return partial(_raise, fault)
        if nbytes > operand.nbytes:
            message = f"{nbytes} bytes are asked for, but the {operand.role} has {operand.nbytes}"
            return partial(_raise, failed_check(Fault.out_of_bounds, message, group._site))
    return action


def _pieces(targets: list[Run], sources: list[Run], nbytes: int) -> Iterator[tuple[Run, Run]]:
    """Runs of equal lengths."""
    pending = [targets[::-1], sources[::-1]]
    while nbytes:
        target, source = runs = [stack.pop() for stack in pending]
        length = min(nbytes, _length(target), _length(source))
        yield _part(target, 0, length), _part(source, 0, length)
        nbytes -= length
        for stack, run in zip(pending, runs, strict=True):
            if _length(run) > length:
                stack.append(_part(run, length, _length(run)))


def _readable(backend: Device, operand: _Operand, command: Command, *, is_replaced: bool = False) -> list[Run]:
    """A box's elements are packed into one run of new memory."""
    if operand.runs or (box := operand.box) is None:
        return operand.runs
    packed = backend.allocate(operand.dtype, box.shape, AllocationKind.device, command.site)
    if not is_replaced:
        exchange(backend, command, box, packed, into_box=False)
    return [Span(packed, 0, box.nbytes)]


def _write(backend: Device, target: _Operand, nbytes: int, write: Writer, command: Command) -> None:
    if not nbytes:
        return
    write(runs := _readable(backend, target, command, is_replaced=nbytes == target.nbytes), command)
    if target.box is not None and not target.runs:
        exchange(backend, command, target.box, cast(Span, runs[0]).allocation, into_box=True)


def _copy(backend: Device, source: _Operand, nbytes: int, targets: list[Run], command: Command) -> None:
    for into, out_of in _pieces(targets, _readable(backend, source, command), nbytes):
        if not isinstance(into, Span) and not isinstance(out_of, Span):
            backend.finish()
            into[:] = out_of
            continue
        if isinstance(into, Span) and isinstance(out_of, Span) and into.allocation is out_of.allocation:
            overlap = min(into.stop, out_of.stop) - max(into.start, out_of.start)
            if overlap > 0:
                message = f"the source and the destination overlap by {overlap} bytes"
                raise failed_check(Fault.precondition, message, command.site)
        backend.copy(command, into, out_of)


def _overlap(first: Box | None, second: Box | None) -> bool:
    if first is None or second is None or first.allocation is not second.allocation:
        return False
    return bool(np.isin(first.indices(), second.indices()).any())


def _copying(group: handler, target: _Operand, source: _Operand, nbytes: int) -> scheduler.Action:
    backend = group._queue._device._backend
    if not (target.runs and source.runs) and _overlap(target.box, source.box):  # Rows will show the fault.
        target, source = (each._replace(runs=[*cast(Box, each.box).rows()]) for each in (target, source))
    action = partial(_write, backend, target, nbytes, partial(_copy, backend, source, nbytes))
    return _checked(group, nbytes, action, target, source)


def memcpy(group: handler, dest: Any, src: Any, num_bytes: int | None) -> scheduler.Action:
    target = _operand(group, dest, "destination")
    source = _operand(group, src, "source", target.dtype)
    return _copying(group, target, source, _size(num_bytes, 1, source.nbytes))


def _template_call(name: str, arguments: tuple[Any, ...], count: int | None) -> tuple[DType | None, Any, Any, Any]:
    dtype = element_type(arguments[0]) if arguments and is_type(arguments[0]) else None
    rest = [*arguments[dtype is not None :], *([] if count is None else [count])]
    if len(rest) not in (2, 3):
        raise ill_formed(f"{name} takes two operands, and perhaps a count")
    return dtype, rest[0], rest[1], rest[2] if len(rest) == 3 else None


def copy(group: handler, arguments: tuple[Any, ...], count: int | None) -> scheduler.Action:
    dtype, src, dest, count = _template_call("copy", arguments, count)
    target = _operand(group, dest, "destination")
    source = _operand(group, src, "source", target.dtype)
    if source.is_accessor and target.is_accessor:
        if source.nbytes > target.nbytes:
            message = f"the source has {source.nbytes} bytes, but the destination only {target.nbytes}"
            raise exception(errc.invalid, message)
    elif dtype is None and not same_elements(source.dtype, target.dtype):
        raise ill_formed(f"copy cannot turn {source.dtype} into {target.dtype}; memcpy copies bytes")
    whole = target.nbytes if target.is_accessor and not source.is_accessor else source.nbytes
    unit = max(source.dtype.itemsize, target.dtype.itemsize) if dtype is None else dtype.itemsize
    return _copying(group, target, source, _size(count, unit, whole))


def _fill(backend: Device, pattern: bytes, nbytes: int, targets: list[Run], command: Command) -> None:
    for run, _ in _pieces(targets, targets, nbytes):
        if isinstance(run, Span):
            backend.fill(command, run, pattern)
        else:
            backend.finish()
            unit = opaque_type(len(pattern))
            run.view(unit)[:] = np.frombuffer(pattern, unit)[0]


def _filling(group: handler, target: _Operand, pattern: bytes, count: int | None) -> scheduler.Action:
    nbytes = _size(count, len(pattern), target.nbytes - target.nbytes % len(pattern))
    backend = group._queue._device._backend
    return _checked(
        group, nbytes, partial(_write, backend, target, nbytes, partial(_fill, backend, pattern, nbytes)), target
    )


def memset(group: handler, ptr: Any, value: int, num_bytes: int | None) -> scheduler.Action:
    return _filling(group, _operand(group, ptr, "destination"), bytes([operator.index(value) & 0xFF]), num_bytes)


def fill(group: handler, arguments: tuple[Any, ...], count: int | None) -> scheduler.Action:
    """The pattern is converted to the destination's type, unless a type leads the call."""
    dtype, dest, pattern, count = _template_call("fill", arguments, count)
    target = _operand(group, dest, "destination")
    return _filling(group, target, bytes_of(pattern, target.dtype if dtype is None else dtype), count)


def _nothing(command: Command) -> None:
    pass


def hint(group: handler, ptr: Any, num_bytes: int | None) -> scheduler.Action:
    memory = _operand(group, ptr, "memory")
    return _checked(group, _size(num_bytes, 1, memory.nbytes), _nothing, memory)


def update_host(group: handler, source: Any) -> scheduler.Action:
    group.require(source)
    return lambda command: source._contents.update_host()
