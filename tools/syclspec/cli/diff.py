"""`syclspec diff`: what has changed in the specifications since a git revision."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from syclspec.cli._collector import seldom_collecting
from syclspec.cli._parameters import Argument, Option
from syclspec.cli._running import Root

Revision = Annotated[str, Argument(metavar="REV", help="A commit, branch or tag to compare the working tree with.")]
Paths = Annotated[list[Path] | None, Argument(metavar="PATH", help="Documents or folders. Default: the project.")]
Style = Annotated[Literal["text", "markdown"], Option("--format", help="Markdown suits a pull request.")]


@seldom_collecting()
def diff(revision: Revision, paths: Paths = None, style: Style = "text", root: Root = None) -> None:
    """List the requirements and declarations that have changed, and the tests that they touch."""
    from syclspec.diff import diff as compare
    from syclspec.diff.report import WRITERS

    diffs = compare(revision, paths or (), root)
    sys.stdout.write(WRITERS[style](diffs))
    if any(each.needs_new_value for each in diffs):
        raise SystemExit(1)
