"""The tree that an AsciiDoc file is parsed into. Every node knows its file and line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from syclspec.model import Anchor, Comment, Line, Position, Problem
from syclspec.readers.asciidoc.inline import Steps, substitute_fixed
from syclspec.readers.asciidoc.inline.marks import Inline, elements, unmarked


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    """Text with inline markup. Any substitutions that are still `pending` run only when it is looked at."""

    lines: Sequence[Line]
    source: str
    pending: Steps = ()
    imagesdir: str = ""

    @property
    def marked(self) -> str:
        return substitute_fixed(self.source, self.pending) if self.pending else self.source

    @property
    def elements(self) -> tuple[Inline | str, ...]:
        return elements(self.marked)

    @property
    def plain(self) -> str:
        return unmarked(self.marked)

    def position(self, row: int = 0) -> Position:
        return self.lines[min(row, len(self.lines) - 1)].position


@dataclass(frozen=True, slots=True, eq=False)
class Meta:
    """What the lines above a block say about it. `caption` goes before the title, as in `Table 3. `."""

    ids: tuple[Anchor, ...] = ()
    style: str = ""
    roles: tuple[str, ...] = ()
    options: frozenset[str] = frozenset()
    attributes: Mapping[str, str] = field(default_factory=dict)
    title: Text | None = None
    caption: str = ""
    has_automatic_ids: bool = False

    @property
    def id(self) -> str | None:
        return self.ids[-1].name if self.ids else None


NO_META = Meta()


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """What every kind of block has."""

    position: Position
    meta: Meta

    @property
    def has_caption(self) -> bool:
        """Whether the block's title is shown as a part of it, and not as a line above it."""
        is_admonition = isinstance(self, Container) and self.frame is Frame.ADMONITION
        return self.meta.title is not None and (is_admonition or isinstance(self, Verbatim | Table | Image))


@dataclass(frozen=True, slots=True, eq=False)
class Heading(Block):
    """Starts a section, which runs to the next heading of its level or above, unless it is `discrete`."""

    level: int
    text: Text
    number: str = ""
    discrete: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Paragraph(Block):
    """Also the text of a list item or of a table's cell."""

    text: Text


@dataclass(frozen=True, slots=True, eq=False)
class Verbatim(Block):
    """A listing or a literal block.

    `lines` are without their callouts, which are (row, number). `formatted` is set if the block has inline markup.
    """

    lines: tuple[Line, ...]
    language: str | None = None
    literal: bool = False
    callouts: tuple[tuple[int, int], ...] = ()
    formatted: Text | None = None

    @property
    def has_line_numbers(self) -> bool:
        attributes = self.meta.attributes
        return "linenums" in self.meta.options or "linenums" in attributes or "3" in attributes


class Frame(StrEnum):
    OPEN = "open"
    EXAMPLE = "example"
    SIDEBAR = "sidebar"
    QUOTE = "quote"
    ADMONITION = "admonition"


@dataclass(frozen=True, slots=True, eq=False)
class Container(Block):
    """Blocks inside a block. An admonition's kind is its style."""

    frame: Frame
    blocks: tuple[Block, ...]
    attribution: Text | None = None


class ListKind(StrEnum):
    UNORDERED = "unordered"
    ORDERED = "ordered"
    DESCRIPTION = "description"
    CALLOUT = "callout"


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    """Only a description list's items have `terms`."""

    position: Position
    terms: tuple[Text, ...]
    blocks: tuple[Block, ...]


@dataclass(frozen=True, slots=True, eq=False)
class List(Block):
    """`numbering` is `arabic`, `loweralpha`, `upperalpha`, `lowerroman` or `upperroman`."""

    kind: ListKind
    items: tuple[Item, ...]
    numbering: str = "arabic"
    start: int = 1


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """`style` is AsciiDoc's letter for it, and `alignment` is `left`, `center` or `right`."""

    position: Position
    blocks: tuple[Block, ...]
    columns: int = 1
    rows: int = 1
    style: str = "d"
    alignment: str = "left"


@dataclass(frozen=True, slots=True, eq=False)
class Table(Block):
    """The cells, with their spans, fill the grid exactly. `widths` has each column's share, or 0 for automatic."""

    widths: tuple[int, ...]
    rows: tuple[tuple[Cell, ...], ...]
    has_header: bool


@dataclass(frozen=True, slots=True, eq=False)
class Image(Block):
    """`target` is as written, and `folder` is the `imagesdir` in force there."""

    target: str
    alt: str
    folder: str


@dataclass(frozen=True, slots=True, eq=False)
class Math(Block):
    """`notation` is `stem`, `latexmath` or `asciimath`."""

    source: str
    notation: str

    @property
    def is_environment(self) -> bool:
        """Whether LaTeX takes the source as it is, with no delimiters of display math around it."""
        return self.source.startswith("\\begin{")


@dataclass(frozen=True, slots=True, eq=False)
class Raw(Block):
    """A passthrough block, not yet sanitised."""

    html: str


@dataclass(frozen=True, slots=True, eq=False)
class Rule(Block):
    """A thematic break."""


@dataclass(frozen=True, slots=True, eq=False)
class Target:
    """What an id leads to. `label` is the text of a cross reference that has none, and `short` its numbered form."""

    id: str
    position: Position
    label: Text | None = None
    short: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """A parsed document.

    `targets` has the first definition of each id, and `aliases` the other ids that headings have on GitHub.
    `included` has the attributes that each included file started with.
    `partial` means that an included AsciiDoc file could not be read, so attributes and anchors may be missing.
    """

    path: Path
    title: Heading | None
    blocks: tuple[Block, ...]
    attributes: Mapping[str, str]
    anchors: tuple[Anchor, ...]
    targets: Mapping[str, Target]
    aliases: Mapping[str, Target]
    comments: tuple[Comment, ...]
    includes: tuple[Path, ...]
    included: Mapping[Path, Mapping[str, str]]
    problems: tuple[Problem, ...]
    partial: bool

    def is_latex(self, notation: str) -> bool:
        """Whether math in this notation is LaTeX, and not AsciiMath."""
        return (self.attributes.get("stem") if notation == "stem" else notation) in ("latexmath", "latex", "tex")
