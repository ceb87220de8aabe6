"""`syclspec migrate`: writes a CUDA file's kernels as Python."""

import sys
from pathlib import Path
from typing import Annotated

from syclspec.cli._parameters import Argument, Option
from syclspec.cli._writing import deliver


def migrate(
    file: Annotated[Path, Argument(metavar="FILE", help="A .cu file.")],
    out: Annotated[
        Path | None, Option("--out", "-o", help="Where the Python goes, or - to print it. Default: beside FILE.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the Python file if it exists.")] = False,
) -> None:
    """Turn CUDA kernels into syclref code, with a launcher for each."""
    from syclspec import migrate as migration

    result = migration.migrate(file)
    deliver(result.text, file, ".py", out, force)
    for note in result.notes:
        print(note, file=sys.stderr)
