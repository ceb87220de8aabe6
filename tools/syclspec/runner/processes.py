"""Makes sure that no process outlives the run, however the run ends."""

from __future__ import annotations

import mmap
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from syclspec.runner import guard


class ProcessGroups:
    """Tells a guard process of each group. The guard kills those that are left when this process is gone."""

    def __init__(self) -> None:
        self._guard: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._mark, self._numbers = f"SYCLSPEC_PROCESS_{os.urandom(8).hex()}_", count()

    def new_mark(self) -> str:
        """The name of a variable for one group's environment, by which those that leave the group are found."""
        return f"{self._mark}{next(self._numbers)}"

    def watch(self, group: int) -> None:
        if not self._tell(group):
            guard.kill_group(group)

    def kill(self, group: int, mark: str) -> None:
        guard.kill_group(group)
        guard.kill_marked(f"{mark}=", since=group)
        self._tell(-group)

    def disown(self) -> None:
        """For a forked child, whose copy of the pipe would hide its parent's end from the guard."""
        if self._guard and self._guard.stdin:
            self._guard.stdin.close()

    def close(self) -> None:
        """Kill every group that is still there, and any that a thread starts from now on."""
        with self._lock:
            self._closed = True
            if self._guard:
                self._guard.communicate()

    def _tell(self, number: int) -> bool:
        with self._lock:
            if self._closed:
                return False
            if self._guard is None:
                command = [sys.executable, "-I", "-S", guard.__file__, self._mark]
                self._guard = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
            assert self._guard.stdin
            self._guard.stdin.write(b"%d\n" % number)
            return True


@contextmanager
def marked(mark: str) -> Iterator[None]:
    """Mark what this process starts. /proc shows a new variable only after an exec, so a fork gets a mapped file."""
    os.environ[mark] = "1"
    with tempfile.NamedTemporaryFile(prefix=f"{mark}=") as file:
        file.truncate(1)
        mapping = mmap.mmap(file.fileno(), 1)
    with mapping:
        yield


def ending(status: int) -> str:
    """How a process ended, from its status as `subprocess` gives it."""
    if status >= 0:
        return f"exited with status {status}"
    return f"crashed: {signal.strsignal(-status) or 'unknown signal'} (signal {-status})"
