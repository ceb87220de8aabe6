"""The memory of the side table. Launches take turns at it, and only the pages that they fill are real."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from syclref.devices import pages
from syclref.devices.reference.release_acquire.table import LINKS_START, NODES_END

_MOST_WORDS_KEPT = 1 << 21


@cache
def words() -> NDArray[np.int64]:
    memory = pages.zeros(pages.memory_size() // 32 * 8)
    pages.prefer_huge_pages(memory)
    return memory.view(np.int64)


def give_back_if_large() -> None:
    table = words()
    if table[NODES_END] + len(table) - table[LINKS_START] > _MOST_WORDS_KEPT:
        words.cache_clear()
