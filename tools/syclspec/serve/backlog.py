"""The runs that are still to do. What was just saved goes first, so that a long suite never holds up an example."""

from collections.abc import Set
from pathlib import Path

from syclspec.serve.server import Notice
from syclspec.serve.workers import Job, Run


class Backlog:
    """The first batch of paths is the one that is running."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._batches: list[Set[Path]] = []
        self._errors: dict[frozenset[Path], str] = {}
        self._run: Run | None = None

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def errors(self) -> list[Notice]:
        return [Notice("error", None, None, "a run met an error", output) for output in self._errors.values()]

    def put_first(self, *batches: Set[Path]) -> None:
        """What met an error is tried again too, since any save may have mended it."""
        urgent = {path for batch in batches for path in batch}
        if urgent:
            self.close()
        waiting = (batch - urgent for batch in (*self._batches, *self._errors))
        self._batches = [batch for batch in (*batches, *waiting) if batch]
        self._errors = {}
        self._start()

    def wait(self, seconds: float) -> bool:
        """Whether the current run has ended within that time. If so, the next one begins."""
        if self._run is None or self._run.wait(max(seconds, 0)) is None:
            return False
        batch = self._batches.pop(0)
        if error := self._run.error:
            self._errors[frozenset(batch)] = error
        self._run = None
        self._start()
        return True

    def close(self) -> None:
        if self._run:
            self._run.stop()
            self._run = None

    def _start(self) -> None:
        while self._batches and not self._run:
            if present := sorted(path for path in self._batches[0] if path.exists()):
                self._run = Run(self._job, present)
            else:
                del self._batches[0]
