"""One use of a directive: its argument, options and content, each with its lines."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from docutils import nodes
from docutils.statemachine import StringList

from syclspec.model import Line, Position
from syclspec.readers.rst.builder import Builder, lines_of

if TYPE_CHECKING:
    from syclspec.readers.rst.states import Recorder

_OPTION = re.compile(r":([\w-]+):(?: +|$)")


class Call(NamedTuple):
    name: str
    position: Position
    head: StringList
    options: dict[str, Line]
    content: StringList
    state: Recorder

    @classmethod
    def split(cls, name: str, position: Position, block: StringList, state: Recorder) -> Call:
        """`block` begins with what follows `::` on the directive's own line."""
        block.disconnect()
        if block and not block[0].strip():
            block = block[1:]
        blank = next((i for i, line in enumerate(block.data) if not line.strip()), len(block))
        first_option = next((i for i in range(blank) if _OPTION.match(block[i])), blank)
        options: dict[str, Line] = {}
        for line in lines_of(block[first_option:blank]):
            if match := _OPTION.match(line.text):
                key = match[1].lower()
                options[key] = Line(line.position, line.text[match.end() :])
            else:
                options[key] = options[key]._replace(text=f"{options[key].text}\n{line.text.strip()}".lstrip())
        return cls(name, position, block[:first_option], options, without_blank_ends(block[blank:]), state)

    @property
    def builder(self) -> Builder:
        return self.state.builder

    @property
    def argument(self) -> str:
        return " ".join(line.strip() for line in self.head.data)

    @property
    def body(self) -> StringList:
        """The content of a directive that takes no argument, which may begin on the directive's own line."""
        if not self.head:
            return self.content
        return self.head + StringList([""], items=self.head.items[-1:]) + self.content

    def option(self, key: str) -> str | None:
        return self.options[key].text if key in self.options else None

    def parse(self, block: StringList) -> nodes.Element:
        return self.state.parse_block(block)

    def complain(self, message: str, option: str | None = None) -> None:
        self.builder.report(self.options[option].position if option else self.position, "bad-markup", message)


def without_blank_ends(block: StringList) -> StringList:
    filled = [i for i, line in enumerate(block.data) if line.strip()]
    return block[filled[0] : filled[-1] + 1] if filled else StringList()
