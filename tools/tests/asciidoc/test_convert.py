"""`syclspec convert` writes reST that renders as the AsciiDoc does, and replaces nothing unasked."""

import pickle
import re

import pytest
from docutils import nodes
from folders import Workspace
from outline import SAMPLE, asciidoc_files, copy_of_corpus, rare_collections, read_site
from sample_site import Project, text_of
from syclspec.convert import to_rst
from syclspec.lint import lint
from syclspec.readers import read_document

# Text that would be markup in reST.
AWKWARD = """\
= Under_ *and* `tick`

{empty}1. Not a list, nor |a substitution|, nor a_ reference_ [1]_ or \\\\ `+``x``+` (`)`) **a**b``c``d.

{empty}- dash

{empty}:field: value

Ends in two colons:{empty}:

{empty}====

a : b:: A term with a classifier.

[loweralpha,start=9]
. Ninth
. Tenth

//-

. Another list

____
A quotation after a list.
____

|===
2+|字字 spanning e\u0301
|`a\\|b`
a|* a list
|===
"""
SPEC = """\
= sycl_ext_acme_once

== Status

This is a proposed extension.

// syclspec: ignore doubled-word -- it is meant
[#rule.requirement]
It holds holds.

[source,c++,role=example,id=shown,covers="rule",requires=fp16,args="1 2"]
----
int main() {}
----
"""


@rare_collections()
def assert_renders_alike(folder, converted):
    """Gives the warnings of the converted files."""
    files = {file: converted / file.relative_to(folder).with_suffix(".rst") for file in asciidoc_files(folder)}
    for source, target in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(to_rst(source, folder).text)
    (before, _), (after, warnings) = read_site(folder, files), read_site(converted, files.values())
    for source, target in files.items():
        assert after[target] == before[source], source
    return warnings


def test_every_construct_renders_alike_without_a_warning(tmp_path):
    (folder := tmp_path / "adoc").mkdir()
    (folder / "language.adoc").write_text(re.sub(r" // <\d>", "", SAMPLE.read_text()))
    (folder / "awkward.adoc").write_text(AWKWARD)
    assert assert_renders_alike(folder, tmp_path / "rst") == ""


@pytest.mark.ci_only
@pytest.mark.parametrize("name", ["opencl", "sycl"])
def test_real_specifications_render_alike(tmp_path, name):
    warnings = assert_renders_alike(copy_of_corpus(name, tmp_path / "adoc"), tmp_path / "rst")
    assert "[docutils]" not in warnings


def test_a_callout_becomes_a_comment(tmp_path):
    (source := tmp_path / "a.adoc").write_text("[source,c++]\n----\nf(); // <1>\n----\n<1> A call.")
    assert "   f();  // (1)\n" in to_rst(source).text


def test_no_script_and_no_directive_gets_through(tmp_path):
    hostile = "link:javascript:a()[b] +++<img onerror=a()>+++\n\n"
    hostile += "++++\n<script>a()</script>\n++++\n\n----\nc\u2028.. raw::\n----"
    (source := tmp_path / "a.adoc").write_text(hostile)
    text = to_rst(source).text
    assert "a()" not in text
    assert "   c .. raw::" in text.splitlines()


def test_the_header_requirements_examples_and_waivers_carry_over(tmp_path):
    (source := tmp_path / "sycl_ext_acme_once.adoc").write_text(SPEC)
    (target := source.with_suffix(".rst")).write_text(to_rst(source).text)

    def facts(document):
        [requirement], [example], [comment] = document.requirements, document.examples, document.comments
        runs = example.id, example.covers, example.requires, example.code.language, dict(example.code.options)["args"]
        return document.extension.status, requirement.id, requirement.text, runs, comment.lines[-1].text.strip()

    assert facts(read_document(target, tmp_path)) == facts(read_document(source, tmp_path))


def convert(folder, *arguments):
    done = Workspace(folder).syclspec("convert", *arguments)
    return done.returncode, done.stdout + done.stderr


def test_a_file_is_replaced_only_when_asked(tmp_path):
    (tmp_path / "a.adoc").write_text("= Title")
    (target := tmp_path / "a.rst").write_text("mine")
    assert convert(tmp_path, "a.adoc") == (
        2,
        "error: a.rst: the file exists; --force replaces it, and --out names another\n",
    )
    assert target.read_text() == "mine"
    assert convert(tmp_path, "a.adoc", "--force", "-o", "a.adoc")[0] == 2
    assert convert(tmp_path, "a.adoc", "--force") == (0, "wrote a.rst\n")
    assert target.read_text() == "=====\nTitle\n=====\n"


def test_what_could_not_be_read_is_reported(tmp_path):
    (tmp_path / "a.adoc").write_text("include::b.adoc[]")
    status, output = convert(tmp_path, "a.adoc", "-o", "-")
    assert status == 1
    assert "a.adoc:1: broken-include" in output
    assert convert(tmp_path, "absent.adoc") == (
        2,
        "error: absent.adoc:1: cannot read this file: there is no such file\n",
    )


def test_an_inline_image_keeps_the_imagesdir_above_it(tmp_path):
    (path := tmp_path / "a.adoc").write_text(
        ":imagesdir: one\n\nA image:a.svg[]\n\n:imagesdir: two\n\nB image:b.svg[]\n"
    )
    assert re.findall(r"image:: (.*)", to_rst(path, tmp_path).text) == ["one/a.svg", "two/b.svg"]


