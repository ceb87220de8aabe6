"""Kills what a run has started. As a script, it reads process groups, and kills those left when its input closes."""

import os
import signal
import sys
from contextlib import suppress


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def kill_marked(mark: str, since: int = 0) -> None:
    """A process can leave its group, but its environment or its memory map still holds `mark`. Linux only."""
    killed = set[int]()
    while found := {pid for pid in _started_after(since) if _has_mark(pid, mark)} - killed:
        killed |= found
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)


def _started_after(since: int) -> list[int]:
    """Ids rise until they wrap around, and then any may be new."""
    try:
        pids = [int(name) for name in os.listdir("/proc") if name.isdecimal()]  # noqa: PTH208
        newest = int(_read("/proc/loadavg").split()[-1])
    except (OSError, ValueError, IndexError):
        return []
    return [pid for pid in pids if pid > since or newest < since]


def _has_mark(pid: int, mark: str) -> bool:
    try:
        return any(mark.encode() in _read(f"/proc/{pid}/{part}") for part in ("environ", "maps"))
    except OSError:
        return False


def _read(path: str) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib would double the time that this script takes to start)
        return file.read()


def main(mark: str) -> None:
    """A negative number is of a group that has ended."""
    groups = set()
    for number in map(int, sys.stdin):
        if number > 0:
            groups.add(number)
        else:
            groups.discard(-number)
    for group in groups:
        kill_group(group)
    if groups:
        kill_marked(mark)


if __name__ == "__main__":
    main(sys.argv[1])
