"""The readings of a listing that has `#if` and `#else`, each with one branch of every condition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syclspec.cxx.notation import Source

_MOST_READINGS = 8
_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|elif|else|endif)")


class _Branch(NamedTuple):
    number: int
    is_taken: bool
    is_reached: bool


def readings(source: Source) -> Iterator[Source]:
    """With the first branches, then with the second, and so on. There are none if no condition has a second."""
    directives = [match[1] if (match := _DIRECTIVE.match(line)) else "" for line in source.words.split("\n")]
    last = directives.count("elif") + ("else" in directives)
    for choice in range(min(last + 1, _MOST_READINGS) if last else 0):
        taken = list(_taken_lines(directives, choice))
        yield source._replace(words=_only(taken, source.words), code=_only(taken, source.code))


def _taken_lines(directives: list[str], choice: int) -> Iterator[bool]:
    branches = [_Branch(0, is_taken=True, is_reached=True)]
    for directive in directives:
        inner = branches[-1]
        if directive == "if":
            branches.append(_Branch(0, inner.is_taken and choice == 0, inner.is_taken))
        elif directive and len(branches) > 1:
            branches.pop()
            if directive != "endif":
                number = inner.number + 1
                is_chosen = number <= choice if directive == "else" else number == choice
                branches.append(_Branch(number, inner.is_reached and is_chosen, inner.is_reached))
        yield branches[-1].is_taken


def _only(taken: list[bool], text: str) -> str:
    lines = zip(taken, text.split("\n"), strict=False)
    return "\n".join(line if is_taken else " " * len(line) for is_taken, line in lines)
