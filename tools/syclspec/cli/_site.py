"""The argument that `build` and `serve` share."""

from pathlib import Path
from typing import Annotated

from syclspec.cli._parameters import Argument

Folder = Annotated[Path, Argument(metavar="DIR", help="The folder of documents. It needs no conf.py.")]
