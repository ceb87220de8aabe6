"""`syclspec convert`: writes an AsciiDoc document as reST."""

import sys
from pathlib import Path
from typing import Annotated

from syclspec.cli._parameters import Argument, Option
from syclspec.errors import UsageError


def convert(
    file: Annotated[Path, Argument(metavar="FILE", help="An .adoc or .asciidoc file.")],
    out: Annotated[
        Path | None, Option("--out", "-o", help="Where the reST goes, or - to print it. Default: beside FILE.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the reST file if it exists.")] = False,
    root: Annotated[Path | None, Option(help="The folder that includes may not leave.")] = None,
) -> None:
    """Write reST that renders to the same words and structure as an AsciiDoc file."""
    from syclspec.convert import to_rst

    conversion = to_rst(file, root)
    if out == Path("-"):
        sys.stdout.buffer.write(conversion.text.encode())
    else:
        name = file.with_suffix(".rst")
        target = name if out is None else out / name.name if out.is_dir() else out
        _write(conversion.text, target, file, force)
        print(f"wrote {target}")
    for problem in conversion.problems:
        print(f"{problem.position}: {problem.rule}: {problem.message}", file=sys.stderr)
    if conversion.problems:
        raise SystemExit(1)


def _write(text: str, target: Path, source: Path, force: bool) -> None:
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
