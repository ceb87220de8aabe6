"""Tells an incremental build when a page is out of date because of files other than its own."""

import os
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from syclspec.readers.asciidoc import Library
from syclspec.readers.asciidoc.links import Links
from syclspec.readers.asciidoc.tree import Tree

# Keys in `env.metadata`, which Sphinx keeps for each page and merges from parallel readers.
_BOOK = "asciidoc-book"
_LINKED = "asciidoc-linked"


@cache
def library(root: Path) -> Library:
    """The library of the build that is running."""
    return Library(root)


def note_inputs(env: BuildEnvironment, links: Links, linked: Iterable[Path]) -> None:
    tree, book = links.tree, links.book
    beyond_site = (
        (file for file in (book.path, *book.includes) if env.path2doc(file) not in env.found_docs) if book else ()
    )
    files = [*tree.includes, *beyond_site, env.config.syclspec_root / "pyproject.toml"]
    # Sphinx would read a page again on every build for a dependency that is missing.
    exists = {str(file): os.access(file, os.F_OK) for file in (*files, *linked)}
    for file in files:
        if exists[str(file)]:
            env.note_dependency(file)
    env.metadata[env.docname] |= {_BOOK: _taken_from(book, tree.path), _LINKED: exists}


def _taken_from(book: Tree | None, chapter: Path) -> str:
    """A digest of the attributes and link targets that a chapter gets from its book."""
    if book is None:
        return ""
    targets = [(one.id, one.position.path, one.label and one.label.source, one.short) for one in book.targets.values()]
    return sha256(repr((book.included[chapter.resolve()], targets)).encode()).hexdigest()


def _outdated(app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]) -> list[str]:
    library.cache_clear()

    def is_outdated(docname: str) -> bool:
        noted, path = env.metadata[docname], Path(env.doc2path(docname))
        if any(os.access(file, os.F_OK) != existed for file, existed in noted[_LINKED].items()):
            return True
        if not (added or changed or removed):
            return False
        return bool(noted[_BOOK] != _taken_from(library(env.config.syclspec_root).book_of(path), path))

    unchanged = env.found_docs - added - changed
    return [docname for docname in unchanged if _BOOK in env.metadata.get(docname, ()) and is_outdated(docname)]


def setup(app: Sphinx) -> None:
    app.connect("env-get-outdated", _outdated)
