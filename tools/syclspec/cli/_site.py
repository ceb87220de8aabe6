"""The argument that `build` and `serve` share."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="[DIR]", help="The folder of documents. It needs no conf.py.")]
