"""`bit_cast`: the bytes of one value as a value of another type."""

from __future__ import annotations

from typing import Any

import numpy as np

from syclref.errors import compile_error
from syclref.intrinsics import reinterpret

__tracebackhide__ = True


def bit_cast(target: Any, value: Any) -> Any:
    source = np.dtype(type(value))
    if source.itemsize != np.dtype(target).itemsize:
        raise compile_error("bit_cast needs types of equal size")
    return reinterpret(np.dtype(target), source.type(value))
