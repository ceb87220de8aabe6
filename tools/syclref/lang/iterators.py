"""C++'s random-access iterators. A pointer is one; those here are for what no pointer can walk."""

from __future__ import annotations

import operator
from typing import Any

from syclref.errors import compile_error
from syclref.lang.operators import as_number, value_class

__tracebackhide__ = True


def distance_of(count: Any) -> int:
    return operator.index(as_number(count))


class RandomAccess:
    """What follows from `+` and `-`. `p[0]` is C++'s `*p`."""

    __array_ufunc__ = None

    def __add__(self, count: Any) -> Any:
        raise NotImplementedError

    def __sub__(self, other: Any) -> Any:
        raise NotImplementedError

    def __radd__(self, count: Any) -> Any:
        return self + count

    def __lt__(self, other: Any) -> Any:
        return self - other < 0

    def __le__(self, other: Any) -> Any:
        return self - other <= 0

    def __gt__(self, other: Any) -> Any:
        return self - other > 0

    def __ge__(self, other: Any) -> Any:
        return self - other >= 0

    def __iter__(self) -> Any:
        raise compile_error("a pointer has no end to iterate to")


@value_class
class iterator(RandomAccess):
    """A place in a sequence, which checks each access. With a `step` of -1 it is a reverse iterator."""

    sequence: Any
    position: int
    step: int

    def __init__(self, sequence: Any, position: int, step: int = 1) -> None:
        self.sequence = sequence
        self.position = position
        self.step = step

    def __getitem__(self, index: Any) -> Any:
        return self.sequence[(self + index).position]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.sequence[(self + index).position] = value

    def __add__(self, count: Any) -> iterator:
        return iterator(self.sequence, self.position + self.step * distance_of(count), self.step)

    def __sub__(self, other: Any) -> Any:
        return (
            self.step * (self.position - other.position) if isinstance(other, iterator) else self + -distance_of(other)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, iterator) and self.position == other.position
