"""Our pages have the sections, tables, cells, listings, list items and words that Asciidoctor's have."""

import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup
from outline import SAMPLE, Outline, asciidoc_files, copy_of_corpus, read_site, require, words

pytestmark = pytest.mark.ci_only

# What a theme adds, and what our outline leaves out too.
DECORATION = "head, #toc, #footer, td.icon, .conum, sup.footnote, sup.footnoteref, .footnote > a:first-child"
BLOCKS = ["div", "p", "td", "th", "dt", "dd", "li", "caption", "br", "cite", *(f"h{level}" for level in range(1, 9))]


def asciidoctor_outlines(files, out):
    require(shutil.which("asciidoctor"), "asciidoctor")
    unset = [f"-a{name}!" for name in ("source-highlighter", "icons", "data-uri", "stylesheet", "toc", "toc2")]
    subprocess.run(["asciidoctor", "-q", *unset, "-D", out, *files], check=True, timeout=120)
    return {file: outline_of((out / f"{file.stem}.html").read_text(), file) for file in files}


def outline_of(html, file):
    # Each program has its own words for an include that is missing.
    html = re.sub(r"Unresolved directive in \S+ - include::([^\[]*)\[[^\]]*\]", missing_include, html)
    page = BeautifulSoup(html.replace('// <b class="conum">', '<b class="conum">'), "html.parser")
    for element in page.select(DECORATION):
        element.replace_with(" ")
    for element in page.find_all(BLOCKS):
        element.insert(0, "\n")
        element.append("\n")

    def cells(table):
        found = table.select(":scope > * > tr > :is(td, th)")
        return [(int(one.get("colspan", 1)) - 1, int(one.get("rowspan", 1)) - 1, words(one.text)) for one in found]

    headings = page.select("h1.sect0, [class^=sect] > :is(h2, h3, h4, h5, h6, h7, h8):not(.discrete, .float, td *)")
    return Outline(
        [(depth(heading), words(heading.text)) for heading in headings],
        [cells(table) for table in page.select("table.tableblock")],
        [listing.text.split() for listing in page.select(".listingblock pre, .literalblock pre, .literal pre")],
        [words(item.text) for item in page.select("li, dd, td.hdlist2")],
        ([] if page.select_one("#header h1") else words(file.stem)) + words(page.text),
    )


def missing_include(match):
    return "Not included: " + re.sub(r"\{[\w-]+\}", "\u2026", match[1])


def depth(heading):
    in_part = heading.name != "h1" and heading.find_previous("h1", class_="sect0") is not None
    return len(heading.find_parents(class_=re.compile(r"^sect\d$"))) + (heading.name == "h1" or in_part)


def assert_same(folder, files, out):
    ours, _ = read_site(folder)
    for file, theirs in asciidoctor_outlines(files, out).items():
        mine = ours[file]
        listings = [" ".join(listing).replace("// Not included", "Not included").split() for listing in mine.listings]
        assert mine.sections == theirs.sections, file
        assert mine.tables == theirs.tables, file
        assert listings == theirs.listings, file
        assert mine.items == theirs.items, file
        assert mine.words == theirs.words, file


def test_the_sample_of_the_language(tmp_path):
    (folder := tmp_path / "source").mkdir()
    assert_same(folder, [shutil.copyfile(SAMPLE, folder / "language.adoc")], tmp_path / "out")


def test_the_opencl_extensions(tmp_path):
    folder = copy_of_corpus("opencl", tmp_path / "source")
    assert_same(folder, asciidoc_files(folder), tmp_path / "out")


def test_the_sycl_specification_and_each_of_its_parts(tmp_path):
    """Asciidoctor knows nothing of the book around a file, so each book is taken away once it is compared."""
    folder = copy_of_corpus("sycl", tmp_path / "source")
    for book in (folder / "syclbase.adoc", folder / "extensions" / "index.adoc"):
        assert_same(folder, [book], tmp_path / "out")
        book.unlink()
    assert_same(folder, asciidoc_files(folder), tmp_path / "out")
