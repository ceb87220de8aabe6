"""`item`, `nd_item`, `group` and `sub_group`: what a work-item knows about itself. No query divides."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any, ClassVar

from syclref.errors import Fault, compile_error
from syclref.intrinsics import barrier, is_constant, launch, on_device, query, require
from syclref.ir.types import Query, address_space, memory_scope
from syclref.lang.operators import value_class
from syclref.lang.ranges import NO_DIMENSION, Coordinates, Template, id, linear, nd_range, range

__tracebackhide__ = True

# A kernel attribute: each work-item is a sub-group by itself, whatever the device has.
UNIT_SUB_GROUPS = "unit_sub_groups"


def ask_all(which: Query, dimensions: int) -> tuple[int, ...]:
    if dimensions == 1:
        return (query(which, 0),)
    if dimensions == 2:
        return query(which, 0), query(which, 1)
    return query(which, 0), query(which, 1), query(which, 2)


def _getter(which: Query, whole: type[Coordinates]) -> Callable[..., Any]:
    """A method that answers for one dimension as an int, or for all of them as an id or a range."""

    def get(self: Any, dimension: int | None = None) -> Any:
        if dimension is None:
            return whole(ask_all(which, self.dimensions))
        if not is_constant(dimension):
            return whole(ask_all(which, self.dimensions))[dimension]
        if 0 <= dimension < self.dimensions:
            return query(which, dimension)
        require(False, Fault.out_of_bounds, NO_DIMENSION, dimension, self.dimensions)
        return 0

    return get


def _linear_getter(which: Query, within: Query) -> Callable[[Any], int]:
    def get(self: Any) -> int:
        if self.dimensions == 1:
            return query(which, 0)
        return linear(ask_all(which, self.dimensions), ask_all(within, self.dimensions))

    return get


def _size_getter(which: Query) -> Callable[[Any], int]:
    def get(self: Any) -> int:
        return prod(ask_all(which, self.dimensions))

    return get


class item(Coordinates):
    """A work-item of a range launch. It converts to its id."""

    def __init__(self, dimensions: int) -> None:
        self.values = ask_all(Query.global_id, dimensions)

    get_id = _getter(Query.global_id, id)
    get_range = _getter(Query.global_range, range)
    get_linear_id = _linear_getter(Query.global_id, Query.global_range)


@value_class
class _Handle(Template):
    """It holds no ids: the device does."""

    dimensions: int

    def __init__(self, dimensions: int = 1) -> None:
        self.dimensions = dimensions

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other)


class Group(_Handle):
    """Work-items that call group functions together."""

    fence_scope: ClassVar[memory_scope]
    get_local_range: ClassVar[Callable[..., Any]]
    get_local_linear_id: ClassVar[Callable[[Any], int]]
    get_local_linear_range: ClassVar[Callable[[Any], int]]

    def leader(self) -> bool:
        return self.get_local_linear_id() == 0


class group(Group):
    fence_scope = memory_scope.work_group
    address_space = address_space.local_space

    get_group_id = __getitem__ = _getter(Query.group_id, id)
    get_local_id = _getter(Query.local_id, id)
    get_local_range = get_max_local_range = _getter(Query.local_range, range)
    get_group_range = _getter(Query.group_range, range)
    get_group_linear_id = _linear_getter(Query.group_id, Query.group_range)
    get_local_linear_id = _linear_getter(Query.local_id, Query.local_range)
    get_group_linear_range = _size_getter(Query.group_range)
    get_local_linear_range = _size_getter(Query.local_range)


class sub_group(Group):
    fence_scope = memory_scope.sub_group

    def __new__(cls) -> sub_group:
        return object.__new__(_lone_sub_group if on_device() and UNIT_SUB_GROUPS in launch().attributes else cls)

    get_group_id = _getter(Query.sub_group_id, id)
    get_local_id = _getter(Query.sub_group_local_id, id)
    get_local_range = _getter(Query.sub_group_local_range, range)
    get_max_local_range = _getter(Query.sub_group_max_local_range, range)
    get_group_range = _getter(Query.sub_group_range, range)
    get_group_linear_id = _linear_getter(Query.sub_group_id, Query.sub_group_range)
    get_local_linear_id = _linear_getter(Query.sub_group_local_id, Query.sub_group_local_range)
    get_group_linear_range = _size_getter(Query.sub_group_range)
    get_local_linear_range = _size_getter(Query.sub_group_local_range)


def _as(whole: type[Coordinates], get: Callable[[Any], int]) -> Callable[..., Any]:
    return lambda self, dimension=None: whole(get(self)) if dimension is None else whole(get(self))[dimension]


class _lone_sub_group(sub_group):
    fence_scope = memory_scope.work_item

    def get_local_linear_id(self) -> int:
        return 0

    def get_local_linear_range(self) -> int:
        return 1

    def get_group_linear_id(self) -> int:
        return group(launch().dimensions).get_local_linear_id()

    def get_group_linear_range(self) -> int:
        return group(launch().dimensions).get_local_linear_range()

    get_local_id, get_group_id = _as(id, get_local_linear_id), _as(id, get_group_linear_id)
    get_local_range = get_max_local_range = _as(range, get_local_linear_range)
    get_group_range = _as(range, get_group_linear_range)


class _launched_range(nd_range):
    def get_group_range(self) -> range:
        return range(ask_all(Query.group_range, self.dimensions))


class nd_item(_Handle):
    """A work-item of an nd_range launch."""

    get_global_id = _getter(Query.global_id, id)
    get_local_id = _getter(Query.local_id, id)
    get_global_range = _getter(Query.global_range, range)
    get_local_range = _getter(Query.local_range, range)
    get_group_range = _getter(Query.group_range, range)
    get_global_linear_id = _linear_getter(Query.global_id, Query.global_range)
    get_local_linear_id = _linear_getter(Query.local_id, Query.local_range)
    get_group_linear_id = _linear_getter(Query.group_id, Query.group_range)

    def get_group(self, dimension: int | None = None) -> Any:
        """The work-group or, given a dimension, its id in that dimension."""
        return group(self.dimensions) if dimension is None else group(self.dimensions).get_group_id(dimension)

    def get_sub_group(self) -> sub_group:
        return sub_group()

    def get_nd_range(self) -> nd_range:
        return _launched_range(self.get_global_range(), self.get_local_range())

    def barrier(self, fence_space: object = None) -> None:
        """SYCL 1.2.1's spelling of `group_barrier`. It fences every address space."""
        barrier(memory_scope.work_group, memory_scope.work_group)


def scope_of(g: Any) -> memory_scope:
    if not isinstance(g, Group):
        raise compile_error(f"expected a group or a sub_group, not {type(g).__name__}")
    return g.fence_scope


def group_barrier(g: Group, fence_scope: memory_scope | None = None) -> None:
    scope = scope_of(g)
    barrier(scope, scope if fence_scope is None else fence_scope)
