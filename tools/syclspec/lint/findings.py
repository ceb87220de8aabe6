"""What a rule reports, and what lint returns."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from syclspec.model import Position


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Fix:
    """Replaces the first `old` at or after `column` of the finding's line."""

    old: str
    new: str
    column: int = 0


@dataclass(frozen=True, slots=True)
class Fault:
    position: Position
    message: str
    fix: Fix | None = None


@dataclass(frozen=True, slots=True, order=True)
class Finding:
    path: Path
    line: int
    rule: str
    severity: Severity
    message: str
    fix: Fix | None = field(default=None, compare=False)

    @property
    def shown_path(self) -> str:
        """The path from the working folder, if the file lies under it."""
        here = Path.cwd()
        return (self.path.relative_to(here) if self.path.is_relative_to(here) else self.path).as_posix()

    def __str__(self) -> str:
        return printable(f"{self.shown_path}:{self.line}: {self.rule}: {self.message}")


def printable(line: str) -> str:
    """A document's own characters must not start a line or drive the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
