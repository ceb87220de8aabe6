"""The tree that an AsciiDoc file is parsed into. Every node knows its file and line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from syclspec.model import Anchor, Comment, Line, Position, Problem
from syclspec.readers.asciidoc.inline import Steps, substitute_fixed
from syclspec.readers.asciidoc.inline.marks import Inline, elements, unmarked


class Text(NamedTuple):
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


class Meta(NamedTuple):
    """What the lines above a block say about it. `caption` goes before the title, as in `Table 3. `."""

    ids: tuple[Anchor, ...] = ()
    style: str = ""
    roles: tuple[str, ...] = ()
    options: frozenset[str] = frozenset()
    attributes: Mapping[str, str] = MappingProxyType({})
    title: Text | None = None
    caption: str = ""
    has_automatic_ids: bool = False

    @property
    def id(self) -> str | None:
        return self.ids[-1].name if self.ids else None


NO_META = Meta()


class Heading(NamedTuple):
    """Starts a section, which runs to the next heading of its level or above, unless it is `discrete`."""

    position: Position
    meta: Meta
    level: int
    text: Text
    number: str = ""
    discrete: bool = False


class Paragraph(NamedTuple):
    """Also the text of a list item or of a table's cell."""

    position: Position
    meta: Meta
    text: Text


class Verbatim(NamedTuple):
    """A listing or a literal block.

    `lines` are without their callouts, which are (row, number). `formatted` is set if the block has inline markup.
    """

    position: Position
    meta: Meta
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


class Container(NamedTuple):
    """Blocks inside a block. An admonition's kind is its style."""

    position: Position
    meta: Meta
    frame: Frame
    blocks: tuple[Block, ...]
    attribution: Text | None = None


class ListKind(StrEnum):
    UNORDERED = "unordered"
    ORDERED = "ordered"
    DESCRIPTION = "description"
    CALLOUT = "callout"


class Item(NamedTuple):
    """Only a description list's items have `terms`."""

    position: Position
    terms: tuple[Text, ...]
    blocks: tuple[Block, ...]


class List(NamedTuple):
    """`numbering` is `arabic`, `loweralpha`, `upperalpha`, `lowerroman` or `upperroman`."""

    position: Position
    meta: Meta
    kind: ListKind
    items: tuple[Item, ...]
    numbering: str = "arabic"
    start: int = 1


class Cell(NamedTuple):
    """`style` is AsciiDoc's letter for it, and the alignments have the names that CSS gives them."""

    position: Position
    blocks: tuple[Block, ...]
    columns: int = 1
    rows: int = 1
    style: str = "d"
    alignment: str = "left"
    vertical: str = "top"


class Table(NamedTuple):
    """The cells, with their spans, fill the grid exactly. `widths` has each column's share, or 0 for automatic."""

    position: Position
    meta: Meta
    widths: tuple[int, ...]
    rows: tuple[tuple[Cell, ...], ...]
    has_header: bool


class Image(NamedTuple):
    """`target` is as written, and `folder` is the `imagesdir` in force there."""

    position: Position
    meta: Meta
    target: str
    alt: str
    folder: str


class Math(NamedTuple):
    """`notation` is `stem`, `latexmath` or `asciimath`."""

    position: Position
    meta: Meta
    source: str
    notation: str

    @property
    def is_environment(self) -> bool:
        """Whether LaTeX takes the source as it is, with no delimiters of display math around it."""
        return self.source.startswith("\\begin{")


class Raw(NamedTuple):
    """A passthrough block, not yet sanitised."""

    position: Position
    meta: Meta
    html: str


class Rule(NamedTuple):
    """A thematic break."""

    position: Position
    meta: Meta


Block = Heading | Paragraph | Verbatim | Container | List | Table | Image | Math | Raw | Rule


def has_caption(block: Block) -> bool:
    """Whether the block's title is shown as a part of it, and not as a line above it."""
    is_admonition = isinstance(block, Container) and block.frame is Frame.ADMONITION
    return block.meta.title is not None and (is_admonition or isinstance(block, Verbatim | Table | Image))


class Target(NamedTuple):
    """What an id leads to. `label` is the text of a cross reference that has none, and `short` its numbered form."""

    id: str
    position: Position
    label: Text | None = None
    short: str = ""


class Tree(NamedTuple):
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

    def latex(self, source: str, notation: str) -> str:
        """A formula as LaTeX, whichever notation it is written in."""
        if (self.attributes.get("stem") if notation == "stem" else notation) in ("latexmath", "latex", "tex"):
            return source
        from syclspec.readers.asciidoc.asciimath import to_latex

        return to_latex(source)
