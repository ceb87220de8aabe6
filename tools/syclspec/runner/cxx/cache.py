"""Keeps what was built and what passed, for as long as the headers that it came from are unchanged."""

from __future__ import annotations

import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from syclspec.layout import make_output_folder
from syclspec.results.fingerprints import digest

CACHE = Path("build/cache/cxx")
_KEY = re.compile(r"[0-9a-f]{16}")  # As `digest` makes them. Nothing else in the folder is ours to remove.
_KEPT_SECONDS = 14 * 24 * 3600


class Cache:
    """Each key has a folder, and in it an entry. An entry that is damaged is as good as none."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._state = cache(_state)
        self._opened = time.time_ns()

    def stamp(self, files: Sequence[str]) -> str:
        return digest(*map(self._state, files))

    def get(self, key: str) -> dict[str, Any] | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            entry: dict[str, Any] = json.loads((self.folder / key / "entry.json").read_bytes())
            if entry.pop("stamp") == self.stamp(entry["headers"]):
                os.utime(self.folder / key)
                return entry
        return None

    def put(self, key: str, headers: Sequence[str], **entry: object) -> None:
        """Keeps nothing if a header was saved during this run, since the compiler may have read its earlier text."""
        if any(self._opened <= modified <= time.time_ns() for _, modified in filter(None, map(self._state, headers))):
            return
        (self.folder / key).mkdir(parents=True, exist_ok=True)
        text = json.dumps({"headers": headers, "stamp": self.stamp(headers), **entry})
        (self.folder / key / "entry.json").write_text(text, encoding="utf-8")

    @contextmanager
    def locked(self, key: str) -> Iterator[Path]:
        """The key's folder, for one thread of one process at a time."""
        folder = self.folder / key
        make_output_folder(folder)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield folder

    def drop_unused(self) -> None:
        with suppress(OSError):
            for folder in self.folder.iterdir():
                if _KEY.fullmatch(folder.name) and folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(folder)


def _state(file: str) -> tuple[int, int] | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
