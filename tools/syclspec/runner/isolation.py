"""Runs Python cases in a forked worker, so that a crash, an exit or a hang fails one case and no more."""

from __future__ import annotations

import multiprocessing
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TextIO

import pytest

from syclspec.forking import forking
from syclspec.model import Position
from syclspec.runner.cases import Case
from syclspec.runner.devices import Devices
from syclspec.runner.execution import prototypes, python_case
from syclspec.runner.processes import ProcessGroups, ending, marked
from syclspec.runner.worker import STOP, Answer, serve

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
_POLL_SECONDS = 0.05
_OUTPUT_KEPT = 4000


class Isolation:
    """A fork costs more than most cases, so a worker lives on while the device and the prototypes stay the same."""

    def __init__(self, devices: Devices, groups: ProcessGroups, limit: float) -> None:
        self._devices, self._groups, self._limit = devices, groups, limit
        self._worker: _Worker | None = None
        self._indices: dict[pytest.Item, int] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_protocol")
    def pytest_start_worker(self, item: pytest.Item) -> Generator[None, object, object]:
        """Fork before other plugins prepare for this item, or the worker would keep its warning filters for all."""
        if self._worker is None and (case := python_case(item)):
            self._devices.prepare(case.device)
            self._indices = self._indices or {each: index for index, each in enumerate(item.session.items)}
            self._worker = _Worker(item.session, self._groups, self)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        if self._worker is None or (case := python_case(item)) is None:
            return None
        hook, following = item.ihook, python_case(nextitem)
        stays = following is not None and _worker_key(following) == _worker_key(case)
        hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        start = time.monotonic()
        answer = self._worker.ask(
            self._indices[item], self._indices[nextitem] if nextitem and stays else None, self._limit
        )
        if isinstance(answer, Answer):
            reports = [hook.pytest_report_from_serializable(config=item.config, data=data) for data in answer.reports]
            _repeat_warnings(item, answer)
        else:
            message = replace(case, position=self._worker.last_position(case)).locate(answer)
            self._stop()
            reports = _lost_reports(item, message, time.monotonic() - start)
        if not stays or not isinstance(answer, Answer) or answer.poisoned:
            self._stop()
        for report in reports:
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_sessionfinish(self) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None


class _Worker:
    def __init__(self, session: pytest.Session, groups: ProcessGroups, isolation: Isolation) -> None:
        self._groups, self._mark = groups, groups.new_mark()
        self._last_words = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._connection, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._become_worker, args=(session, theirs, isolation, sys.stdin))
        with forking():
            self._process.start()
        theirs.close()
        assert self._process.pid
        self._pid = self._process.pid
        groups.watch(self._pid)

    def _become_worker(
        self, session: pytest.Session, connection: Connection, isolation: Isolation, stdin: TextIO
    ) -> None:
        sys.stdin = stdin  # pytest's fails when it is read. multiprocessing has swapped in one that is merely empty.
        self._groups.disown()
        self._connection.close()
        session.config.pluginmanager.unregister(isolation)
        with marked(self._mark):
            serve(session, connection, self._last_words)

    def ask(self, index: int, following: int | None, limit: float) -> Answer | str:
        """The answer, or else why there is none."""
        deadline = time.monotonic() + limit
        try:
            self._connection.send((index, following))
            # A process that the case forked may hold the pipe open after the worker has died.
            while not self._connection.poll(_POLL_SECONDS):
                if not self._process.is_alive():
                    raise EOFError
                if time.monotonic() > deadline:
                    os.kill(self._pid, STOP)
                    self._process.join(1)
                    return f"timed out after {limit:g} s"
            answer: Answer = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(1)
            status = self._process.exitcode
            return "closed the runner's pipe" if status is None else ending(status)
        return answer

    def last_position(self, case: Case) -> Position:
        """The innermost line of the case's own file in the stack that the worker left."""
        self._last_words.seek(0)
        frames = (Position(Path(path), int(line)) for path, line in _FRAME.findall(self._last_words.read()))
        return next((frame for frame in frames if frame.path == case.position.path), case.position)

    def stop(self) -> None:
        self._process.kill()
        self._groups.kill(self._pid, self._mark)
        self._process.join()
        self._process.close()
        self._connection.close()
        self._last_words.close()


def _worker_key(case: Case) -> object:
    """A prototype changes the runtime for good, and no result may depend on which cases ran before."""
    return case.device, prototypes(case.specs), case.required_extensions


def _repeat_warnings(item: pytest.Item, answer: Answer) -> None:
    for text, filename, line in answer.warnings:
        message = warnings.WarningMessage(Warning(text), Warning, filename, line)
        item.ihook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": message, "when": "runtest", "nodeid": item.nodeid, "location": None}
        )


def _lost_reports(item: pytest.Item, message: str, duration: float) -> list[pytest.TestReport]:
    """The reports of a case that its worker did not survive."""
    report = partial(pytest.TestReport, item.nodeid, item.location, dict.fromkeys(item.keywords, 1))
    return [
        report("passed", None, "setup"),
        report("failed", message, "call", _unread_output(item.config), duration),
        report("passed", None, "teardown"),
    ]


def _unread_output(config: pytest.Config) -> list[tuple[str, str]]:
    """Take the end of what the worker left in pytest's capture files, which a loop may have filled with gigabytes."""
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture is None or config.getoption("capture") != "fd":
        return []
    sections = []
    capture.resume_global_capture()
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        size = os.fstat(descriptor).st_size
        if tail := os.pread(descriptor, _OUTPUT_KEPT, max(size - _OUTPUT_KEPT, 0)):
            sections.append((f"Captured {name} call", tail.decode(errors="replace")))
        os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_SET))
    capture.suspend_global_capture()
    return sections
