"""A script that reads process groups, negative once they have ended, and kills the rest when its input closes."""

import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    groups = set()
    for number in map(int, sys.stdin):
        if number > 0:
            groups.add(number)
        else:
            groups.discard(-number)
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    main()
