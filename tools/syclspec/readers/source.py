"""Source files as every reader gets them: inside the root, and within the limits."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from syclspec.layout import is_inside

MAX_BYTES = 20_000_000
MAX_NESTING = 64


class Refused(Exception):
    """A file that is not read. The message says why, without naming the file."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def check_file(path: Path, root: Path) -> None:
    """Refuses all but a regular file that lies inside `root` and within the limit."""
    try:
        if not is_inside(path.resolve(), root):
            raise Refused(f"it is outside the root, {root}; --root names another")
        if not path.is_file():
            raise Refused("there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise Refused(f"it is over the limit of {MAX_BYTES // 1_000_000} MB")
    except OSError as error:
        raise Refused(error.strerror or str(error)) from None
    except (RuntimeError, ValueError) as error:  # A loop of symbolic links; a NUL in the name.
        raise Refused(str(error)) from None


def read_source(path: Path, root: Path) -> str:
    """The text of a document or of an included file, with no BOM and with `\\n` ending its lines."""
    check_file(path, root)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refused("it is not UTF-8; save it as UTF-8", error.object.count(b"\n", 0, error.start) + 1) from None
    except OSError as error:
        raise Refused(error.strerror or str(error)) from None


def sources_under(root: Path) -> Callable[[Path], str]:
    """As `read_source`, reading each file only once."""
    return cache(lambda path: read_source(path, root))


def unquoted(url: str) -> str:
    """A link's target with its percent escapes decoded. Few have any, and `urllib` is slow to load."""
    if "%" not in url:
        return url
    from urllib.parse import unquote

    return unquote(url)
