"""Spares a command most of the time that Python's garbage collector would take."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For the rest of a command whose many small objects, such as documents and doctrees, mostly live to its end."""
    gc.set_threshold(100_000)
    yield
    gc.freeze()  # Python would walk them all once more as it exits.
