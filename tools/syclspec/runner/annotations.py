"""Repeats a run's failures as annotations, which GitHub shows at their lines of a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from syclspec.lint.findings import Finding, Severity
from syclspec.lint.output import as_github
from syclspec.runner.cases import shortened

# How our own messages begin, and how pytest begins each frame of a traceback.
_PLACE = re.compile(r"^(?P<path>\S.*?):(?P<line>\d+): (?P<rest>.*)", re.MULTILINE)


class Annotations:
    def __init__(self, root: Path) -> None:
        self._root = root

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        reports = [*terminalreporter.getreports("failed"), *terminalreporter.getreports("error")]
        findings = [finding for report in reports for finding in self._findings(report)]
        for line in as_github(findings).split("\n")[:-1]:
            terminalreporter.line(line)

    def _findings(self, report: pytest.TestReport | pytest.CollectReport) -> Iterator[Finding]:
        text, title = str(report.longrepr).strip(), report.head_line or report.nodeid
        places = [(Path(match["path"]).resolve(), int(match["line"]), match["rest"]) for match in _PLACE.finditer(text)]
        if len(places) != text.count("\n") + 1:  # One failure, which belongs at the innermost line of its own file.
            file = (self._root / report.nodeid.partition("::")[0]).resolve()
            start = (report.location[1] or 0) + 1 if isinstance(report, pytest.TestReport) else 1
            path, line, _ = ([place for place in places if place[0] == file] or [(file, start, "")])[-1]
            places = [(path, line, shortened(text))]
        for path, line, message in places:
            yield Finding(path, line, title, Severity.ERROR, message)
