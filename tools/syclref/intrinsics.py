"""The few operations on which everything else in the kernel language is written.

The compiler turns a call of one into IR. Its body here is its meaning under CPython.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from itertools import zip_longest
from typing import Any, Protocol

import numpy as np

from syclref.errors import Fault, errc, exception, failed_check
from syclref.ir.math_functions import MATH
from syclref.ir.nodes import Source
from syclref.ir.types import AtomicOperation, DType, Launch, Query, Storage, address_space, memory_order, memory_scope
from syclref.sites import calling_site, source_span

__tracebackhide__ = True


class WorkItem(Protocol):
    """What the `python` device supplies while CPython runs a kernel."""

    launch: Launch
    source: Source
    notes: dict[str, Any]
    loops: list[Any]

    def query(self, which: Query, dimension: int) -> int: ...
    def allocate(self, space: address_space, dtype: DType, shape: tuple[int, ...], key: Hashable) -> Storage: ...
    def memory_number(self, memory: Storage) -> int: ...
    def numbered_memory(self, number: int) -> Storage: ...
    def load(self, memory: Any, index: int, cell: int) -> Any: ...
    def store(self, memory: Any, index: int, value: Any, cell: int) -> None: ...
    def atomic(self, operation: AtomicOperation, memory: Any, index: int, operands: Any, cell: int) -> Any: ...
    def barrier(self, group: memory_scope, values: tuple[Any, ...]) -> tuple[Any, ...]: ...
    def shuffle(self, value: Any, lane: int) -> Any: ...
    def require_uniform(self, group: memory_scope, value: Any, message: str) -> None: ...
    def fail(self, kind: Fault, message: str, values: tuple[Any, ...]) -> None: ...


class _Running(threading.local):
    work_item: WorkItem | None = None


running = _Running()
COMPILE_TIME: set[Callable[..., Any]] = set()
ELEMENT_ACCESSES: set[Callable[..., Any]] = set()
OVERLOADS: dict[Any, Callable[..., Any]] = {}
# By kernel attribute. Each is shown the IR and the captured values of every such kernel, and may raise compile_error.
INSPECTORS: dict[str, Callable[[Any, list[Any]], None]] = {}


def compile_time[Function: Callable[..., Any]](function: Function) -> Function:
    """Have the compiler call this function, which may be any Python, instead of compiling it.

    Its arguments must be constants, and its result must depend on them alone.
    """
    COMPILE_TIME.add(function)
    return function


def overload[Function: Callable[..., Any]](*originals: Any) -> Callable[[Function], Function]:
    """Compile this function wherever a kernel calls one of the originals, which have no Python source."""

    def register(function: Function) -> Function:
        OVERLOADS.update(dict.fromkeys(originals, function))
        return function

    return register


def element_access[Method: Callable[..., Any]](method: Method) -> Method:
    """Promise that an array's `__getitem__` or `__setitem__` is, in the plain case, a `load` or `store` at `locate`.

    That case has an integer for each dimension, scalar elements, and for a store a number and "read_write" access.
    It is most of what a kernel asks of the library, so the compiler does it without reading the method.
    """
    ELEMENT_ACCESSES.add(method)
    return method


def _work_item() -> WorkItem:
    if running.work_item is None:
        raise exception(errc.invalid, f"{calling_site()}: this can be called only in a kernel")
    return running.work_item


def on_device() -> bool:
    """A constant, so the compiler never looks at the host's side of a branch on it."""
    return running.work_item is not None


def constant[Value](value: Value) -> Value:
    """Insist on knowing the value when compiling: captures that it depends on are specialised, loops unrolled."""
    return value


def is_constant(number: Any) -> bool:
    """Whether the compiler already knows the number. Both answers must lead to the same result."""
    return True


def iterate_by_index(sequence: Any) -> Iterator[Any]:
    """As a class's `__iter__`, it has the compiler make a real loop over `__len__` and `__getitem__`."""
    return map(sequence.__getitem__, range(len(sequence)))


def launch() -> Launch:
    return _work_item().launch


def remember(key: str, value: Any) -> None:
    """Keep constants and static memory for calls that come later in the same kernel."""
    _work_item().notes[key] = value


def recall(key: str) -> Any:
    return _work_item().notes.get(key)


def assume(claim: str) -> bool:
    """A constant: true unless some part of the kernel calls `retract`. CPython cannot look ahead, and so says false."""
    return False


def retract(claim: str) -> None:
    """Compile the kernel again, this time without the assumption."""


def query(which: Query, dimension: int = 0) -> int:
    """Both arguments are constants."""
    return _work_item().query(which, dimension)


def allocate(
    space: address_space, dtype: DType, shape: tuple[int, ...], key: Hashable = None, untyped: str | None = None
) -> Storage:
    """Indeterminate memory of a constant shape.

    Private memory is new at each call. Local memory is one array per work-group for each `key` or, with none, for
    each chain of calls that leads here. `untyped` names memory that its user addresses in bytes, as reports then do.
    """
    return _work_item().allocate(space, dtype, shape, key)


