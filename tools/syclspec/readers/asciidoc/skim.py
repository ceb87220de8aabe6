"""Skims a file for the little that a chapter needs from its book, which is far quicker than parsing the book."""

import re
from collections.abc import Sequence
from pathlib import Path

from syclspec.model import Line, Position

# Each starts with a literal, which lets the engine skip ahead.
_SETTING = re.compile(
    r"\n((?:ifn?def|ifeval|endif)::.*|include::[^\[\n]*(?:\.(?:adoc|asciidoc|asc|ad|txt)|\})\[.*|////.*"
    r"|:!?\w[^:\n]*+:(?:.*\\\n)*+.*)"
)
_IDS = (re.compile(r"\[\[\[?([\w:.-]++)"), re.compile(r"\[#([\w:-]++)"), re.compile(r'id=(?<=[\[,]id=)"?([\w:.-]++)'))
_INCLUDED_NAME = re.compile(r"include::(?:[^\[\n/}]*+[/}])*+([^\[\n]*+)")
_SELECTION = re.compile(r"include::.*(?:lines|tags?)=")


def setting_lines(path: Path, source: str) -> list[Line]:
    """Attribute entries, conditionals, includes of AsciiDoc and the fences of comments, all placed on line 1."""
    start = Position(path, 1)
    return [Line(start, text.rstrip()) for found in _SETTING.findall(f"\n{source}") for text in found.split("\n")]


def selects_lines(lines: list[Line]) -> bool:
    """Whether an include takes only a part of a file, which a skimmed file cannot give."""
    return any(_SELECTION.match(line.text) for line in lines)


class WrittenIds:
    """The ids that some files spell out. The files are searched only as far as it takes to find the one asked for."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._found: set[str] = set()
        self._searches = (pattern.findall(source) for pattern in _IDS for source in sources)

    def __contains__(self, name: object) -> bool:
        while name not in self._found:
            if (more := next(self._searches, None)) is None:
                return False
            self._found.update(more)
        return True


def written_ids(source: str) -> list[str]:
    return [name for pattern in _IDS for name in pattern.findall(source)]


def included_names(source: str) -> set[str]:
    """The last part of the path of each include."""
    return set(_INCLUDED_NAME.findall(source))
