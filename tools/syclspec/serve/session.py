"""What happens at each save: run what changed, lint, build, and tell the open pages."""

import time
from collections.abc import Iterator, Set
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from watchfiles import Change, DefaultFilter, watch

from syclspec.errors import UsageError
from syclspec.layout import CONFORMANCE
from syclspec.readers.discovery import FORMATS, files_under
from syclspec.serve.backlog import Backlog
from syclspec.serve.server import Board, Notice, Server, State
from syclspec.serve.workers import Builder, Job
from syclspec.serve.workspace import Workspace

# A run that takes longer is not waited for: the page comes first, and again with the results.
_PATIENCE_SECONDS = 0.6
_SETTINGS = ("conf.py", "pyproject.toml")
_CODE = (".py", ".cpp", ".hpp", ".h", ".toml", ".json")
_CONTENT = (*FORMATS, ".md", ".html", ".css", ".js", ".svg", ".png", ".jpg", ".gif")


def serve(job: Job, port: int) -> None:
    """Goes on until it is interrupted."""
    board = Board()
    with Server(port, job.out, board) as server, closing(Session(job, board)) as session:
        saves = _saves(job, session.workspace)
        next(saves)  # Watching has begun, so that no save during the first build is missed.
        session.begin()
        with server.answering():
            print(f"Serving {server.url} (Ctrl-C stops)", flush=True)
            for saved in saves:
                session.update(saved)


def _saves(job: Job, workspace: Workspace) -> Iterator[set[Path]]:
    """The files that have changed, or several times a second an empty set."""
    usual = DefaultFilter(ignore_paths=[f"{job.root / 'build'}/"])

    def matters(change: Change, name: str) -> bool:
        # A log that is written into the project must not start a build that writes to the log.
        path = Path(name)
        is_source = path.suffix in _CODE + _CONTENT or not (path.suffix or path.is_file())
        return usual(change, name) and path != job.root / "build" and (is_source or path in workspace.included)

    beside = (job.root / CONFORMANCE, job.root / "pyproject.toml", *workspace.included)
    watched = [job.source, *(path for path in beside if path.exists() and not path.is_relative_to(job.source))]
    for changes in watch(*watched, watch_filter=matters, step=15, debounce=300, rust_timeout=60, yield_on_timeout=True):
        saved = {Path(name) for _, name in changes}
        # What comes with a new folder is there before the folder is watched.
        folders = [Path(name) for change, name in changes if change is Change.added]
        yield saved.union(*map(files_under, folders))


class Session:
    def __init__(self, job: Job, board: Board) -> None:
        self._job, self._board = job, board
        self.workspace = Workspace(job)
        self._examples = self.workspace.refresh(set())
        self._backlog = Backlog(job)
        self._builder: Builder | None = None
        self._findings: list[Notice] = []

    def begin(self) -> None:
        """An error in the first build ends the command. Later ones are shown on the page."""
        self._backlog.put_first(self._examples, {self._job.source})
        self._rebuild(lint=True)

    def update(self, saved: Set[Path]) -> None:
        """With nothing saved, it only looks whether a run has ended."""
        # The folder itself says nothing, since a builder that is getting ready makes it anew.
        was_cleaned = bool(saved) and not (self._job.out / "_static").is_dir()
        if was_cleaned or any(path.name in _SETTINGS for path in saved):
            self._stop_builder()
        try:
            if saved:
                examples = self.workspace.refresh(saved)
                others = {self._job.source} if was_cleaned else self.workspace.tests_to_run(saved)
                self._backlog.put_first(examples, others)
            if saved or self._backlog.wait(0):
                self._rebuild(lint=bool(saved))
        except UsageError as error:
            self._stop_builder()
            self._post(replace(self._board.state, running=False, notices=(Notice("error", None, None, str(error)),)))

    def close(self) -> None:
        self._stop_builder()
        self._backlog.close()

    def _rebuild(self, *, lint: bool) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        was_prepared_earlier = self._builder is not None
        builder = self._builder = self._builder or Builder(self._job)
        builder.read()
        # Lint fills the wait for the run or, if there is none, the wait for the pages.
        waits_for_run = lint and self._backlog.running
        if not waits_for_run:
            builder.write()
        if lint:
            self._findings = self.workspace.findings()
        if waits_for_run:
            self._backlog.wait(deadline - time.monotonic())
            builder.write()
        notices = (*self._backlog.errors, *self.workspace.failures(), *self._findings)
        try:
            urls = builder.urls()
        except UsageError:
            if not was_prepared_earlier:
                raise
            # Its error may be about the project as it was before this save.
            self._stop_builder()
            return self._rebuild(lint=False)
        files = {notice.path: self._job.root / notice.path for notice in notices if notice.path}
        pages = {path: urls[file] for path, file in files.items() if file in urls}
        self._post(State(str(time.time_ns()), self._backlog.running, notices, pages))

    def _post(self, state: State) -> None:
        known = set(self._board.state.notices)
        self._board.post(state)
        for notice in state.notices:
            if notice not in known:
                print(notice, flush=True)

    def _stop_builder(self) -> None:
        if self._builder:
            self._builder.stop()
            self._builder = None
