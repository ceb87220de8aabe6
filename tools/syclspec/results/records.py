"""The results of one device, and how results of several runs merge."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from syclspec.model import Example

# Stands where an example's id would, in the result of looking for a spec's declared names in its prototype.
SYNOPSIS = "(synopsis)"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"
    EXPECTED_FAILURE = "expected-failure"
    NOT_RUN = "not-run"


class Language(StrEnum):
    """A device runs the examples and tests of one language."""

    PYTHON = "python"
    CPP = "cpp"

    @staticmethod
    def of_example(example: Example) -> Language:
        return Language.CPP if example.code.language == "cpp" else Language.PYTHON

    @staticmethod
    def of_device(name: str) -> Language:
        return Language.CPP if name.partition(":")[0] == "cxx" else Language.PYTHON


@dataclass(frozen=True, slots=True, order=True)
class Device:
    """One column of the matrix. The same name on other hardware is another device; under a newer driver it is not."""

    name: str
    hardware: str
    driver: str = field(compare=False)

    @property
    def language(self) -> Language:
        return Language.of_device(self.name)


@dataclass(frozen=True, slots=True)
class Result:
    """One run of an example or a test. `id` is `<path from the root>::<name>`."""

    id: str
    outcome: Outcome
    hash: str
    recorded: datetime
    driver: str
    line: int
    # The failure, what the device lacks, or why the failure is expected.
    message: str = ""
    # A C++ example that was built with the header beside its spec, since the implementation lacks the extension.
    prototype: bool = False
    is_test: bool = False
    # Tests only: full requirement ids, and the paths of the specs that hold them.
    covers: tuple[str, ...] = ()
    specs: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return self.id.partition("::")[0]


@dataclass(frozen=True, slots=True)
class DeviceResults:
    """What one results file holds."""

    device: Device
    results: Mapping[str, Result] = field(default_factory=dict)
    # When each file last ran in full. An older result from that file is of something since removed.
    complete: Mapping[str, datetime] = field(default_factory=dict)
    # C++ devices: the value of each feature-test macro that was probed, None where it is not defined.
    macros: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def recorded(self) -> float:
        return max((result.recorded.timestamp() for result in self.results.values()), default=0.0)


def relative(path: Path, root: Path) -> str:
    """A path as results spell it, the same on every machine."""
    return Path(os.path.relpath(path.resolve(), root.resolve())).as_posix()


def merge(
    runs: Iterable[DeviceResults], is_current: Callable[[Device, Result], bool] = lambda device, result: False
) -> list[DeviceResults]:
    """One entry for each device. A current result beats a stale one, and otherwise the newer wins."""
    by_device: dict[Device, list[DeviceResults]] = {}
    for run in sorted(runs, key=lambda run: run.recorded):
        by_device.setdefault(run.device, []).append(run)
    return [_merge_device(by_device[device], is_current) for device in sorted(by_device)]


def _merge_device(oldest_first: list[DeviceResults], is_current: Callable[[Device, Result], bool]) -> DeviceResults:
    device = oldest_first[-1].device
    complete = dict(sorted(entry for run in oldest_first for entry in run.complete.items()))
    macros = {name: value for run in oldest_first for name, value in run.macros.items()}
    ranked = sorted(
        ((is_current(device, result), result) for run in oldest_first for result in run.results.values()),
        key=lambda entry: (entry[0], entry[1].recorded),
    )
    results = {
        result.id: result
        for current, result in ranked
        if current or result.recorded >= complete.get(result.path, result.recorded)
    }
    return DeviceResults(device, results, complete, macros)
