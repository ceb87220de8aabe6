"""The shapes of reST, each made from and given as lines: directives, list items, headings and grid tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from docutils.utils import column_width

Lines = list[str]

_UNDERLINES = "=-~^\"'+#*:._"
_SPECIAL = re.compile(r"[\\*`|]|_(?![^\W_])|(?<=:):$|(?<= ):(?= )")


def escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def indented(lines: Iterable[str], width: int = 3) -> Lines:
    return [" " * width + line if line else "" for line in lines]


def joined(parts: Iterable[Lines]) -> Lines:
    """With a blank line between each two."""
    return [line for part in parts if part for line in ("", *part)][1:]


def hanging(marker: str, lines: Lines) -> Lines:
    first, *rest = lines or [""]
    return [f"{marker} {first}".rstrip(), *indented(rest, len(marker) + 1)]


def directive(name: str, argument: str = "", content: Sequence[str] = (), options: Mapping[str, str] = {}) -> Lines:
    fields = (f":{option}: {value}".rstrip() for option, value in options.items())
    return joined([[f".. {name}:: {argument}".rstrip(), *indented(fields)], indented(content)])


def heading(text: str, depth: int) -> Lines:
    rule = _UNDERLINES[min(max(depth - 1, 0), len(_UNDERLINES) - 1)] * max(len(text), column_width(text), 4)
    return [text, rule] if depth else [rule, text, rule]


@dataclass(frozen=True, slots=True)
class GridCell:
    lines: Lines
    columns: int
    rows: int


def grid(rows: Sequence[Sequence[GridCell]], columns: int, has_header: bool) -> Lines:
    """A grid table, the only kind in reST whose cells can span."""
    placed = list(_places(rows))
    widths, heights = [3] * columns, [2] * len(rows)
    for row, column, cell in placed:
        _widen(widths, column, cell.columns, max(map(column_width, cell.lines), default=0) + 3)
        _widen(heights, row, cell.rows, len(cell.lines) + 1)
    xs, ys = [0, *accumulate(widths)], [0, *accumulate(heights)]
    canvas = [[" "] * (xs[-1] + 1) for _ in range(ys[-1] + 1)]
    boxes = [
        (ys[row], ys[row + cell.rows], xs[column], xs[column + cell.columns], cell) for row, column, cell in placed
    ]
    for top, bottom, left, right, cell in boxes:
        for y in (top, bottom):
            canvas[y][left:right] = ("=" if has_header and y == ys[1] else "-") * (right - left)
        for y in range(top + 1, bottom):
            canvas[y][left] = canvas[y][right] = "|"
        for y, line in enumerate(cell.lines, top + 1):
            if line:
                canvas[y][left + 2 : left + 2 + column_width(line)] = [line] + [""] * (column_width(line) - 1)
    for top, bottom, left, right, _ in boxes:
        canvas[top][left] = canvas[top][right] = canvas[bottom][left] = canvas[bottom][right] = "+"
    return ["".join(line) for line in canvas]


def _places(rows: Sequence[Sequence[GridCell]]) -> Iterable[tuple[int, int, GridCell]]:
    """The row and column at which each cell starts."""
    taken_until: dict[int, int] = {}
    for row, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while taken_until.get(column, 0) > row:
                column += 1
            yield row, column, cell
            taken_until.update(dict.fromkeys(range(column, column + cell.columns), row + cell.rows))


def _widen(sizes: list[int], first: int, count: int, needed: int) -> None:
    sizes[first + count - 1] += max(needed - sum(sizes[first : first + count]), 0)
