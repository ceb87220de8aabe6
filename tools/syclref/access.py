"""`sycl::access`: the names that SYCL keeps in that namespace."""

from enum import Enum, auto

from syclref.api.modes import access_mode as mode
from syclref.api.modes import target
from syclref.ir.types import address_space
from syclref.lang.pointers import decorated

__all__ = ["address_space", "decorated", "fence_space", "mode", "target"]


class fence_space(Enum):
    local_space = auto()
    global_space = auto()
    global_and_local = auto()
