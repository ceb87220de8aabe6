"""Tables, whether drawn or written as a `list-table` or a `csv-table`."""

import csv
from collections.abc import Iterable, Sequence

from docutils import nodes
from docutils.statemachine import StringList

from syclspec.model import Line, Position, Table
from syclspec.readers.rst.builder import Builder, lines_of
from syclspec.readers.rst.call import Call
from syclspec.readers.rst.includes import read_included, report_refusal, source_lines
from syclspec.readers.source import Refused


class Prose(nodes.Element):
    """Stands in docutils' tree for a run of inline text, with its `lines`."""


def add_table(builder: Builder, index: int, position: Position, rows: Iterable[Sequence[nodes.Node]]) -> Table:
    """Puts the table before the blocks of its cells, which are already collected from `index` on."""
    table = Table(position, tuple(tuple(_cell(cell, position) for cell in row) for row in rows))
    builder.blocks.insert(index, table)
    return table


def _cell(cell: nodes.Node, table: Position) -> Line:
    lines = [line for prose in cell.findall(Prose) for line in prose["lines"]]
    return Line(lines[0].position if lines else table, " ".join(line.text for line in lines))


def list_table(call: Call) -> None:
    call.parse(call.head)
    index = len(call.builder.blocks)
    rows = [_items(row) for row in _items(call.parse(call.content))]
    if not rows or not all(rows):
        call.complain("a `list-table` holds one list of rows, each of them a list of cells")
        return
    _report_ragged(call.builder, add_table(call.builder, index, call.position, rows))


def _items(parent: nodes.Node) -> Sequence[nodes.Node]:
    return [item for child in parent.children if isinstance(child, nodes.bullet_list) for item in child.children]


def _report_ragged(builder: Builder, table: Table) -> None:
    for row in table.rows:
        if len(row) != len(table.rows[0]):
            message = f"this row has {len(row)} of {len(table.rows[0])} cells"
            builder.report(row[0].position, "ragged-table", message)


def csv_table(call: Call) -> None:
    call.parse(call.head)
    index, block = len(call.builder.blocks), call.content
    if name := call.option("file"):
        try:
            block = source_lines(read_included(call, name), call.builder.file_named(name))
        except Refused as refusal:
            report_refusal(call, name, refusal)
    header = [call.options["header"]] if "header" in call.options else []
    try:
        rows = list(_csv_rows(call, [*header, *lines_of(block)]))
    except (csv.Error, TypeError, ValueError) as error:
        call.complain(f"cannot read this table: {error}")
    else:
        add_table(call.builder, index, call.position, rows)


def _csv_rows(call: Call, lines: Sequence[Line]) -> Iterable[list[nodes.Element]]:
    delimiter = call.option("delim") or ","
    reader = csv.reader(
        (f"{line.text}\n" for line in lines),
        delimiter={"tab": "\t", "space": " "}.get(delimiter, delimiter),
        quotechar=call.option("quote") or '"',
        escapechar=call.option("escape"),
        skipinitialspace=True,
    )
    index = 0
    for row in reader:
        cells = []
        for text in row:
            start = lines[min(index, len(lines) - 1)].position
            cell: StringList = source_lines(text, start.path, start.line - 1)
            cells.append(call.parse(cell))
            index += len(cell) - 1
        if cells:
            yield cells
        index = reader.line_num
