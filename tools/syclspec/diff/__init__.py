"""What has changed in the specifications since a git revision."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from syclspec.cores import map_on_cores
from syclspec.diff.changes import Change, compare, pair_up
from syclspec.diff.revision import Revision
from syclspec.diff.touched import Tests
from syclspec.errors import UsageError
from syclspec.lint.project import Project
from syclspec.model import Document, Extension, Status
from syclspec.readers.header import folder_status
from syclspec.settings import find_root

# For fewer, a process costs more to start than it saves.
_SPECS_PER_PROCESS = 10


@dataclass(frozen=True, slots=True)
class Header:
    status: Status | None
    version: int | None


@dataclass(frozen=True, slots=True)
class SpecDiff:
    """`before` is None for a new spec, and `after` for one that is gone."""

    name: str
    path: Path
    before: Header | None
    after: Header | None
    changes: tuple[Change, ...]

    @property
    def needs_new_value(self) -> bool:
        """A supported extension's API has changed, and its feature-test macro does not say so."""
        if not self.before or self.before.status is not Status.SUPPORTED:
            return False
        has_new_value = bool(self.after and (self.after.version or 0) > (self.before.version or 0))
        return not has_new_value and any(change.alters_api for change in self.changes)


def diff(revision: str, paths: Sequence[Path] = (), root: Path | None = None) -> list[SpecDiff]:
    """The specs that differ from `revision` in the working tree. `paths` narrow them, and default to the whole root."""
    root = find_root(paths[0] if paths else Path(), root)
    base = Revision.named(revision, root)
    if not (changed := base.changed_files()):
        return []
    new = Project(root, ())
    with TemporaryDirectory() as folder:
        old = Project(Path(folder).resolve(), ())
        base.export(old.root)
        affected = _affected(old, changed) | _affected(new, changed)
        olds, news = ({_within(each, path) for path in each.paths} & affected for each in (old, new))
        wanted = _wanted(paths, root, olds | news)
        stayed = sorted(olds & news & wanted)
        found = map_on_cores(partial(_compare_in_place, old, new), stayed, len(stayed) // _SPECS_PER_PROCESS)
        diffs = [each for _, each in found]
        settled = {place for place, (is_same_spec, _) in zip(stayed, found, strict=True) if is_same_spec}
        for before, after in _pairs(_read(old, olds - settled), _read(new, news - settled)):
            if any(each.place in wanted for each in (before, after) if each):
                diffs.append(_compare(old, new, before and before.document, after and after.document))
    return sorted((each for each in diffs if each), key=lambda each: each.path)


class _Version(NamedTuple):
    place: Path
    document: Document


def _read(project: Project, places: set[Path]) -> list[_Version]:
    return [_Version(place, project.document(project.root / place)) for place in sorted(places)]


def _pairs(olds: list[_Version], news: list[_Version]) -> list[tuple[_Version | None, _Version | None]]:
    """A spec is the same one when it moves to another folder or format, or is renamed in place."""
    return pair_up(
        olds,
        news,
        lambda each: (each.document.name, each.place),
        lambda each: each.document.name,
        lambda each: each.place,
    )


def _compare_in_place(old: Project, new: Project, place: Path) -> tuple[bool, SpecDiff | None]:
    """Whether the file holds the spec that it did, as most do, and if so what has changed."""
    before, after = (each.document(each.root / place) for each in (old, new))
    return (True, _compare(old, new, before, after)) if before.name == after.name else (False, None)


def _within(project: Project, path: Path) -> Path:
    return path.relative_to(project.root)


def _wanted(paths: Sequence[Path], root: Path, places: Iterable[Path]) -> set[Path]:
    wanted, places_under = set(), defaultdict(set)
    for place in places:
        for holder in (root / place, *(root / place).parents):
            places_under[holder].add(place)
    for path in paths or [root]:
        under = places_under.get(path.resolve(), set())
        if not under and not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
        wanted |= under
    return wanted


def _affected(project: Project, changed: set[Path]) -> set[Path]:
    """The documents that have changed, or that include a file that has."""
    files = {project.root / path for path in changed}
    return {
        _within(project, path)
        for path in project.paths
        if path in files
        or ("include::" in project.text(path) and not files.isdisjoint(project.document(path).includes))
    }


def _compare(old: Project, new: Project, before: Document | None, after: Document | None) -> SpecDiff | None:
    for problem in after.problems if after else ():
        if problem.rule == "unreadable-file":  # Comparing would say that all of it is removed.
            raise UsageError(f"{problem.position}: {problem.message}")
    document = after or before
    assert document
    headers = _header(before, old.root), _header(after, new.root)
    tests = Tests(new, document.name, after)
    changes = [replace(change, tests=tests.touched_by(change)) for change in compare(before, after)]
    has_header = any(each.extension for each in (before, after) if each)
    if not changes and (headers[0] == headers[1] or not has_header):
        return None
    return SpecDiff(document.name, _within(new if after else old, document.path), *headers, tuple(changes))


def _header(document: Document | None, root: Path) -> Header | None:
    if document is None:
        return None
    extension = document.extension or Extension(document.sections[0].position, document.name)
    return Header(extension.status or folder_status(document.path, root), extension.version)
