"""Shares independent work among threads, with the outcome that one thread would have had."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence

__tracebackhide__ = True


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Abandoned(Exception):
    """An earlier part has failed, so this one's outcome no longer matters."""


class Team[Worker]:
    """Parts are started in order. What the earliest of the failing parts raises is what `run` raises."""

    def __init__(self, parts: Sequence[range], work: Callable[[Worker, range], None]) -> None:
        self._parts = iter(parts)
        self._work = work
        self._lock = threading.Lock()
        self._failure: tuple[int, BaseException] | None = None

    def stop_if_abandoned(self, position: int) -> None:
        if self._failure is not None and self._failure[0] < position:
            raise Abandoned

    def run(self, workers: Sequence[Worker]) -> None:
        threads = [threading.Thread(target=self._serve, args=(worker,)) for worker in workers[1:]]
        try:
            for thread in threads:
                thread.start()
            self._serve(workers[0])
            for thread in threads:
                thread.join()
        except BaseException as interruption:
            self._fail(-1, interruption)
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        if self._failure is not None:
            raise self._failure[1]

    def _serve(self, worker: Worker) -> None:
        while part := self._next_part():
            try:
                self._work(worker, part)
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
