"""The types and masks of the operands of simd operations."""

from __future__ import annotations

from typing import Any

import numpy as np

import syclref as sycl
from syclref.extension import compile_time
from syclref.extension.vectors import (
    Elements,
    as_number,
)

__tracebackhide__ = True


@compile_time
def promoted(*types: Any) -> Any:
    """C++'s usual arithmetic conversions. Python's numbers are weak, as everywhere in a kernel."""
    strong = [np.dtype(each) for each in types if each not in (bool, int, float)]
    if reals := [dtype for dtype in strong if dtype.kind == "f"]:
        return max(reals, key=lambda dtype: dtype.itemsize).type
    if float in types:
        return np.float64
    wide = [dtype for dtype in strong if dtype.itemsize >= 4]
    return max([np.dtype(np.int32), *wide], key=lambda dtype: (dtype.itemsize, dtype.kind == "u")).type


def element_type_of(value: Any) -> Any:
    return value.vector_type.element_type if isinstance(value, Elements) else type(as_number(value))


def lanes_of(mask: Any, count: int) -> tuple[Any, ...]:
    """Whether each lane is on."""
    lanes = (
        mask.scalars() if isinstance(mask, Elements) else mask if isinstance(mask, (tuple, list)) else (mask,) * count
    )
    if len(lanes) != count:
        raise sycl.compile_error(f"the mask has {len(lanes)} lanes, and {count} are needed")
    return tuple(lane != 0 for lane in lanes)
