"""The two processes behind the server: one that builds, kept warm, and a new one for each run of examples."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from syclspec.errors import UsageError
from syclspec.layout import make_output_folder

if TYPE_CHECKING:
    import pytest

# The server has threads, so it does not fork. Its workers are forked from a process that has only done their imports.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["syclspec.serve.preload"])


@dataclass(frozen=True, slots=True)
class Job:
    source: Path
    root: Path
    devices: tuple[str, ...]

    @property
    def out(self) -> Path:
        return self.root / "build" / "serve"


class _Worker:
    """A process in a group of its own, which Ctrl-C does not reach and `stop` ends whole."""

    def __init__(self, work: Callable[..., None], *arguments: Any) -> None:
        self._process = _CONTEXT.Process(target=_in_own_group, args=(work, *arguments))
        self._process.start()

    def wait(self, seconds: float) -> int | None:
        """The exit status, if it has ended by then."""
        self._process.join(seconds)
        return self._process.exitcode

    def stop(self) -> None:
        if self._process.is_alive():
            assert self._process.pid
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.join()


def _in_own_group(work: Callable[..., None], *arguments: Any) -> None:
    os.setsid()
    work(*arguments)


class Run(_Worker):
    """Runs what lies under `paths` and has no current result."""

    def __init__(self, job: Job, paths: Sequence[Path]) -> None:
        self._log = job.out / ".syclspec-run.log"
        make_output_folder(job.out)
        self._log.write_bytes(b"")
        super().__init__(_run, job, paths, self._log)

    @property
    def error(self) -> str | None:
        """The run's output if it met what no result records: an absent device, a test file that does not import."""
        status = self.wait(0)
        if status == 0 or not self._log.exists():  # The build folder may be deleted under it.
            return None
        return self._log.read_text(encoding="utf-8", errors="replace").strip() or f"it ended with status {status}"


class _Errors:
    """A pytest plugin that notices errors of collection. Any other belongs to a case, whose result shows it."""

    occurred = False

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        self.occurred = any(report.when == "collect" for report in terminalreporter.stats.get("error", ()))


def _run(job: Job, paths: Sequence[Path], log: Path) -> None:
    from syclspec.runner.session import Ending, run

    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    errors = _Errors()
    try:
        ending = run(paths, job.devices, root=job.root, stale_only=True, plugins=[errors])
    except UsageError as error:
        sys.exit(str(error))
    sys.exit(errors.occurred or ending is Ending.COULD_NOT_RUN)


class Builder(_Worker):
    """Builds in two steps, so that the sources are read while their examples run. After an error it builds no more."""

    def __init__(self, job: Job) -> None:
        self._pipe, theirs = _CONTEXT.Pipe()
        with theirs:
            super().__init__(_build_on_request, job, theirs)

    def read(self) -> None:
        self._begin("read")

    def write(self) -> None:
        self._begin("write")

    def _begin(self, step: str) -> None:
        with suppress(ConnectionError):
            self._pipe.send(step)

    def urls(self) -> dict[Path, str]:
        """Waits until the site is written. Returns the URL of each document's page."""
        try:
            answer: dict[Path, str] | UsageError = self._pipe.recv()
        except EOFError, ConnectionError:
            raise UsageError("the build crashed; `syclspec build` shows why") from None
        if isinstance(answer, UsageError):
            raise answer
        return answer


def _build_on_request(job: Job, pipe: Connection) -> None:
    gc.set_threshold(50_000)  # Doctrees are many small objects that live long, and the collector would walk them often.
    with suppress(EOFError, ConnectionError):  # The server has gone.
        try:
            while True:
                pipe.send(_build_once(job, pipe))
                gc.collect()  # Now, while nobody waits, and not during one save in ten.
        except UsageError as error:
            pipe.send(error)
            while pipe.recv():
                pass


def _build_once(job: Job, pipe: Connection) -> dict[Path, str]:
    from syclspec.site.build import prepared, run

    def wait(*event: object) -> None:
        pipe.recv()

    with prepared(job.source, job.out, job.root, quiet=True) as app:
        app.connect("env-updated", wait)
        wait()
        run(app)
        return {Path(app.env.doc2path(name)): app.builder.get_target_uri(name) for name in app.env.found_docs}
