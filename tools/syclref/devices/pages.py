"""Host memory that costs nothing until it is touched."""

from __future__ import annotations

import mmap
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from syclref.devices.base import ALIGNMENT

READABLE_MARGIN = 136  # bytes past the end of an array, for code that looks ahead
_MAPPED_FROM = 1 << 20


@cache
def memory_size() -> int:
    """The machine's memory in bytes, or the container's if that is less."""
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        size = min(size, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return size


def address_of(array: NDArray[np.generic]) -> int:
    return array.ctypes.data


def opaque_type(size: int) -> np.dtype[np.generic]:
    """A type for moving that many bytes at a time, as they are. NumPy is quickest with integers."""
    return np.dtype(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")


def zeros(nbytes: int) -> NDArray[np.uint8]:
    """Aligned for any type. Raises MemoryError."""
    if nbytes >= _MAPPED_FROM:
        try:
            return np.ndarray(nbytes, np.uint8, mmap.mmap(-1, nbytes + READABLE_MARGIN, flags=mmap.MAP_PRIVATE))
        except OSError as error:
            raise MemoryError(error.strerror) from None
    padded = np.zeros(nbytes + ALIGNMENT + READABLE_MARGIN, np.uint8)
    start = -address_of(padded) % ALIGNMENT
    return padded[start : start + nbytes]


def prefer_huge_pages(array: NDArray[np.uint8]) -> None:
    """Make the first touch of an array from `zeros` cheaper, when most of it is about to be touched."""
    if isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):  # The system may have been built without them.
            array.base.madvise(mmap.MADV_HUGEPAGE)
