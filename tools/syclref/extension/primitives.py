"""For extensions that address memory themselves, or that steer the compiler."""

from syclref.errors import Fault
from syclref.intrinsics import (
    allocate,
    assume,
    flat_index,
    in_range,
    is_constant,
    lies_in,
    load,
    recall,
    remember,
    require,
    retract,
    store,
)
from syclref.lang.arrays import Array, require_writable
from syclref.lang.bits import recast
from syclref.lang.items import UNIT_SUB_GROUPS
from syclref.lang.operators import Partial, value_class

__all__ = [
    "UNIT_SUB_GROUPS",
    "Array",
    "Fault",
    "Partial",
    "allocate",
    "assume",
    "flat_index",
    "in_range",
    "is_constant",
    "lies_in",
    "load",
    "recall",
    "recast",
    "remember",
    "require",
    "require_writable",
    "retract",
    "store",
    "value_class",
]
