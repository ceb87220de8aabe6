"""What two renderings of a document must share: sections, tables, cells, listings, list items and words."""

import gc
import io
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from docutils import nodes
from prerequisites import require
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
SAMPLE = Path(__file__).parent / "asciidoc" / "language.adoc.txt"

_UNSEEN = (nodes.comment, nodes.system_message, nodes.substitution_definition, nodes.label, addnodes.index)


@dataclass(frozen=True)
class Outline:
    """Each part is given by its words. A section has its depth, and a cell its spans."""

    sections: list
    tables: list
    listings: list
    items: list
    words: list


def copy_of_corpus(name, target):
    require(CORPUS.is_dir(), "the corpus of real specifications")
    return shutil.copytree(CORPUS / name, target, copy_function=shutil.copyfile)


def asciidoc_files(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".adoc", ".asciidoc"))


def words(text):
    return re.findall(r"\w+", text)


@contextmanager
def rare_collections():
    """By default Python spends nearly half of its time here walking trees that are all still in use."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 100, 100)
    try:
        yield
    finally:
        gc.freeze()  # Or each later collection, and pytest's own at exit, would walk them again.
        gc.set_threshold(*thresholds)


def read_site(folder, files):
    """The outline of the page of each of the files, and the warnings."""
    warnings = io.StringIO()
    settings = {"extensions": ["syclspec.site"], "syclspec_root": str(folder), "smartquotes": False}
    with docutils_namespace():
        out = folder / "build"
        app = Sphinx(folder, None, out, out / "trees", "dummy", settings, None, warnings, freshenv=True)
        app.builder.read()
        pages = {file: _outline(app.env.get_doctree(app.env.path2doc(file))) for file in files}
    return pages, warnings.getvalue()


def _outline(doctree):
    def depth(node):
        return depth(node.parent) + isinstance(node, nodes.section) if node else -1

    def cells(table):
        rows = (row for part in table[-1] if not isinstance(part, nodes.colspec) for row in part)
        return [(one.get("morecols", 0), one.get("morerows", 0), words(_text(one))) for row in rows for one in row]

    return Outline(
        [(depth(section), words(_text(section[0]))) for section in doctree.findall(nodes.section)][1:],
        [cells(table) for table in doctree.findall(nodes.table)],
        [_text(listing).split() for listing in doctree.findall(nodes.literal_block)],
        [words(_text(item)) for item in doctree.findall(_is_item)],
        words(_text(doctree)),
    )


def _is_item(node):
    return isinstance(node, nodes.list_item) or (isinstance(node, nodes.definition) and bool(_text(node).strip()))


def _text(node):
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, (*_UNSEEN, nodes.image, nodes.footnote_reference)) or "spec-missing" in node["classes"]:
        return " "
    if isinstance(node, nodes.raw):
        return BeautifulSoup(node.astext(), "html.parser").get_text()
    text = "".join(map(_text, node.children))
    is_inline = isinstance(node, nodes.Inline) and not isinstance(node, nodes.literal_block)
    return text if is_inline else f"\n{text}\n"
