"""The project under test: its settings, and its specs by name."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.model import Document
from syclspec.readers import find_documents, read_document
from syclspec.results import Fingerprints, Language, prototype_of, relative
from syclspec.settings import KEYS, load_settings

DEFAULT_TIME_LIMIT = 60.0


class Project:
    """Reads a document when it is first asked for, so that a small run in a large project stays small."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = load_settings(root)
        self.settings.allow_only(KEYS)
        self.fingerprints = Fingerprints(root)
        self.relative = cache(lambda path: relative(path, root))
        self._documents: dict[Path, Document] = {}

    @property
    def read(self) -> list[Document]:
        """The documents that have been read so far."""
        return list(self._documents.values())

    def time_limit(self, asked: float | None = None) -> float:
        limit = self.settings.get("timeout", float, DEFAULT_TIME_LIMIT) if asked is None else asked
        if not 0 < limit < math.inf:
            raise UsageError(f"the timeout is {limit:g}; it must be a number of seconds above 0")
        return limit

    def document(self, path: Path) -> Document:
        if path not in self._documents:
            self._documents[path] = read_document(path, self.root)
        return self._documents[path]

    def spec(self, name: str, near: Path) -> Document | None:
        """The document of that name. Of several, the one nearest to `near`."""
        paths = self._by_stem.get(name) or self._by_name.get(name)
        return self.document(_nearest_first(paths, near)[0]) if paths else None

    def prototype_folders(self, near: Path) -> list[Path]:
        return _nearest_first(self._prototype_folders, near)

    @cached_property
    def _paths(self) -> list[Path]:
        return find_documents([self.root])

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        return _grouped((path.stem, path) for path in self._paths)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        return _grouped((self.document(path).name, path) for path in self._paths)

    @cached_property
    def _prototype_folders(self) -> set[Path]:
        return {path.parent for path in self._paths if prototype_of(path, Language.PYTHON).is_file()}


def _grouped(entries: Iterable[tuple[str, Path]]) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for name, path in entries:
        groups[name].append(path)
    return groups


def _nearest_first(paths: Iterable[Path], near: Path) -> list[Path]:
    return sorted(paths, key=lambda path: (-len(os.path.commonpath([path, near])), path))
