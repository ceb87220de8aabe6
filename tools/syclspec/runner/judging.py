"""Turns pytest's reports of a case into one outcome, and sends it on with the last of them."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from typing import Any

import pytest

from syclspec.results import Device, Language, Outcome
from syclspec.runner.cases import CASE, UNSUPPORTED, Case, shortened
from syclspec.runner.cxx.items import CxxProgram
from syclspec.runner.devices import Devices
from syclspec.runner.expectations import FILE, Expectation, reason_for
from syclspec.runner.project import Project
from syclspec.runner.selection import FILE_SIZES

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True, slots=True)
class Judgement:
    """What a report carries from where the case ran, perhaps another machine, to where results are written."""

    id: str
    device_name: str
    # Hardware and driver, or None if the device is absent.
    device_facts: tuple[str, str] | None
    outcome: str
    message: str
    hash: str
    line: int
    prototype: bool
    is_test: bool
    covers: tuple[str, ...]
    specs: tuple[str, ...]
    file_size: int
    macros: dict[str, int | None]

    @property
    def device(self) -> Device | None:
        return Device(self.device_name, *self.device_facts) if self.device_facts else None

    @classmethod
    def carried_by(cls, report: pytest.TestReport) -> Judgement | None:
        fields: dict[str, Any] | None = getattr(report, "syclspec", None)
        return cls(**fields) if fields else None


class Judge:
    def __init__(self, project: Project, devices: Devices, expectations: list[Expectation]) -> None:
        self._project, self._devices, self._expectations = project, devices, expectations
        self._items: dict[str, pytest.Item] = {}
        self._endings: list[tuple[Outcome, str]] = []
        self._macros_sent: set[str] = set()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not (session.config.getoption("setuponly", False) or session.config.getoption("setupplan", False)):
            self._items = {item.nodeid: item for item in session.items if CASE in item.stash}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (item := self._items.get(report.nodeid)) is None:
            return
        case = item.stash[CASE]
        device = self._devices.find(case.device)
        if device and not case.mistakes:
            self._apply_expectation(report, case, device)
        if ending := _ending(report):
            self._endings.append(ending)
        if report.when == "teardown":
            report.syclspec = asdict(self._judgement(item, case, device))  # type: ignore[attr-defined]
            self._endings = []

    def _apply_expectation(self, report: pytest.TestReport, case: Case, device: Device) -> None:
        reason = reason_for(self._expectations, case.id, device)
        if reason and report.failed:
            report.outcome, report.wasxfail = "skipped", reason
        elif reason and report.passed and _is_verdict(report) and not self._endings:
            report.outcome = "failed"
            report.longrepr = case.locate(f"this passes, so remove it from {FILE}, which says: {reason}")

    def _judgement(self, item: pytest.Item, case: Case, device: Device | None) -> Judgement:
        gravity = [Outcome.FAILED, Outcome.EXPECTED_FAILURE, Outcome.PASSED, Outcome.UNSUPPORTED, Outcome.NOT_RUN]
        outcome, message = min(self._endings, key=lambda each: gravity.index(each[0]), default=(Outcome.NOT_RUN, ""))
        return Judgement(
            id=case.id,
            device_name=case.device,
            device_facts=(device.hardware, device.driver) if device else None,
            outcome=outcome.value,
            message=shortened(_COLOUR.sub("", message).replace(f"{self._project.root}/", "")),
            hash=case.hash,
            line=case.position.line,
            prototype=isinstance(item, CxxProgram) and item.used_prototype,
            is_test=case.is_test,
            covers=case.covers,
            specs=tuple(self._project.relative(spec.path) for spec in case.specs if case.is_test),
            file_size=item.config.stash[FILE_SIZES][case.path, case.device],
            macros=self._new_macros(device),
        )

    def _new_macros(self, device: Device | None) -> dict[str, int | None]:
        if device is None or device.language is not Language.CPP or device.name in self._macros_sent:
            return {}
        self._macros_sent.add(device.name)
        return self._devices.cxx.macros(device.name)


def _is_verdict(report: pytest.TestReport) -> bool:
    return report.when == "call" and not isinstance(report, pytest.SubtestReport)


def _ending(report: pytest.TestReport) -> tuple[Outcome, str] | None:
    if report.failed:
        return Outcome.FAILED, report.longreprtext
    if report.passed:
        return (Outcome.PASSED, "") if _is_verdict(report) else None
    return skip_ending(report)


def skip_ending(report: pytest.TestReport) -> tuple[Outcome, str]:
    """pytest counts three of our outcomes as skips."""
    if hasattr(report, "wasxfail"):
        return Outcome.EXPECTED_FAILURE, report.wasxfail
    reason = report.longrepr[2].removeprefix("Skipped: ") if isinstance(report.longrepr, tuple) else ""
    return Outcome.UNSUPPORTED if reason.startswith(UNSUPPORTED) else Outcome.NOT_RUN, reason.removeprefix(UNSUPPORTED)
