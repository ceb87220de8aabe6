"""What a rule is given: one document, the project around it, and the views that several rules share."""

import re
from functools import cached_property

from syclspec import cxx
from syclspec.lint.project import Project
from syclspec.lint.uses import Use, find_uses
from syclspec.model import Block, Document, Extension, Position, Table

_NEARBY = 12


class Subject:
    def __init__(self, document: Document, project: Project) -> None:
        self.document = document
        self.project = project

    @property
    def extension(self) -> Extension:
        """For a rule that sets `EXTENSIONS_ONLY`."""
        assert self.document.extension
        return self.document.extension

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for section in self.document.sections for block in section.blocks]

    @property
    def code(self) -> list[cxx.Code]:
        return self.project.code(self.document)

    @cached_property
    def declarations(self) -> list[cxx.Declaration]:
        return [declaration for code in self.code for declaration in code.declarations]

    def declared(self, name: str) -> list[cxx.Declaration]:
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[cxx.Declaration]]:
        by_name: dict[str, list[cxx.Declaration]] = {}
        for declaration in self.declarations:
            by_name.setdefault(declaration.name, []).append(declaration)
        return by_name

    @cached_property
    def declared_names(self) -> set[str]:
        return {part for declaration in self.declarations for part in declaration.path}

    @cached_property
    def uses(self) -> list[Use]:
        return list(find_uses(self.document, self.code))

    def written(self, position: Position) -> str:
        """The line at `position` as it is in the file."""
        lines = self.project.lines(position.path)
        return lines[position.line - 1] if position.line <= len(lines) else ""

    def in_drawn_table(self, position: Position) -> bool:
        """Whether the line belongs to a reST table whose columns are set by spacing."""
        return self.written(position).lstrip().startswith("|") or position in self._simple_table_lines

    @cached_property
    def _simple_table_lines(self) -> set[Position]:
        found = set()
        for table in (block for block in self.blocks if isinstance(block, Table)):
            position = table.position
            if self.written(position).lstrip(" *-").startswith("="):
                # It ends at a border that a blank line follows.
                for line in range(position.line + 1, len(self.project.lines(position.path)) + 1):
                    found.add(position := Position(position.path, line))
                    is_border = set(self.written(position).strip()) in ({"="}, {"=", " "})
                    if is_border and not self.written(Position(position.path, line + 1)).strip():
                        break
        return found

    def line_with(self, word: str, near: Position) -> Position:
        """The line at or just after `near` that holds `word`: the line of an option, given that of its block."""
        pattern = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
        nearby = (
            Position(near.path, near.line + offset) for offset in (*range(_NEARBY), -1, -2) if near.line + offset > 0
        )
        return next((position for position in nearby if pattern.search(self.written(position))), near)
