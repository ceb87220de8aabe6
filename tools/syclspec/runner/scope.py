"""Narrows pytest's search to what `syclspec run` means by its paths: documents and conformance tests."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

from syclspec.errors import suggestion
from syclspec.layout import CONFORMANCE, holds_specs
from syclspec.readers.discovery import FORMATS, files_under, find_documents
from syclspec.runner.cases import CASE, shown

TEST_SUFFIXES = (".py", ".cpp")


def split_id(argument: Path) -> tuple[Path, str]:
    """A path, and the name of the one case that is meant, as in `spec/x.rst::by-one`, if there is one."""
    path, _, name = str(argument).partition("::")
    return (argument, "") if argument.exists() else (Path(path), name)


def spec_of(path: Path) -> Path:
    """A prototype stands for the spec beside it. Any other path stands for itself."""
    is_python = path.suffix == ".py" and path.is_file()
    return next(filter(Path.is_file, map(path.with_suffix, FORMATS)), path) if is_python else path


class Scope:
    """pytest searches a folder anew for each file that it is given, so it is given folders, and told what to ignore."""

    def __init__(self, root: Path, arguments: list[Path]) -> None:
        targets = [split_id(argument) for argument in arguments]
        self._whole = {path for path, name in targets if not name}
        self._named = [(path, name) for path, name in targets if name]
        paths = [path for path, _ in targets]
        files = set(find_documents(path for path in paths if path.is_dir() or path.suffix.lower() in FORMATS))
        spec_folders = {folder for folder in {path.parent for path in files} if holds_specs(folder)}
        for path in paths:
            files.update(_tests_under(path, root, spec_folders) if path.is_dir() else [path])
        self._wanted = files | {
            parent for folder in {path.parent for path in files} for parent in (folder, *folder.parents)
        }

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path not in self._wanted:
            return True
        # A conftest.py may still ignore a test, but pytest's own list of folders to pass over does not apply.
        return None if collection_path.suffix in TEST_SUFFIXES else False

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        if not self._named:
            return
        kept = {item for item in items if not self._whole.isdisjoint((item.path, *item.path.parents))}
        for path, name in self._named:
            in_file = [item for item in items if item.path == path]
            matching = [item for item in in_file if _answers_to(item, name)]
            if in_file and not matching:
                known = {item.nodeid.partition("::")[2] for item in in_file}
                raise pytest.UsageError(f"{shown(path)} has no example or test `{name}`{suggestion(name, known)}")
            kept.update(matching)
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]


def _answers_to(item: pytest.Item, name: str) -> bool:
    """By its id in a run's output or in the results. A test stands for all its parameters, a class for its tests."""
    ids = [item.nodeid, *([item.stash[CASE].id] if CASE in item.stash else [])]
    return any(f"{each.partition('::')[2]}[".startswith((f"{name}[", f"{name}::")) for each in ids)


def _tests_under(folder: Path, root: Path, spec_folders: set[Path]) -> Iterator[Path]:
    for path in files_under(folder):
        if path.suffix in TEST_SUFFIXES and (
            CONFORMANCE in path.parts[len(root.parts) - 1 :] or path.parent in spec_folders
        ):
            yield path
