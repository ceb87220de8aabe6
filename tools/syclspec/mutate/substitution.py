"""Makes one process see a mutant in the place of a file, which itself stays as it is."""

import linecache
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from syclspec.mutate.mutants import Mutant


def substitute(mutant: Mutant) -> None:
    """The file must not have been imported yet."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(mutant))


class _Finder:
    def __init__(self, mutant: Mutant) -> None:
        self._mutant, self._file = mutant, os.path.realpath(mutant.position.path)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and os.path.realpath(spec.origin) == self._file:
            spec.loader = _Loader(name, spec.origin, self._mutant.source)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: str) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        # The kernel compiler reads a function's text from linecache. An entry with no mtime is never refreshed.
        lines = [f"{line}\n" for line in self._source.split("\n")]
        linecache.cache[self.path] = (len(self._source), None, lines, self.path)
        return self.source_to_code(self._source, self.path)
