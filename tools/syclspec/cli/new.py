"""`syclspec new`: starts an extension."""

import os
from pathlib import Path
from typing import Annotated, Literal

from syclspec.cli._parameters import Argument, Option

Name = Annotated[str, Argument(metavar="NAME", help="sycl_ext_<vendor>_<feature> or sycl_khr_<feature>.")]
Markup = Annotated[Literal["rst", "asciidoc"], Option("--format", help="The spec's markup. Default: rst.")]


def new(name: Name, markup: Markup = "rst") -> None:
    """Write a spec, a prototype and a conformance test for a new extension."""
    from syclspec.model import Format
    from syclspec.new import create

    for path in create(name, Format(markup), Path.cwd()):
        print(f"wrote {os.path.relpath(path)}")
    print("Next, `syclspec check` lints, runs and builds them, and `syclspec serve` does so at each save.")
