"""`atomic_ref` and fences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import atomic, compile_time, constant, fence, lies_in, require
from syclref.ir import types
from syclref.ir.types import AtomicOperation, DType, Storage, for_reading, for_writing, memory_order, memory_scope
from syclref.lang.arrays import Array, library, require_writable
from syclref.lang.bits import bits_of
from syclref.lang.operators import Partial, Proxy, as_number, value_class
from syclref.lang.pointers import multi_ptr
from syclref.lang.ranges import indices_of

__tracebackhide__ = True

memory_order_relaxed, memory_order_acquire, memory_order_release, memory_order_acq_rel, memory_order_seq_cst = (
    memory_order
)
memory_scope_work_item, memory_scope_sub_group, memory_scope_work_group, memory_scope_device, memory_scope_system = (
    memory_scope
)

_TEMPLATE_ARGUMENTS = (memory_order, memory_scope, types.address_space, type, np.dtype)


def atomic_fence(order: memory_order, scope: memory_scope) -> None:
    if order is not memory_order.relaxed:
        fence(order, scope)


@value_class
class Exchange(Proxy):
    """True if the exchange took place. It also unpacks, as `succeeded, found`."""

    succeeded: bool
    found: Any

    def __init__(self, succeeded: bool, found: Any) -> None:
        self.succeeded = succeeded
        self.found = found

    def scalar(self) -> bool:
        return self.succeeded

    def __iter__(self) -> Iterator[Any]:
        return iter((self.succeeded, self.found))

    def __getitem__(self, index: int) -> Any:
        return (self.succeeded, self.found)[constant(index)]


@compile_time
def _check_element(dtype: DType, named: DType | None) -> None:
    if dtype.kind not in "iuf" or dtype.itemsize < 4:
        raise compile_error(f"atomic_ref takes an integer or a float of 4 or 8 bytes, not {dtype}")
    if named is not None and named != dtype:
        raise compile_error(f"an atomic_ref to {named} cannot refer to a {dtype}")


def _locate(target: Any, key: Any = 0) -> tuple[Array, int, int, DType]:
    """The array, the flat index, the cell and its type."""
    if isinstance(target, Array):
        indices = indices_of(key)
        if len(indices) != len(target.shape):
            raise compile_error(f"atomic_ref needs an index in each of the array's {target.ndim} dimension(s)")
        return target, target.locate(indices), 0, target.storage.dtype
    if isinstance(target, multi_ptr):
        return _locate(target.array, (target + key).position)
    if hasattr(type(target), "part"):
        dtype, cells, cell = target.part(key)
        if isinstance(cells, library("records").InMemory):
            return cells.array, cells.index, cell, dtype
    raise compile_error(f"write atomic_ref(array, index): a {type(target).__name__} is a value, and has no address")


def _fetching(operation: AtomicOperation) -> Callable[..., Any]:
    is_bitwise = operation.startswith("bit_")

    def fetch(self: atomic_ref, operand: Any, order: Any = None, scope: Any = None) -> Any:
        if is_bitwise and self.value_type.kind == "f":
            raise compile_error("an atomic_ref to a float has no bitwise operations")
        return self.perform(operation, (as_number(operand),), order or self.default_read_modify_write_order, scope)

    return fetch


def _updating(fetch: Callable[..., Any]) -> Callable[..., Any]:
    def update(self: atomic_ref, operand: Any) -> atomic_ref:
        fetch(self, operand)
        return self

    return update


@value_class
class atomic_ref(Proxy):
    """`atomic_ref(array, index)` or `atomic_ref(pointer)`. Template arguments may come before or after, or by name."""

    storage: Storage
    index: int
    cell: int
    access: str
    value_type: DType
    default_read_modify_write_order: memory_order
    default_scope: memory_scope

    is_always_lock_free = True

    def __class_getitem__(cls, arguments: Any) -> Any:
        return Partial(cls)[arguments]

    def __init__(
        self,
        *arguments: Any,
        order: memory_order = memory_order.relaxed,
        scope: memory_scope = memory_scope.device,
        address_space: types.address_space = types.address_space.generic_space,
        index: Any = None,
        default_order: memory_order | None = None,
        default_scope: memory_scope | None = None,
    ) -> None:
        element = None
        place: tuple[Any, ...] = ()
        for argument in arguments if index is None else (*arguments, index):
            if not isinstance(argument, _TEMPLATE_ARGUMENTS):
                place += (argument,)
            elif isinstance(argument, memory_order):
                order = argument
            elif isinstance(argument, memory_scope):
                scope = argument
            elif isinstance(argument, types.address_space):
                address_space = argument
            else:
                element = np.dtype(argument)
        if len(place) not in (1, 2):
            raise compile_error("write atomic_ref(array, index), or atomic_ref(pointer)")
        array, self.index, self.cell, dtype = _locate(*place)
        _check_element(dtype, element)
        if address_space is not types.address_space.generic_space:
            multi_ptr(address_space, array)
        is_private = lies_in(array.storage, types.address_space.private_space)
        require(not is_private, Fault.precondition, "atomic_ref refers to private memory")
        self.storage, self.access, self.value_type = array.storage, array.access, dtype
        self.default_read_modify_write_order, self.default_scope = default_order or order, default_scope or scope

    @property
    def default_read_order(self) -> memory_order:
        return for_reading(self.default_read_modify_write_order)

    @property
    def default_write_order(self) -> memory_order:
        return for_writing(self.default_read_modify_write_order)

    @property
    def required_alignment(self) -> int:
        return self.value_type.itemsize

    def is_lock_free(self) -> bool:
        return True

    def perform(
        self,
        operation: AtomicOperation,
        operands: tuple[Any, ...],
        order: Any,
        scope: Any,
        failure: memory_order = memory_order.relaxed,
    ) -> Any:
        scope = scope or self.default_scope
        if not isinstance(order, memory_order) or not isinstance(scope, memory_scope):
            raise compile_error("an atomic operation takes its operands, then a memory_order, then a memory_scope")
        require(scope is not memory_scope.work_item, Fault.precondition, "an atomic operation has work_item scope")
        if self.access == "read" and operation is not AtomicOperation.load:
            require_writable(self.storage, self.access, self.index)
        access = partial(atomic, operation, self.storage, self.index, operands, order, scope, failure)
        if self.storage.dtype.names is None:
            return access(0)
        library("records").require_aligned(self.storage.dtype, self.index, self.cell, self.required_alignment)
        return library("records").at_cell(self.storage.dtype, self.cell, self.value_type.type, access)

    def load(self, order: Any = None, scope: Any = None) -> Any:
        order = order or self.default_read_order
        require(order is for_reading(order), Fault.precondition, f"an atomic load has the order {order.name}")
        return self.perform(AtomicOperation.load, (), for_reading(order), scope)

    def store(self, operand: Any, order: Any = None, scope: Any = None) -> None:
        order = order or self.default_write_order
        require(order is for_writing(order), Fault.precondition, f"an atomic store has the order {order.name}")
        self.perform(AtomicOperation.store, (as_number(operand),), for_writing(order), scope)

    def scalar(self) -> Any:
        return self.load()

    def compare_exchange_strong(
        self,
        expected: Any,
        desired: Any,
        success: Any = None,
        failure: Any = None,
        scope: Any = None,
        order: Any = None,
    ) -> Exchange:
        """If `expected` is a pointer or an array, a failure writes what was found to its first element, as in C++."""
        if isinstance(failure, memory_scope):
            failure, scope = None, failure
        success = success or order or self.default_read_modify_write_order
        failure = failure or for_reading(success)
        require(failure is for_reading(failure), Fault.precondition, f"a failed exchange has the order {failure.name}")
        by_reference = isinstance(expected, (multi_ptr, Array))
        wanted = self.value_type.type(expected[0] if by_reference else as_number(expected))
        operands = (wanted, as_number(desired))
        found = self.perform(AtomicOperation.compare_exchange, operands, success, scope, for_reading(failure))
        succeeded = bool(bits_of(found) == bits_of(wanted))
        if by_reference and not succeeded:
            expected[0] = found
        return Exchange(succeeded, found)

    compare_exchange_weak = compare_exchange_strong

    exchange = _fetching(AtomicOperation.exchange)
    fetch_add = _fetching(AtomicOperation.add)
    fetch_sub = _fetching(AtomicOperation.sub)
    fetch_and = _fetching(AtomicOperation.bit_and)
    fetch_or = _fetching(AtomicOperation.bit_or)
    fetch_xor = _fetching(AtomicOperation.bit_xor)
    fetch_min = _fetching(AtomicOperation.min)
    fetch_max = _fetching(AtomicOperation.max)
    __iadd__ = _updating(fetch_add)
    __isub__ = _updating(fetch_sub)
    __iand__ = _updating(fetch_and)
    __ior__ = _updating(fetch_or)
    __ixor__ = _updating(fetch_xor)
