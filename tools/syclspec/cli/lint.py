"""`syclspec lint`: reports the faults in specifications."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from syclspec.cli._collector import seldom_collecting
from syclspec.cli._parameters import Argument, Option
from syclspec.errors import UsageError

Paths = Annotated[list[Path] | None, Argument(metavar="[PATH]...", help="Documents or folders. Default: this folder.")]
Style = Annotated[Literal["text", "json", "sarif", "github"], Option("--format", help="How to write the findings.")]
Mend = Annotated[bool, Option("--fix", help="Mend what is mechanical, then report the rest.")]
Root = Annotated[Path | None, Option(help="The folder that includes may not leave.")]

# A line takes one fix a pass.
_MOST_PASSES = 10


def lint(paths: Paths = None, style: Style = "text", fix: Mend = False, root: Root = None) -> None:
    """Report the faults in specifications, without running their code."""
    # Even the three collections of a large project would take 3% of its time. As a decorator it would import `inspect`.
    with seldom_collecting(threshold=0):
        from syclspec.lint import lint as find
        from syclspec.lint.output import WRITERS
        from syclspec.readers import find_documents

        paths = paths or [Path()]
        findings, fixed = find(paths, root), 0
        if not findings and not find_documents(paths):
            raise UsageError(f"there is no reST or AsciiDoc document in {', '.join(map(str, paths))}")
        if fix:
            from syclspec.lint.fixing import apply_fixes

            for _ in range(_MOST_PASSES):
                if not (made := apply_fixes(findings)):
                    break
                findings, fixed = find(paths, root), fixed + made
    sys.stdout.write(WRITERS[style](findings))
    if style == "text":
        fixable = sum(finding.fix is not None for finding in findings)
        notes = [f"{len(findings) or 'no'} finding{'' if len(findings) == 1 else 's'}"]
        notes += [f"{fixed} fixed"] if fixed else [f"--fix mends {fixable}"] if fixable and not fix else []
        sys.stdout.flush()
        print("; ".join(notes), file=sys.stderr)
    if findings:
        raise SystemExit(1)
