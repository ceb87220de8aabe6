"""Our pages have the sections, tables, cells, listings, list items and words that Asciidoctor's have."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import zip_longest

import pytest
from bs4 import BeautifulSoup
from outline import SAMPLE, Outline, asciidoc_files, copy_of_corpus, rare_collections, read_site, words
from prerequisites import require

pytestmark = pytest.mark.ci_only

# What a theme adds, and what our outline leaves out too.
DECORATION = "head, #toc, #footer, td.icon, .conum, sup.footnote, sup.footnoteref, .footnote > a:first-child"
BLOCK_TAG = re.compile(r"</?(?:div|p|td|th|dt|dd|li|caption|br|cite|h\d)\b")
SECTION = re.compile(r"^sect\d$")


def asciidoctor_outlines(files, out):
    require(shutil.which("asciidoctor"), "asciidoctor")
    unset = [f"-a{name}!" for name in ("source-highlighter", "icons", "data-uri", "stylesheet", "toc", "toc2")]
    subprocess.run(["asciidoctor", "-q", *unset, "-D", out, *files], check=True, timeout=120)
    return {file: outline_of((out / f"{file.stem}.html").read_text(), file) for file in files}


def outline_of(html, file):
    # Each program has its own words for an include that is missing.
    html = re.sub(r"Unresolved directive in \S+ - include::([^\[]*)\[[^\]]*\]", missing_include, html)
    html = html.replace('// <b class="conum">', '<b class="conum">')
    page = BeautifulSoup(BLOCK_TAG.sub(r"\n\g<0>", html), "html.parser")
    for element in page.select(DECORATION):
        element.clear()
        element.append(" ")

    def cells(table):
        rows = (row for part in table.find_all(recursive=False) for row in part.find_all("tr", recursive=False))
        found = (cell for row in rows for cell in row.find_all(["td", "th"], recursive=False))
        return [(int(one.get("colspan", 1)) - 1, int(one.get("rowspan", 1)) - 1, words(one.text)) for one in found]

    return Outline(
        list(sections(page)),
        [cells(table) for table in page.find_all("table", class_="tableblock")],
        [listing.text.split() for listing in page.find_all("pre") if listing.get("class") != ["content"]],
        [words(item.text) for item in page.select("li, dd, td.hdlist2")],
        ([] if page.select_one("#header > h1") else words(file.stem)) + words(page.text),
    )


def sections(page):
    in_part = False
    for element in page.find_all(class_=SECTION):
        if element.name == "h1":
            in_part = True
            yield 1, words(element.text)
        elif not element.find_parent("td"):
            yield len(element.find_parents(class_=SECTION)) + 1 + in_part, words(element.find().text)


def missing_include(match):
    return "Not included: " + re.sub(r"\{[\w-]+\}", "\u2026", match[1])


@rare_collections()
def assert_same(folder, files, out, spelling=str):
    ours, _ = read_site(folder, files)
    for file, theirs in asciidoctor_outlines(files, out).items():
        mine = ours[file]
        listings = [" ".join(listing).replace("// Not included", "Not included").split() for listing in mine.listings]
        for part, found in vars(replace(mine, listings=listings)).items():
            expected = getattr(theirs, part)
            # One difference is enough, and pytest would take minutes to explain them all.
            pairs = ((spelling(str(one)), spelling(str(other))) for one, other in zip_longest(found, expected))
            assert next((pair for pair in pairs if pair[0] != pair[1]), None) is None, f"{part} of {file.name}"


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
    # Without the book's glossary, <<device>> finds the heading "Device" by the id that it has on GitHub.
    assert_same(folder, asciidoc_files(folder), tmp_path / "out", spelling=str.lower)
