"""Tells Sphinx which files are documents: those that `lint` and `run` find, and a home page where there is none."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sphinx.environment import BuildEnvironment
from sphinx.project import Project
from sphinx.util.matching import Matcher

from syclspec.model import Position
from syclspec.readers.discovery import FORMATS, files_under, find_documents
from syclspec.readers.source import Refused, read_source

EXTENSION_INDEX = "extension-index"
MATRIX = "conformance-matrix"
MACROS = "feature-test-macros"
GENERATED = frozenset({EXTENSION_INDEX, MATRIX, MACROS, "genindex", "search"})
_HOME = Path(__file__).parent / "templates" / "home.rst"


class Sources(Project):
    """A document whose name is taken, as by `x.rst` beside `x.adoc`, keeps its suffix in its name."""

    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env.srcdir, env.project.source_suffix)
        self._env = env
        self._files: dict[str, Path] = {}
        self._names: dict[Path, str] = {}
        self.refused: dict[Position, str] = {}

    @property
    def lacks_home(self) -> bool:
        return self._env.config.root_doc not in self._files

    def discover(self, exclude_paths: Iterable[str] = (), include_paths: Iterable[str] = ("**",)) -> set[str]:
        self._files, self.refused = {}, {}
        excluded, included = Matcher(exclude_paths), Matcher(include_paths)
        for path in self._candidates():
            relative = path.relative_to(self.srcdir)
            name = relative.as_posix()
            if included(name) and not any(excluded(part.as_posix()) for part in (relative, *relative.parents[:-1])):
                self._add(path, name)
        self._names = {path: name for name, path in self._files.items()}
        self.docnames = {*self._files, self._env.config.root_doc}
        return self.docnames

    def path2doc(self, filename: str | os.PathLike[str]) -> str | None:
        return self._names.get(Path(os.path.normpath(Path(self.srcdir, filename)))) or super().path2doc(filename)

    def doc2path(self, docname: str, absolute: bool) -> Any:  # Sphinx's own return type is private.
        if path := self._files.get(docname):
            return path if absolute else path.relative_to(self.srcdir)
        if absolute and docname == self._env.config.root_doc:
            return _HOME
        return super().doc2path(docname, absolute)

    def _candidates(self) -> Iterator[Path]:
        folder = Path(self.srcdir)
        documents = (path for path in find_documents([folder]) if path.suffix.lower() in self.source_suffix)
        yield from sorted(documents, key=lambda path: path.suffix != ".rst")
        if others := tuple(suffix for suffix in self.source_suffix if suffix not in FORMATS):
            yield from (path for path in files_under(folder) if path.name.endswith(others))

    def _add(self, path: Path, name: str) -> None:
        try:
            # Sphinx ends the whole build at a file that it cannot open or decode.
            read_source(path, self._env.config.syclspec_root)
        except Refused as refusal:
            self.refused[Position(path, refusal.line)] = f"cannot read this file: {refusal}"
            return
        if not name.endswith(tuple(self.source_suffix)):
            self.refused[Position(path, 1)] = (
                f"Sphinx needs the suffix in lower case: rename it to {path.suffix.lower()}"
            )
            return
        stem = name.removesuffix(path.suffix)
        self._files[name if stem in self._files or stem in GENERATED else stem] = path


def sources_of(env: BuildEnvironment) -> Sources:
    assert isinstance(env.project, Sources)
    return env.project
