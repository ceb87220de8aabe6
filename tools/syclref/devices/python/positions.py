"""Where in its kernel a work-item is: through which calls, and in which iteration of each loop."""

from __future__ import annotations

from collections.abc import Iterator
from types import CodeType, FrameType
from typing import NamedTuple

from syclref.devices.python.turns import Turns, turns_around
from syclref.sites import Site, source_span


class Position(NamedTuple):
    calls: tuple[tuple[int, tuple[int | None, ...]], ...]
    turns: tuple[int, ...]


def frames_from(frame: FrameType | None, outermost: CodeType) -> Iterator[FrameType]:
    while frame is not None and frame.f_code is not outermost:
        yield frame
        frame = frame.f_back


def position_of(frames: list[FrameType], loops: list[Turns]) -> Position:
    return Position(
        tuple([(id(frame.f_code), source_span(frame.f_code, frame.f_lasti)) for frame in frames]),
        turns_around(frames, loops),
    )


def site_of(frames: list[FrameType]) -> Site:
    site = None
    for frame in reversed(frames):
        site = Site(frame.f_code.co_filename, frame.f_lineno, site)
    assert site is not None
    return site
