"""Works out where a document's links, cross references and images lead."""

from dataclasses import dataclass
from functools import cached_property
import os
from pathlib import PurePosixPath
from posixpath import join
from urllib.parse import unquote

from syclspec.readers.asciidoc.inline.marks import unmarked
from syclspec.readers.asciidoc.preprocessor import URL
from syclspec.readers.asciidoc.tree import Target, Tree

_SUFFIXES = (".adoc", ".asciidoc")


@dataclass(frozen=True, slots=True)
class Destination:
    """A place in the project. `file` is relative to the document. `target` is set if it or its book has the id."""

    file: str | None
    anchor: str | None
    target: Target | None = None


class Links:
    """`book` is the larger document that `tree` is included in."""

    def __init__(self, tree: Tree, book: Tree | None) -> None:
        self.tree = tree
        self.book = book

    def xref(self, written: str) -> Destination:
        file, hash_sign, anchor = written.partition("#")
        if not hash_sign and not written.endswith(_SUFFIXES):
            file, anchor = "", written
        if file and not PurePosixPath(file).suffix:
            file += self.tree.path.suffix
        if file:
            return Destination(file, anchor or None)
        target = self._target(anchor)
        return Destination(None, target.id if target else anchor or None, target)

    def link(self, written: str) -> Destination | None:
        """`None` for what lies outside the project."""
        if is_external(written):
            return None
        file, _, anchor = (unquote(part) for part in written.partition("#"))
        file = file.partition("?")[0]
        if not file:
            return self.xref(f"#{anchor}")
        if file.endswith(".html"):
            sources = (file.removesuffix(".html") + suffix for suffix in (*_SUFFIXES, ".rst"))
            file = next((source for source in sources if os.access(self.tree.path.parent / source, os.F_OK)), file)
        return Destination(file, anchor or None)

    def image(self, written: str) -> str:
        return written if is_external(written) else join(unmarked(self.tree.attributes.get("imagesdir", "")), written)

    def _target(self, name: str) -> Target | None:
        if target := self.tree.targets.get(name) or (self.book and self.book.targets.get(name)):
            return target
        return self._by_title.get(name) if " " in name or name != name.lower() else None

    @cached_property
    def _by_title(self) -> dict[str, Target]:
        targets = [target for tree in (self.tree, self.book) if tree for target in tree.targets.values()]
        return {target.label.plain: target for target in reversed(targets) if target.label}


def is_external(target: str) -> bool:
    return bool(URL.match(target)) or target.startswith("/")
