"""The rules on examples and on what covers each requirement."""

import pytest
from lint_samples import NAME

UNCOVERED = ("uncovered-requirement", "no example or conformance test covers `pairs`")


def without_covers(project):
    return project.spec(
        ("   :covers: pairs\n", "") if project.suffix == "rst" else (',covers="pairs"', ""), folder="spec"
    )


def test_a_python_example_that_does_not_parse(project):
    project.spec(("(1, 2))", "(1, 2)"))
    message = "the example `once` does not parse: '(' was never closed"
    assert project.lint() == [("print(sycl.ext.acme.group_swap(1, 2)", "python-syntax", message)]


@pytest.mark.parametrize(("first", "is_example"), [("import syclref", True), (">>> import syclref", False)])
def test_an_unmarked_python_listing_is_an_example_if_it_begins_with_an_import(project, first, is_example):
    project.spec(more=project.cpp(f"# A comment\n{first}\ndef f(:").replace("c++", "python"))
    finding = ("def f(:", "python-syntax", "this example does not parse: invalid syntax")
    assert project.lint() == [finding] * is_example


def test_an_example_with_an_unknown_mode(project):
    edit = (
        (":covers:", ":mode: compile\n   :covers:") if project.suffix == "rst" else ("covers=", "mode=compile,covers=")
    )
    project.spec(edit)
    ((line, *finding),) = project.lint()
    assert "mode" in line
    assert finding == ["bad-markup", "`compile` is not a mode; the modes are run, compile-only, must-not-compile"]


def test_an_example_in_an_unknown_language(project):
    project.spec((":covers:", ":language: pyton\n   :covers:") if project.suffix == "rst" else (",python,", ",pyton,"))
    ((line, *finding),) = project.lint()
    assert "pyton" in line
    assert finding == ["bad-markup", "an example is in python or cpp, and this is in `pyton`"]


def test_no_code_is_run(project):
    run = f"open({str(project.root / 'ran')!r}, 'w')"
    project.spec(("import syclref as sycl", run))
    project.write("conf.py", run)
    project.write("conformance/test_a.py", f"{run}  # covers")
    assert project.lint() == []
    assert not (project.root / "ran").exists()


def test_an_example_covers_an_unknown_id(project):
    project.spec(
        (": pairs\n\n   import", ": pairs, pears\n\n   import")
        if project.suffix == "rst"
        else ('"pairs"', '"pairs,pears"')
    )
    ((line, *finding),) = project.lint()
    assert "covers" in line
    assert finding == ["unknown-requirement", f"{NAME} has no requirement `pears`; did you mean `pairs`?"]


@pytest.mark.parametrize(
    "check", ['require(x, "pears", "m")', 'require_uniform(g, x, "pears", "m")', 'require(x, requirement="pears")']
)
def test_a_prototype_cites_an_unknown_id(project, check):
    project.spec(folder="spec")
    sound = f'ext = Extension("{NAME}")\next.require(x, "{NAME}.pairs", "m")\nnp.require(x, "int32")\n'
    project.write(f"spec/{NAME}.py", f"{sound}ext.{check}\n")
    message = f"{NAME} has no requirement `pears`; did you mean `pairs`?"
    assert project.lint() == [(f"ext.{check}", "unknown-requirement", message)]


def test_a_requirement_that_nothing_covers(project):
    without_covers(project)
    ((line, *finding),) = project.lint()
    assert "requirement" in line
    assert tuple(finding) == UNCOVERED


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("test_a.py", f"@pytest.mark.covers('{NAME}.pairs')\ndef test_a(): ..."),
        ("deep/test_a.py", f"pytestmark = [pytest.mark.covers('{NAME}.pairs')]"),
        ("test_a.py", f"EXT = '{NAME}'\ncovers = pytest.mark.covers\n@covers(f'{{EXT}}.pairs')\nclass TestA: ..."),
        ("test_a.py", f"CASES = [pytest.param(x, marks=pytest.mark.covers('{NAME}.' + x)) for x in names()]"),
        ("test_a.cpp", f"// covers: {NAME}.pairs, {NAME}.pairs\nint main() {{}}"),
    ],
)
def test_a_conformance_test_covers_it_even_when_only_the_spec_is_named(project, file, text):
    path = without_covers(project)
    project.write(f"conformance/{file}", text)
    assert project.lint(path) == []


def test_a_marker_in_a_comment_or_a_broken_file_covers_nothing(project):
    without_covers(project)
    project.write("conformance/test_a.py", f"# @pytest.mark.covers('{NAME}.pairs')")
    project.write("conformance/test_b.py", f"@pytest.mark.covers('{NAME}.pairs')\ndef")
    assert [each[1:] for each in project.lint()] == [UNCOVERED]


def test_an_example_of_another_document_covers_it(project):
    path = without_covers(project)
    project.write("tutorial.rst", f".. example:: a\n   :covers: {NAME}.pairs\n\n   pass\n")
    assert project.lint() == project.lint(path) == []


@pytest.mark.parametrize(
    ("covered", "message"),
    [
        (f"{NAME}.gone", f"{NAME} has no requirement `gone`"),
        ("sycl_ext_acme_swop.pairs", f"the project has no spec named `sycl_ext_acme_swop`; did you mean `{NAME}`?"),
        ("pairs", "`pairs` is not of the form <extension>.<requirement>"),
    ],
)
def test_a_marker_with_an_unknown_id(project, covered, message):
    project.spec()
    line = f"pytestmark = pytest.mark.covers('{covered}')"
    project.write("conformance/test_a.py", f"import pytest\n{line}\n")
    assert project.lint() == [(line, "unknown-requirement", message)]


def test_derived_requirements_can_be_covered_and_need_not_be(project):
    marked = ".. requirement:: pairs\n\n   " if project.suffix == "rst" else "[#pairs.requirement]\n"
    project.spec((marked, "*Throws:* Nothing.\n\n*Returns:* "), ("pairs", "group_swap-returns"))
    assert project.lint() == []
