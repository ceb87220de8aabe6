"""The types that memory can hold, and their values as bytes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from syclref.api.tracebacks import ill_formed
from syclref.ir.types import DType, count_cells
from syclref.lang.arrays import library

__tracebackhide__ = True

half = np.float16
BYTE: DType = np.dtype(np.uint8)


def is_type(candidate: object) -> bool:
    """Whether an argument is a template argument that leads a call."""
    if isinstance(candidate, (type, np.dtype, str)):
        return True
    return callable(candidate) and isinstance(getattr(candidate, "dtype", None), np.dtype)


def element_type(given: Any) -> DType:
    try:
        if given is None:
            raise TypeError
        dtype: DType = np.dtype(given)
        count_cells(dtype)
    except (TypeError, ValueError):
        raise ill_formed(f"{given!r} is not a type that a device can hold") from None
    return dtype


def natural(array: NDArray[Any]) -> NDArray[Any]:
    """A view in which a `vec` or `marray` is one more axis of numbers, not a structure."""
    names = array.dtype.names
    return array[names[0]] if names and library("templates").vector_type_of(array.dtype) else array


def same_elements(first: DType, second: DType) -> bool:
    """Whether bytes mean the same as either type. Vectors without padding are runs of their numbers."""
    views = [(natural(np.empty(1, dtype)), dtype) for dtype in (first, second)]
    return len({view.dtype if view.nbytes == dtype.itemsize else dtype for view, dtype in views}) == 1


def bytes_of(value: Any, dtype: DType) -> bytes:
    element = np.zeros(1, dtype)
    natural(element)[0] = value
    return element.tobytes()
