"""Places in source code, and how a report shows them."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import NamedTuple

_OWN_FOLDER = __file__.rpartition(os.sep)[0] + os.sep


def is_own_file(file: str) -> bool:
    return file.startswith(_OWN_FOLDER)


class Site(NamedTuple):
    """A line, and the chain of calls that led to it."""

    file: str
    line: int
    caller: Site | None = None

    def user_frames(self) -> Iterator[Site]:
        """Innermost first, without the runtime's own lines."""
        site: Site | None = self
        while site is not None:
            if not is_own_file(site.file):
                yield site
            site = site.caller

    def submitted_at(self, outermost: Site | None) -> Site | None:
        """A kernel's line for another launch than the one that compiled it, or for none."""
        return outermost if self.caller is None else self._replace(caller=self.caller.submitted_at(outermost))

    def __str__(self) -> str:
        site = next(self.user_frames(), self)
        return f"{site.file}:{site.line}"

    def quote(self) -> str:
        """The user's lines that led here, each with its text."""
        lines: list[str] = []
        for site in self.user_frames():
            lines.append(f"  {'called from' if lines else 'at'} {site}")
            if text := linecache.getline(site.file, site.line).strip():
                lines.append(f"    {text}")
        return "\n".join(lines)


@lru_cache(maxsize=4096)
def source_span(code: CodeType, instruction: int) -> tuple[int | None, ...]:
    """The lines and columns of a frame's `f_lasti`, which for one call changes as CPython specialises the code."""
    return next(islice(code.co_positions(), instruction // 2, None))


def calling_frame(own_frames: int = 1) -> FrameType:
    """The user's code that called into the runtime. To say how many callers are surely ours saves looking at them."""
    frame = sys._getframe(own_frames)
    while frame.f_code.co_filename.startswith(_OWN_FOLDER) and frame.f_back:
        frame = frame.f_back
    return frame


def calling_site(own_frames: int = 1) -> Site:
    frame = calling_frame(own_frames + 1)
    return tuple.__new__(Site, (frame.f_code.co_filename, frame.f_lineno, None))  # This skips a call in each launch.
