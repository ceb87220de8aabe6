"""Works out where a document's links, cross references and images lead."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import join
from typing import NamedTuple

from syclspec.model import Position
from syclspec.readers.asciidoc.attributes import setting
from syclspec.readers.asciidoc.inline.marks import unmarked
from syclspec.readers.asciidoc.preprocessor import URL
from syclspec.readers.asciidoc.tree import Heading, Target, Text, Tree
from syclspec.readers.source import Refused, unquoted

_SUFFIXES = (".adoc", ".asciidoc")
# Each cross reference repeats its label.
_MAX_LABEL_LENGTH = 1_000


class Destination(NamedTuple):
    """A place in the project. `file` is relative to the document. `target` is set if it or its book has the id."""

    file: str | None
    anchor: str | None
    target: Target | None = None


class Links:
    """`book` is the larger document that `tree` is included in."""

    def __init__(self, tree: Tree, book: Tree | None, tree_of: Callable[[Path], Tree]) -> None:
        self._tree_of = tree_of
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
        file, _, anchor = (unquoted(part) for part in written.partition("#"))
        file = file.partition("?")[0]
        if not file:
            return self.xref(f"#{anchor}")
        if file.endswith(".html"):
            sources = (file.removesuffix(".html") + suffix for suffix in (*_SUFFIXES, ".rst"))
            file = next((source for source in sources if os.access(self.tree.path.parent / source, os.F_OK)), file)
        return Destination(file, anchor or None)

    def image(self, written: str, imagesdir: str) -> str:
        """The URL, or the file relative to the document. A chapter may name it as seen from its book."""
        file = written if is_external(written) else join(imagesdir, written)
        folder = (self.book or self.tree).path.parent
        if not URL.match(file) and (path := folder / file).is_relative_to(folder) and os.access(path, os.F_OK):
            return Path(os.path.relpath(path, self.tree.path.parent)).as_posix()
        return file

    def label(self, to: Destination, style: str = "") -> Text | str:
        """The text of a cross reference that has none of its own. Its `style` overrides the document's."""
        tree, target = self.tree, to.target
        if to.file is not None:
            if not to.file.endswith(_SUFFIXES):
                return to.file
            try:
                tree = self._tree_of(Path(os.path.normpath(tree.path.parent / to.file)))
            except Refused:
                return to.file
            target = tree.targets.get(to.anchor or "") or tree.aliases.get(to.anchor or "")
        if target:
            return self._label_of(target, style or self.tree.attributes.get("xrefstyle", ""))
        if to.anchor:
            return f"[{to.anchor}]"
        return tree.title.text.plain[:_MAX_LABEL_LENGTH] if tree.title else tree.path.stem

    def numbered(self, heading: Heading) -> str:
        """What goes before a heading's text. A chapter's sections have the numbers that they have in its book."""
        number = self._numbers_in_book.get(heading.position, heading.number)
        if number and heading.meta.style == "appendix":
            word = setting(self.tree.attributes, "appendix-caption")
            return f"{word} {number}: " if word else f"{number}. "
        return f"{number}. " if number else ""

    def api(self, name: str) -> Target | None:
        """Where `[api]#name#` leads: to the block with that name in its title, or as `api-xrefs` says."""
        return self._target(self._apis[name]) if name in self._apis else None

    def _label_of(self, target: Target, style: str) -> Text | str:
        in_book = self.book and self.book.targets.get(target.id)
        short = in_book.short if in_book and in_book.position == target.position else target.short
        label = target.label if target.label and len(target.label.source) <= _MAX_LABEL_LENGTH else None
        short = short[:_MAX_LABEL_LENGTH]
        if short and style == "short":
            return short
        if short and style == "full" and label:
            return f"{short}, \u201c{label.plain}\u201d"
        return label or f"[{target.id[:_MAX_LABEL_LENGTH]}]"

    def _target(self, name: str) -> Target | None:
        if (
            target := self.tree.targets.get(name)
            or (self.book and self.book.targets.get(name))
            or self.tree.aliases.get(name)
        ):
            return target
        return self._by_title.get(name) if " " in name or name != name.lower() else None

    @cached_property
    def _numbers_in_book(self) -> dict[Position, str]:
        blocks = self.book.blocks if self.book else ()
        return {block.position: block.number for block in blocks if isinstance(block, Heading)}

    @cached_property
    def _apis(self) -> dict[str, str]:
        listed = (pair.rpartition("=") for pair in unmarked(self.tree.attributes.get("api-xrefs", "")).split())
        titled = (target for tree in (self.book, self.tree) if tree for target in reversed([*tree.targets.values()]))
        defined = {one.label.plain: one.id for one in titled if one.label and "[apidef]" in one.label.lines[0].text}
        return {**defined, **{name: anchor for name, _, anchor in listed}}

    @cached_property
    def _by_title(self) -> dict[str, Target]:
        targets = [target for tree in (self.tree, self.book) if tree for target in tree.targets.values()]
        return {target.label.plain: target for target in reversed(targets) if target.label}


def runs_script(url: str) -> bool:
    """Browsers skip spaces and control characters in a scheme."""
    return re.sub(r"[\x00-\x20]", "", url).lower().startswith(("javascript:", "vbscript:", "data:"))


def is_external(target: str) -> bool:
    return bool(URL.match(target)) or runs_script(target) or target.startswith("/")
