"""Forks without Python's warning of other threads, where the caller knows them to be harmless."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def forking() -> Iterator[None]:
    """Such are an xdist worker's reader and faulthandler's watchdog: neither holds a lock that a child takes.

    Where warnings are errors, this one is raised once the child exists, and would leave it running for ever.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"This process \(pid=\d+\) is multi-threaded", DeprecationWarning)
        yield
