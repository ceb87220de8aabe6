"""Waivers, in comments and in `pyproject.toml`."""

import pytest
from syclspec.errors import UsageError


def lines_found(project):
    return [line for line, _, _ in project.lint()]


def test_a_waiver_covers_the_next_block_alone(project):
    waiver = project.comment("syclspec: ignore broken-xref, doubled-word -- a quotation")
    project.write(f"a.{project.suffix}", f"One one.\n\n{waiver}Two\nand two two.\n\nThree three.\n")
    assert lines_found(project) == ["One one.", "Three three."]


def test_a_waiver_covers_a_whole_table(project):
    table = "===== ===\na     b\nof of c\n===== ===" if project.suffix == "rst" else "|===\n|a |b\n|of of |c\n|==="
    waiver = project.comment("syclspec: ignore doubled-word -- a quotation")
    project.write(f"a.{project.suffix}", f"{waiver}{table}\n\nThree three.\n")
    assert lines_found(project) == ["Three three."]


def test_a_waiver_covers_a_listing_and_a_requirement(project):
    marked = ".. requirement::" if project.suffix == "rst" else "[#pairs"
    code = ".. code-block::" if project.suffix == "rst" else "[source,c++]"
    project.spec(
        ("sycl::ext::acme", "sycl"),
        ("   :covers: pairs\n", "") if project.suffix == "rst" else (',covers="pairs"', ""),
        (code, project.comment("syclspec: ignore wrong-namespace -- as published") + code),
        (marked, project.comment("syclspec: ignore uncovered-requirement -- cannot be observed") + marked),
    )
    assert project.lint() == []


def test_a_waiver_for_a_file_covers_only_its_rule(project):
    waiver = project.comment("syclspec: ignore-file doubled-word -- a poem")
    project.spec(("SYCL 2020", "the the core"), ("_ACME_SWAP", "_ACME_SWOP"), more=waiver)
    assert [rule for _, rule, _ in project.lint()] == ["macro-name"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignore doubled-word", "this waiver gives no reason; end it with `-- reason`"),
        ("ignore double-word -- why", "`double-word` is not a rule; did you mean `doubled-word`?"),
        ("skip doubled-word -- why", "a waiver is `syclspec: ignore RULE -- reason`, or the same with `ignore-file`"),
    ],
)
def test_a_bad_waiver(project, text, message):
    waiver = project.comment(f"syclspec: {text}")
    project.write(f"a.{project.suffix}", f"{waiver}Text.\n")
    assert project.lint() == [(waiver.strip(), "bad-waiver", message)]


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ("[tool.syclspec.lint]\nignore = ['doubled-word']", []),
        ("[tool.syclspec.lint.per-file-ignores]\n'old/' = ['doubled-word']", ["New new."]),
        ("[tool.syclspec.lint.per-file-ignores]\n'*/b.*' = 'doubled-word'", ["New new."]),
        ("[tool.syclspec]\nexclude = ['old']", ["New new."]),
    ],
)
def test_waivers_in_the_settings(project, settings, left):
    project.write(f"a.{project.suffix}", "New new.\n")
    project.write(f"old/b.{project.suffix}", "Old old.\n")
    project.write("pyproject.toml", settings)
    assert lines_found(project) == left


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[tool.syclspec.lint]\nignore = ['nope']", "tool.syclspec.lint.ignore names `nope`, which is not a rule"),
        ("[tool.syclspec.lint]\nignore = [1]", "tool.syclspec.lint.ignore must be a list of strings"),
        ("[tool.syclspec.lint]\nignored = []", "tool.syclspec.lint.ignored is not a setting"),
        ("[tool.syclspec]\nlint = 1", "tool.syclspec.lint must be a table"),
        ("\n[tool", r"pyproject.toml: Expected '\]'"),
    ],
)
def test_bad_settings(rst, settings, message):
    rst.write("pyproject.toml", settings)
    with pytest.raises(UsageError, match=message):
        rst.lint()
