"""Puts a case's own folders on the import path, and keeps the modules of different folders apart."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


class Imports:
    """Each file is imported once, but its module is in `sys.modules` only while its folder is in use."""

    def __init__(self) -> None:
        self._folders: tuple[str, ...] = ()
        self._outside: set[str] = set()
        self._put_away: dict[str, dict[str, ModuleType]] = defaultdict(dict)

    def use(self, *folders: Path) -> None:
        wanted = tuple(dict.fromkeys(map(str, folders)))
        if wanted != self._folders:
            self._leave()
            self._enter(wanted)

    def _enter(self, folders: tuple[str, ...]) -> None:
        self._folders, self._outside = folders, set(sys.modules)
        sys.path[:0] = folders
        nearer_files: set[str] = set()
        for folder in folders:
            loaders = (_UncachedLoader, [".py"]), (ExtensionFileLoader, EXTENSION_SUFFIXES)
            sys.path_importer_cache[folder] = FileFinder(folder, *loaders)
            for name, module in self._put_away[folder].items():
                if f"{name}.py" not in nearer_files:
                    sys.modules.setdefault(name, module)
            with suppress(OSError):
                nearer_files.update(os.listdir(folder))  # noqa: PTH208

    def _leave(self) -> None:
        for folder in self._folders:
            if folder in sys.path:
                sys.path.remove(folder)
            for name in sys.modules.keys() - self._outside:
                if _is_from(folder, name):
                    self._put_away[folder][name] = sys.modules.pop(name)


def _is_from(folder: str, name: str) -> bool:
    spec = getattr(sys.modules[name], "__spec__", None)
    origin = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    stem = f"{folder}/{name.partition('.')[0]}"
    return bool(origin) and f"{origin}/".startswith((f"{stem}.", f"{stem}/"))


class _UncachedLoader(SourceFileLoader):
    """Python trusts a .pyc after an edit that keeps a file's size within one second, and would run the old code."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)
