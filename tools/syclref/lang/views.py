"""Parts of an array that are more than one scalar."""

from __future__ import annotations

from typing import Any

from syclref.errors import compile_error
from syclref.lang.arrays import Array
from syclref.lang.ranges import indices_of

__tracebackhide__ = True


def part_of(array: Array, key: Any) -> Any:
    indices = indices_of(key)
    count = len(indices)
    if count > len(array.shape):
        raise compile_error(f"an array of {len(array.shape)} dimension(s) is indexed with {count}")
    pitch = None if array.pitch is None or count + 1 == len(array.shape) else array.pitch[count:]
    return Array(array.storage, array.shape[count:], array.locate(indices), pitch, array.access, array.outer + indices)
