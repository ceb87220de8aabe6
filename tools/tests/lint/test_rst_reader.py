"""The reST reader: what Sphinx accepts gives no finding, and every line is known exactly."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from syclspec.model import Listing, Paragraph, Status, Table
from syclspec.readers import read_document

SAMPLE = Path(__file__).with_name("sphinx.rst.txt").read_text()


def read(project, text):
    return read_document(project.write("a.rst", text), project.root)


@pytest.fixture
def sample(rst):
    rst.write("part.txt", "skipped\nBEGIN\n\nIncluded L4.\n\nL6 heading\n----------\n\nEND\n")
    rst.write("code.cpp", "int a;\n// from\n  int L3;\n// to\n")
    rst.write("other.rst", "Other\n=====\n")
    numbered = (
        line.replace("L??", f"L{number:<2}" if number < 100 else "")
        for number, line in enumerate(SAMPLE.split("\n"), 1)
    )
    return read(rst, "\n".join(numbered))


def test_valid_sphinx_gives_no_finding(rst, sample):
    assert rst.lint() == []


def test_each_line_is_where_it_is_written(sample):
    lines = [(section.title, section.position) for section in sample.sections]
    for block in (block for section in sample.sections for block in section.blocks):
        if not isinstance(block, Table):
            lines += [(line.text, line.position) for line in block.lines]
    lines += [(line.text, line.position) for comment in sample.comments for line in comment.lines]
    found = [(int(number), position.line) for text, position in lines for number in re.findall(r"\bL(\d+)", text)]
    assert [pair for pair in found if pair[0] != pair[1]] == []
    assert len(found) == SAMPLE.count("L??") + 3


@pytest.mark.parametrize(
    ("text", "line", "rule", "message"),
    [
        ("One\ntwo *three\n", 2, "bad-markup", "inline emphasis start-string without end-string"),
        (
            "+------+\n| a    |\n| *b   |\n+------+\n",
            3,
            "bad-markup",
            "inline emphasis start-string without end-string",
        ),
        ("+------+\n| a    |\n| b    |\n|   c  |\n+------+\n", 4, "bad-markup", "unexpected indentation"),
        ("A\nlong\n:rof:`x`\n", 3, "bad-markup", "unknown role `rof`"),
        ("A\n\n.. requirment:: x\n", 3, "bad-markup", "unknown directive `requirment`; did you mean `requirement`?"),
        (".. note: x\n", 1, "bad-markup", "this is a comment; the directive is `note::`"),
        (".. note:: a\nb\n", 2, "bad-markup", "explicit markup ends without a blank line; unexpected unindent"),
        (".. requirement:: x\n\nText.\n", 1, "bad-markup", "the requirement `x` is empty; indent its content"),
        (".. example:: x\n   pass\n", 1, "bad-markup", "`example` takes an id of one word, then a blank line"),
        (".. requirement:: x\n   :a: b\n\n   T\n", 2, "bad-markup", "`requirement` has no option `a`; it has none"),
        (".. extension::\n   :version: one\n", 2, "bad-markup", "the version is `one`; it must be a whole number"),
        ("A\n=\n\nB\n-\n\nC\n~\n\nD\n=\n\nE\n^\n", 13, "bad-markup", "this heading's underline skips a level"),
        (".. note::\n\n   A\n   gone_\n", 4, "broken-xref", "nothing in this document is named `gone`"),
        ("A\n|gone|\n", 2, "undefined-attribute", "the substitution `|gone|` is not defined"),
        (".. list-table::\n\n   * - a\n     - b\n   * - c\n", 5, "ragged-table", "this row has 1 of 2 cells"),
        ("+---+\n| a |\n| b  |\n+---+\n", 3, "ragged-table", "malformed table. Right border not aligned or missing"),
        ("\n.. include:: gone.txt\n", 2, "broken-include", "cannot include `gone.txt`: there is no such file"),
    ],
)
def test_problems(rst, text, line, rule, message):
    assert [(each.position.line, each.rule, each.message) for each in read(rst, text).problems] == [
        (line, rule, message)
    ]


@pytest.mark.parametrize(("extensions", "problems"), [("'sphinx_design'", 2), ("'sphinxcontrib.mermaid'", 0)])
def test_conf_py_may_add_markup(rst, extensions, problems):
    rst.write("conf.py", f"extensions = ['syclspec.site', {extensions}]")
    assert len(read(rst, ":issue:`1`\n\n.. mermaid::\n\n   a --> b\n").problems) == problems


def test_our_directives(rst):
    document = read(
        rst,
        """\
        .. extension::
           :status: supported
           :version: 2
           :depends: sycl_ext_a_b,
              sycl_ext_a_c

        .. requirement:: first

           One *two*
           ``three``.

        .. example:: go
           :covers: first, other
           :requires: fp16
           :language: C++

           int main() {}
        """,
    )
    extension, (requirement,), (example,) = document.extension, document.requirements, document.examples
    assert (extension.status, extension.version, extension.depends) == (
        Status.SUPPORTED,
        2,
        ("sycl_ext_a_b", "sycl_ext_a_c"),
    )
    assert (requirement.id, requirement.text, requirement.position.line) == ("first", "One two `three`.", 7)
    assert (example.covers, example.requires, example.code.language) == (("first", "other"), ("fp16",), "cpp")


def test_what_is_derived_from_plain_rst(rst):
    overloads = ".. code-block:: cpp\n\n   void f(int a);\n\n:Returns: One.\n\n" * 2
    program = "Using it\n--------\n\n.. code-block:: cpp\n\n   int main() {}\n"
    document = read(rst, f"sycl_khr_f\n==========\n\n{overloads}*Throws:* Two.\n\nIt returns: no.\n\n{program}")
    assert document.name == "sycl_khr_f"
    assert [(each.id, each.text) for each in document.requirements] == [
        ("f-returns", "Returns: One."),
        ("f-returns-2", "Returns: One."),
        ("f-throws", "Throws: Two."),
    ]
    assert [(each.id, each.derived) for each in document.examples] == [("using-it", True)]


LINES = st.sampled_from(
    [*SAMPLE.split("\n"), ".. |", "::", '.. end of inclusion from "x"', "`<>`_", "`a <[>`_", "\0", "\f"]
)


@settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.tuples(st.sampled_from(["", "", "   "]), LINES), max_size=25))
def test_no_jumble_of_lines_crashes_it(rst, lines):
    document = read(rst, "\n".join(map("".join, lines)))
    blocks = [
        block for section in document.sections for block in section.blocks if isinstance(block, Paragraph | Listing)
    ]
    assert all(
        1 <= line.position.line <= len(lines)
        for block in blocks
        for line in block.lines
        if line.position.path == document.path
    )
    rst.lint()
