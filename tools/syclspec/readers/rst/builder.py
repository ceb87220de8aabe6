"""Collects the model while docutils parses, since the finished tree no longer knows its exact lines."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from docutils.statemachine import StringList

from syclspec import model
from syclspec.errors import suggestion
from syclspec.model import Line, Position
from syclspec.readers.discovery import FORMATS
from syclspec.readers.rst.substitutions import TOO_MANY_PIECES, Definition, first_past_limit
from syclspec.readers.rst.vocabulary import GENERATED_PAGES, SphinxProject

_path = lru_cache(Path)


def lines_of(block: StringList) -> tuple[Line, ...]:
    return tuple(Line(_position(*item), text) for text, item in zip(block.data, block.items, strict=True))


def _position(source: str, offset: int | None) -> Position:
    return Position(_path(source), (offset or 0) + 1)


@dataclass
class Builder:
    path: Path
    root: Path
    project: SphinxProject
    language: str | None = None
    extension: model.Extension | None = None
    blocks: list[model.Block] = field(default_factory=list)
    requirements: list[model.Requirement] = field(default_factory=list)
    examples: list[model.Example] = field(default_factory=list)
    anchors: list[model.Anchor] = field(default_factory=list)
    references: list[model.Reference] = field(default_factory=list)
    comments: list[model.Comment] = field(default_factory=list)
    includes: list[Path] = field(default_factory=list)
    problems: list[model.Problem] = field(default_factory=list)
    # Names that only this document sees, as they are cited: `target_`, `|substitution|`, `:role:`.
    defined: set[str] = field(default_factory=set)
    cited: list[Line] = field(default_factory=list)
    # The blocks that docutils is inside, outermost first, each with the line number that it counts from.
    open_blocks: list[tuple[StringList, int]] = field(default_factory=list)
    open_includes: list[object] = field(default_factory=list)
    included_size: int = 0
    _headings: list[tuple[int, Line, int]] = field(default_factory=list)
    _substitutions: dict[str, Definition] = field(default_factory=dict)
    _nested_uses: list[Line] = field(default_factory=list)
    _styles: list[object] = field(default_factory=list)

    def locate(self, line_number: int) -> Position:
        """Where one of docutils' line numbers is. In a table cell they agree with nothing but the innermost block."""
        block, offset = self.open_blocks[-1]
        return _position(*block.items[max(0, min(line_number - offset - 1, len(block) - 1))])

    def report(self, position: Position, rule: str, message: str) -> None:
        self.problems.append(model.Problem(position, rule, message))

    def report_unknown(self, position: Position, kind: str, name: str, known: Collection[str]) -> None:
        if not self.project.adds_markup:
            self.report(position, "bad-markup", f"unknown {kind} `{name}`{suggestion(name, known)}")

    def add_heading(self, title: Line, style: object) -> None:
        if style not in self._styles:
            self._styles.append(style)
        level = max(self._styles.index(style), 1) if self._headings else 0
        if self._headings and level > self._headings[-1][2] + 1:
            self.report(title.position, "bad-markup", "this heading's underline skips a level")
        self._headings.append((len(self.blocks), title, level))

    def add_substitution(self, position: Position, name: str, text: str) -> None:
        self.defined.add(f"|{name}|")
        self._substitutions[name] = Definition.from_text(text)
        self._nested_uses += (Line(position, inner) for inner in self._substitutions[name].uses)

    def file_named(self, name: str) -> Path:
        """As in Sphinx, a name starts from the document's folder, or with `/` from the project's."""
        folder = self.project.folder if name.startswith("/") else self.path.parent
        return Path(os.path.normpath(folder / name.lstrip("/")))

    def link_to_file(self, position: Position, name: str) -> None:
        written = os.path.relpath(self.file_named(name), self.path.parent) if name.startswith("/") else name
        self.references.append(model.Reference(position, file=written))

    def link_to_page(self, position: Position, name: str) -> None:
        if name in GENERATED_PAGES or ":" in name:
            return
        name = name.rstrip("/")
        endings = ("", *FORMATS, ".md", ".ipynb", ".txt")
        found = (name + ending for ending in endings if os.path.isfile(self.file_named(name + ending)))  # noqa: PTH113
        self.link_to_file(position, next(found, name if Path(name).suffix in FORMATS else f"{name}.rst"))

    def link_to_label(self, position: Position, label: str) -> None:
        if label not in GENERATED_PAGES and not self.project.adds_labels:
            self.references.append(model.Reference(position, anchor=" ".join(label.split())))

    def link_to_uri(self, position: Position, uri: str) -> None:
        try:
            parts = urlsplit(uri)
        except ValueError:
            self.report(position, "broken-link", f"`{uri}` is not a valid address")
            return
        if parts.scheme in ("javascript", "vbscript"):
            self.report(position, "unsafe-content", f"a `{parts.scheme}:` link runs code in the reader's browser")
        elif not parts.scheme and parts.path and not uri.startswith("/"):
            self.references.append(model.Reference(position, unquote(parts.fragment) or None, unquote(parts.path)))

    def finish(self) -> model.Document:
        self._report_undefined_names()
        self._report_expansion()
        headings = self._headings or [(0, Line(Position(self.path, 1), ""), 0)]
        starts = [0, *(start for start, _, _ in headings[1:]), len(self.blocks)]
        sections = tuple(
            model.Section(title.position, title.text, level, tuple(self.blocks[starts[i] : starts[i + 1]]))
            for i, (_, title, level) in enumerate(headings)
        )
        return model.Document(
            self.path,
            model.Format.RST,
            sections,
            extension=self.extension,
            requirements=tuple(self.requirements),
            examples=tuple(self.examples),
            anchors=tuple(self.anchors),
            references=tuple(self.references),
            comments=tuple(self.comments),
            includes=tuple(dict.fromkeys(self.includes)),
            problems=tuple(self.problems),
        )

    def _report_expansion(self) -> None:
        uses = [*self._nested_uses, *(Line(at, name.strip("|")) for at, name in self.cited if name.endswith("|"))]
        if (index := first_past_limit([use.text for use in uses], self._substitutions)) is not None:
            self.report(uses[index].position, "limit-exceeded", TOO_MANY_PIECES)

    def _report_undefined_names(self) -> None:
        defined = {name.lower() for name in self.defined} | {"|release|", "|version|", "|today|"}
        for citation in self.cited:
            name = citation.text
            if name.lower() in defined or self.project.adds_markup:
                continue
            if name.startswith("|"):
                self.report(citation.position, "undefined-attribute", f"the substitution `{name}` is not defined")
            else:
                self.report(citation.position, "broken-xref", f"nothing in this document is named `{name[:-1]}`")
