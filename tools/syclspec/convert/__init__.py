"""Converts an AsciiDoc document to reST that renders to the same words and structure."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from syclspec.convert.blocks import BlockWriter
from syclspec.convert.losses import Losses
from syclspec.errors import UsageError
from syclspec.model import Format, Problem
from syclspec.readers.asciidoc import Library
from syclspec.readers.asciidoc.document import to_document
from syclspec.readers.derive import complete
from syclspec.readers.discovery import FORMATS
from syclspec.readers.source import Refused
from syclspec.settings import find_root


@dataclass(frozen=True, slots=True)
class Conversion:
    """`problems` are the places where the AsciiDoc is at fault, and `notes` those that reST cannot match."""

    text: str
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]


def to_rst(source: Path, root: Path | None = None) -> Conversion:
    if FORMATS.get(source.suffix.lower()) is not Format.ASCIIDOC:
        raise UsageError(f"{source}: not AsciiDoc; the name of such a file ends in .adoc or .asciidoc")
    path = source.parent.resolve() / source.name
    library = Library(find_root(path, root))
    try:
        document = complete(to_document(library.links(path)), library.root)
    except Refused as refusal:
        raise UsageError(f"{source}:{refusal.line}: cannot read this file: {refusal}") from None
    for problem in document.problems:
        if problem.rule == "limit-exceeded":
            raise UsageError(f"{problem.position}: {problem.message}")
    losses = Losses()
    lines = BlockWriter(library.links(path), document, library.root, losses).write()
    # docutils also ends a line at characters that AsciiDoc takes for text, which would let code out of its block.
    text = "".join(f"{' '.join(line.splitlines())}\n" for line in lines)
    return Conversion(text, _in_order([*document.problems, *losses.broken]), _in_order(losses.notes()))


def _in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(dict.fromkeys(problems), key=lambda problem: problem.position))
