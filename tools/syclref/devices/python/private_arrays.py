"""Gives a kernel's calls of `np.zeros` and its kin the checked private arrays that they make when compiled."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np


def with_checked_arrays(body: Callable[[], None]) -> Callable[[], None]:
    """A copy of the kernel and its helpers, in which NumPy is a stand-in. NumPy itself is left alone."""
    from syclref.compiler.snapshot import snapshot
    from syclref.lang.private import CONSTRUCTORS

    stand_in = ModuleType(np.__name__)
    vars(stand_in).update(vars(np), **{function.__name__: function for function in CONSTRUCTORS.values()})
    copies: dict[int, Any] = {id(original): function for original, function in CONSTRUCTORS.items()}
    return snapshot(body, copies | {id(np): stand_in})  # type: ignore[no-any-return]