def test_the_ids_of_headings_survive(tmp_path):
    """Two pages with the same headings, whose labels must not clash."""
    text = "= Title\n\n== Overview\n\nSee <<_get_info>>.\n\n== `get_info`\n\n[[a:b]]\n== The end\n\n== Overview\n"
    pages = [tmp_path / "one" / "spec.rst", tmp_path / "two" / "spec.rst"]
    for page in pages:
        page.parent.mkdir()
        (source := page.with_suffix(".adoc")).write_text(text.replace("a:b", f"{page.parent.name}:b"))
        page.write_text(to_rst(source, tmp_path).text)
        source.unlink()
    (tmp_path / "index.rst").write_text("Index\n=====\n\n`Overview <one/spec.html#_overview>`__\n")
    assert lint([tmp_path], tmp_path) == []
    assert read_site(tmp_path, pages)[1] == ""
    doctree = pickle.loads((tmp_path / "build/trees/one/spec.doctree").read_bytes())
    published = [
        {"_overview", "overview"},
        {"_get_info", "get_info"},
        {"one:b", "the-end"},
        {"_overview_2", "overview-2"},
    ]
    for section, ids in zip([*doctree.findall(nodes.section)][1:], published, strict=True):
        assert ids <= set(section["ids"])


def test_a_link_stays_on_its_page_when_others_have_the_same_id(tmp_path):
    text = "= Title\n\n<<members>> <<Own>> <<own>>\n\n[[members]]\n== A\n\n[[Own]]\n== B\n\n[[own]]\n== C\n"
    project = Project(tmp_path)
    (tmp_path / "pyproject.toml").touch()
    sources = [project.write(f"{name}.adoc", text.replace("wn", name)) for name in ("a", "b", "c")]
    for source in sources:
        source.with_suffix(".rst").write_text(to_rst(source).text)
        source.unlink()
    project.build()
    for name in ("a", "b", "c"):
        page = project.page(name)
        targets = [page.find(id=link["href"].removeprefix("#")) for link in page.select("article p a")]
        sections = [one if one.name == "section" else one.parent for one in targets]
        assert [text_of(section.h2)[0] for section in sections] == ["A", "B", "C"]
        assert page.find(id="members")


def test_asciimath_becomes_latex(tmp_path):
    (source := tmp_path / "a.adoc").write_text("Half is stem:[1/2].\n\n[asciimath]\n++++\nsqrt x\n++++\n")
    assert to_rst(source).text.endswith("Half is :math:`\\frac{1}{2}`.\n\n.. math::\n\n   \\sqrt{x}\n")


@pytest.mark.parametrize(
    "text",
    [
        "See <<gone>>.",
        "See <<gone,this>>.",
        "See xref:gone[this].",
        "See link:#gone[this].",
        "See <<gone,image:a.png[]>>.",
        "== About <<gone>>",
        ".About <<gone>>\nText.",
        "<<gone>>:: A term.",
        "Text.footnote:[See <<gone>>.]",
    ],
)
def test_a_broken_cross_reference_is_reported(tmp_path, text):
    (source := tmp_path / "a.adoc").write_text(f"= Title\n\n{text}\n")
    [problem] = to_rst(source).problems
    assert (problem.position.line, problem.rule) == (3, "broken-xref")
    assert problem.message == "nothing has the id `gone`, so the link becomes plain text"


def test_a_broken_cross_reference_is_placed_in_its_own_file_and_fails_the_command(tmp_path):
    (tmp_path / "a.adoc").write_text("include::absent.adoc[]\n\ninclude::part.txt[]\n")
    (tmp_path / "part.txt").write_text("|===\n|One\nand <<gone>>\n|===\n")
    assert "part.txt:3: broken-xref: nothing that could be read has the id `gone`" in convert(tmp_path, "a.adoc")[1]
    (tmp_path / "absent.adoc").touch()
    assert convert(tmp_path, "a.adoc", "--force")[0] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[.line-through]#No longer.#", "the role `line-through` is lost"),
        ("#Look.#", "highlighted text becomes plain"),
        ("*_Both._*", "marks do not nest in reST, so this text keeps only one"),
        ("image::a.png[link=b.html]", "the image no longer links to `b.html`"),
        ("An image:a.png[link=b.html]", "the image no longer links to `b.html`"),
        ("<<_here,For stem:[x]>>", "a formula in the text of a link is lost"),
        ("<<#,The top>>", "the link to `#` is lost"),
        ("A +++<iframe src=a></iframe>+++", "raw HTML loses `<iframe>`, `src`, which may be unsafe"),
        ("[%reversed]\n. Two\n. One", "a reversed list counts up"),
        ("[lowerroman,start=4]\n. Four", "a lowerroman list that starts at 4 gets digits"),
        ("[%header]\n|===\n|Alone\n|===", "the table's header becomes an ordinary row"),
        ("|===\n>|1\n|===", "the alignment and styles of the table's cells are lost"),
        ("[#rule.requirement]\n--\n--", "the requirement `rule` is empty, so it is left out"),
    ],
)
def test_what_rest_cannot_say_is_noted(tmp_path, text, cause):
    (source := tmp_path / "a.adoc").write_text(f"== Here\n\n{text}\n")
    conversion = to_rst(source)
    assert conversion.problems == ()
    assert [(note.position.line, note.message) for note in conversion.notes] == [(3 + ("]\n" in text), cause)]


def test_notes_name_every_line_and_do_not_fail_the_command(tmp_path):
    (tmp_path / "a.adoc").write_text(
        f"#One#\n\n#Two#\n\n+++<b>kept</b>+++ `code` <<_status>>\n\n{SPEC.partition('\n')[2]}"
    )
    status, output = convert(tmp_path, "a.adoc")
    assert (status, output.count("\n")) == (0, 2)
    assert "a.adoc:1: not-converted: highlighted text becomes plain (also on line 3)\n" in output
