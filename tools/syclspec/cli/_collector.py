"""Spares a command most of the time that Python's garbage collector would take."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collecting(threshold: int = 100_000) -> Iterator[None]:
    """For the rest of a command whose many small objects, such as documents and doctrees, mostly live to its end."""
    gc.set_threshold(threshold)
    try:
        yield
    finally:  # A command with findings ends in `SystemExit`.
        gc.freeze()  # Python would walk them all once more as it exits.
