"""`syclspec check`: the main job, which is to lint, run and build."""

import os
from pathlib import Path

from syclspec.cli._collector import seldom_collecting
from syclspec.cli._running import DeviceNames, Jobs, JunitXml, Paths, Record, Root, Style, Timeout
from syclspec.errors import UsageError


def check(
    paths: Paths = None,
    devices: DeviceNames = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    record: Record = False,
    junit_xml: JunitXml = None,
    style: Style = "text",
    root: Root = None,
) -> None:
    """Lint, run the examples and conformance tests, and build the site in build/site."""
    from syclspec.lint import lint
    from syclspec.lint.output import WRITERS
    from syclspec.runner.scope import TEST_SUFFIXES, spec_of, split_id
    from syclspec.runner.session import Ending, run

    paths = paths or [Path()]
    named = [spec_of(split_id(path)[0]) for path in paths]
    documents = [path for path in named if path.is_dir() or path.suffix not in TEST_SUFFIXES]
    findings = lint(documents, root)
    print(f"{WRITERS[style](findings)}lint: {len(findings) or 'no'} finding{'s' * (len(findings) != 1)}", flush=True)
    ending = run(
        paths,
        devices or (),
        root=root,
        jobs=jobs,
        timeout=timeout,
        record=record,
        junit_xml=junit_xml,
        annotate=style == "github",
    )
    if ending is Ending.COULD_NOT_RUN:
        raise SystemExit(ending)
    if ending is Ending.NOTHING_TO_RUN:
        print("run: nothing to run, so lint alone decides")
    sources = _site_sources(documents, root)
    if not sources and ending is Ending.NOTHING_TO_RUN:
        raise UsageError(f"{', '.join(map(str, paths))}: there are no documents to check")

    with seldom_collecting():
        from syclspec.site.build import build

        for source in sources:
            print(build(source, root=root))
    raise SystemExit(1 if findings or ending is Ending.FAILED else 0)


def _site_sources(paths: list[Path], root: Path | None) -> list[Path]:
    """For each project, its root if that has a conf.py, else the folder that holds all that was named."""
    from syclspec.readers import find_documents
    from syclspec.settings import find_root

    folders: dict[Path, list[Path]] = {}
    for path in paths:
        if find_documents([path]):
            folders.setdefault(find_root(path, root), []).append((path if path.is_dir() else path.parent).resolve())
    return [top if (top / "conf.py").is_file() else Path(os.path.commonpath(named)) for top, named in folders.items()]
