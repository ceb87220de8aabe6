"""The types that memory can hold, and their values as bytes."""

from __future__ import annotations

from typing import Any

import numpy as np

from syclref.api.tracebacks import ill_formed
from syclref.ir.types import DType, cells_of

__tracebackhide__ = True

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
        cells_of(dtype)
    except (TypeError, ValueError):
        raise ill_formed(f"{given!r} is not a type that a device can hold") from None
    return dtype


def bytes_of(value: Any, dtype: DType) -> bytes:
    element = np.zeros(1, dtype)
    element[0] = value
    return element.tobytes()
