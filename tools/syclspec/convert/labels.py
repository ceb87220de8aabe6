"""Writes the ids of an AsciiDoc document as reST labels, so that published links keep working."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from docutils.nodes import make_id

from syclspec.convert.layout import Lines, escaped
from syclspec.model import Document, Format
from syclspec.readers.asciidoc.links import Links
from syclspec.readers.asciidoc.skim import written_ids
from syclspec.readers.asciidoc.tree import Block, Heading, Tree
from syclspec.readers.discovery import FORMATS, documents_at
from syclspec.readers.source import Refused, read_source

_NEEDS_NO_QUOTES = re.compile(r"[^\W_][\w./#-]*")
_LABEL = re.compile(r"\.\. _`?([\w:.-]+)`?: *$", re.MULTILINE)


class Labels:
    """Labels are shared by a whole site and have no case, so an id that others may have is written `<page>#<id>`."""

    def __init__(self, links: Links, document: Document, root: Path) -> None:
        tree = links.tree
        self._links = links
        self._page = tree.path.relative_to(root, walk_up=True).with_suffix("").as_posix()
        self._referenced = {reference.anchor for reference in document.references if reference.file is None}
        headings = (block for block in (tree.title, *tree.blocks) if isinstance(block, Heading))
        self._generated = {*(one.meta.id for one in headings if one.meta.has_automatic_ids), *tree.aliases}
        self._prefixed = self._generated | set(_clashing(tree, root))
        self._aliases: dict[str | None, list[str]] = defaultdict(list)
        for alias, target in tree.aliases.items():
            self._aliases[target.id].append(alias)
        self._written: set[str] = set()

    def name(self, anchor: str) -> str:
        return f"{self._page}#{anchor}" if anchor in self._prefixed else anchor

    def of_block(self, block: Block) -> Lines:
        anchors = [anchor.name for anchor in block.meta.ids]
        if block is self._links.tree.title:  # A link to the page needs no id.
            anchors = [one for one in anchors if one not in self._generated or one in self._referenced]
        elif isinstance(block, Heading):
            from_docutils = None if block.discrete else make_id(self._links.numbered(block) + block.text.plain)
            anchors += (alias for alias in self._aliases[block.meta.id] if alias != from_docutils)
        return [line for anchor in anchors for line in self.of_id(anchor)]

    def of_id(self, anchor: str) -> Lines:
        """Nothing for a label that is already written, in any case."""
        label = self.name(anchor)
        if label.lower() in self._written:
            return []
        self._written.add(label.lower())
        return [f".. _{label}:" if _NEEDS_NO_QUOTES.fullmatch(label) else f".. _`{escaped(label)}`:"]


def _clashing(tree: Tree, root: Path) -> Iterator[str]:
    """The ids that another document has too, or that this one already has in another case."""
    taken: set[str] = set()
    for path in documents_at(root, root):
        if path.with_suffix("") != tree.path.with_suffix(""):
            with suppress(Refused):
                source = read_source(path, root)
                ids = _LABEL.findall(source) if FORMATS[path.suffix.lower()] is Format.RST else written_ids(source)
                taken.update(map(str.lower, ids))
    for name in tree.targets:
        if name.lower() in taken:
            yield name
        taken.add(name.lower())
