"""Writes the ids of an AsciiDoc document as reST labels, so that published links keep working."""

import re
from collections import defaultdict

from docutils.nodes import make_id

from syclspec.convert.layout import Lines, escaped
from syclspec.model import Document
from syclspec.readers.asciidoc.links import Links
from syclspec.readers.asciidoc.tree import Block, Heading

_NEEDS_NO_QUOTES = re.compile(r"[^\W_][\w./#-]*")


class Labels:
    """Labels are shared by a whole site, so an id that was generated for a heading is written `<page>#<id>`."""

    def __init__(self, links: Links, document: Document, page: str) -> None:
        tree = links.tree
        self._links = links
        self._page = page
        self._referenced = {reference.anchor for reference in document.references if reference.file is None}
        headings = (block for block in (tree.title, *tree.blocks) if isinstance(block, Heading))
        self._generated = {*(one.meta.id for one in headings if one.meta.has_automatic_ids), *tree.aliases}
        self._aliases: dict[str | None, list[str]] = defaultdict(list)
        for alias, target in tree.aliases.items():
            self._aliases[target.id].append(alias)
        self._written: set[str] = set()

    def name(self, anchor: str) -> str:
        return f"{self._page}#{anchor}" if anchor in self._generated else anchor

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
