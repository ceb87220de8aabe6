"""Group functions and algorithms on values that the work-items hold. Each is a barrier of its group."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import barrier, in_range, require, require_uniform
from syclref.ir.types import memory_scope
from syclref.lang import collectives, ranges
from syclref.lang.collectives import Combine, Scalars
from syclref.lang.functional import known_identity, logical_and, logical_or, operation_of
from syclref.lang.items import Group, scope_of
from syclref.lang.layout import NUMBERS, rebuilt, scalars_of
from syclref.lang.operators import as_number
from syclref.lang.ranges import indices_of, linear

__tracebackhide__ = True


def is_group(kind: Any) -> bool:
    template = getattr(kind, "template", kind)
    return issubclass(template, Group) if isinstance(template, type) else isinstance(template, Group)


is_group_v = is_group


def _arrive(g: Group, x: Any) -> Scalars:
    scope = scope_of(g)
    return barrier(scope, scope, scalars_of(x, pointers_too=True))


def _as_types_of(like: Scalars, values: Scalars) -> Scalars:
    return tuple(type(old)(new) for old, new in zip(like, values, strict=True))


def combiner(like: Any, operation: Any) -> Combine:
    if not callable(operation):
        raise compile_error(f"a function object such as sycl.plus is needed here, not {type(operation).__name__}")
    function = operation_of(operation)
    if isinstance(like, NUMBERS):
        return lambda a, b: (type(like)(function(a[0], b[0])),)
    return lambda a, b: _as_types_of(a, scalars_of(function(rebuilt(like, a), rebuilt(like, b))))


def with_type_of(init: Any, x: Any) -> tuple[Any, Any]:
    """Both in the type of the initial value, as SYCL has it. A Python number is weak, and gives way."""
    init, x = rebuilt(init, scalars_of(init)), rebuilt(x, scalars_of(x))
    if not isinstance(init, NUMBERS):
        return init, x
    if not isinstance(x, NUMBERS):
        return rebuilt(x, tuple(type(each)(init) for each in scalars_of(x))), x
    kind = type(init) if isinstance(init, np.generic) else type(type(init)(0) * type(x)(0))
    return kind(init), kind(x)


def identity_like(x: Any, operation: Any) -> Any:
    return rebuilt(x, tuple(type(each)(known_identity(operation, type(each))) for each in scalars_of(x)))


def _joined(g: Group, x: Any, init: Any) -> tuple[Any, Any]:
    """Arrive at the group function. Gives the initial value, if any, and the operand, in one static type."""
    x = rebuilt(x, _arrive(g, x))
    return (None, x) if init is None else with_type_of(init, x)


def _received(like: Any, values: Scalars) -> Any:
    """An id of one dimension is a number to the arithmetic algorithms, but stays an id when it is only moved."""
    return type(like)(values) if type(like) in (ranges.id, ranges.range) else rebuilt(like, values)


def group_broadcast(g: Group, x: Any, local_id: Any = 0, *, local_linear_id: Any = None) -> Any:
    """`local_id` is a linear id, or an id with the group's dimensions."""
    scope, values = scope_of(g), _arrive(g, x)
    indices = indices_of(local_id if local_linear_id is None else local_linear_id)
    if len(indices) != 1 and len(indices) != g.dimensions:
        raise compile_error(f"the group has {g.dimensions} dimension(s), but the id has {len(indices)}")
    extents = (g.get_local_linear_range(),) if len(indices) == 1 else g.get_local_range().values
    for index, extent in zip(indices, extents, strict=True):
        require_uniform(scope, index, "the source of group_broadcast must be the same in the whole group")
        message = "group_broadcast is from work-item {}, but the group's range is {}"
        require(in_range(index, extent), Fault.precondition, message, index, extent)
    return _received(x, collectives.from_work_item(scope, values, linear(indices, extents), g.get_local_linear_id()))


def _holds(x: Any, predicate: Any) -> bool:
    """`(pred)` or `(x, pred)`"""
    if x is None and predicate is None:
        raise compile_error("this group algorithm needs a truth value, or a value and a predicate")
    return bool(predicate if x is None else x if predicate is None else predicate(x))


