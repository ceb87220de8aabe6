"""Keeps the errors of commands until somebody waits, so that none is lost."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

__tracebackhide__ = True

_MOST_KEPT = 4

pending: list[Exception] = []
# SYCL's asynchronous errors, by the queue whose handler is to get them.
undelivered: dict[Any, tuple[Callable[[exception_list], object], exception_list]] = {}
_dropped = 0


class exception_list(list[Exception]):
    """What an asynchronous handler is given."""

    def size(self) -> int:
        return len(self)


def keep(error: Exception) -> None:
    global _dropped
    if len(pending) < _MOST_KEPT:
        pending.append(error)
    else:
        _dropped += 1


def raise_pending() -> None:
    """Later faults may be mere consequences of the first, so they are notes on it."""
    global _dropped
    if not pending:
        return
    first, *later = pending
    for error in later:
        first.add_note(f"A later command also failed: {type(error).__name__}: {error}")
    if _dropped:
        first.add_note(f"So did {_dropped} more.")
    pending.clear()
    _dropped = 0
    raise first


def keep_asynchronous(queue: object, handler: Callable[[exception_list], object] | None, error: Exception) -> None:
    """Without a handler SYCL terminates the program. Python's way to do so is to raise the error."""
    if handler is None:
        keep(error)
    else:
        undelivered.setdefault(queue, (handler, exception_list()))[1].append(error)


def deliver(queue: object) -> None:
    if queue in undelivered:
        handler, errors = undelivered.pop(queue)
        handler(errors)
