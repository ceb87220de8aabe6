"""Measures what reST substitutions expand to. Definitions that each use the next one twice would never finish."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from syclspec.readers.source import MAX_NESTING

MAX_PIECES = 100_000
TOO_MANY_PIECES = f"its substitutions expand to more than {MAX_PIECES:,} pieces"

_REFERENCE = re.compile(r"\|([^|\s][^|]*)\|")
_PIECE = re.compile(r"[^|*`]+")


class Definition(NamedTuple):
    """How many `pieces` of text and markup a substitution has of its own, and the substitutions that it `uses`."""

    pieces: int
    uses: Sequence[str]

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(len(_PIECE.findall(text)) + 1, [" ".join(name.split()) for name in _REFERENCE.findall(text)])


def first_past_limit(uses: Sequence[str], definitions: Mapping[str, Definition]) -> int | None:
    """The index of the use at which the pieces that docutils would copy pass the limit."""
    spellings = {name.lower(): name for name in definitions}
    sizes: dict[str, int] = {}

    def size(written: str, depth: int) -> int:
        name = written if written in definitions else spellings.get(written.lower())
        if name is None:
            return 0
        if depth > MAX_NESTING:
            return MAX_PIECES
        if name not in sizes:
            sizes[name] = 0  # A cycle is another fault.
            sizes[name] = definitions[name].pieces + sum(size(inner, depth + 1) for inner in definitions[name].uses)
        return sizes[name]

    total = 0
    for index, name in enumerate(uses):
        total += size(name, 1)
        if total > MAX_PIECES:
            return index
    return None
