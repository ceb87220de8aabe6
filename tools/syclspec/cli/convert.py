"""`syclspec convert`: writes an AsciiDoc document as reST."""

import sys
from pathlib import Path
from typing import Annotated

from syclspec.cli._parameters import Argument, Option
from syclspec.cli._writing import deliver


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
    deliver(conversion.text, file, ".rst", out, force)
    for problem in (*conversion.notes, *conversion.problems):
        print(f"{problem.position}: {problem.rule}: {problem.message}", file=sys.stderr)
    if conversion.problems:
        raise SystemExit(1)
