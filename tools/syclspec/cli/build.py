"""`syclspec build`: writes the site."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="[DIR]", help="The folder of documents. It needs no conf.py.")]
Out = Annotated[Path | None, typer.Option("--out", "-o", help="Where the site goes. Default: build/site.")]
Root = Annotated[Path | None, typer.Option(help="The folder that includes may not leave.")]


def build(folder: Folder = Path(), out: Out = None, root: Root = None) -> None:
    """Build the site, with whatever results are recorded."""
    from syclspec.site.build import build as build_site

    report = build_site(folder, out, root)
    print(report)
    if report.unreadable:
        raise typer.Exit(1)
