"""What a rule reports, and what lint returns."""

import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from syclspec.model import Position


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Fix(NamedTuple):
    """Replaces the first `old` at or after `column` of the finding's line."""

    old: str
    new: str
    column: int = 0


class Fault(NamedTuple):
    position: Position
    message: str
    fix: Fix | None = None


class Finding(NamedTuple):
    path: Path
    line: int
    rule: str
    severity: Severity
    message: str
    fix: Fix | None = None

    @property
    def shown_path(self) -> str:
        """The path from the working folder, if the file lies under it."""
        return self.path.as_posix().removeprefix(_as_prefix(os.getcwd()))  # noqa: PTH109

    def __str__(self) -> str:
        return printable(f"{self.shown_path}:{self.line}: {self.rule}: {self.message}")


def _as_prefix(folder: str) -> str:
    return folder.replace(os.sep, "/").removesuffix("/") + "/"


def printable(line: str) -> str:
    """A document's own characters must not start a line or drive the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
