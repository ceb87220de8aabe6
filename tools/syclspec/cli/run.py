"""`syclspec run`: runs examples and conformance tests."""

from typing import Annotated

from syclspec.cli._parameters import Option
from syclspec.cli._running import DeviceNames, Jobs, JunitXml, Paths, Record, Root, Timeout
from syclspec.errors import UsageError

Keyword = Annotated[str | None, Option("-k", metavar="EXPR", help="Run only what matches, as with pytest's -k.")]
Stale = Annotated[bool, Option("--stale", help="Run only what has no current result.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Name each example and test as it runs.")]
Pdb = Annotated[bool, Option("--pdb", help="Run in this process, and debug at a failure or a breakpoint().")]


def run(
    paths: Paths = None,
    devices: DeviceNames = None,
    keyword: Keyword = None,
    jobs: Jobs = 1,
    timeout: Timeout = None,
    stale: Stale = False,
    record: Record = False,
    junit_xml: JunitXml = None,
    root: Root = None,
    verbose: Verbose = False,
    pdb: Pdb = False,
) -> None:
    """Run examples and conformance tests, and record the results."""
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
        pytest_arguments=[*(["-vv"] if verbose else []), *(["--pdb"] if pdb else [])],
    )
    if ending is session.Ending.NOTHING_TO_RUN:
        raise UsageError("nothing ran: there is no example or conformance test here that these devices can run")
    raise SystemExit(ending)
