"""AsciiDoc as a source of the site: anchors, links, safety, and incremental builds."""

import os

import pytest
from outline import SAMPLE
from sample_site import Project, text_of

BOOK = """\
= Book
:sectnums:
:xrefstyle: short
:word: first

include::one.adoc[leveloffset=1]

include::parts/two.adoc[leveloffset=1]
"""
SPEC = """\
= sycl_ext_acme_once

[[sec:a_b]]
== Get Info

link:one.adoc#sec:one[A] xref:parts/two.adoc#sec:two[] link:notes.rst[C] link:data.csv[D] <<sec:a_b>> [api]#f#

.[apidef]#f#
[source,id=api:f]
----
int f(); // <1>
----
<1> It.

[#rule.requirement]
It holds.

[source,python,role=example,id=shown,covers=rule]
----
assert True
----
"""
LOOKS = """\
= Looks
:sectnums:
:tip-caption: Hint

[[first]]
== First

xref:first[xrefstyle=short], xref:first[xrefstyle=full], <<first>>

[qanda]
Why?:: Because.

[%reversed]
. Last

//-

TIP: Renamed.

.Linked
image::https://example.org/a.png[link=one.adoc]

image::https://example.org/a.png[link=https://example.org/big]

[cols=".^,.>",options=footer]
|===
|middle |bottom
|===

[latexmath]
++++
x

y
++++
"""
HOSTILE = """\
= Hostile

link:javascript:alert(1)[a] link:++java\tscript:alert(1)++[b] +++<img src=x onerror=alert(1)>+++ <script>c</script>
image:x.png[link=javascript:alert(1)] image:../../secret.png[]

image::https://example.org/a.png[link=javascript:alert(1)]

++++
<script>alert(1)</script><a href="javascript:alert(1)">d</a>
++++

[[first]]
[id='a"><script>alert(1)</script>',role='passed"><script>']
== Heading

[source,'"><script>']
----
<script>
----
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site"))
    files = {
        "book.adoc": BOOK,
        "one.adoc": "[[sec:one]]\n= One\n\n{word} <<sec:two>>",
        "parts/two.adoc": "= Two\n\n[[sec:two]]\n== Inner",
        "notes.rst": "Notes\n=====\n\n:ref:`sec:a_b`",
        "data.csv": "",
        "sycl_ext_acme_once.adoc": SPEC,
        "hostile.adoc": HOSTILE,
        "looks.adoc": LOOKS,
        "language.adoc": SAMPLE.read_text(),
        "deep.adoc": "".join(f"{'*' * depth} item\n" for depth in range(1, 65)),
        "too_deep.adoc": "Before.\n\n" + "> " * 70 + "text",
    }
    for name, text in files.items():
        project.write(name, text)
    project.report = project.build()
    return project


def links(page):
    return {text_of(link): link["href"] for link in page.select("article p a")}


def test_an_anchor_keeps_its_spelling_and_has_githubs_too(site):
    section = site.page("sycl_ext_acme_once").find("section", id="sec:a_b")
    assert section.find(id="get-info")


def test_links_between_files_lead_to_pages(site):
    found = links(site.page("sycl_ext_acme_once"))
    assert found.pop("D").endswith("/data.csv")
    assert found == {
        "A": "one.html#sec:one",
        "Inner": "parts/two.html#sec:two",
        "C": "notes.html",
        "Get Info": "#sec:a_b",
        "f": "#api:f",
    }


def test_rst_can_refer_to_an_id_in_asciidoc(site):
    assert links(site.page("notes")) == {"Get Info": "sycl_ext_acme_once.html#sec:a_b"}


def test_a_chapter_has_its_books_attributes_numbers_and_targets(site):
    assert text_of(site.page("one").select_one("article p")) == "first Section 2.1"
    assert links(site.page("one")) == {"Section 2.1": "parts/two.html#sec:two"}
    assert text_of(site.page("parts/two").select_one("article h2")).startswith("2.1. Inner")


def test_requirements_and_examples_are_those_of_rst(site):
    page = site.page("sycl_ext_acme_once")
    assert page.find(id="sycl_ext_acme_once.rule", class_="spec-requirement").find(id="rule")
    assert "assert True" in text_of(page.select_one(".spec-example"))


def test_a_callout_stands_after_highlighted_code(site):
    listing = site.page("sycl_ext_acme_once").find(id="api:f")
    assert [text_of(listing.select_one(f"pre {part}")) for part in (".kt", ".adoc-callout")] == ["int", "1"]


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("strong > em > code", "code"),
        ("pre > strong", "Acme"),
        ("td[rowspan='2']", "tall"),
        ("td[colspan='2']", "wide"),
        ("ol[start='3'] > li > p", "Third"),
        (".admonition.warning > .admonition-title", "Mind this"),
        ("#_footnotedef_1 p", "With a link."),
    ],
)
def test_each_construct_has_its_element(site, selector, words):
    assert text_of(site.page("language").select_one(f"article {selector}")) == words


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("section > p a", ["Section 1", "Section 1, “First”", "First"]),
        ("figure:has(a[href='one.html'] img) .caption-text", ["Figure 1. Linked"]),
        ("a[href='https://example.org/big'] > img", [""]),
        ("ol > li > p > em", ["Why?"]),
        ("ol[reversed] > li", ["Last"]),
        (".admonition.tip > .admonition-title", ["Hint"]),
        (".adoc-footer :is(.adoc-text-middle, .adoc-text-bottom)", ["middle", "bottom"]),
        ("math[display=block]", ["x", "y"]),
    ],
)
def test_attributes_change_how_a_construct_looks(site, selector, words):
    assert [text_of(one) for one in site.page("looks").select(f"article {selector}")] == words


def test_nothing_in_a_document_becomes_a_script(site):
    article = site.page("hostile").article
    assert not article.select("script, [onerror], .passed")
    assert [link["href"] for link in article.select("a[href]") if "script:" in link["href"]] == []
    assert "<script>c</script>" in article.text


def test_a_limit_spoils_only_the_rest_of_its_page(site):
    assert site.report.unreadable == 1
    assert len(site.page("deep").select("article li")) == 64
    assert "Before. Error The rest was not read" in text_of(site.page("too_deep").article)


def test_a_page_is_rebuilt_when_what_it_takes_from_other_files_changes(tmp_path):
    project = Project(tmp_path)
    project.write("book.adoc", BOOK)
    project.write("one.adoc", "= One\n\n{word}\n\n----\ninclude::code.cpp[]\n----\n\nlink:later.adoc[later]")
    project.write("parts/two.adoc", "= Two\n\nOld prose.")
    project.write("code.cpp", "old_code")
    project.build()

    def rebuilt(name, old, new):
        project.edit(name, old, new)
        project.build()
        return text_of(project.page("one").article)

    parsed = project.out / ".doctrees" / "one.doctree"
    os.utime(parsed, (1, 1))
    rebuilt("parts/two.adoc", "Old", "New")
    assert parsed.stat().st_mtime == 1
    assert "second" in rebuilt("book.adoc", "first", "second")
    assert "new_code" in rebuilt("code.cpp", "old", "new")
    project.write("later.adoc", "= Later")
    project.build()
    assert links(project.page("one")) == {"later": "later.html"}
