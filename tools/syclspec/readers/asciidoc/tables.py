"""Lays a table's cells out in rows, and reads what each one holds."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

from syclspec.model import Line, Position
from syclspec.readers.asciidoc.cells import (
    PLAIN,
    RawCell,
    Specifier,
    check_width,
    parse_columns,
    split_delimited,
    split_prefixed,
)
from syclspec.readers.asciidoc.context import LimitExceeded
from syclspec.readers.asciidoc.syntax import is_line_comment
from syclspec.readers.asciidoc.tree import NO_META, Block, Cell, Meta, Paragraph, Table
from syclspec.readers.asciidoc.verbatim import verbatim

if TYPE_CHECKING:
    from syclspec.readers.asciidoc.blocks import BlockParser

# What spans and repeats add to all the tables of a document, in cells and in the characters of repeated cells.
MAX_MULTIPLIED = 200_000

_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}


class TableReader:
    """Reads the tables of one document."""

    def __init__(self, parser: BlockParser) -> None:
        self._parser = parser
        self._context = parser.context
        self._multiplied = 0
        self._inside_cell = False

    def read(self, opener: Line, meta: Meta, written: list[Line]) -> Table:
        meta = self._context.captioned(meta, "table")
        lines = []
        for line in written:
            if line.text[:1] == "/" and is_line_comment(line.text):
                self._context.comment(line)
            else:
                lines.append(line)
        cells = self._repeated(self._split(opener, meta, lines)) if lines else []
        if not cells:
            return Table(opener.position, meta, (), (), False)
        columns = parse_columns(opener.position, meta.attributes.get("cols", "")) or _columns_of_first_line(cells)
        # A table that is never closed has swallowed what follows it, so the count of its cells means nothing.
        is_unclosed = any(one.position == opener.position for one in self._context.problems[-1:])
        rows = self._lay_out(cells, len(columns), ragged=is_unclosed)
        has_header = "header" in meta.options or ("noheader" not in meta.options and _looks_like_header(lines, cells))
        with self._parser.nested(opener):
            read = tuple(
                tuple(self._cell(*pair, has_header and index == 0) for pair in zip(row, columns, strict=False))
                for index, row in enumerate(rows)
            )
        automatic = "autowidth" in meta.options
        return Table(opener.position, meta, tuple(0 if automatic else one.width for one in columns), read, has_header)

    def _split(self, opener: Line, meta: Meta, lines: list[Line]) -> list[RawCell]:
        form = meta.attributes.get("format") or {",": "csv", ":": "dsv"}.get(opener.text[0], "psv")
        separator = meta.attributes.get("separator", "").replace("\\t", "\t")
        if form in _SEPARATORS:
            try:
                return split_delimited(lines, separator[:1] or _SEPARATORS[form], quoted=form != "dsv")
            except ValueError as error:
                self._context.report(opener.position, "bad-markup", f"cannot read this table as {form}: {error}")
                return [RawCell(opener.position, PLAIN, lines, True)]
        return split_prefixed(lines, separator or ("!" if self._inside_cell else "|"))

    def _repeated(self, cells: list[RawCell]) -> list[RawCell]:
        repeated = []
        for cell in cells:
            repeated.append(cell)
            if copies := cell.specifier.times - 1:
                self._multiply(cell.position, copies * sum(len(line.text) + 1 for line in cell.lines))
                repeated += [cell._replace(starts_line=False)] * copies
        return repeated

    def _multiply(self, position: Position, amount: int) -> None:
        self._multiplied += amount
        if self._multiplied > MAX_MULTIPLIED:
            raise LimitExceeded(position, f"spans and repeats add over the limit of {MAX_MULTIPLIED:,} cells")

    def _lay_out(self, cells: list[RawCell], width: int, ragged: bool) -> list[list[RawCell]]:
        """Rows that fill the grid exactly: a span that sticks out is cut, and a short last row gets empty cells.

        That is reported once, unless the table is already known to be `ragged`.
        """
        rows: list[list[RawCell]] = [[]]
        taken: Counter[int] = Counter()
        for cell in cells:
            while taken[len(rows) - 1] >= width:
                rows.append([])
            row, specifier = len(rows) - 1, cell.specifier
            if specifier.columns > (free := width - taken[row]):
                if not ragged:
                    message = f"this cell spans {specifier.columns} columns, but its row has room for {free}"
                    self._context.report(cell.position, "ragged-table", message)
                ragged, specifier = True, specifier._replace(columns=free)
                cell = cell._replace(specifier=specifier)
            self._multiply(cell.position, specifier.rows * specifier.columns - 1)
            for below in range(row, row + specifier.rows):
                taken[below] += specifier.columns
            rows[-1].append(cell)
        if missing := width - taken[len(rows) - 1]:
            if not ragged:
                message = f"the table has {width} columns, but its cells leave the last row {missing} short"
                self._context.report(_first_slip(rows), "ragged-table", message)
            self._multiply(cells[-1].position, missing)
            rows[-1] += [RawCell(cells[-1].position, PLAIN, [], False)] * missing
        return [[_cut(cell, len(rows) - index) for cell in row] for index, row in enumerate(rows)]

    def _cell(self, cell: RawCell, column: Specifier, in_header: bool) -> Cell:
        specifier = cell.specifier
        style = "d" if in_header else specifier.style or column.style or "d"
        alignment = specifier.alignment or column.alignment or "left"
        vertical = specifier.vertical or column.vertical or "top"
        blocks = self._blocks(cell, style)
        return Cell(cell.position, blocks, specifier.columns, specifier.rows, style, alignment, vertical)

    def _blocks(self, cell: RawCell, style: str) -> tuple[Block, ...]:
        if style == "l":
            return (verbatim(self._context, cell.position, NO_META, cell.lines, "literal"),)
        lines = [Line(line.position, line.text.lstrip()) for line in cell.lines[:1]] + cell.lines[1:]
        if style != "a":
            paragraphs = (list(run) for has_text, run in groupby(lines, lambda line: bool(line.text)) if has_text)
            return tuple(Paragraph(run[0].position, NO_META, self._context.text(run)) for run in paragraphs)
        if lines and lines[0].text.startswith("include::"):
            lines[:1] = self._parser.preprocessor.expand(lines[0])
        outer, self._inside_cell = self._inside_cell, True
        with self._context.attributes.scope():
            blocks = self._parser.blocks_in(lines, headings=True)
        self._inside_cell = outer
        return blocks


def _columns_of_first_line(cells: list[RawCell]) -> list[Specifier]:
    end = next((index for index, cell in enumerate(cells) if index and cell.starts_line), len(cells))
    width = sum(cell.specifier.columns for cell in cells[:end])
    check_width(cells[0].position, width)
    return [PLAIN] * width


def _looks_like_header(lines: list[Line], cells: list[RawCell]) -> bool:
    """A first line that a blank one parts from the next cell is a header."""
    if len(lines) < 3 or not lines[0].text or lines[1].text:
        return False
    below = next((line.position for line in lines[2:] if line.text), None)
    return any(cell.starts_line and cell.position == below for cell in cells)


def _first_slip(rows: list[list[RawCell]]) -> Position:
    """Where a cell is most likely missing or extra: in the row before the first that starts in mid-line."""
    starts = [row[0] for row in rows if row]
    slipped = next((index for index, cell in enumerate(starts) if index and not cell.starts_line), len(starts))
    return starts[slipped - 1].position


def _cut(cell: RawCell, rows_left: int) -> RawCell:
    if cell.specifier.rows <= rows_left:
        return cell
    return cell._replace(specifier=cell.specifier._replace(rows=rows_left))
