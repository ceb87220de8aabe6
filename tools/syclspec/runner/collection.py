"""Turns documents and test files into cases, one for each device."""

from __future__ import annotations

import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from syclspec.errors import suggestion
from syclspec.layout import CONFORMANCE
from syclspec.model import Position
from syclspec.readers.discovery import FORMATS
from syclspec.results import Language
from syclspec.runner.cases import CASE, Case, conformance_case, shown
from syclspec.runner.devices import Devices
from syclspec.runner.files import CxxTestFile, SpecFile
from syclspec.runner.imports import Imports
from syclspec.runner.project import Project
from syclspec.runner.strays import STRAY


class Collection:
    """`every_test` makes any test a conformance test. Else only one under conformance/, or that covers something."""

    def __init__(self, project: Project, devices: Devices, imports: Imports, *, every_test: bool) -> None:
        self._project, self._devices = project, devices
        self._imports, self._every_test = imports, every_test
        self._python = devices.of(Language.PYTHON)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if file_path.suffix.lower() in FORMATS:
            # The doctest plugin claims a .rst file too, when the command line names it.
            return [SpecFile.from_parent(parent, path=file_path, project=self._project, devices=self._devices)]
        if file_path.suffix == ".cpp" and (self._in_suite(file_path) or parent.session.isinitpath(file_path)):
            return [CxxTestFile.from_parent(parent, path=file_path, project=self._project, devices=self._devices)]
        return [] if not self._python and self._is_ours(file_path) else others

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        path = collector.path
        if not isinstance(collector, pytest.Module) or not self._is_ours(path):
            if isinstance(collector, pytest.Module | pytest.Directory):
                self._imports.use()
            return (yield)
        # The folders stay in use for the next test file, since a change of folders handles every prototype.
        self._imports.use(path.parent.resolve(), *self._project.prototype_folders(path.resolve()))
        try:
            with _alarm(self._project.time_limit(collector.config.option.syclspec_timeout)):
                return (yield)
        except SystemExit as error:
            complaint = f"{shown(path)}: importing this file ends the program, with {error!r}"
            return pytest.CollectReport(collector.nodeid, "failed", complaint, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self) -> None:
        self._imports.use()

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if len(self._python) > 1 and self._is_conformance_test(metafunc.definition):
            metafunc.parametrize("syclspec_device", self._python, indirect=True)

    @pytest.fixture(autouse=True)
    def syclspec_device(self, request: pytest.FixtureRequest) -> str | None:
        """The name of the device that this test runs on."""
        case: Case | None = request.node.stash.get(CASE, None)
        return case.device if case else None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and self._python and self._is_conformance_test(item):
            item.stash[CASE] = self._test_case(item)

    def _test_case(self, item: pytest.Function) -> Case:
        name, device = item.nodeid.partition("::")[2], self._python[0]
        if (callspec := getattr(item, "callspec", None)) and "syclspec_device" in callspec.params:
            device = callspec.params["syclspec_device"]
            name = (
                name.removesuffix(f"[{device}]")
                if name.endswith(f"{item.originalname}[{device}]")
                else (name.removesuffix(f"-{device}]") + "]")
            )
        return conformance_case(
            self._project,
            Position(item.path, (item.location[1] or 0) + 1),
            name,
            device,
            covers=_marker_arguments(item, "covers"),
            requires=_marker_arguments(item, "requires"),
            options={},
            mistakes=_mistakes(item),
        )

    def _in_suite(self, path: Path) -> bool:
        return CONFORMANCE in self._project.relative(path).split("/")

    def _is_ours(self, path: Path) -> bool:
        return self._every_test or self._in_suite(path)

    def _is_conformance_test(self, item: pytest.Item) -> bool:
        return self._is_ours(item.path) or item.get_closest_marker("covers") is not None


@contextmanager
def _alarm(limit: float) -> Iterator[None]:
    """Test files, and the prototypes that they import, are collected outside the worker and its time limit."""

    def ring(*_: object) -> None:
        __tracebackhide__ = True
        raise TimeoutError(f"importing this file timed out after {limit:g} s")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _marker_arguments(item: pytest.Item, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(argument) for marker in item.iter_markers(name) for argument in marker.args))


def _mistakes(item: pytest.Item) -> Iterator[str]:
    yield from (node.stash[STRAY] for node in item.listchain() if STRAY in node.stash)
    known = {line.partition(":")[0].partition("(")[0].strip() for line in item.config.getini("markers")}
    for marker in item.iter_markers():
        if marker.name not in known:
            yield f"`{marker.name}` is not a marker{suggestion(marker.name, known)}"
        elif marker.name in ("covers", "requires") and (marker.kwargs or not marker.args):
            yield f"`{marker.name}` takes one or more names, and no keywords"
