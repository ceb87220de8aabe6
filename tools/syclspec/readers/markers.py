"""Reads the markers of a C++ conformance test, which are comments such as `// covers: a, b`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKER = re.compile(r"\s*//\s*(\w+):(?!:)(.*)")


class CommentMarker(NamedTuple):
    line: int
    key: str
    value: str

    @property
    def names(self) -> list[str]:
        return self.value.replace(",", " ").split()


def comment_markers(text: str) -> Iterator[CommentMarker]:
    """Each comment that has a line to itself and the form of a marker, whatever its key."""
    for number, line in enumerate(text.split("\n"), 1):
        if match := _MARKER.match(line):
            yield CommentMarker(number, match[1], match[2].strip())
