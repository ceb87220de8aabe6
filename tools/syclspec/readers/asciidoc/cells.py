"""Splits the lines of a table into cells, and reads the specifiers of cells and columns."""

import re
from typing import NamedTuple

from syclspec.model import Line, Position
from syclspec.readers.asciidoc.attributes import whole_number
from syclspec.readers.asciidoc.context import LimitExceeded

MAX_COLUMNS = 1_000

_ALIGNMENT = r"(?P<alignment>[<^>])?(?:\.(?P<vertical>[<^>]))?"
_CELL = re.compile(
    rf"(?:(?=\.?[0-9])(?P<across>[0-9]*+)(?:\.(?P<down>[0-9]*+))?(?P<sign>[*+]))?{_ALIGNMENT}(?P<style>[adehlms])?"
)
_COLUMN = re.compile(rf"(?:(?P<times>[0-9]+)\*)?{_ALIGNMENT}(?P<width>[0-9]+%?|~)?(?P<style>[a-z])?")
_ALIGNMENTS = {"<": "left", "^": "center", ">": "right"}
_VERTICALS = {"<": "top", "^": "middle", ">": "bottom"}


class Specifier(NamedTuple):
    """What is written before a cell's separator, or for a column in `cols`."""

    style: str = ""
    alignment: str = ""
    columns: int = 1
    rows: int = 1
    times: int = 1
    width: int = 1
    vertical: str = ""


class RawCell(NamedTuple):
    """A cell whose lines are not yet parsed."""

    position: Position
    specifier: Specifier
    lines: list[Line]
    starts_line: bool


PLAIN = Specifier()


def parse_columns(position: Position, written: str) -> list[Specifier]:
    written = written.replace(" ", "")
    if written.isdecimal():
        written += "*"
    columns: list[Specifier] = []
    for part in re.split("[,;]", written) if written else ():
        if match := _COLUMN.fullmatch(part):
            column = _looks(match)._replace(width=whole_number(match["width"] or "1"))
            times = whole_number(match["times"] or "1")
            check_width(position, len(columns) + times)
            columns += [column] * times
    return columns


def check_width(position: Position, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise LimitExceeded(position, f"the table is wider than the limit of {MAX_COLUMNS:,} columns")


def split_prefixed(lines: list[Line], separator: str) -> list[RawCell]:
    """The usual format, in which a separator stands before each cell. Text before the first is a cell too."""
    escaped = f"\\{separator}"
    cells = [RawCell(lines[0].position, PLAIN, [], True)]
    for line in lines:
        if separator not in line.text:
            cells[-1].lines.append(line)
            continue
        if escaped in line.text:
            pieces = re.split(rf"(?<!\\){re.escape(separator)}", line.text)
            *before, last = (piece.replace(escaped, separator) for piece in pieces)
        else:
            *before, last = line.text.split(separator)
        for index, piece in enumerate(before):
            text, specifier = _split_specifier(piece, at_line_start=index == 0)
            if text or index:
                cells[-1].lines.append(Line(line.position, text))
            cells.append(RawCell(line.position, specifier, [], index == 0 and not text))
        cells[-1].lines.append(Line(line.position, last))
    return cells if any(line.text for line in cells[0].lines) else cells[1:]


def split_delimited(lines: list[Line], separator: str, quoted: bool) -> list[RawCell]:
    """Comma-, tab- or colon-separated values. Raises `ValueError` if they are malformed."""
    import csv

    texts = (f"{line.text}\n" for line in lines)
    if quoted:
        rows = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    else:
        rows = csv.reader(texts, delimiter=separator, quoting=csv.QUOTE_NONE, escapechar="\\")
    cells = []
    first_row = 0
    try:
        for row in rows:
            position = lines[first_row].position
            first_row = rows.line_num
            for index, value in enumerate(row):
                cells.append(RawCell(position, PLAIN, [Line(position, text) for text in value.split("\n")], index == 0))
    except csv.Error as error:
        raise ValueError(error) from None
    return cells


def _split_specifier(piece: str, at_line_start: bool) -> tuple[str, Specifier]:
    """Parts the text of one cell from the specifier of the next."""
    start = max(piece.rfind(" "), piece.rfind("\t")) + 1
    match = _CELL.fullmatch(piece, start) if start < len(piece) and (start or at_line_start) else None
    if match is None:
        return piece.rstrip(), PLAIN
    across, down = (max(whole_number(match[name] or "1"), 1) for name in ("across", "down"))
    columns, rows, times = (1, 1, across) if match["sign"] == "*" else (across, down, 1)
    return piece[:start].rstrip(), _looks(match)._replace(columns=columns, rows=rows, times=times)


def _looks(match: re.Match[str]) -> Specifier:
    alignment, vertical = _ALIGNMENTS.get(match["alignment"], ""), _VERTICALS.get(match["vertical"], "")
    return Specifier(match["style"] or "", alignment, vertical=vertical)
