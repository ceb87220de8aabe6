"""Runs examples and conformance tests: `syclspec run` as a function."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from importlib import import_module
from pathlib import Path

import pytest

from syclspec.errors import UsageError
from syclspec.readers.discovery import FORMATS
from syclspec.runner.scope import TEST_SUFFIXES, spec_of, split_id
from syclspec.settings import find_root

# Nothing here may depend on what else is installed, or on the options that a project gives its other tests.
_BASE_ARGUMENTS = (
    "--disable-plugin-autoload",
    *("-p", "syclspec.runner.plugin"),
    *("-p", "no:cacheprovider"),
    *("-p", "no:doctest"),
    *("-p", "no:unraisableexception"),
    "--override-ini=addopts=",
    "--override-ini=required_plugins=",
    "--import-mode=importlib",
    "--continue-on-collection-errors",
    "--tb=short",
    "--no-header",
)
_REPORT_START = b'<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">'


class Ending(IntEnum):
    """Of several projects' endings, the greatest counts."""

    NOTHING_TO_RUN = -1
    CLEAN = 0
    FAILED = 1
    COULD_NOT_RUN = 2


_ENDINGS: dict[int, Ending] = {
    pytest.ExitCode.OK: Ending.CLEAN,
    pytest.ExitCode.TESTS_FAILED: Ending.FAILED,
    pytest.ExitCode.NO_TESTS_COLLECTED: Ending.NOTHING_TO_RUN,
}


def run(
    paths: Sequence[Path],
    devices: Sequence[str] = (),
    *,
    root: Path | None = None,
    keyword: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    stale_only: bool = False,
    record: bool = False,
    junit_xml: Path | None = None,
    annotate: bool = False,
    pytest_arguments: Sequence[str] = (),
    plugins: Sequence[object] = (),
) -> Ending:
    """Run what lies under the paths, print the outcomes and record them. Test modules stay imported afterwards."""
    projects = _by_root(paths, root)
    if junit_xml and len(projects) > 1:
        raise UsageError("these paths lie in several projects; one JUnit file holds the run of one")
    if junit_xml and _is_other_than_a_report(junit_xml):
        raise UsageError(f"{junit_xml}: the JUnit report would replace this file, which syclspec did not write")
    options = {"-k": keyword, "--syclspec-timeout": timeout, "--junit-xml": junit_xml}
    arguments = [
        *_BASE_ARGUMENTS,
        *(f"--syclspec-device={device}" for device in devices),
        *(f"{name}={value}" for name, value in options.items() if value is not None),
        *(["-p", "xdist.plugin", f"--numprocesses={jobs}"] if jobs and jobs > 1 else []),
        *(["--syclspec-stale"] if stale_only else []),
        *(["--syclspec-record"] if record else []),
        *(["--syclspec-annotate"] if annotate else []),
        "--quiet",
        *pytest_arguments,
    ]
    return max(_run_project(its_root, its_paths, arguments, plugins) for its_root, its_paths in projects.items())


def preload() -> None:
    """Import what every run would, for a process that forks many. It imports no extension."""
    from syclref import harness

    # pytest imports the last four when it starts.
    for module in ("syclspec.runner.assembly", "pdb", "pygments.lexers.python", "unittest", "xml.etree.ElementTree"):
        import_module(module)
    harness.preload("reference")


def _is_other_than_a_report(path: Path) -> bool:
    """Whoever takes `--junit-xml` for a flag follows it with the name of a spec or a test."""
    path = Path(os.path.expandvars(path)).expanduser()  # As pytest reads the name.
    if not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_REPORT_START)) not in (b"", _REPORT_START)
    return True


def _by_root(paths: Sequence[Path], root: Path | None) -> dict[Path, list[Path]]:
    projects = defaultdict(list)
    for named, case in map(split_id, paths or [Path()]):
        path = spec_of(named)
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in (*FORMATS, *TEST_SUFFIXES):
            raise UsageError(f"{path}: not a document or a test; those end in {', '.join((*FORMATS, *TEST_SUFFIXES))}")
        if case and path.is_dir():
            raise UsageError(f"{path}: this is a folder; `::` follows the name of a document or a test file")
        absolute = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        projects[find_root(path, root)].append(Path(f"{absolute}::{case}") if case else absolute)
    return projects


def _run_project(root: Path, paths: list[Path], arguments: list[str], plugins: Sequence[object]) -> Ending:
    searched = dict.fromkeys(
        path.parent if path.suffix.lower() in FORMATS and path.is_file() else path for path, _ in map(split_id, paths)
    )
    status = pytest.main(
        [
            *arguments,
            f"--rootdir={root}",
            f"--confcutdir={root}",
            f"--syclspec-root={root}",
            *(f"--syclspec-only={path}" for path in paths),
            # Relative, since pytest takes brackets anywhere in a path for parameters.
            *(f"./{os.path.relpath(path)}" for path in searched),
        ],
        list(plugins),
    )
    return _ENDINGS.get(status, Ending.COULD_NOT_RUN)
