"""Chooses what runs, and in what order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator

import pytest

from syclspec.results import DeviceResults, Language, Outcome, Result
from syclspec.runner.cases import CASE
from syclspec.runner.devices import Devices
from syclspec.runner.expectations import FILE, Expectation, reason_for

# How many cases each file has on each device. Empty where pytest was asked for less than whole files.
FILE_SIZES = pytest.StashKey[Counter[tuple[str, str]]]()


class Selection:
    """With `recorded`, what has a current result there is left out."""

    def __init__(self, devices: Devices, recorded: list[DeviceResults] | None, expectations: list[Expectation]) -> None:
        self._devices, self._recorded, self._expectations = devices, recorded, expectations

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
        _drop_repeats(items)
        partial = any("::" in argument for argument in config.args) or config.getoption("lf", False)
        cases = [] if partial else [item.stash[CASE] for item in items if CASE in item.stash]
        config.stash[FILE_SIZES] = Counter((case.path, case.device) for case in cases)
        yield
        if self._recorded:
            self._deselect_current(self._recorded, config, items)
        items.sort(key=self._turn)

    def _turn(self, item: pytest.Item) -> tuple[bool, int]:
        """Device by device. C++ comes last, since its builds use threads, which do not mix with forks."""
        if CASE not in item.stash:
            return False, -1
        device = item.stash[CASE].device
        return Language.of_device(device) is Language.CPP, self._devices.names.index(device)

    def _deselect_current(self, recorded: list[DeviceResults], config: pytest.Config, items: list[pytest.Item]) -> None:
        results = ((run.device, result) for run in recorded for result in run.results.values())
        newest = {
            (device, result.driver, result.id, result.hash): result
            for device, result in sorted(results, key=lambda each: each[1].recorded)
        }
        current = {
            item
            for item in items
            if (case := item.stash.get(CASE, None))
            and (device := self._devices.find(case.device))
            and (result := newest.get((device, device.driver, case.id, case.hash)))
            and _is_judged_as_now(item, result, reason_for(self._expectations, case.id, device))
        }
        config.hook.pytest_deselected(items=list(current))
        items[:] = [item for item in items if item not in current]


def _is_judged_as_now(item: pytest.Item, result: Result, reason: str | None) -> bool:
    """An expectation is no part of a result's hash, but to add or remove one changes the outcome."""
    if result.outcome is Outcome.EXPECTED_FAILURE:
        return result.message == reason or item.get_closest_marker("xfail") is not None
    if result.outcome in (Outcome.PASSED, Outcome.FAILED):
        return reason is None and str(FILE) not in result.message
    return True


def _drop_repeats(items: list[pytest.Item]) -> None:
    """An included example is found in two documents. It runs once, as a part of the extension if either is one."""
    examples = {item: item.stash[CASE] for item in items if CASE in item.stash and not item.stash[CASE].is_test}
    in_extensions = {case.position for case in examples.values() if case.specs[0].extension}
    kept: dict[tuple[str, str], pytest.Item] = {}
    for item, case in examples.items():
        if case.specs[0].extension or case.position not in in_extensions:
            first = kept.setdefault((case.id, case.device), item)
            kept[case.id, case.device] = item if item.path == case.specs[0].path else first
    repeats = examples.keys() - kept.values()
    items[:] = [item for item in items if item not in repeats]
