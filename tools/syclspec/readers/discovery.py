"""Finds the documents under the paths that a user names."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.model import Format
from syclspec.settings import find_root, load_settings

FORMATS = {".rst": Format.RST, ".adoc": Format.ASCIIDOC, ".asciidoc": Format.ASCIIDOC}
_GENERATED_FOLDERS = {"build", "_build", "node_modules", "__pycache__"}


def find_documents(paths: Iterable[Path]) -> list[Path]:
    """The absolute path of each document that is named, or that lies under a named folder."""
    return list(find_roots(paths))


def find_roots(paths: Iterable[Path], root: Path | None = None) -> dict[Path, Path]:
    """As `find_documents`, with each document's root."""
    roots: dict[Path, Path] = {}
    for named in paths:
        by_folder: dict[Path, Path] = {}
        for path in documents_at(named, root):
            if (folder := path.parent) not in by_folder:
                by_folder[folder] = find_root(path, root, named)
            roots.setdefault(path, by_folder[folder])
    return roots


def files_under(folder: Path) -> Iterator[Path]:
    """Every file in and below `folder`, but for what is hidden, generated or installed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if _holds_sources(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def matches(path: Path, root: Path, pattern: str) -> bool:
    """Whether a pattern from the settings matches `path`, or a folder above it, as seen from `root`."""
    if not path.is_relative_to(root):
        return False
    relative = path.relative_to(root)
    pattern = Path(pattern).as_posix()
    return any(fnmatchcase(part.as_posix(), pattern) for part in (relative, *relative.parents))


def documents_at(named: Path, root: Path | None = None) -> list[Path]:
    if named.is_dir():
        settings = load_settings(find_root(named, root))
        excluded = settings.strings("exclude")
        return [
            path
            for path in files_under(named.resolve())
            if path.suffix.lower() in FORMATS and not any(matches(path, settings.path.parent, p) for p in excluded)
        ]
    if not named.exists():
        raise UsageError(f"{named}: there is no such file or folder")
    if named.suffix.lower() not in FORMATS:
        raise UsageError(f"{named}: not a document; a document's name ends in {', '.join(FORMATS)}")
    return [named.parent.resolve() / named.name]


def _holds_sources(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _GENERATED_FOLDERS:
        return False
    return not any(os.access(folder / marker, os.F_OK) for marker in ("pyvenv.cfg", "conda-meta"))
