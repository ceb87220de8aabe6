"""Turns links between source files into links between pages."""

import os
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from syclspec.model import Position
from syclspec.readers.asciidoc import Library
from syclspec.readers.asciidoc.links import Destination
from syclspec.readers.asciidoc.tree import Text
from syclspec.site.asciidoc.elements import safe_id

logger = logging.getLogger(__name__)

_REFERENCE_TYPE = "asciidoc"
# In `env.metadata`: the ids that a page defines, by the spelling that `:ref:` gives them, each with its text.
_LABELS = "asciidoc-labels"


class Linker:
    """Makes the links of one page. `files` gathers those that it links to."""

    def __init__(self, env: BuildEnvironment, library: Library, path: Path) -> None:
        self._env = env
        self._path = path
        self._pages: dict[Path, str | None] = {}
        self.links = library.links(path)
        self.files: set[Path] = set()
        env.metadata[env.docname][_LABELS] = {
            target.id.lower(): (safe_id(target.id), target.label.plain if target.label else target.id)
            for target in self.links.tree.targets.values()
            if self.is_own(target.position)
        }

    def is_own(self, position: Position) -> bool:
        """False for included text that has a page of its own."""
        return position.path == self._path or self._page_of(position.path) is None

    def link(self, to: Destination, content: list[nodes.Node], position: Position) -> nodes.Element:
        if to.file is not None:
            return self._to_file(to.file, to.anchor, content, position)
        if to.anchor is None:
            return self._to_page(self._env.docname, None, content)
        if to.target is None:
            if not self.links.tree.partial:
                self._warn(f"there is no anchor {to.anchor}", position)
            return nodes.inline("", "", *content, classes=["adoc-unresolved"])
        if to.anchor in self.links.tree.targets:
            return nodes.reference("", "", *content, refid=safe_id(to.anchor), internal=True)
        book = self.links.book
        page = self._page_of(to.target.position.path) or (book and self._page_of(book.path))
        return self._to_page(page, to.anchor, content) if page else nodes.inline("", "", *content)

    def label(self, to: Destination, style: str = "") -> Text | str:
        if to.file is not None and self._page_of(path := self._absolute(to.file)):
            self._env.note_dependency(path)
        return self.links.label(to, style)

    def finds(self, file: str, position: Position) -> bool:
        """Whether a file that the page names exists. Warns if not."""
        self.files.add(path := self._absolute(file))
        if not (exists := os.access(path, os.F_OK)):
            self._warn(f"there is no file {file}", position)
        return exists

    def _to_file(self, file: str, anchor: str | None, content: list[nodes.Node], position: Position) -> nodes.Element:
        path = self._absolute(file)
        if self.finds(file, position):
            if page := self._page_of(path):
                return self._to_page(page, anchor, content)
            if path.is_file():
                return addnodes.download_reference("", "", *content, reftarget=file, refdoc=self._env.docname)
        return nodes.reference("", "", *content, refuri=f"{file}#{anchor}" if anchor else file)

    def _to_page(self, page: str, anchor: str | None, content: list[nodes.Node]) -> addnodes.pending_xref:
        where = {"refdoc": self._env.docname, "reftarget": page, "anchor": safe_id(anchor or "")}
        return addnodes.pending_xref("", nodes.inline("", "", *content), refdomain="", reftype=_REFERENCE_TYPE, **where)

    def _absolute(self, file: str) -> Path:
        return Path(os.path.normpath(self._path.parent / file))

    def _page_of(self, path: Path) -> str | None:
        if path not in self._pages:
            docname = self._env.path2doc(path)
            is_page = docname is not None and docname in self._env.found_docs and self._env.doc2path(docname) == path
            self._pages[path] = docname if is_page else None
        return self._pages[path]

    def _warn(self, message: str, position: Position) -> None:
        if self.is_own(position):
            logger.warning("%s", message, location=str(position), type="asciidoc", subtype="broken-link")


def _resolve(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, content: nodes.Element
) -> nodes.reference | None:
    """Resolves our own links, and a reST `:ref:` to an id in AsciiDoc, so that files can be converted one by one."""
    here = node.get("refdoc") or env.current_document.docname
    if node["reftype"] == _REFERENCE_TYPE:
        return make_refnode(app.builder, here, node["reftarget"], node["anchor"], content)
    if node["reftype"] == "ref":
        for page in sorted(env.found_docs):
            if label := env.metadata.get(page, {}).get(_LABELS, {}).get(node["reftarget"]):
                text = content if node.get("refexplicit") else nodes.inline(text=label[1])
                return make_refnode(app.builder, here, page, label[0], text)
    return None


def setup(app: Sphinx) -> None:
    app.connect("missing-reference", _resolve)
