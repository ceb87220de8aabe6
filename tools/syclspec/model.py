"""What every reader makes of a specification, whatever its markup.

Here and in all that lint loads, data is named tuples: a dataclass takes several times as long to define and to make.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Position(NamedTuple):
    """A line of a source file, counted from 1. Included text has the included file's path."""

    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Line(NamedTuple):
    position: Position
    text: str


class Format(StrEnum):
    RST = "rst"
    ASCIIDOC = "asciidoc"


class Status(StrEnum):
    PROPOSED = "proposed"
    EXPERIMENTAL = "experimental"
    SUPPORTED = "supported"
    DEPRECATED = "deprecated"
    REMOVED = "removed"
    ADOPTED = "adopted"


class Paragraph(NamedTuple):
    """Prose without its markup, line by line. Inline code keeps one backtick on each side."""

    lines: tuple[Line, ...]
    anchor: str | None = None

    @property
    def position(self) -> Position:
        return self.lines[0].position

    @property
    def text(self) -> str:
        lines = self.lines
        return lines[0].text if len(lines) == 1 else "\n".join([line.text for line in lines])

    def position_at(self, offset: int) -> Position:
        """Where the character at `offset` in `text` is written."""
        for line in self.lines:
            offset -= len(line.text) + 1
            if offset < 0:
                break
        return line.position


class Listing(NamedTuple):
    """A block of code, dedented. `options` holds the block's named options or attributes as written."""

    position: Position
    language: str | None
    lines: tuple[Line, ...]
    role: str | None = None
    options: tuple[tuple[str, str], ...] = ()

    def __hash__(self) -> int:
        return hash(self.position)  # It is enough, and far quicker than hashing every line.

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines]) + "\n" if self.lines else ""


class Table(NamedTuple):
    """The plain text of each cell. The blocks inside the cells follow the table in their section."""

    position: Position
    rows: tuple[tuple[Line, ...], ...]


Block = Paragraph | Listing | Table


class Section(NamedTuple):
    """A heading and, in reading order, every block up to the next one, however deeply nested."""

    position: Position
    title: str
    level: int
    blocks: tuple[Block, ...]


class Anchor(NamedTuple):
    position: Position
    name: str


class Reference(NamedTuple):
    """A link inside the project: to an anchor, to a file as written, or to an anchor in that file."""

    position: Position
    anchor: str | None = None
    file: str | None = None


class Extension(NamedTuple):
    position: Position
    name: str
    status: Status | None = None
    version: int | None = None
    depends: tuple[str, ...] = ()
    macro: str | None = None
    # How a C++ implementation shows support where there is no macro: an aspect, or a boolean expression.
    aspect: str | None = None
    probe: str | None = None


class Requirement(NamedTuple):
    """`id` is local to the document. A derived requirement is a Returns, Throws, ... paragraph that nobody marked."""

    position: Position
    id: str
    text: str
    derived: bool = False


class Mode(StrEnum):
    RUN = "run"
    COMPILE_ONLY = "compile-only"
    MUST_NOT_COMPILE = "must-not-compile"

    @classmethod
    def of(cls, options: Mapping[str, str]) -> Mode:
        if (mode := options.get("mode", cls.RUN).strip()) not in tuple(cls):
            raise ValueError(f"`{mode}` is not a mode; the modes are {', '.join(cls)}")
        return cls(mode)


class Example(NamedTuple):
    """One form of an example. A Python and a C++ form may share an id. A derived one is an unmarked C++ program."""

    position: Position
    id: str
    code: Listing
    covers: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    derived: bool = False

    @property
    def language_complaint(self) -> str:
        language = self.code.language
        return "" if language in ("python", "cpp") else f"an example is in python or cpp, and this is in `{language}`"


class Problem(NamedTuple):
    """Something that a reader could not read, under the id of the lint rule that reports it."""

    position: Position
    rule: str
    message: str


class Comment(NamedTuple):
    lines: tuple[Line, ...]


class Document(NamedTuple):
    """`sections[0]` has level 0: the document's title and what stands before the first heading."""

    path: Path
    format: Format
    sections: tuple[Section, ...]
    extension: Extension | None = None
    requirements: tuple[Requirement, ...] = ()
    examples: tuple[Example, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    references: tuple[Reference, ...] = ()
    comments: tuple[Comment, ...] = ()
    includes: tuple[Path, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def name(self) -> str:
        """The `<extension>` of a full `<extension>.<requirement>` id."""
        return self.extension.name if self.extension else self.path.stem
