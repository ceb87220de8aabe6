"""Puts the runner's parts into a pytest run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from syclspec.errors import UsageError
from syclspec.results import COMMITTED, LOCAL, load_project
from syclspec.runner.collection import Collection
from syclspec.runner.cxx.cache import CACHE
from syclspec.runner.cxx.device import CxxDevices
from syclspec.runner.devices import Devices
from syclspec.runner.execution import Execution
from syclspec.runner.expectations import load_expectations
from syclspec.runner.imports import Imports
from syclspec.runner.isolation import Isolation
from syclspec.runner.judging import Judge
from syclspec.runner.processes import ProcessGroups
from syclspec.runner.project import Project
from syclspec.runner.recording import Recorder
from syclspec.runner.scope import Scope
from syclspec.runner.selection import Selection
from syclspec.runner.strays import Strays
from syclspec.runner.summary import Summary
from syclspec.settings import find_root


def assemble(config: pytest.Config, paths: list[Path], *, every_test: bool) -> None:
    config.addinivalue_line("markers", "covers(*ids): the <extension>.<requirement> ids that this test checks")
    config.addinivalue_line("markers", "requires(*names): the aspects and extensions that this test needs")
    with _as_pytest_error():
        for part in _parts(config, paths, every_test):
            config.pluginmanager.register(part)


def _parts(config: pytest.Config, paths: list[Path], every_test: bool) -> Iterator[object]:
    option = config.option
    project = Project(find_root(paths[0] if paths else config.rootpath, option.syclspec_root))
    limit = project.time_limit(option.syclspec_timeout)
    recorded = [] if option.syclspec_discard else load_project(project.root)
    expectations = load_expectations(project.root)
    groups, imports = ProcessGroups(), Imports()
    config.add_cleanup(groups.close)
    cxx = CxxDevices(project, groups, limit, project.root / CACHE)
    config.add_cleanup(cxx.close)
    devices = Devices(option.syclspec_device or project.settings.strings("devices"), cxx)
    if not _has_remote_workers(config):
        devices.require_named()

    if option.syclspec_only:
        yield Scope(project.root, option.syclspec_only)
    yield Collection(project, devices, imports, every_test=every_test)
    yield Strays(project.root)
    yield Selection(devices, recorded if option.syclspec_stale else None, expectations)
    yield Execution(project, imports)
    if not (config.getoption("usepdb", False) or config.getoption("trace", False)):
        yield Isolation(devices, groups, limit)
    yield Judge(project, devices, expectations)
    if not hasattr(config, "workerinput"):
        if not option.syclspec_discard:
            yield Recorder(project.root / (COMMITTED if option.syclspec_record else LOCAL))
        if option.syclspec_annotate:
            from syclspec.runner.annotations import Annotations  # It loads the whole linter.

            yield Annotations(config.rootpath)
        yield Summary()


def _has_remote_workers(config: pytest.Config) -> bool:
    """Then the devices need not be on this machine: each worker looks for them itself."""
    return not hasattr(config, "workerinput") and any("=" in spec for spec in config.getoption("tx", []))


@contextmanager
def _as_pytest_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
