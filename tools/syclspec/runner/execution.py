"""Surrounds a Python case with what it needs: its device, its import path and its prototypes."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, chdir
from importlib import import_module
from itertools import dropwhile
from pathlib import Path
from traceback import TracebackException, format_exception_only, format_list
from typing import TYPE_CHECKING

import pytest

from syclspec.model import Document
from syclspec.results import Language, prototype_of
from syclspec.runner.cases import CASE, Case, unsupported
from syclspec.runner.imports import Imports
from syclspec.runner.project import Project

if TYPE_CHECKING:
    import syclref

__tracebackhide__ = True


def python_case(item: pytest.Item | None) -> Case | None:
    case = item.stash.get(CASE, None) if item else None
    return case if case and Language.of_device(case.device) is Language.PYTHON else None


def prototypes(specs: tuple[Document, ...]) -> tuple[Path, ...]:
    paths = (prototype_of(spec.path, Language.PYTHON) for spec in specs if spec.extension)
    return tuple(path for path in paths if path.is_file())


def _restore_environment(saved: dict[str, str]) -> None:
    now = dict(os.environ)
    for name in now.keys() - saved.keys():
        del os.environ[name]
    os.environ.update(saved.items() - now.items())


def _from_file(error: BaseException, path: Path) -> str:
    """The error, with its traceback from the first frame in that file."""
    report = TracebackException.from_exception(error)
    frames = dropwhile(lambda frame: frame.filename != str(path), report.stack)
    return "".join([*format_list(list(frames)), *report.format_exception_only()]).rstrip()


class Execution:
    def __init__(self, project: Project, imports: Imports) -> None:
        self._project, self._imports = project, imports
        self._device = ExitStack()
        self._surroundings = ExitStack()

    @pytest.fixture
    def q(self) -> syclref.queue:
        """A queue on the device that this test runs on."""
        import syclref

        return syclref.queue()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if (case := item.stash.get(CASE, None)) and case.mistakes:
            case.fail("; ".join(case.mistakes))
        if (case := python_case(item)) is None:
            self._imports.use()
            return
        from syclref import harness

        self._surroundings.enter_context(chdir(Path.cwd()))
        self._surroundings.callback(_restore_environment, dict(os.environ))
        os.environ["SYCLREF_DEVICE"] = case.device  # For the processes that the case starts.
        self._device.enter_context(harness.session(case.device))
        self._load_prototypes(case)
        self._check_requirements(case)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        """Leaving the device raises any fault that nobody waited for, which is a failure of the case itself."""
        with self._device, pytest.MonkeyPatch.context() as patch:
            for stream in (sys.stdout, sys.stderr) if python_case(item) else ():
                patch.setattr(stream, "close", stream.flush)  # The cases that follow need it too.
            yield
            try:
                self._device.close()
            except Exception as fault:
                item.stash[CASE].fail(
                    f"a command that nobody waited for failed\n{''.join(format_exception_only(fault)).rstrip()}"
                )

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        with self._surroundings, self._device:
            if isinstance(item, pytest.Function) and (case := python_case(item)):
                from syclref import harness

                self._device.enter_context(harness.session(case.device))
            yield

    def _load_prototypes(self, case: Case) -> None:
        here = case.position.path
        required = (self._project.spec(name, here) for name in case.required_extensions)
        specs = (*filter(None, required), *case.specs)
        folders = [spec.path.parent for spec in reversed(specs)]
        if case.is_test:
            folders = [here.parent.resolve(), *folders, *self._project.prototype_folders(here)]
        self._imports.use(*folders)
        for prototype in prototypes(specs):
            try:
                import_module(prototype.stem)
            except (Exception, SystemExit) as error:
                case.fail(f"its prototype cannot be imported\n{_from_file(error, prototype)}")

    def _check_requirements(self, case: Case) -> None:
        if not case.requires:
            return
        from syclref import harness

        extensions, aspects = harness.known_extensions(), harness.known_aspects()
        offered = extensions | harness.describe(case.device).aspects
        lacking = []
        for name in (name for name in case.requires if name not in offered):
            if name in aspects:
                lacking.append(name)
            elif (spec := self._project.spec(name, case.position.path)) is None or spec.extension is None:
                case.fail_unknown(name, aspects | extensions)
            elif not prototypes((spec,)):
                lacking.append(name)
        if lacking:
            unsupported(f"the device lacks {', '.join(lacking)}")
