"""Which devices a run uses, and what each of them is."""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache

import pytest

from syclspec.errors import UsageError, suggestion
from syclspec.forking import forking
from syclspec.results import Device, Language
from syclspec.runner.cxx.device import CxxDevices

_WITHOUT_DRIVER = ("reference", "python")


class Devices:
    """With none named, Python runs on the default device, and C++ on `cxx` if there is a compiler."""

    def __init__(self, named: Sequence[str], cxx: CxxDevices) -> None:
        self.cxx = cxx
        self._named = bool(named)
        wanted = named or (os.environ.get("SYCLREF_DEVICE") or "reference", "cxx")
        self.names = list(dict.fromkeys(name for each in wanted for name in _expand(each)))

    def of(self, language: Language) -> list[str]:
        return [name for name in self.names if Language.of_device(name) is language]

    def require_named(self) -> None:
        for name in self.names:
            if self._named or (name != "cxx" and os.environ.get("SYCLREF_DEVICE")):
                self.describe(name)

    def prepare(self, name: str) -> None:
        """Load the runtime here, once, so that no forked worker has to."""
        from syclref import harness

        try:
            self.describe(name)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        harness.preload(name)

    def find(self, name: str) -> Device | None:
        try:
            return self.describe(name)
        except UsageError:
            return None

    def describe(self, name: str) -> Device:
        """Raises UsageError, with the cause and the cure, for a device that is absent."""
        with _naming(name):
            return self.cxx.implementation(name).device if Language.of_device(name) is Language.CPP else _describe(name)


@contextmanager
def _naming(device: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"device {device} is not available: {error}") from None


def _expand(name: str) -> list[str]:
    if not name.endswith(":all") or Language.of_device(name) is Language.CPP:
        return [name]
    with _naming(name):
        return _ask(_names_in, name)


@cache
def _describe(name: str) -> Device:
    return _ask(_open, name)


def _ask[T](question: Callable[[str], T], name: str) -> T:
    """A process that has opened a driver may not fork, and this one will, so a child opens it."""
    if name.partition(":")[0] in _WITHOUT_DRIVER:
        return _answer(question, name)
    try:
        with forking(), ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            return child.submit(_answer, question, name).result()
    except BrokenExecutor:
        raise UsageError("its driver crashed while it was opened") from None


def _answer[T](question: Callable[[str], T], name: str) -> T:
    from syclref import harness

    try:
        return question(name)
    except harness.DeviceUnavailable as error:
        kind, kinds = name.partition(":")[0], [*harness.kinds(), "cxx"]
        unknown = f"no kind of device is named `{kind}`; the kinds are {', '.join(kinds)}{suggestion(kind, kinds)}"
        raise UsageError(error.message if kind in kinds else unknown) from None


def _names_in(name: str) -> list[str]:
    from syclref import harness

    return harness.expand(name)


def _open(name: str) -> Device:
    from syclref import harness

    description = harness.describe(name)
    return Device(name, description.hardware, description.driver)
