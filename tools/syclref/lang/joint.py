"""Group algorithms on a range of memory, from `first` up to `last`. An array stands for the pointer to its start."""

from __future__ import annotations

from typing import Any

from syclref.errors import Fault, compile_error
from syclref.intrinsics import lies_in, memory_number, require, require_uniform
from syclref.ir.types import address_space
from syclref.lang import algorithms
from syclref.lang.algorithms import identity_like, init_and_operation, with_type_of
from syclref.lang.arrays import library
from syclref.lang.functional import has_known_identity
from syclref.lang.items import Group, group_barrier, scope_of
from syclref.lang.layout import Aggregate, rebuilt, scalars_of
from syclref.lang.pointers import multi_ptr

__tracebackhide__ = True


def _uniform_pointer(g: Group, pointer: Any, name: str) -> multi_ptr:
    result = multi_ptr(pointer)
    memory, rule = result.array.storage, f"`{name}` of a joint algorithm must be the same in the whole group"
    if lies_in(memory, address_space.private_space):
        message = f"{rule}, but each work-item has its own {{}}"
        require(g.get_local_linear_range() == 1, Fault.non_uniform_argument, message, memory)
    require_uniform(scope_of(g), memory_number(memory), f"{rule}, but is in different arrays (numbered from 0)")
    require_uniform(scope_of(g), result.flat_index(), rule)
    return result


def _begin(g: Group, first: Any, last: Any, init: Any = None) -> tuple[multi_ptr, int]:
    group_barrier(g)
    start = _uniform_pointer(g, first, "first")
    count = _uniform_pointer(g, last, "last") - start
    require(count >= 0, Fault.precondition, "`last` of a joint algorithm is {} elements before `first`", -count)
    for scalar in scalars_of(init):
        require_uniform(scope_of(g), scalar, "`init` of a joint algorithm must be the same in the whole group")
    return start, count


def _zero_of(pointer: multi_ptr) -> Any:
    if pointer.dtype.names is None:
        return pointer.dtype.type(0)
    return library("private").void(0, pointer.dtype)


def _element(source: multi_ptr, index: int, like: Any) -> Any:
    value = source[index]
    return value.copy() if isinstance(value, Aggregate) else type(like)(value)


def _identity(like: Any, operation: Any) -> Any:
    if not all(has_known_identity(operation, type(each)) for each in scalars_of(like)):
        raise compile_error("a joint algorithm takes one of SYCL's function objects that has an identity for this type")
    return identity_like(like, operation)


def _combined(operation: Any, a: Any, b: Any) -> Any:
    return rebuilt(a, algorithms.combiner(a, operation)(scalars_of(a), scalars_of(b)))


def joint_any_of(g: Group, first: Any, last: Any, pred: Any) -> bool:
    source, count = _begin(g, first, last)
    share = range(g.get_local_linear_id(), count, g.get_local_linear_range())
    return algorithms.any_of_group(g, any(pred(source[index]) for index in share))


def joint_all_of(g: Group, first: Any, last: Any, pred: Any) -> bool:
    return not joint_any_of(g, first, last, lambda x: not pred(x))


def joint_none_of(g: Group, first: Any, last: Any, pred: Any) -> bool:
    return not joint_any_of(g, first, last, pred)


def joint_reduce(g: Group, first: Any, last: Any, *arguments: Any, init: Any = None, binary_op: Any = None) -> Any:
    init, binary_op = init_and_operation(arguments, init, binary_op)
    source, count = _begin(g, first, last, init)
    like = _zero_of(source) if init is None else with_type_of(init, _zero_of(source))[0]
    partial = _identity(like, binary_op)
    for index in range(g.get_local_linear_id(), count, g.get_local_linear_range()):
        partial = _combined(binary_op, partial, _element(source, index, like))
    return algorithms.reduce_over_group(g, partial, init=init, binary_op=binary_op)


def _scan(g: Group, first: Any, last: Any, result: Any, init: Any, operation: Any, inclusive: bool) -> multi_ptr:
    """Each work-item takes one run of elements: it adds them up, learns what came before, and goes over them again."""
    source, count = _begin(g, first, last, init)
    target = _uniform_pointer(g, result, "result")
    like = _zero_of(target) if init is None else with_type_of(init, _zero_of(target))[0]
    length = -(-count // g.get_local_linear_range())
    start = g.get_local_linear_id() * length
    stop = min(start + length, count)
    partial = _identity(like, operation)
    if stop < count:  # Nothing follows the last run, whose total might overflow in vain.
        for index in range(start, stop):
            partial = _combined(operation, partial, _element(source, index, like))
    running = algorithms.exclusive_scan_over_group(g, partial, init=init, binary_op=operation)
    for index in range(start, stop):
        before = running
        if inclusive or index + 1 < stop:
            running = _combined(operation, running, _element(source, index, like))
        target[index] = running if inclusive else before
    group_barrier(g)
    return target + count


def joint_inclusive_scan(
    g: Group, first: Any, last: Any, result: Any, *arguments: Any, init: Any = None, binary_op: Any = None
) -> multi_ptr:
    return _scan(g, first, last, result, *init_and_operation(arguments, init, binary_op), True)


def joint_exclusive_scan(
    g: Group, first: Any, last: Any, result: Any, *arguments: Any, init: Any = None, binary_op: Any = None
) -> multi_ptr:
    return _scan(g, first, last, result, *init_and_operation(arguments, init, binary_op), False)
