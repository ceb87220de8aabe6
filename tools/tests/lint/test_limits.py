"""A stranger's change: what is refused, and what makes no difference."""

import pytest
from lint_samples import Folder
from syclspec.lint import lint
from syclspec.readers import read_document
from syclspec.settings import find_root


def include(project, name):
    return f".. include:: {name}\n" if project.suffix == "rst" else f"include::{name}[]\n"


def test_the_root(tmp_path, monkeypatch):
    for name in ("repository/.git", "repository/a", "here/a", "away/a"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    assert find_root(tmp_path / "repository/a/x.rst") == tmp_path / "repository"
    assert find_root(tmp_path / "repository/a/x.rst", tmp_path) == tmp_path
    assert find_root(tmp_path / "here/a/x.rst") == tmp_path / "here"
    assert find_root(tmp_path / "away/a/x.rst", named=tmp_path / "away") == tmp_path / "away"
    assert find_root(tmp_path / "away/a/x.rst") == tmp_path / "away/a"


@pytest.mark.parametrize("name", ["../private.txt", "link.txt"])
def test_an_include_stays_inside_the_root(project, name):
    project.write("../private.txt", "Private private.\n")
    (project.root / "link.txt").symlink_to("../private.txt")
    project.write(f"a.{project.suffix}", include(project, name))
    ((_, rule, message),) = project.lint()
    assert rule == "broken-include"
    assert "outside the root" in message
    assert [finding.rule for finding in lint([project.root], project.root.parent)] == ["doubled-word"]


@pytest.mark.parametrize(
    "text", [".. literalinclude:: ../a.txt", ".. raw:: html\n   :file: ../a.txt", ".. csv-table::\n   :file: ../a.txt"]
)
def test_so_does_every_other_way_to_read_a_file(rst, text):
    rst.write("../a.txt", "text")
    rst.write("a.rst", text)
    assert [rule for _, rule, _ in rst.lint()] == ["broken-include"]


def test_a_cycle_of_includes(project):
    project.write(f"a.{project.suffix}", include(project, f"b.{project.suffix}"))
    project.write(f"b.{project.suffix}", include(project, f"a.{project.suffix}"))
    assert {rule for _, rule, _ in project.lint()} == {"broken-include"}


def test_includes_that_multiply(rst):
    for level in range(30):
        rst.write(f"{level}.txt", include(rst, f"{level + 1}.txt") * 2)
    rst.write("30.txt", "Text.\n")
    rst.write("a.rst", include(rst, "0.txt"))
    assert any("a document may include 2,000 files" in message for _, _, message in rst.lint())


@pytest.mark.parametrize("opener", ["- item", ".. note::"])
def test_nesting(rst, opener):
    def nested(depth):
        rst.write("a.rst", "".join(f"{'  ' * level}{opener}\n\n" for level in range(depth)) + "  " * depth + "Text.\n")
        return [finding[1:] for finding in rst.lint()]

    assert nested(64) == []
    assert nested(65) == nested(300) == [("limit-exceeded", "blocks are nested more than 64 deep")]


def test_a_bad_file_does_not_stop_the_others(project):
    (project.root / f"big.{project.suffix}").write_bytes(b" " * 20_000_001)
    (project.root / f"latin.{project.suffix}").write_bytes(b"Fine.\ncaf\xe9\n")
    (project.root / f"loop.{project.suffix}").symlink_to(f"loop.{project.suffix}")
    project.write(f"z.{project.suffix}", "Of of.")
    found = [(each.path.stem, each.line, each.rule, each.message.partition(": ")[2]) for each in lint([project.root])]
    assert found[:2] == [
        ("big", 1, "unreadable-file", "it is over the limit of 20 MB"),
        ("latin", 2, "unreadable-file", "it is not UTF-8; save it as UTF-8"),
    ]
    assert [each[::2] for each in found[2:]] == [("loop", "unreadable-file"), ("z", "doubled-word")]


@pytest.mark.parametrize(
    "save",
    [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("\n", " \n")],
)
def test_how_a_file_is_saved_changes_nothing(project: Folder, save):
    path = project.spec()
    clean = read_document(path, project.root)
    path.write_bytes(save(path.read_text()).encode())
    assert read_document(path, project.root) == clean


@pytest.mark.parametrize(
    ("levels", "copies", "rules"), [(5, 2, []), (40, 2, ["limit-exceeded"]), (2000, 1, ["limit-exceeded"])]
)
def test_substitutions_that_expand_too_far(rst, levels, copies, rules):
    definitions = "".join(f".. |s{i}| replace::{f' |S{i + 1}|' * copies}\n" for i in range(levels))
    rst.write("a.rst", f"|s0|\n\n{definitions}.. |s{levels}| replace:: end\n")
    assert [rule for _, rule, _ in rst.lint()] == rules
