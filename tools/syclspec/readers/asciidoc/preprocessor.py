"""Carries out the directives, conditionals and includes, and gives the parser the lines that remain."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

from syclspec.layout import is_inside
from syclspec.model import Line, Position
from syclspec.readers.asciidoc.attrlist import parse_attribute_list
from syclspec.readers.asciidoc.conditions import are_defined, evaluate
from syclspec.readers.asciidoc.context import Context, LimitExceeded
from syclspec.readers.asciidoc.selection import MissingTag, select
from syclspec.readers.source import MAX_BYTES, MAX_NESTING, Refused

MAX_LINES = 1_000_000
MAX_INCLUDES = 2_000
NOT_INCLUDED = "Not included: "
URL = re.compile(r"[a-zA-Z][a-zA-Z0-9.+-]+:")

# A repeated include costs its author nothing, so it counts for more, and a small input is refused quickly.
_REPEAT_WEIGHT = 10
_ASCIIDOC_SUFFIXES = frozenset({".adoc", ".asciidoc", ".asc", ".ad", ".txt"})
_REFERENCE = re.compile(r"\{[\w-]+\}")
_DIRECTIVE = re.compile(r"\\?(?:(ifdef|ifndef|ifeval|endif)::([^\s\[]*+)|(include)::([^\s\[][^\[]*+))\[(.*)\]")

# Gives the lines of a file, or raises `Refused`.
Load = Callable[[Path], list[Line]]


class _File(NamedTuple):
    """A file that is being read: its runs of text, with a directive between each two."""

    path: Path
    parts: Iterator[list[Line] | Line]
    closing: tuple[Line, ...] = ()


def lines_of(path: Path, source: str) -> list[Line]:
    if source.count("\n") > MAX_LINES:
        raise Refused(f"it is over the limit of {MAX_LINES:,} lines")
    texts = map(str.rstrip, source.removesuffix("\n").split("\n"), repeat(" \t\f\v"))
    # A named tuple's own constructor is a Python function, and would be most of the cost of a line.
    positions = map(tuple.__new__, repeat(Position), zip(repeat(path), count(1)))
    return list(map(tuple.__new__, repeat(Line), zip(positions, texts, strict=False)))


def _is_asciidoc(path: Path) -> bool:
    return path.suffix.lower() in _ASCIIDOC_SUFFIXES


def _parts(lines: list[Line]) -> Iterator[list[Line] | Line]:
    start = 0
    for index in [index for index, line in enumerate(lines) if "::" in line.text and _DIRECTIVE.fullmatch(line.text)]:
        yield lines[start:index]
        yield lines[index]
        start = index + 1
    yield lines[start:]


class Preprocessor:
    def __init__(self, context: Context, path: Path, load: Load) -> None:
        self._context = context
        self._load = load
        self._files = [_File(path.resolve(), _parts(self._load(path)))]
        self._conditions: list[tuple[Line, str, bool]] = []
        self._includes = self._lines = self._size = 0

    def more(self, in_comment: bool) -> list[Line]:
        while self._files:
            if lines := self._next_part(in_comment):
                return lines
        self._end_all_conditions()
        return []

    def expand(self, line: Line) -> list[Line]:
        """What a directive stands for that does not start its line in the file, as at the start of an `a|` cell."""
        depth = len(self._files)
        outer, self._conditions = self._conditions, []
        lines = self._directive(line)
        while len(self._files) > depth:
            lines += self._next_part(in_comment=False)
        self._end_all_conditions()
        self._conditions = outer
        return lines

    def _next_part(self, in_comment: bool) -> list[Line]:
        part = next(self._files[-1].parts, None)
        if part is None:
            return list(self._files.pop().closing)
        if isinstance(part, list):
            return [] if self._skipping else part
        return [part] if in_comment else self._directive(part)

    def _end_all_conditions(self) -> None:
        for line, _, _ in self._conditions:
            self._context.report(line.position, "unclosed-block", f"{line.text} has no endif::[]")
        self._conditions.clear()

    @property
    def _skipping(self) -> bool:
        return bool(self._conditions) and not self._conditions[-1][2]

    def _directive(self, line: Line) -> list[Line]:
        match = _DIRECTIVE.fullmatch(line.text)
        if match is None or line.text[0] == "\\":
            return [] if self._skipping else [Line(line.position, line.text[1:]) if match else line]
        if match[3]:
            return [] if self._skipping else self._include(line, match[4], match[5])
        keyword, names, inside = match[1], match[2], match[5]
        if keyword == "endif":
            self._end_condition(line, names)
        elif keyword == "ifeval" or not inside:
            self._conditions.append((line, names, not self._skipping and self._holds(line, keyword, names, inside)))
        elif not self._skipping and self._holds(line, keyword, names, inside):
            kept = Line(line.position, inside.rstrip())
            return self._directive(kept) if inside.startswith("include::") else [kept]
        return []

    def _holds(self, line: Line, keyword: str, names: str, expression: str) -> bool:
        if keyword != "ifeval":
            return are_defined(names, self._context.attributes.values) == (keyword == "ifdef")
        value = evaluate(expression, lambda text: self._context.expand(line.position, text))
        if value is None:
            self._context.report(line.position, "bad-markup", "ifeval needs a comparison, such as {level} > 2")
        return value is not False

    def _end_condition(self, line: Line, names: str) -> None:
        if not self._conditions:
            self._context.report(line.position, "bad-markup", f"{line.text} has no ifdef, ifndef or ifeval to end")
            return
        opener, expected, _ = self._conditions.pop()
        if names and names.lower() != expected.lower():
            self._context.report(line.position, "bad-markup", f"{line.text} does not match {opener.text}")

    def _include(self, line: Line, written: str, inside: str) -> list[Line]:
        context = self._context
        options = parse_attribute_list(context.expand(line.position, inside))
        target = context.expand(line.position, written)
        path = Path(os.path.normpath(line.position.path.parent / target))
        try:
            lines = self._lines_to_include(line, target, path)
            self._open(line, path, select(lines, options), options)
        except (Refused, MissingTag) as reason:
            if "optional" in options.get("opts", options.get("options", "")) and not os.path.lexists(path):
                return []
            context.report(line.position, "broken-include", f"cannot include {target}: {reason}")
            context.partial |= _is_asciidoc(path)
            return [Line(line.position, NOT_INCLUDED + _REFERENCE.sub("\u2026", target))]
        return []

    def _lines_to_include(self, line: Line, target: str, path: Path) -> list[Line]:
        context = self._context
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise LimitExceeded(line.position, f"the document has over the limit of {MAX_INCLUDES:,} includes")
        if len(self._files) > MAX_NESTING:
            raise LimitExceeded(line.position, f"includes are nested deeper than the limit of {MAX_NESTING}")
        if "{" in target and context.attributes.missing:
            name = min(context.attributes.missing)
            raise Refused(f"the attribute {{{name}}} is not defined; set it in [tool.syclspec.asciidoc-attributes]")
        if URL.match(target):
            raise Refused("only files are included, never a URL")
        weight = _REPEAT_WEIGHT if path in context.includes and _is_asciidoc(path) else 1
        if is_inside(path, context.root):
            context.includes[path] = None
        lines = self._load(path)
        self._lines += len(lines) * weight
        self._size += sum([len(line.text) for line in lines]) + len(lines)
        if self._size > MAX_BYTES:
            raise LimitExceeded(line.position, f"includes add over the limit of {MAX_BYTES // 1_000_000} MB")
        if self._lines > MAX_LINES:
            raise LimitExceeded(line.position, f"includes add over the limit of {MAX_LINES:,} lines")
        return lines

    def _open(self, line: Line, path: Path, lines: list[Line], options: Mapping[str, str]) -> None:
        real = path.resolve()
        if not _is_asciidoc(path):
            self._files.append(_File(real, iter([lines])))
            return
        # A file may include a part of itself, as long as that part includes nothing.
        if any(file.path == real for file in self._files) and any("include::" in kept.text for kept in lines):
            raise Refused("it is already being included, so the includes form a cycle")
        attributes = self._context.attributes.values
        closing: tuple[Line, ...] = ()
        if offset := options.get("leveloffset"):
            blank = Line(line.position, "")
            closing = (blank, Line(line.position, f":leveloffset: {attributes.get('leveloffset', 0)}"))
            lines = [Line(line.position, f":leveloffset: {offset}"), blank, *lines]
        if real not in self._context.included:
            own = {"leveloffset": self._context.attributes.shifted(offset)} if offset else {}
            self._context.included[real] = {**attributes, **own}
        self._files.append(_File(real, _parts(lines), closing))
