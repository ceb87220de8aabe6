"""Writes what a command made from a file, without replacing anything unasked."""

import sys
from pathlib import Path

from syclspec.errors import UsageError


def deliver(text: str, source: Path, suffix: str, out: Path | None, force: bool) -> None:
    """`out` is a file, a folder, `-` for standard output, or None for beside the source."""
    if out == Path("-"):
        sys.stdout.buffer.write(text.encode())
        return
    name = source.with_suffix(suffix)
    target = name if out is None else out / name.name if out.is_dir() else out
    try:
        if target.exists() and target.samefile(source):
            raise UsageError(f"{target}: this is the file that is being converted; name another with --out")
        if force and target.is_symlink():
            target.unlink()  # Writing through it would replace some other file.
        with target.open("w" if force else "x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise UsageError(f"{target}: the file exists; --force replaces it, and --out names another") from None
    except OSError as error:
        raise UsageError(f"{target}: {error.strerror}") from None
    print(f"wrote {target}")
