"""docutils' parser states, changed to hand what they read to a `Builder`.

They use neither of docutils' global registries, so reading gives the same result inside Sphinx and outside it.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import states
from docutils.statemachine import StringList

from syclspec.model import Anchor, Comment, Line, Listing, Paragraph, Position
from syclspec.readers.rst.builder import Builder
from syclspec.readers.rst.call import Call
from syclspec.readers.rst.directives import is_directive, read_directive
from syclspec.readers.rst.inline import note_names, plain_lines
from syclspec.readers.rst.tables import Prose, add_table
from syclspec.readers.source import MAX_NESTING

# docutils' inline parser takes quadratic time in the length of a paragraph.
MAX_PARAGRAPH = 20_000
_DIRECTIVE = re.compile(r"\.\. +(?:\|(?P<substitution>[^|]+)\| +)?(?P<name>\w+(?:[-._+:]\w+)*) ?::(?: +|$)")
_ONE_COLON = re.compile(r"\.\. +([a-z-]+):(?: +\S+)?$")

if TYPE_CHECKING:
    State = Any  # The stubs leave out the states' methods.
else:
    State = states.RSTState


class Recorder(State):  # type: ignore[misc]
    """Goes before each of docutils' states."""

    nested_sm_cache: ClassVar[list[object]] = []

    def __init__(self, state_machine: object, debug: bool = False) -> None:
        super().__init__(state_machine, debug)
        self.nested_sm_kwargs = {"state_classes": STATE_CLASSES, "initial_state": "Body"}

    @property
    def builder(self) -> Builder:
        builder: Builder = self.document.settings.builder
        return builder

    def parse_block(self, block: StringList) -> nodes.Element:
        holder = nodes.container()
        if block:
            block.disconnect()
            self.nested_parse(block, 0, holder, match_titles=True)
        return holder

    def nested_parse(self, block: StringList, input_offset: int, *arguments: object, **options: object) -> int:
        open_blocks = self.builder.open_blocks
        if not block:
            return input_offset
        open_blocks.append((block, input_offset))
        try:
            if len(open_blocks) <= MAX_NESTING + 1:
                return int(super().nested_parse(block, input_offset, *arguments, **options))
            message = f"blocks are nested more than {MAX_NESTING} deep"
            self.builder.report(self.builder.locate(input_offset + 1), "limit-exceeded", message)
            return input_offset + len(block)
        finally:
            open_blocks.pop()

    def section(self, title: str, source: str, style: object, lineno: int, messages: object) -> None:
        line = self._inline_lines(title, lineno)[0]
        self.builder.defined.add(nodes.fully_normalize_name(line.text.replace("`", "")) + "_")
        self.builder.add_heading(line, style)

    def inline_text(self, text: str, lineno: int) -> tuple[list[nodes.Element], list[nodes.Element]]:
        lines = self._inline_lines(text, lineno)
        self.builder.blocks.append(Paragraph(lines))
        return [Prose(text, lines=lines)], []

    def _inline_lines(self, text: str, lineno: int) -> tuple[Line, ...]:
        if len(text) > MAX_PARAGRAPH:
            message = f"this paragraph is longer than {MAX_PARAGRAPH:,} characters"
            self.builder.report(self.builder.locate(lineno), "limit-exceeded", message)
            return plain_lines(self.builder, [nodes.Text(text)], [], lineno)
        known = len(self.builder.problems)
        inlines, messages = super().inline_text(text, lineno)
        del self.builder.problems[known:]  # They name the paragraph's first line; `plain_lines` finds their own.
        return plain_lines(self.builder, inlines, messages, lineno)

    def field(self, match: re.Match[str]) -> object:
        """`:Returns: text` reads as `Returns: text`."""
        blocks, start = self.builder.blocks, len(self.builder.blocks)
        result = super().field(match)
        match blocks[start : start + 2]:
            case [Paragraph((name,)), Paragraph((first, *rest))]:
                blocks[start : start + 2] = [Paragraph((first._replace(text=f"{name.text}: {first.text}"), *rest))]
        return result

    def literal_block(self) -> list[nodes.Element]:
        found: list[nodes.Element] = super().literal_block()
        for node in found:
            if isinstance(node, nodes.literal_block) and node.line:
                start = Position(self._here().path, node.line)
                lines = _lines_from(start, node.astext())
                self.builder.blocks.append(Listing(start, self.builder.language, lines))
        return found

    def build_table(self, tabledata: object, tableline: int) -> nodes.Element:
        index = len(self.builder.blocks)
        table: nodes.Element = super().build_table(tabledata, tableline)
        rows = [row.children for part in table[0].children for row in part.children]
        add_table(self.builder, index, self.builder.locate(tableline), rows)
        return table

    def explicit_construct(self, match: re.Match[str]) -> tuple[list[nodes.Element], bool]:
        position = self._here()
        if directive := _DIRECTIVE.match(match.string):
            return [], self._directive(directive, position)
        if match.string.startswith('.. end of inclusion from "'):  # docutils would take this for its own marker.
            return [], True
        if re.match(r"\.\. +\|\S", match.string):
            self.builder.report(position, "bad-markup", "a substitution is defined as `.. |name| replace:: text`")
            return [], bool(self.state_machine.get_first_known_indented(match.end())[3])
        found, blank_finish = super().explicit_construct(match)
        for node in found:
            note_names(self.builder, node, position)
            if isinstance(node, nodes.comment):
                if (slip := _ONE_COLON.match(match.string)) and is_directive(slip[1]):
                    self.builder.report(position, "bad-markup", f"this is a comment; the directive is `{slip[1]}::`")
                start = position if match.string[match.end() :] else Position(position.path, position.line + 1)
                self.builder.comments.append(Comment(_lines_from(start, node.astext())))
            elif isinstance(node, nodes.target) and "refuri" not in node and "refname" not in node:
                self.builder.anchors.extend(Anchor(position, name) for name in (*node["names"], *node["dupnames"]))
        return found, blank_finish

    def explicit_list(self, blank_finish: bool) -> None:
        """docutils builds a state machine for what follows each directive, only to give this warning."""
        machine = self.state_machine
        following = "" if blank_finish or machine.at_eof() else machine.input_lines[machine.line_offset + 1]
        if following and not re.match(r"(?:\.\.|__)(?: |$)", following):
            self.unindent_warning("Explicit markup")

    def _directive(self, match: re.Match[str], position: Position) -> bool:
        block, _, _, blank_finish = self.state_machine.get_first_known_indented(match.end(), strip_top=False)
        call = Call.split(match["name"].lower(), position, block, self)
        if match["substitution"]:
            text = " ".join(block.data) if call.name == "replace" else ""
            self.builder.add_substitution(position, nodes.whitespace_normalize_name(match["substitution"]), text)
        if not match["substitution"] or call.name == "image":
            read_directive(call)
        return bool(blank_finish or self.state_machine.is_next_line_blank())

    def _here(self) -> Position:
        return self.builder.locate(self.state_machine.abs_line_number())


def _lines_from(start: Position, text: str) -> tuple[Line, ...]:
    return tuple(Line(start._replace(line=start.line + i), line) for i, line in enumerate(text.split("\n")))


# A state machine finds its states by the names of their classes.
STATE_CLASSES: list[Any] = [type(state.__name__, (Recorder, state), {}) for state in states.state_classes]
