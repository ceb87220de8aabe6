"""Narrows pytest's search to what `syclspec run` means by its paths: documents and conformance tests."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from syclspec.layout import CONFORMANCE, holds_specs
from syclspec.readers.discovery import FORMATS, files_under, find_documents

TEST_SUFFIXES = (".py", ".cpp")


class Scope:
    """pytest searches a folder anew for each file that it is given, so it is given folders, and told what to ignore."""

    def __init__(self, root: Path, paths: list[Path]) -> None:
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


def _tests_under(folder: Path, root: Path, spec_folders: set[Path]) -> Iterator[Path]:
    for path in files_under(folder):
        if path.suffix in TEST_SUFFIXES and (
            CONFORMANCE in path.parts[len(root.parts) - 1 :] or path.parent in spec_folders
        ):
            yield path
