"""`local_accessor`: local memory whose size the host chooses."""

from __future__ import annotations

from math import prod
from typing import Any

from syclref.api.elements import element_type
from syclref.api.handlers import handler
from syclref.api.launches import shape_of
from syclref.api.properties import split_properties
from syclref.api.tracebacks import ill_formed, public
from syclref.ir.types import Storage, address_space
from syclref.lang.arrays import Array

__tracebackhide__ = True


class local_accessor(Array):
    """`local_accessor(T, [dimensions], range, handler)`. Without a range it holds one element; with T alone, none."""

    @public
    def __init__(self, dtype: Any, *arguments: Any) -> None:
        if not arguments:
            super().__init__(Storage(address_space.local_space, element_type(dtype), (0,)), (0,))
            return
        *sizes, group = split_properties("local_accessor", arguments)[0] or [None]
        if not isinstance(group, handler) or len(sizes) > 2:
            raise ill_formed("a local_accessor takes a type, a range and a handler")
        group._check_open()
        shape = shape_of(sizes or [1])
        super().__init__(Storage(address_space.local_space, element_type(dtype), shape), shape)
        group._locals = (*group._locals, self.storage)

    def size(self) -> int:
        return prod(self.shape)
