"""Reads conformance/expectations.toml, the list of failures that are known and explained."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.results import Device
from syclspec.settings import Settings

FILE = Path("conformance/expectations.toml")


@dataclass(frozen=True, slots=True)
class Expectation:
    id: re.Pattern[str]
    device: re.Pattern[str]
    hardware: re.Pattern[str]
    driver: re.Pattern[str]
    reason: str

    def applies(self, case_id: str, device: Device) -> bool:
        """An id also stands for all that it holds: a file for its cases, a test for its parameters."""
        names = case_id, case_id.partition("[")[0], case_id.partition("::")[0]
        facts = (self.device, device.name), (self.hardware, device.hardware), (self.driver, device.driver)
        return any(map(self.id.fullmatch, names)) and all(pattern.fullmatch(fact) for pattern, fact in facts)


def reason_for(expectations: list[Expectation], case_id: str, device: Device) -> str | None:
    return next((each.reason for each in expectations if each.applies(case_id, device)), None)


def load_expectations(root: Path) -> list[Expectation]:
    path = root / FILE
    try:
        top = Settings(path, "", tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {})
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    top.allow_only(["failure"])
    entries = top.values.get("failure", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise top.error("failure", "must be a list of tables: begin each with [[failure]]")
    return [_expectation(Settings(path, f"failure[{number}]", entry)) for number, entry in enumerate(entries, 1)]


def _expectation(entry: Settings) -> Expectation:
    entry.allow_only(["id", "device", "hardware", "driver", "reason"])
    reason = " ".join(entry.get("reason", str, "").split())
    for key, value in (("id", entry.strings("id")), ("device", entry.strings("device")), ("reason", reason)):
        if not value:
            raise entry.error(key, "is missing")
    return Expectation(
        _pattern(entry, "id"), _pattern(entry, "device"), _pattern(entry, "hardware"), _pattern(entry, "driver"), reason
    )


def _pattern(entry: Settings, key: str) -> re.Pattern[str]:
    """Only `*` is special, since brackets are part of a test's id."""
    return re.compile("|".join(".*".join(map(re.escape, text.split("*"))) for text in entry.strings(key) or ["*"]))
