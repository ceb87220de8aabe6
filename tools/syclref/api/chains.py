"""Tells `grid[1]` in `grid[1][2]` from one that is kept, through which the host could touch the whole row."""

from __future__ import annotations

import dis
import weakref
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType

from syclref.sites import calling_frame

_SUBSCRIPTS = ("BINARY_SUBSCR", "STORE_SUBSCR", "BINARY_SLICE", "STORE_SLICE")
_by_code: dict[int, frozenset[int]] = {}  # by id, since to hash a long script would take far longer than the access


def is_subscripted_again() -> bool:
    """Whether the subscript that the user's code is evaluating only leads to another."""
    frame = calling_frame()
    if (key := id(frame.f_code)) not in _by_code:
        _by_code[key] = frozenset(_leading_subscripts(frame.f_code))
        weakref.finalize(frame.f_code, _by_code.pop, key, None)
    return frame.f_lasti in _by_code[key]


def _is_subscript(instruction: dis.Instruction) -> bool:
    return instruction.opname in _SUBSCRIPTS or (instruction.opname, instruction.argrepr) == ("BINARY_OP", "[]")


def _leading_subscripts(code: CodeType) -> Iterator[int]:
    """Their offsets, with those of their inline caches, at which `f_lasti` may stand too.

    A result goes to the next instruction whose expression starts where its own does, though `+=` copies it first.
    """
    latest: dict[tuple[int | None, int], tuple[dis.Instruction, int]] = {}
    for instruction, following in pairwise(dis.get_instructions(code)):
        span = instruction.positions
        if span is not None and span.col_offset is not None and instruction.opname != "COPY":
            before, end = latest.get(start := (span.lineno, span.col_offset), (instruction, 0))
            latest[start] = instruction, following.offset
            if before.positions != span and _is_subscript(before) and _is_subscript(instruction):
                yield from range(before.offset, end)
