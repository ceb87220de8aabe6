"""Runs one command: with no shell, in a scratch folder, under a time limit, and leaving no process behind."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from syclspec.runner.processes import ProcessGroups, ending

_MOST_OUTPUT = 64 << 20


@dataclass(frozen=True, slots=True)
class Finished:
    """`status` is None where the command did not end by itself."""

    status: int | None
    ending: str
    stdout: str = ""
    stderr: str = ""

    @property
    def output(self) -> str:
        return f"{self.stdout}{self.stderr}".strip()


def run_command(words: Sequence[str], environment: Mapping[str, str], limit: float, groups: ProcessGroups) -> Finished:
    mark = groups.new_mark()
    with (
        TemporaryDirectory(prefix="syclspec-", ignore_cleanup_errors=True) as scratch,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        try:
            process = subprocess.Popen(
                words,
                cwd=scratch,
                env={**environment, "TMPDIR": scratch, mark: "1"},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Finished(None, f"could not be started: {error}")
        try:
            groups.watch(process.pid)
            status, how = _wait(process, limit, stdout, stderr)
        finally:
            groups.kill(process.pid, mark)
            process.wait()
        return Finished(status, how, _text(stdout), _text(stderr))


def _wait(process: subprocess.Popen[bytes], limit: float, *outputs: IO[bytes]) -> tuple[int | None, str]:
    deadline = time.monotonic() + limit
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(0.02)
            return status, ending(status)
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > _MOST_OUTPUT:
            return None, f"was stopped after it printed {_MOST_OUTPUT >> 20} MiB"
    return None, f"timed out after {limit:g} s"


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MOST_OUTPUT).decode(errors="replace")
