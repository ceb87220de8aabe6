"""Reads what a kernel captures, at each launch, and tells whether an earlier compilation still fits it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

# It is given a captured value and all those before it.
Test = Callable[[Any, Sequence[Any]], bool]
# One step from a captured value to another, such as from a function to a global that it uses: the index of the
# first, how to fetch the second, its type, and any further test. A named tuple would take twice as long to unpack.
Guard = tuple[int, Callable[[Any], Any], type, Test | None]


def capture(guards: Sequence[Guard], root: object) -> list[Any] | None:
    """The root and then one value for each guard, or None if the kernel must be compiled anew."""
    captured = [root]
    try:
        for parent, fetch, expected_type, test in guards:
            value = fetch(captured[parent])
            if type(value) is not expected_type or (test is not None and not test(value, captured)):
                return None
            captured.append(value)
    except (AttributeError, LookupError, TypeError, ValueError):  # The name is gone, or its cell is empty.
        return None
    return captured
