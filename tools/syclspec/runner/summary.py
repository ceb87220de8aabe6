"""Shows outcomes under their own names, and refuses to call a run clean in which nothing passed."""

from __future__ import annotations

from collections import Counter, defaultdict

import pytest

from syclspec.results import SYNOPSIS, Outcome
from syclspec.runner.judging import Judgement, skip_ending

_LETTERS = {Outcome.UNSUPPORTED: "u", Outcome.EXPECTED_FAILURE: "x", Outcome.NOT_RUN: "n"}


def _is_synopsis(name: str) -> bool:
    """That a prototype has the right names shows nothing of what they do, so it is not counted as a pass."""
    return name.endswith(f"::{SYNOPSIS}")


class Summary:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._reasons: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
        self._only_ours = True
        self._names_found = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> tuple[str, str, tuple[str, dict[str, bool]]] | None:
        if report.when == "call" and report.passed and _is_synopsis(report.nodeid):
            return "", ".", ("PASSED", {"green": True})
        if not isinstance(report, pytest.TestReport) or not report.skipped:
            return None
        outcome, _ = skip_ending(report)
        return outcome.value, _LETTERS[outcome], (outcome.upper(), {"yellow": True})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if judgement := Judgement.carried_by(report):
            self._count(judgement)
        elif report.when == "teardown":
            self._only_ours = False

    def _count(self, judgement: Judgement) -> None:
        if judgement.outcome == Outcome.PASSED and _is_synopsis(judgement.id):
            self._names_found = True
            return
        device = judgement.device
        title = f"{device.name} ({device.hardware}; {device.driver})" if device else judgement.device_name
        self._counts[title][judgement.outcome] += 1
        if judgement.outcome in _LETTERS:
            self._reasons[title][judgement.outcome, judgement.message].append(judgement.id)
        elif judgement.prototype:
            self._reasons[title][judgement.outcome, "with the prototype, not the implementation"].append(judgement.id)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        outcomes = {outcome for counts in self._counts.values() for outcome in counts}
        is_empty = session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
        is_clean = session.exitstatus == pytest.ExitCode.OK and self._only_ours and bool(outcomes or self._names_found)
        if session.config.option.syclspec_stale:
            # What is current counts for nothing here, so it is no fault that nothing else passed.
            session.exitstatus = pytest.ExitCode.OK if is_empty else session.exitstatus
        elif is_clean and outcomes <= {Outcome.NOT_RUN}:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
        elif is_clean and Outcome.PASSED not in outcomes:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._counts:
            terminalreporter.section("devices")
        for title, counts in sorted(self._counts.items()):
            terminalreporter.line(f"{title}: {', '.join(f'{counts[each]} {each}' for each in Outcome if counts[each])}")
            for (outcome, reason), ids in sorted(self._reasons[title].items()):
                others = f" and {len(ids) - 1} more" if len(ids) > 1 else ""
                terminalreporter.line(f"  {outcome}: {min(ids)}{others}: {reason}")
        if self._counts and not any(counts[Outcome.PASSED] for counts in self._counts.values()):
            terminalreporter.line("Nothing passed.", yellow=True)
