"""The directives that read another file, which must lie inside the root."""

import re
import textwrap
from importlib.resources import files
from pathlib import Path

from docutils.statemachine import StringList

from syclspec.model import Listing
from syclspec.readers.rst.builder import lines_of
from syclspec.readers.rst.call import Call, without_blank_ends
from syclspec.readers.source import MAX_BYTES, Refused, read_source

MAX_INCLUDES = 2_000
_STANDARD_FILES = Path(str(files("docutils.parsers.rst") / "include")).resolve()
_LINE_RANGE = re.compile(r"\s*(\d{0,9})(-?)(\d{0,9})\s*")


def source_lines(text: str, path: Path, first: int = 0) -> StringList:
    """As docutils' `string2lines`, but that only a newline ends a line, as in an editor."""
    lines = [line.expandtabs().rstrip() for line in re.sub("[\v\f]", " ", text).split("\n")]
    return StringList(lines, items=[(str(path), first + i) for i in range(len(lines))])


def include(call: Call) -> None:
    builder, name = call.builder, call.argument
    try:
        if name.startswith("<") and name.endswith(">"):
            path = _STANDARD_FILES / name[1:-1]
            block = source_lines(read_source(path, _STANDARD_FILES), path)
        else:
            path = builder.file_named(name)
            block = _clipped(call, read_included(call, name), path)
        key = (path, block.items[0], len(block))
        if "code" in call.options or "literal" in call.options:
            _add_listing(call, block, call.option("code"))
        elif key in builder.open_includes:
            raise Refused("it includes itself")
        elif call.option("parser") in (None, "rst", "restructuredtext"):
            builder.open_includes.append(key)
            call.parse(block)
            builder.open_includes.pop()
    except Refused as refusal:
        report_refusal(call, name, refusal)


def literalinclude(call: Call) -> None:
    try:
        block = source_lines(read_included(call, call.argument), call.builder.file_named(call.argument))
        _add_listing(call, _chosen_lines(call, block), call.option("language") or call.builder.language)
    except Refused as refusal:
        report_refusal(call, call.argument, refusal)


def read_included(call: Call, name: str) -> str:
    builder, path = call.builder, call.builder.file_named(name)
    if len(builder.includes) >= MAX_INCLUDES or builder.included_size > MAX_BYTES:
        raise Refused(f"a document may include {MAX_INCLUDES:,} files, and {MAX_BYTES // 1_000_000} MB in all")
    text = read_source(path, builder.root)
    builder.includes.append(path)
    builder.included_size += len(text)
    return text


def report_refusal(call: Call, name: str, refusal: Refused) -> None:
    call.builder.report(call.position, "broken-include", f"cannot include `{name}`: {refusal}")


def _add_listing(call: Call, block: StringList, language: str | None) -> None:
    block = StringList(textwrap.dedent("\n".join(block.data)).split("\n")[: len(block)], items=block.items)
    options = tuple((key, value.text) for key, value in call.options.items())
    call.builder.blocks.append(Listing(call.position, language, lines_of(without_blank_ends(block)), None, options))


def _clipped(call: Call, text: str, path: Path) -> StringList:
    """The part that `include` takes: by line numbers from 0, then between two pieces of text."""
    try:
        start, end = (int(value) if (value := call.option(key)) else None for key in ("start-line", "end-line"))
    except ValueError:
        raise Refused("`start-line` and `end-line` must be whole numbers") from None
    lines = text.removesuffix("\n").split("\n")
    first = slice(start, end).indices(len(lines))[0]
    text = "\n".join(lines[start:end])
    if marker := call.option("start-after"):
        before, text = _around(text, marker)
        first += (before + marker).count("\n")
    if marker := call.option("end-before"):
        text, _ = _around(text, marker)
    return source_lines(text, path, first)


def _around(text: str, marker: str) -> tuple[str, str]:
    before, found, after = text.partition(marker)
    if not found:
        raise Refused(f"it does not hold `{marker}`")
    return before, after


def _chosen_lines(call: Call, block: StringList) -> StringList:
    """The part that `literalinclude` takes: between two marked lines, then by line numbers from 1."""
    for key, offset in (("start-at", 0), ("start-after", 1), ("end-at", 1), ("end-before", 0)):
        if marker := call.option(key):
            index = _around("\n".join(block.data), marker)[0].count("\n") + offset
            block = block[index:] if key.startswith("start") else block[:index]
    if not (ranges := call.option("lines")):
        return block
    chosen: set[int] = set()
    for part in ranges.split(","):
        if not (match := _LINE_RANGE.fullmatch(part)) or not (match[1] or match[3]):
            raise Refused(f"`{part}` is not a range of lines")
        last = int(match[3] or len(block)) if match[2] else int(match[1])
        chosen.update(range(max(int(match[1] or 1), 1) - 1, min(last, len(block))))
    return StringList([block[i] for i in sorted(chosen)], items=[block.items[i] for i in sorted(chosen)])
