"""Reads what a kernel captures, at each launch, and tells whether an earlier compilation still fits it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Test = Callable[[Any, Sequence[Any]], bool]


class Guard(NamedTuple):
    """One step from a captured value to another, such as from a function to a global that it uses."""

    parent: int
    fetch: Callable[[Any], Any]
    expected_type: type
    test: Test | None  # given the value and those before it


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
