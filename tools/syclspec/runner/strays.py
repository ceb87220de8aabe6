"""Finds the tests that claim to cover a requirement, under a name that pytest passes over."""

from __future__ import annotations

import inspect
import re
from collections.abc import Generator
from functools import cached_property
from pathlib import Path

import pytest

from syclspec.layout import CONFORMANCE, is_inside
from syclspec.readers.discovery import files_under

STRAY = pytest.StashKey[str]()

_TEST = re.compile(r"^[ \t]*def test", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import)\b.*", re.MULTILINE)


class Strays:
    """The linter counts their markers, so they are collected all the same, with the complaint that fails them."""

    def __init__(self, root: Path) -> None:
        self._suite = root / CONFORMANCE

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        found = yield
        if found or not self._is_stray(file_path):
            return found
        module = pytest.Module.from_parent(parent, path=file_path)
        patterns = " or ".join(parent.config.getini("python_files"))
        module.stash[STRAY] = f"pytest would pass over this file, since it is not named {patterns}; rename it"
        return [module]

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Module | pytest.Class, name: str, obj: object
    ) -> Generator[None, object, object]:
        found = yield
        if found or not inspect.isfunction(obj) or obj.__name__ != name:
            return found
        if all(mark.name != "covers" for mark in getattr(obj, "pytestmark", ())):
            return found
        if any(each is obj and collector.funcnamefilter(alias) for alias, each in vars(collector.obj).items()):
            return found
        item = pytest.Function.from_parent(collector, name=name)
        item.stash[STRAY] = f"pytest would pass over `{name}`, since that is not the name of a test; rename it"
        return item

    def _is_stray(self, path: Path) -> bool:
        """A module that another imports may be lending its tests."""
        if path.suffix != ".py" or not is_inside(path, self._suite):
            return False
        text = _text(path)
        return "mark.covers" in text and bool(_TEST.search(text)) and path.stem not in self._imported_names

    @cached_property
    def _imported_names(self) -> set[str]:
        texts = (_text(path) for path in files_under(self._suite) if path.suffix == ".py")
        return {word for text in texts for line in _IMPORT.findall(text) for word in re.findall(r"\w+", line)}


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""
