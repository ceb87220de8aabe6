"""Shares independent work among threads, with the outcome that one thread would have had."""

from __future__ import annotations

import _thread
import gc
import os
from collections.abc import Callable, Sequence
from functools import partial

__tracebackhide__ = True


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Abandoned(Exception):
    """An earlier part has failed, so this one's outcome no longer matters."""


class Team[Worker]:
    """Parts are started in order. What the earliest of the failing parts raises is what `run` raises.

    `work` gets a function to call now and then, which raises if its part no longer matters.
    """

    def __init__(self, parts: Sequence[range], work: Callable[[Worker, range, Callable[[], None]], None]) -> None:
        self._parts = iter(parts)
        self._work = work
        self._lock = _thread.allocate_lock()
        self._failure: tuple[int, BaseException] | None = None

    def _stop_if_abandoned(self, position: int) -> None:
        if self._failure is not None and self._failure[0] < position:
            raise Abandoned

    def run(self, workers: Sequence[Worker]) -> None:
        """It starts bare threads, since Ctrl-C within `Thread.start` can leave a lock of `threading` held for ever."""
        busy, was_collecting = [_thread.allocate_lock() for _ in workers], gc.isenabled()
        try:
            gc.disable()  # A finaliser that another thread ran would wait for this launch, and this launch for it.
            for each in zip(workers[1:], busy[1:], strict=True):
                _thread.start_new_thread(self._serve, each)
            self._serve(workers[0], busy[0])
            _wait_for(busy[1:])
        except BaseException as interruption:
            self._fail(-1, interruption)
            _wait_for(busy[1:])
        finally:
            if was_collecting:
                gc.enable()
        if self._failure is not None:
            raise self._failure[1]

    def _serve(self, worker: Worker, busy: _thread.LockType) -> None:
        """A thread that starts too late to be waited for finds nothing to do."""
        with busy:
            while part := self._next_part():
                try:
                    self._work(worker, part, partial(self._stop_if_abandoned, part.start))
                except Abandoned:
                    return
                except Exception as fault:
                    self._fail(part.start, fault)

    def _next_part(self) -> range | None:
        with self._lock:
            return None if self._failure else next(self._parts, None)

    def _fail(self, position: int, error: BaseException) -> None:
        with self._lock:
            if self._failure is None or position < self._failure[0]:
                self._failure = position, error


def _wait_for(locks: Sequence[_thread.LockType]) -> None:
    for lock in locks:
        with lock:
            pass
