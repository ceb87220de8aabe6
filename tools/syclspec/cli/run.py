"""`syclspec run`: runs examples and conformance tests."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from syclspec.cli._parameters import Option
from syclspec.cli._running import DeviceNames, Jobs, JunitXml, Paths, Record, Root, Style, Timeout
from syclspec.errors import UsageError

if TYPE_CHECKING:
    from syclspec.mutate import Score

Keyword = Annotated[str | None, Option("-k", metavar="EXPR", help="Run only what matches, as with pytest's -k.")]
Stale = Annotated[bool, Option("--stale", help="Run only what has no current result.")]
Mutate = Annotated[bool, Option("--mutate", help="Make small changes to prototypes, and list those that go unnoticed.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Name each example and test as it runs.")]
Pdb = Annotated[bool, Option("--pdb", help="Run in this process, and debug at a failure or a breakpoint().")]


def run(
    paths: Paths = None,
    devices: DeviceNames = None,
    keyword: Keyword = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    stale: Stale = False,
    record: Record = False,
    junit_xml: JunitXml = None,
    style: Style = "text",
    mutate: Mutate = False,
    root: Root = None,
    verbose: Verbose = False,
    pdb: Pdb = False,
) -> None:
    """Run examples and conformance tests, and record the results."""
    if mutate:
        clashes = {"--stale": stale, "--record": record, "--junit-xml": junit_xml, "--verbose": verbose, "--pdb": pdb}
        if clash := next(filter(clashes.get, clashes), None):
            raise UsageError(f"--mutate records nothing and shows only the survivors, so it does not go with {clash}")
        from syclspec.mutate import mutate as try_mutants

        scores = try_mutants(paths or [Path()], devices or (), root=root, keyword=keyword, jobs=jobs, timeout=timeout)
        raise SystemExit(_show(scores, style))

    from syclspec.runner import session

    ending = session.run(
        paths or (),
        devices or (),
        root=root,
        keyword=keyword,
        jobs=jobs,
        timeout=timeout,
        stale_only=stale,
        record=record,
        junit_xml=junit_xml,
        annotate=style == "github",
        pytest_arguments=[*(["-vv"] if verbose else []), *(["--pdb"] if pdb else [])],
    )
    if ending is session.Ending.NOTHING_TO_RUN:
        wanted = f"matches `{keyword}`" if keyword else "these devices can run"
        raise UsageError(f"nothing ran: there is no example or conformance test here that {wanted}")
    raise SystemExit(ending)


def _show(scores: "list[Score]", style: str) -> int:
    from syclspec.lint.output import WRITERS

    findings = [finding for score in scores for finding in score.findings]
    print(WRITERS[style](findings), *(f"{score}\n" for score in scores), sep="", end="")
    return 1 if findings else 0
