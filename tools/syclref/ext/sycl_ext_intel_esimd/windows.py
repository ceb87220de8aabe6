"""Consecutive elements at an offset that only the running kernel knows.

Registers cannot be indexed, so a barrel shifter moves the elements: one stage for each bit of the offset.
"""

from __future__ import annotations

from typing import Any

from syclref.extension import compile_time
from syclref.extension.primitives import in_range

__tracebackhide__ = True

Scalars = tuple[Any, ...]


@compile_time
def _powers_of_two(limit: int) -> tuple[int, ...]:
    return tuple(1 << bit for bit in range(limit.bit_length()))


def _stage(is_on: bool, moved: Scalars, unmoved: Scalars) -> Scalars:
    return moved if is_on else unmoved


def window_of(values: Scalars, offset: int, length: int) -> Scalars:
    for step in reversed(_powers_of_two(len(values) - length)):
        kept = length + step - 1
        values = _stage(offset & step != 0, (values[step:] + values[:step])[:kept], values[:kept])
    return values


def with_window(values: Scalars, offset: int, window: Scalars) -> Scalars:
    moved = window
    for step in _powers_of_two(len(values) - len(window)):
        filler = (window[0],) * step
        moved = _stage(offset & step != 0, filler + moved, moved + filler)[: len(values)]
    return tuple(moved[k] if in_range(k - offset, len(window)) else old for k, old in enumerate(values))
