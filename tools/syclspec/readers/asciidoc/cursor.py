"""The parser's place in a run of lines."""

from collections.abc import Callable

from syclspec.model import Line

# Gives the next lines, or none at the end. Its argument is true inside a comment, where directives are only text.
More = Callable[[bool], list[Line]]


class Cursor:
    """Lines are asked for only as they are reached, so that a directive sees the attributes that are set above it."""

    __slots__ = ("_more", "index", "lines")

    def __init__(self, lines: list[Line], more: More | None = None) -> None:
        self.lines = lines
        self.index = 0
        self._more = more

    def peek(self, ahead: int = 0, in_comment: bool = False) -> Line | None:
        index = self.index + ahead
        while index >= len(self.lines):
            if self._more is None or not (more := self._more(in_comment)):
                return None
            self.lines += more
        return self.lines[index]

    def peek_loaded(self, ahead: int) -> Line | None:
        """As `peek`, but never past a directive."""
        return self.lines[self.index + ahead] if self.index + ahead < len(self.lines) else None

    def skip_blank(self) -> Line | None:
        """Moves to the next line that has text, and gives it."""
        while (line := self.peek()) is not None and not line.text:
            self.index += 1
        return line

    def take_until(self, closer: str, in_comment: bool = False) -> tuple[list[Line], bool]:
        """The lines before `closer`, and whether it was found. The cursor moves past it."""
        start = self.index
        while self.peek(0, in_comment) is not None:
            lines = self.lines
            for index in range(self.index, len(lines)):
                if lines[index].text == closer:
                    self.index = index + 1
                    return lines[start:index], True
            self.index = len(lines)
        return self.lines[start:], False
