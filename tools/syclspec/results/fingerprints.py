"""Hashes of all that an example or a test depends on, which tell a current result from a stale one."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from syclspec.cxx import declarations
from syclspec.model import Document, Example
from syclspec.results.records import Language

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\.?(\w+)|import[ \t]+([\w, .]+))", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)

# Qualified C++ names, each as its parts.
Names = list[tuple[str, ...]]


def prototype_of(spec: Path, language: Language) -> Path:
    """Where a spec's prototype is, if it has one."""
    return spec.with_suffix(".hpp" if language is Language.CPP else ".py")


def declared_names(document: Document) -> Names:
    return sorted({each.path for each in declarations(document)})


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Fingerprints:
    """Reads each file once, so make a new one to see later edits. No hash depends on a path or a line number."""

    def __init__(self, root: Path, declared: Callable[[Document], Names] = declared_names) -> None:
        """`declared` serves a caller that has kept the names of its documents, but not their listings."""
        self._root = root
        self._declared = declared
        self._text = cache(_text)
        self._of_files = cache(self._hash_files)
        self._of_test = cache(self._hash_test)

    def example(self, document: Document, example: Example) -> str:
        language, code = Language.of_example(example), example.code
        options = sorted((key, value) for key, value in code.options if key in ("args", "output", "mode"))
        files = (prototype_of(document.path, language), *_used(code.text, document.path.parent, language))
        return digest(code.text, options, example.requires, self._of_files(files, language))

    def synopsis(self, document: Document) -> str:
        prototype = prototype_of(document.path, Language.PYTHON)
        return digest(self._declared(document), self._of_files((prototype,), Language.PYTHON))

    def test(self, path: str, specs: tuple[str, ...]) -> str:
        """The hash of any test in a file that covers those specs. Paths are from the root."""
        return self._of_test(path, specs)

    def _hash_test(self, path: str, specs: tuple[str, ...]) -> str:
        language = Language.PYTHON if path.endswith(".py") else Language.CPP
        files = [self._root / path, *(prototype_of(self._root / spec, language) for spec in specs)]
        if language is Language.PYTHON:
            files += [self._root / folder / "conftest.py" for folder in Path(path).parents]
        return self._of_files(tuple(files), language)

    def _hash_files(self, files: Iterable[Path], language: Language) -> str:
        """Hash the files, and those beside them that they import or include."""
        texts: dict[Path, str] = {}
        pending = list(files)
        while pending:
            path = pending.pop()
            if (text := self._text(path)) and (path := path.resolve()) not in texts:
                texts[path] = text
                pending += _used(text, path.parent, language)
        return digest(*texts.values())


def _used(text: str, folder: Path, language: Language) -> Iterator[Path]:
    if language is Language.CPP:
        yield from (folder / name for name in _INCLUDE.findall(text))
        return
    for package, modules in _IMPORT.findall(text):
        yield from (folder / f"{name}.py" for name in re.findall(r"(?:^|,)\s*(\w+)", package or modules))


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""
