"""Notes each place where the reST says less than the AsciiDoc did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import nh3

from syclspec.errors import suggestion
from syclspec.model import Position, Problem
from syclspec.readers.asciidoc import tree as ast
from syclspec.readers.asciidoc.document import example_id, requirement_id
from syclspec.readers.asciidoc.inline.marks import Inline, Kind

# reST has markup of its own for these.
_KEPT_ROLES = frozenset({"code", "example", "requirement", "synopsis"})
_NESTED = "marks do not nest in reST, so this text keeps only one"
_NOT_WORDS = {
    Kind.ANCHOR: "an anchor",
    Kind.BARE_XREF: "a cross reference",
    Kind.FOOTNOTE: "a footnote",
    Kind.IMAGE: "an image",
    Kind.MATH: "a formula",
    Kind.RAW: "raw HTML",
}
_TAG = re.compile(r"<([a-zA-Z][\w-]*+)([^<>]*+)")
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')?""")
_TAGS_WITHOUT_TRACE = frozenset({"html", "head", "body"})


class Losses:
    """`broken` has the faults of the AsciiDoc itself, which the reST no longer shows to lint."""

    def __init__(self) -> None:
        self.broken: list[Problem] = []
        self._lines: dict[tuple[Path, str], set[int]] = defaultdict(set)

    def note(self, position: Position, cause: str) -> None:
        self._lines[position.path, cause].add(position.line)

    def notes(self) -> Iterator[Problem]:
        """One for each cause in each file, at its first line."""
        for (path, cause), lines in self._lines.items():
            first, *others = sorted(lines)
            also = f" (also on line{'s' * (len(others) > 1)} {', '.join(map(str, others))})" if others else ""
            yield Problem(Position(path, first), "not-converted", cause + also)

    def note_roles(self, position: Position, roles: Iterable[str]) -> None:
        for role in roles:
            if role not in _KEPT_ROLES:
                self.note(position, f"the role `{role}` is lost")

    def note_broken(self, position: Position, anchor: str, tree: ast.Tree) -> None:
        nothing = "nothing that could be read" if tree.partial else "nothing"
        cause = f"{nothing} has the id `{anchor}`, so the link becomes plain text{suggestion(anchor, tree.targets)}"
        self.broken.append(Problem(position, "broken-xref", cause))

    def note_nesting(self, position: Position, inner: Kind, outer: Kind | None) -> None:
        if outer not in (None, inner) and inner is not Kind.SPAN:
            self.note(position, _NESTED)

    def note_mark(self, position: Position, mark: Inline, outer: Kind | None) -> None:
        self.note_roles(position, mark.target.split())
        self.note_nesting(position, mark.kind, outer)
        if mark.kind is Kind.HIGHLIGHT:
            self.note(position, "highlighted text becomes plain")

    def note_link_text(self, position: Position, own: Iterable[Inline | str], borrowed: Iterable[Inline | str]) -> None:
        """A link's text is bare words. A title that it borrows keeps its own marks, anchors and footnotes."""
        kinds = [*_kinds(own), *(kind for kind in _kinds(borrowed) if kind in (Kind.IMAGE, Kind.MATH, Kind.RAW))]
        for kind in kinds:
            self.note(position, f"{_NOT_WORDS[kind]} in the text of a link is lost" if kind in _NOT_WORDS else _NESTED)

    def cleaned(self, html: str, position: Position) -> str:
        clean = nh3.clean(html)
        if gone := _markup(html) - _markup(clean):
            self.note(position, f"raw HTML loses {', '.join(f'`{name}`' for name in gone)}, which may be unsafe")
        return clean

    def note_block(self, block: ast.Block) -> None:
        self.note_roles(block.position, block.meta.roles)
        for cause in _lost_from(block):
            self.note(block.position, cause)


def _kinds(elements: Iterable[Inline | str]) -> Iterator[Kind]:
    for element in elements:
        if isinstance(element, Inline):
            yield element.kind
            yield from _kinds(element.children)


def _markup(html: str) -> Counter[str]:
    """The tags and attributes."""
    tags = [tag for tag in _TAG.findall(html) if tag[0].lower() not in _TAGS_WITHOUT_TRACE]
    return Counter(name.lower() for tag, rest in tags for name in (f"<{tag}>", *_ATTRIBUTE.findall(rest)))


def _lost_from(block: ast.Block) -> Iterator[str]:
    attributes = block.meta.attributes
    match block:
        case ast.Image():
            if "link" in attributes:
                yield f"the image no longer links to `{attributes['link']}`"
            if "align" in attributes:
                yield "the image's alignment is lost"
        case ast.List() if "reversed" in block.meta.options:
            yield "a reversed list counts up"
        case ast.Verbatim() if not block.lines and (name := example_id(block)):
            yield f"the example `{name}` is empty, so it is no longer an example"
        case ast.Verbatim() if block.has_line_numbers and (block.formatted or example_id(block)):
            yield "the listing's line numbers are lost"
        case ast.Container() if not (block.blocks or block.meta.title) and (name := requirement_id(block)):
            yield f"the requirement `{name}` is empty, so it is left out"
        case ast.Table():
            cells = [cell for row in block.rows for cell in row]
            if any((cell.alignment, cell.vertical) != ("left", "top") or cell.style in "ehms" for cell in cells):
                yield "the alignment and styles of the table's cells are lost"
            if "footer" in block.meta.options:
                yield "the table's footer becomes an ordinary row"
