"""The other documents of a root. Each is parsed only if its text could answer what a rule asks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from syclspec import cxx
from syclspec.lint.markers import Marker, find_markers
from syclspec.model import Document, Example, Format
from syclspec.readers import Reader
from syclspec.readers.discovery import FORMATS, documents_at, files_under
from syclspec.readers.header import EXTENSION_NAME
from syclspec.readers.source import Refused

_TITLE = re.compile(rf"^(?:[=#] +| *)`*({EXTENSION_NAME.pattern})`* *$", re.MULTILINE)
# Apart, since a pattern that begins with a fixed word is searched for many times faster.
_TYPE_NAMES = [re.compile(rf"{keyword} (\w+)(?:\s*[{{:;=]| final)") for keyword in ("class", "struct", "using")]

Declarer = tuple[Document, cxx.Declaration]


class Project:
    def __init__(self, root: Path, checked: Iterable[Path], documents: Iterable[Document] = ()) -> None:
        self.root = root
        self.checked = frozenset(checked)
        self._reader = Reader(root)
        self._documents = {document.path: document for document in documents}
        self._lines: dict[Path, list[str]] = {}
        self._code: dict[Path, list[cxx.Code]] = {}
        self._declarers: dict[tuple[str, ...], list[Declarer]] = {}

    def document(self, path: Path) -> Document:
        if path not in self._documents:
            self._documents[path] = self._reader.read(path)
        return self._documents[path]

    def unread(self) -> list[Path]:
        return [path for path in self.checked if path not in self._documents]

    def code(self, document: Document) -> list[cxx.Code]:
        if document.path not in self._code:
            self._code[document.path] = cxx.listings(document)
        return self._code[document.path]

    def text(self, path: Path) -> str:
        """A file as it is written, or nothing if it is refused."""
        try:
            return self._reader.source(path)
        except Refused:
            return ""

    def lines(self, path: Path) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        return self._lines[path]

    @cached_property
    def paths(self) -> list[Path]:
        return sorted(self.checked.union(documents_at(self.root)), key=lambda path: path.parts)

    @cached_property
    def names(self) -> dict[str, list[Path]]:
        """The files that each name may stand for: by their own names, or by their titles."""
        names = defaultdict(list)
        for path in self.paths:
            title = _TITLE.search(self.text(path), 0, 2000)
            for name in {path.stem, title[1] if title else path.stem}:
                names[name].append(path)
        return dict(names)

    @cached_property
    def extension_paths(self) -> list[Path]:
        named = {path for name, paths in self.names.items() if EXTENSION_NAME.fullmatch(name) for path in paths}
        return [path for path in self.paths if path in named or self._has_directive(path)]

    def _has_directive(self, path: Path) -> bool:
        return FORMATS[path.suffix.lower()] is Format.RST and ".. extension::" in self.text(path)

    @cached_property
    def markers(self) -> dict[str, list[Marker]]:
        """The markers in the conformance tests, by the extension that they name."""
        markers = defaultdict(list)
        for marker in find_markers(self.root):
            markers[marker.id.partition(".")[0]].append(marker)
        return dict(markers)

    @cached_property
    def markdown_words(self) -> set[str]:
        """The words of the extensions that are written in Markdown, which no reader reads."""
        paths = (path for path in files_under(self.root) if path.suffix == ".md")
        specs = (path for path in paths if EXTENSION_NAME.fullmatch(path.stem.lower()))
        return {word for path in specs for word in re.findall(r"\w+", self.text(path))}

    def named(self, name: str) -> list[Document]:
        """There may be several: a new version of a supported extension is proposed in a copy."""
        return [self.document(path) for path in self.names.get(name, ())]

    def mentioning(self, words: str) -> Iterator[Document]:
        """The documents whose own files hold `words`, in either case."""
        words = words.lower()
        return (self.document(path) for path, text in self._lowered.items() if words in text)

    def covering(self, name: str) -> dict[str, list[tuple[Document, Example]]]:
        """By full id, the examples in any document that cover a requirement of the spec `name` under that id."""
        found = defaultdict(list)
        for document in map(self.document, self._qualifiers.get(re.split(r"\W", name)[-1], ())):
            for example in document.examples:
                for covered in example.covers:
                    if covered.startswith(f"{name}."):
                        found[covered].append((document, example))
        return dict(found)

    @cached_property
    def _qualifiers(self) -> dict[str, list[Path]]:
        """The files in which each word stands before a dot, as a spec's name does in a full id."""
        paths = defaultdict(list)
        for path in self.paths:
            for word in set(re.findall(r"\b(\w++)\.\S", self.text(path))):
                paths[word].append(path)
        return paths

    @cached_property
    def _lowered(self) -> dict[Path, str]:
        return {path: self.text(path).lower() for path in self.paths}

    def declarers(self, *names: str) -> list[Declarer]:
        """Each declaration of the last of `names`, in an extension that also holds the others."""
        if names not in self._declarers:
            name = re.escape(names[-1])
            unqualified = re.compile(rf"{name}(?<![\w.`]{name})\b")
            texts = ((path, self.text(path)) for path in self.extension_paths)
            paths = (path for path, text in texts if all(each in text for each in names) and unqualified.search(text))
            self._declarers[names] = self._declarations_of(names[-1], paths)
        return self._declarers[names]

    def type_declarers(self, name: str) -> list[Declarer]:
        return self._declarations_of(name, self._type_names.get(name, ()))

    @cached_property
    def _type_names(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in self.extension_paths:
            for name in {name for pattern in _TYPE_NAMES for name in pattern.findall(self.text(path))}:
                paths[name].append(path)
        return paths

    def _declarations_of(self, name: str, paths: Iterable[Path]) -> list[Declarer]:
        return [
            (document, declaration)
            for document in map(self.document, paths)
            for code in self.code(document)
            for declaration in code.declarations
            if declaration.name == name and document.extension and not declaration.is_specialization
        ]

    def dependencies(self, document: Document) -> dict[str, str]:
        """All that `document` depends on, however indirectly, each with the extension that names it."""
        found: dict[str, str] = {}
        waiting = [document]
        for each in waiting:
            for name in each.extension.depends if each.extension else ():
                if name not in found:
                    named = self.named(name)
                    # One whose title and file differ is found by either.
                    for spelling in (name, *(one.name for one in named if one is not each)):
                        found.setdefault(spelling, each.name)
                    waiting += named
        return found
