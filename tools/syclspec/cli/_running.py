"""The arguments that `run` and `check` share."""

from pathlib import Path
from typing import Annotated, Literal

from syclspec.cli._parameters import Argument, Option

Paths = Annotated[
    list[Path] | None, Argument(metavar="PATH", help="Documents, tests, or folders of them. Default: here.")
]
DeviceNames = Annotated[
    list[str] | None,
    Option(
        "--device", "-d", metavar="NAME", help="May be repeated. Default: reference, and cxx if there is a compiler."
    ),
]
Jobs = Annotated[int | None, Option("--jobs", "-j", min=1, metavar="N", help="Run in N processes.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="The limit for each example. Default: 60.")]
Record = Annotated[bool, Option("--record", help="Write results to conformance/results, not build/results.")]
JunitXml = Annotated[Path | None, Option(metavar="FILE", help="Write a JUnit XML report too.")]
Style = Annotated[Literal["text", "github"], Option("--format", help="github adds annotations for GitHub Actions.")]
Root = Annotated[Path | None, Option(metavar="DIR", help="The project's folder, which includes may not leave.")]