def any_of_group(g: Group, x: Any = None, pred: Any = None) -> bool:
    return bool(reduce_over_group(g, _holds(x, pred), logical_or))


def all_of_group(g: Group, x: Any = None, pred: Any = None) -> bool:
    return bool(reduce_over_group(g, _holds(x, pred), logical_and))


def none_of_group(g: Group, x: Any = None, pred: Any = None) -> bool:
    return not any_of_group(g, x, pred)


def _from_lane(g: Group, x: Any, lane: int) -> Any:
    """SYCL leaves the value from outside the sub-group unspecified. Here it is the work-item's own."""
    if scope_of(g) is memory_scope.work_group:
        raise compile_error("shifts, permutes and select_from_group take a sub_group, not a work-group")
    values = _arrive(g, x)
    own = g.get_local_linear_id()
    source = lane if in_range(lane, g.get_local_linear_range()) else own
    return _received(x, collectives.from_work_item(scope_of(g), values, source, own))


def _uniform(g: Group, value: Any, what: str) -> int:
    number = operator.index(as_number(value))
    require_uniform(scope_of(g), number, f"{what} must be the same in the whole group")
    return number


def shift_group_left(g: Group, x: Any, delta: Any = 1) -> Any:
    return _from_lane(g, x, _uniform(g, delta, "the delta of shift_group_left") + g.get_local_linear_id())


def shift_group_right(g: Group, x: Any, delta: Any = 1) -> Any:
    return _from_lane(g, x, -_uniform(g, delta, "the delta of shift_group_right") + g.get_local_linear_id())


def permute_group_by_xor(g: Group, x: Any, mask: Any) -> Any:
    return _from_lane(g, x, _uniform(g, mask, "the mask of permute_group_by_xor") ^ g.get_local_linear_id())


def select_from_group(g: Group, x: Any, remote_local_id: Any) -> Any:
    return _from_lane(g, x, operator.index(as_number(remote_local_id)))


def is_operation(value: Any) -> bool:
    return callable(value) and not hasattr(type(value), "scalar")


def init_and_operation(arguments: tuple[Any, ...], init: Any, binary_op: Any) -> tuple[Any, Any]:
    """SYCL puts the optional initial value before the operation, but after it for an inclusive scan."""
    for argument in arguments:
        if binary_op is None and is_operation(argument):
            binary_op = argument
        elif init is None:
            init = argument
        else:
            raise compile_error("this group algorithm takes one function object, and at most one initial value")
    if binary_op is None:
        raise compile_error("this group algorithm needs a function object, such as sycl.plus")
    return init, binary_op


def reduce_over_group(g: Group, x: Any, *arguments: Any, init: Any = None, binary_op: Any = None) -> Any:
    init, binary_op = init_and_operation(arguments, init, binary_op)
    init, x = _joined(g, x, init)
    combine = combiner(x, binary_op)
    result = collectives.total(scope_of(g), scalars_of(x), combine)
    return rebuilt(x, result if init is None else combine(scalars_of(init), result))


def inclusive_scan_over_group(g: Group, x: Any, *arguments: Any, init: Any = None, binary_op: Any = None) -> Any:
    init, binary_op = init_and_operation(arguments, init, binary_op)
    init, x = _joined(g, x, init)
    combine = combiner(x, binary_op)
    result = collectives.prefix(scope_of(g), scalars_of(x), combine, True, False)
    return rebuilt(x, result if init is None else combine(scalars_of(init), result))


def exclusive_scan_over_group(g: Group, x: Any, *arguments: Any, init: Any = None, binary_op: Any = None) -> Any:
    init, binary_op = init_and_operation(arguments, init, binary_op)
    init, x = _joined(g, x, init)
    combine, own = combiner(x, binary_op), g.get_local_linear_id()
    result = collectives.prefix(scope_of(g), scalars_of(x), combine, False, own == g.get_local_linear_range() - 1)
    if own == 0:
        return identity_like(x, binary_op) if init is None else init
    return rebuilt(x, result if init is None else combine(scalars_of(init), result))
