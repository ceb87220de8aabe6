"""`syclspec build`: writes the site."""

from pathlib import Path
from typing import Annotated

from syclspec.cli._collector import seldom_collecting
from syclspec.cli._parameters import Option
from syclspec.cli._running import Root
from syclspec.cli._site import Folder

Out = Annotated[Path | None, Option("--out", "-o", metavar="OUT", help="The site's folder. Default: build/site.")]


@seldom_collecting()
def build(folder: Folder = Path(), out: Out = None, root: Root = None) -> None:
    """Build the site, with whatever results are recorded."""
    from syclspec.settings import find_root
    from syclspec.site.build import build as build_site

    if out is None and not Path.cwd().is_relative_to(find_root(folder, root)):
        out = Path("build/site")  # A folder that is only visited is left as it is.
    report = build_site(folder, out, root)
    print(report)
    if report.unreadable:
        raise SystemExit(1)
