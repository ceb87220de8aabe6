"""Where in its kernel a work-item is: through which calls, and in which iteration of each loop."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from syclref.compiler.source import NoSource, definition_of_code
from syclref.sites import Site, is_own_file, source_span


class Position(NamedTuple):
    calls: tuple[tuple[int, tuple[int | None, ...]], ...]
    iterations: tuple[tuple[int, ...], ...]


def frames_from(frame: FrameType | None, outermost: CodeType) -> Iterator[FrameType]:
    while frame is not None and frame.f_code is not outermost:
        yield frame
        frame = frame.f_back


def position_of(frames: list[FrameType]) -> Position:
    counters = (frame.f_trace for frame in frames)
    return Position(
        tuple([(id(frame.f_code), source_span(frame.f_code, frame.f_lasti)) for frame in frames]),
        tuple([tuple(counter.iterations) for counter in counters if isinstance(counter, _LoopCounter)]),
    )


def site_of(frames: list[FrameType]) -> Site:
    site = None
    for frame in reversed(frames):
        site = Site(frame.f_code.co_filename, frame.f_lineno, site)
    assert site is not None
    return site


@contextmanager
def counting_iterations() -> Iterator[None]:
    """CPython keeps no count, so this traces the user's lines. It gives way to a debugger or a coverage tool."""
    if sys.gettrace() is None:
        sys.settrace(_on_call)
    try:
        yield
    finally:
        if is_counting_iterations():
            sys.settrace(None)


def is_counting_iterations() -> bool:
    return sys.gettrace() is _on_call


def _on_call(frame: FrameType, _event: str, _argument: object) -> _LoopCounter | None:
    if is_own_file(frame.f_code.co_filename):
        return None
    loops = _loops_of(frame.f_code, frame.f_code.co_filename)
    return _LoopCounter(loops) if loops else None


@lru_cache(maxsize=256)
def _loops_of(code: CodeType, _file: str) -> list[tuple[range, range]]:
    """The lines of each loop's header and body. Equal code in two files compares equal, hence the second key."""
    try:
        nodes = ast.walk(definition_of_code(code, {}))
    except NoSource:
        return []
    return [_header_and_body(node) for node in nodes if isinstance(node, (ast.For, ast.While))]


def _header_and_body(loop: ast.For | ast.While) -> tuple[range, range]:
    body = range(loop.body[0].lineno, (loop.body[-1].end_lineno or 0) + 1)
    return body if loop.lineno == loop.end_lineno else range(loop.lineno, body.start), body


class _LoopCounter:
    def __init__(self, loops: list[tuple[range, range]]) -> None:
        self._loops = loops
        self._line = 0
        self.iterations = [0] * len(loops)

    def __call__(self, frame: FrameType, _event: str, _argument: Any) -> _LoopCounter:
        line = frame.f_lineno
        for index, (header, body) in enumerate(self._loops):
            if line in header:
                self.iterations[index] += self._line in body
            elif line not in body:
                self.iterations[index] = 0
        self._line = line
        return self