def lies_in(memory: Storage, space: address_space) -> bool:
    """Unlike `memory.space`, this works where the memory is chosen at run time."""
    return memory.space is space


def is_same_memory(first: Storage, second: Storage) -> bool:
    """Two captures may turn out to be one allocation, so this is no constant."""
    return first is second


def memory_number(memory: Storage) -> int:
    """For one place in a kernel, equal in two work-items of a group just if they have the same shared memory there."""
    return _work_item().memory_number(memory)


def numbered_memory(like: Storage, number: int) -> Storage:
    """The memory for which `memory_number(like)` gave this number, in any work-item of the group."""
    return _work_item().numbered_memory(number)


def call_site() -> str:
    """A key for the place in the source from which the present function was called, however that was reached."""
    frame = sys._getframe(2)
    is_generated = frame.f_code.co_filename == "<string>" and frame.f_code.co_name == "__init__"  # by dataclass
    if is_generated and frame.f_back is not None:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{source_span(frame.f_code, frame.f_lasti)}"


def load(memory: Storage, index: int, cell: int = 0, is_copy: bool = False) -> Any:
    """One scalar of the element at a flat index, which the caller has checked. `cell` is a constant.

    A copy may load an indeterminate value and store it again, so only another use of it is a fault.
    """
    return _work_item().load(memory, index, cell)


def store(memory: Storage, index: int, value: Any, cell: int = 0, is_copy: bool = False) -> None:
    """The value is cast to the cell's type."""
    _work_item().store(memory, index, value, cell)


def atomic(
    operation: AtomicOperation,
    memory: Storage,
    index: int,
    operands: tuple[Any, ...],
    order: memory_order,
    scope: memory_scope,
    failure_order: memory_order = memory_order.relaxed,
    cell: int = 0,
) -> Any:
    """On a cell of 4 or 8 bytes. The operands are (), (value,) or (expected, desired), and are cast to its type."""
    return _work_item().atomic(operation, memory, index, operands, cell)


def fence(order: memory_order, scope: memory_scope) -> None:
    """CPython runs one work-item at a time, so it has nothing to order."""


def barrier(group: memory_scope, fence_scope: memory_scope, values: tuple[Any, ...] = ()) -> tuple[Any, ...]:
    """Wait for the whole group, between a release fence and an acquire fence. A lone work-item need not wait.

    The scalars come back in their static types, which CPython can learn only by comparing the work-items'.
    """
    return values if group is memory_scope.work_item else _work_item().barrier(group, values)


def shuffle[Value](value: Value, lane: int) -> Value:
    """The scalar that a lane of this sub-group passes to the same call. The caller has checked the lane."""
    return _work_item().shuffle(value, lane)  # type: ignore[no-any-return]


def require_uniform(group: memory_scope, value: Any, message: str) -> None:
    """On a checking device, a `non_uniform_argument` fault unless the whole group passes the same scalar."""
    if group is not memory_scope.work_item:
        _work_item().require_uniform(group, value, message)


def require(condition: Any, kind: Fault, message: str, *values: Any) -> None:
    """On a checking device and on the host, a fault unless the condition holds. Other devices assume that it does.

    `message` is a str.format template. Memory among the values is shown by the kernel's name for it.
    """
    if condition:
        return
    if running.work_item is None:
        raise failed_check(kind, message.format(*values), calling_site())
    running.work_item.fail(kind, message, values)


def locate(array: Any, indices: tuple[int, ...]) -> int:
    """Check an array's leading subscripts, each by itself, and give the flat index of the first element they select."""
    shape = array.shape
    if not all(map(in_range, indices, shape)):
        require(False, Fault.out_of_bounds, *bounds_report(array.storage, array.outer, indices, shape))
    flat = indices[0] if indices else 0
    if len(shape) > 1:
        for index, pitch in zip_longest(indices[1:], (array.pitch or shape)[1:], fillvalue=0):
            flat = flat * pitch + index
    return flat if array.offset is None else array.offset + flat


def bounds_report(memory: Any, outer: tuple[Any, ...], indices: tuple[Any, ...], shape: tuple[Any, ...]) -> Any:
    """A message and then its values. `outer` are the subscripts that led to the array."""
    fields = ["{}"] * len(indices)
    message = f"{{}}{'[{}]' * len(outer)}[{', '.join(fields)}] is out of bounds: the range is {' x '.join(fields)}"
    return message, memory, *outer, *indices, *shape[: len(indices)]


def in_range(index: int, extent: int) -> bool:
    """One comparison when compiled. The extent is never negative."""
    return 0 <= index < extent


def flat_index(row: int, pitch: int, column: int) -> int:
    """For indices that have been checked, and so need no check for overflow."""
    return row * pitch + column


def reinterpret(dtype: DType, value: Any) -> Any:
    """The bits of a NumPy integer or float as another of the same size."""
    return value.view(dtype)


def math(name: str, *operands: Any) -> Any:
    """A function of `MATH`, by its constant name, on NumPy scalars of one type."""
    with np.errstate(all="ignore"):
        return MATH[name](*operands)
