"""The rules on links, ids, markup and words."""

import pytest


def link(project, target):
    return f"`Here <{target}>`__" if project.suffix == "rst" else f"link:{target}[Here]"


def test_a_broken_xref(project):
    project.spec(("`swapping`", "`swaping`") if project.suffix == "rst" else ("<<swapping>>", "<<swaping>>"))
    ((line, *finding),) = project.lint()
    assert "swaping" in line
    assert finding == ["broken-xref", "nothing has the id `swaping`; did you mean `swapping`?"]


def test_sphinx_finds_labels_and_requirements_in_other_documents(rst):
    rst.spec()
    path = rst.write(
        "docs/a.rst", "See :ref:`this <Swapping>`, :req:`sycl_ext_acme_swap.pairs` and :doc:`/sycl_ext_acme_swap`.\n"
    )
    assert rst.lint(path) == []


def test_a_link_to_a_spec_that_has_moved(project):
    name = f"sycl_ext_acme_swap.{project.suffix}"
    project.spec(folder="proposed")
    project.write(f"a.{project.suffix}", link(project, f"old/{name}"))
    message = f"there is no file `old/{name}`; did you mean `proposed/{name}`?"
    assert project.lint() == [(link(project, f"old/{name}"), "broken-link", message)]


@pytest.mark.parametrize(
    "target", ["sycl_ext_acme_swap.html", "my%20notes.txt", "https://example.org/x", "../outside.txt"]
)
def test_good_links(project, target):
    project.write("my notes.txt", "")
    project.spec(more=link(project, target) + "\n")
    assert project.lint() == []


def test_a_link_to_an_id_that_the_file_lacks(adoc):
    adoc.spec()
    adoc.write("a.adoc", "xref:sycl_ext_acme_swap.adoc#swapping[a]\nxref:sycl_ext_acme_swap.adoc#gone[b]\n")
    message = "nothing in `sycl_ext_acme_swap.adoc` has the id `gone`"
    assert adoc.lint() == [("xref:sycl_ext_acme_swap.adoc#gone[b]", "broken-link", message)]


def test_a_duplicate_id(project):
    anchor = ".. _twice:" if project.suffix == "rst" else "[[twice]]"
    project.write(f"a.{project.suffix}", f"{anchor}\n\nOne.\n\n{anchor}\n\nTwo.\n")
    assert project.lint() == [(anchor, "duplicate-id", "the id `twice` is already used on line 1")]


@pytest.mark.parametrize(("language", "findings"), [("cpp", 0), ("python", 1)])
def test_the_forms_of_an_example_share_its_id(project, language, findings):
    rst = f".. example:: once\n   :language: {language}\n\n   f();\n"
    project.spec(
        more=rst if project.suffix == "rst" else f"[source,{language},role=example,id=once]\n----\nf();\n----\n"
    )
    assert [rule for _, rule, _ in project.lint()] == ["duplicate-id"] * findings


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("It is the the end.", "It is the the end.", "the the"),
        ("The the end.", "The the end.", "The the"),
        ("It is one of\nof these.", "of these.", "of of"),
    ],
)
def test_a_doubled_word(project, text, line, words):
    project.write(f"a.{project.suffix}", text)
    assert project.lint() == [(line, "doubled-word", f"`{words}` repeats a word")]


@pytest.mark.parametrize(
    "text",
    ["A long long, so that that is x x.", "Use ``a or or b``.", "The *event* event.", "Run in in-order queues, 1 1."],
)
def test_words_that_are_not_doubled(project, text):
    project.write(f"a.{project.suffix}", text)
    assert project.lint() == []


def test_a_script_link(project):
    project.write(f"a.{project.suffix}", link(project, "javascript:void(0)"))
    assert [rule for _, rule, _ in project.lint()] == ["unsafe-content"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("----\ncode\n", "unclosed-block"),
        ("In {nowhere}.\n", "undefined-attribute"),
        ("|===\n|a |b\n|c\n|===\n", "ragged-table"),
    ],
)
def test_what_the_asciidoc_reader_finds(adoc, text, rule):
    adoc.write("a.adoc", text)
    assert [each[1] for each in adoc.lint()] == [rule]


def test_a_file_that_is_included_is_reported_once(project):
    include = (
        ".. |x| replace:: y\n\n.. include:: part.rst\n"
        if project.suffix == "rst"
        else ":x: y\n\ninclude::part.adoc[]\n"
    )
    project.write(f"book.{project.suffix}", include)
    part = project.write(
        f"part.{project.suffix}", "|x| is is here.\n" if project.suffix == "rst" else "{x} is is here.\n"
    )
    assert [each[1:] for each in project.lint()] == [("doubled-word", "`is is` repeats a word")]
    assert project.lint(part) == project.lint()


def test_a_link_from_rest_to_an_id_that_the_page_lacks(rst):
    rst.write("a.rst", "A\n=\n\n.. _`sec:a_b`:\n\nSome part\n---------\n")
    links = "`1 <a.html#sec:a_b>`__ `2 <a.html#sec-a-b>`__ `3 <a.html#some-part>`__ `4 <a.html#gone>`__"
    rst.write("b.rst", f"B\n=\n\n{links}\n")
    assert rst.lint() == [(links, "broken-link", "nothing in `a.html` has the id `gone`")]


@pytest.mark.parametrize("macro", ["image::", "See image:"])
def test_an_image_is_looked_for_in_the_imagesdir_above_it(adoc, macro):
    adoc.write("one/a.svg", "")
    adoc.write("a.adoc", f"= A\n:imagesdir: one\n\n{macro}a.svg[]\n\n:imagesdir: two\n\n{macro}b.svg[]\n")
    assert adoc.lint() == [(f"{macro}b.svg[]", "broken-link", "there is no file `two/b.svg`")]


def test_a_no_break_space_hides_no_doubled_word(project):
    project.spec(("SYCL 2020", "all\xa0the\xa0the core"))
    assert [message for _, _, message in project.lint()] == ["`the the` repeats a word"]
