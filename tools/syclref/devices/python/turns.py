"""Counts the turns of the loops that a work-item is in, since CPython keeps no count."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from types import FrameType
from typing import Any, Self

from syclref.intrinsics import running

__tracebackhide__ = True


class Turns:
    """A loop that has begun and not ended. It knows frames by their ids, so as to keep no generator alive."""

    def __init__(self, frame: FrameType | None = None, turn: int = 0) -> None:
        self._loops: list[Turns] = running.work_item.loops if running.work_item else []
        self._made_in = id(sys._getframe(1))
        frame = frame or sys._getframe(1)
        self.frame = id(frame)
        # In a generator, the loop that takes its items, and whose body thus runs during this loop's turn.
        is_generator = frame.f_code.co_name == "<genexpr>"
        self.consumer = next((each for each in self._loops if is_generator and each._made_in == id(frame.f_back)), None)
        self.turn = turn

    def __enter__(self) -> Self:
        self._loops.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        self._loops.remove(self)

    def advance(self) -> bool:
        self.turn += 1
        return True

    def finish(self) -> None:
        """All meet again in a loop's `else`, however many turns each took."""
        self.turn = 0


def counted(iterable: Iterable[Any]) -> Iterator[Any]:
    with Turns(sys._getframe(1)) as turns:
        for item in iterable:
            turns.advance()
            yield item


def counting_calls(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that a built-in calls in a loop of its own."""
    calls = count()

    def call(*arguments: Any) -> Any:
        with Turns(turn=next(calls)):
            return function(*arguments)

    return call


def turns_around(frames: list[FrameType], loops: list[Turns]) -> tuple[int, ...]:
    """Of the loops that these frames are in. A generator that was left half run is not among them."""
    stack = set(map(id, frames))
    around: list[Turns] = []
    for loop in loops:
        if loop.frame in stack or loop.consumer in around:
            around.append(loop)
    return tuple([loop.turn for loop in around])
