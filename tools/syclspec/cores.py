"""Shares a list of jobs between this process and forked copies of it.

A process pool of the standard library takes longer to load and start than twenty specs take to check.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

# A batch's number is one byte, so that no two processes can each read a part of it.
_MOST_BATCHES = 256


def map_on_cores[T, R](function: Callable[[T], R], jobs: Sequence[T], most: int) -> list[R]:
    """As `map`, in at most `most` processes. What a worker fails to deliver is done here, and so raises here."""
    processes = min(most, len(jobs))
    if processes < 2 or (processes := min(processes, usable_cores())) < 2:
        return [*map(function, jobs)]
    size = -(-len(jobs) // _MOST_BATCHES)
    batches = [range(start, min(start + size, len(jobs))) for start in range(0, len(jobs), size)]
    waiting, inlet = os.pipe()
    os.write(inlet, bytes(range(len(batches))))
    os.close(inlet)

    def take_jobs() -> dict[int, R]:
        return {index: function(jobs[index]) for batch in _numbers_from(waiting) for index in batches[batch]}

    workers = []
    try:
        with suppress(OSError):  # Where no more processes may start, fewer do the work.
            for _ in range(processes - 1):
                workers.append(_fork(take_jobs))
        done = take_jobs()
    finally:
        os.read(waiting, _MOST_BATCHES)  # After an error, this leaves the workers nothing more to take.
        os.close(waiting)
        delivered = [collect() for collect in workers]
    for results in delivered:
        done |= results
    return [done[index] if index in done else function(job) for index, job in enumerate(jobs)]


def usable_cores() -> int:
    """Forking is safe only on Linux, and with no other thread."""
    import threading

    return (os.process_cpu_count() or 1) if sys.platform == "linux" and threading.active_count() == 1 else 1


def _numbers_from(pipe: int) -> Iterator[int]:
    while number := os.read(pipe, 1):
        yield number[0]


def _fork[R](work: Callable[[], dict[int, R]]) -> Callable[[], dict[int, R]]:
    """Starts `work` in a copy of this process. The result waits for what it gives, which is nothing if it fails."""
    import pickle

    outlet, inlet = os.pipe()
    if not (worker := os.fork()):
        try:
            os.close(outlet)
            with os.fdopen(inlet, "wb") as stream:
                pickle.dump(work(), stream)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(inlet)

    def collect() -> dict[int, R]:
        with os.fdopen(outlet, "rb") as stream:
            results = stream.read()
        return {} if os.waitpid(worker, 0)[1] else pickle.loads(results)

    return collect
