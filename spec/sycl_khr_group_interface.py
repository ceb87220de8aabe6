"""Prototype: one interface for work-groups, sub-groups and their members, over the core's groups."""

import math
import operator
from dataclasses import dataclass

import numpy as np
import syclref as sycl
from syclref.extension import Extension

__tracebackhide__ = True

DYNAMIC_EXTENT = np.uint64(2**64 - 1)  # std::dynamic_extent

extension = Extension("sycl_khr_group_interface")


class Interface:
    """What the three classes derive from their `dimensions` and `extents`."""

    id_type = sycl.id
    range_type = sycl.range
    extents_type = tuple
    linear_id_type = size_type = int

    def extent(self, r):
        return self.extents()[self._checked(r)]

    def rank(self):
        return self.dimensions

    def rank_dynamic(self):
        return self.dimensions

    def static_extent(self, r):
        self._checked(r)
        return DYNAMIC_EXTENT

    def size(self):
        return math.prod(self.extents())

    def _checked(self, r):
        extension.require(0 <= r < self.dimensions, "rank-in-range", "{} is no dimension among {}", r, self.dimensions)
        return operator.index(r)


@dataclass(frozen=True)
class Group(Interface):
    core: object  # The result of the conversion operator.

    def __post_init__(self):
        if not isinstance(self.core, self.core_type):
            wanted, given = self.core_type.__name__, type(self.core).__name__
            raise sycl.compile_error(f"a khr.{type(self).__name__} is made from a sycl.{wanted}, not a {given}")

    @property
    def dimensions(self):
        return self.core.dimensions

    def id(self):
        return self.core.get_group_id()

    def linear_id(self):
        return self.core.get_group_linear_id()

    def range(self):
        return self.core.get_group_range()

    def extents(self):
        return tuple(self.core.get_local_range())


@extension.function
class work_group(Group):
    core_type = sycl.group
    fence_scope = sycl.memory_scope.work_group


@extension.function
class sub_group(Group):
    core_type = sycl.sub_group
    fence_scope = sycl.memory_scope.sub_group

    def max_size(self):
        return self.core.get_max_local_range()[0]


@extension.function
@dataclass(frozen=True)
class member_item(Interface):
    parent: Group

    fence_scope = sycl.memory_scope.work_item

    @property
    def dimensions(self):
        return self.parent.dimensions

    def id(self):
        return self.parent.core.get_local_id()

    def linear_id(self):
        return self.parent.core.get_local_linear_id()

    def range(self):
        return self.parent.core.get_local_range()

    def extents(self):
        return tuple(1 for _ in self.parent.extents())

    def rank_dynamic(self):
        return 0

    static_extent = Interface.extent


@extension.function
def get_member_item(g):
    if not isinstance(g, Group):
        raise sycl.compile_error(f"expected a khr.work_group or a khr.sub_group, not a {type(g).__name__}")
    return member_item(g)


@extension.function
def leader_of(g):
    return isinstance(g, member_item) or get_member_item(g).linear_id() == 0
