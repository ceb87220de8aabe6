"""Gathers the outcomes of a run, and adds them to the results files when it ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import pytest

from syclspec.errors import UsageError
from syclspec.results import Device, DeviceResults, Outcome, Result, record
from syclspec.runner.judging import Judgement


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._started = datetime.now(UTC)
        self._judgements: dict[Device, list[Judgement]] = defaultdict(list)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (judgement := Judgement.carried_by(report)) and judgement.device:
            self._judgements[judgement.device].append(judgement)

    def pytest_sessionfinish(self) -> None:
        """This is called after an interruption too, so what has run is kept."""
        try:
            for device, judgements in self._judgements.items():
                record(self._results(device, judgements), self._folder)
        except UsageError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def _results(self, device: Device, judgements: list[Judgement]) -> DeviceResults:
        results = [self._result(judgement, device) for judgement in judgements]
        ran = Counter(result.path for result in results)
        sizes = {result.path: judgement.file_size for result, judgement in zip(results, judgements, strict=True)}
        return DeviceResults(
            device,
            {result.id: result for result in results},
            complete={path: self._started for path, size in sizes.items() if ran[path] == size},
            macros={name: value for judgement in judgements for name, value in judgement.macros.items()},
        )

    def _result(self, judgement: Judgement, device: Device) -> Result:
        return Result(
            id=judgement.id,
            outcome=Outcome(judgement.outcome),
            hash=judgement.hash,
            recorded=self._started,
            driver=device.driver,
            line=judgement.line,
            message=judgement.message,
            prototype=judgement.prototype,
            is_test=judgement.is_test,
            covers=judgement.covers,
            specs=judgement.specs,
        )
