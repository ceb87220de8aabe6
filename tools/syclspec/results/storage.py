"""Reads and writes results files."""

from __future__ import annotations

import fcntl
import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from syclspec.errors import UsageError
from syclspec.layout import make_output_folder
from syclspec.results.records import Device, DeviceResults, Outcome, Result, merge

FORMAT = 1
COMMITTED = Path("conformance/results")
LOCAL = Path("build/results")


def load_project(root: Path) -> list[DeviceResults]:
    """Subfolders count, so that the files of many machines can be unpacked side by side."""
    return [load(path) for folder in (COMMITTED, LOCAL) for path in sorted((root / folder).rglob("*.json"))]


def _file_stem(device: Device) -> str:
    words = (
        re.findall(r"[a-z0-9_]+", re.sub(r"\((r|tm)\)", "", part.lower())) for part in (device.name, device.hardware)
    )
    return "--".join("-".join(part)[:80] for part in words)


def load(path: Path) -> DeviceResults:
    try:
        data = json.loads(path.read_text(encoding="utf-8-sig"))
        version = _field(data, "format", int)
        if version > FORMAT:
            raise UsageError(f"{path}: results format {version} is newer than this syclspec reads: upgrade syclspec")
        if version < 1:
            raise ValueError(f"there is no format {version}")
        return _decode(data)
    except OSError as error:
        raise UsageError(f"{path}: cannot read this results file: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        where, cause = (
            (f"{path}:{error.lineno}", error.msg) if isinstance(error, json.JSONDecodeError) else (path, error)
        )
        raise UsageError(f"{where}: damaged results file ({cause}): restore or delete it") from None


def record(run: DeviceResults, folder: Path) -> None:
    """Add a run to its device's file in `folder`. A lock on the folder lets runs end at the same time."""
    try:
        make_output_folder(folder)
        with ExitStack() as held:
            lock = os.open(folder, os.O_RDONLY)
            held.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            path, earlier = _file_of(run.device, folder)
            save(merge([earlier, run])[0], path)
    except OSError as error:
        raise UsageError(f"{folder}: cannot write results: {error.strerror}") from None


def _file_of(device: Device, folder: Path) -> tuple[Path, DeviceResults]:
    stem, number = _file_stem(device), 1
    path = folder / f"{stem}.json"
    while path.exists():
        if (earlier := load(path)).device == device:
            return path, earlier
        number += 1
        path = folder / f"{stem}-{number}.json"
    return path, DeviceResults(device)


def save(results: DeviceResults, path: Path) -> None:
    """Replace the file in one step, so that no reader and no interruption meets half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        draft = Path(scratch, "draft")
        draft.write_text(json.dumps(_encode(results), indent=1) + "\n", encoding="utf-8")
        draft.replace(path)


def _encode(run: DeviceResults) -> dict[str, Any]:
    device = run.device
    return {
        "format": FORMAT,
        "device": {"name": device.name, "hardware": device.hardware, "driver": device.driver},
        "macros": dict(sorted(run.macros.items())),
        "complete": {path: when.isoformat() for path, when in sorted(run.complete.items())},
        "results": {name: _encode_result(result, device) for name, result in sorted(run.results.items())},
    }


def _encode_result(result: Result, device: Device) -> dict[str, Any]:
    optional = {
        "driver": result.driver != device.driver and result.driver,
        "message": result.message,
        "prototype": result.prototype,
        "test": result.is_test,
        "covers": result.covers,
        "specs": result.specs,
    }
    return {
        "outcome": result.outcome,
        "hash": result.hash,
        "recorded": result.recorded.isoformat(),
        "line": result.line,
    } | {key: value for key, value in optional.items() if value}


def _decode(data: Mapping[str, Any]) -> DeviceResults:
    device = Device(*(_field(_field(data, "device", dict), key, str) for key in ("name", "hardware", "driver")))
    complete, macros = _field(data, "complete", dict, {}), _field(data, "macros", dict, {})
    return DeviceResults(
        device,
        {name: _decode_result(name, entry, device) for name, entry in _field(data, "results", dict).items()},
        {path: _time(complete, path) for path in complete},
        {name: None if value is None else _field(macros, name, int) for name, value in macros.items()},
    )


def _decode_result(name: str, entry: object, device: Device) -> Result:
    try:
        return Result(
            id=name,
            outcome=Outcome(_field(entry, "outcome", str)),
            hash=_field(entry, "hash", str),
            recorded=_time(entry, "recorded"),
            driver=_field(entry, "driver", str, device.driver),
            line=_field(entry, "line", int),
            message=_field(entry, "message", str, ""),
            prototype=_field(entry, "prototype", bool, False),
            is_test=_field(entry, "test", bool, False),
            covers=_strings(entry, "covers"),
            specs=_strings(entry, "specs"),
        )
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _field[T](table: object, key: str, kind: type[T], default: T | None = None) -> T:
    value = table.get(key, default) if isinstance(table, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f'"{key}" is missing or is no {kind.__name__}')
    return value


def _strings(table: object, key: str) -> tuple[str, ...]:
    return tuple(map(str, _field(table, key, list, [])))


def _time(table: object, key: str) -> datetime:
    when = datetime.fromisoformat(_field(table, key, str))
    if when.tzinfo is None:
        raise ValueError(f'"{key}" has no time zone')
    return when
