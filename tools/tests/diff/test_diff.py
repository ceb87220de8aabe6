"""`syclspec diff`, on a real repository."""

import subprocess

import pytest
from lint_samples import FORMATS, NAME, Folder
from syclspec.diff import diff
from syclspec.diff.report import as_markdown, as_text
from syclspec.errors import UsageError

SUPPORTED = ("a proposed", "a supported")
NEW_PARAMETER = ("T value);", "T value, int step);")


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(project):
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "A change")


@pytest.fixture(params=FORMATS)
def project(request, tmp_path):
    """The project is a folder inside its repository."""
    git(tmp_path, "init")
    return Folder(tmp_path / "spécs here", request.param)


def changes(project):
    return [(each.action, each.name, each.tests) for spec in diff("HEAD", [project.root]) for each in spec.changes]


def test_the_text_report(project):
    project.spec()
    project.write("conformance/test_a.py", f"@pytest.mark.covers('{NAME}.pairs')\ndef test_pairs(): ...\n")
    commit(project)
    project.spec(
        NEW_PARAMETER,
        ("exchange", "trade"),
        (" See :ref:`swapping`." if project.suffix == "rst" else " See <<swapping>>.", ""),
    )
    done = project.syclspec("diff", "HEAD")
    example = f"{NAME}.{project.suffix}::once"
    assert done.returncode == 0
    assert [line for line in done.stdout.splitlines() if not line.startswith("    - Neighbours exchange")] == [
        f"{NAME} ({NAME}.{project.suffix})",
        "  reworded requirement pairs",
        "    + Neighbours trade their values.",
        f"    tests: {example}, conformance/test_a.py::test_pairs",
        "  changed declaration sycl::ext::acme::group_swap",
        "    - template <typename T> T group_swap(sub_group g, T value)",
        "    + template <typename T> T group_swap(sub_group g, T value, int step)",
        f"    tests: {example}",
    ]


def test_layout_and_moves_are_no_change(project):
    old = project.spec(SUPPORTED)
    commit(project)
    old.unlink()
    project.spec(SUPPORTED, ("g, T value", "g, /* which */ T  value"), ("exchange ", "exchange\n   "), folder="moved")
    assert as_text(diff("HEAD", [project.root])) == "No requirement or declaration has changed.\n"


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([SUPPORTED], [SUPPORTED, NEW_PARAMETER], 1),
        ([SUPPORTED], [NEW_PARAMETER], 1),
        ([SUPPORTED], [SUPPORTED, NEW_PARAMETER, ("1      ", "2      ")], 0),
        ([SUPPORTED], [SUPPORTED, ("T value", "T x"), ("exchange", "trade")], 0),
        ([], [SUPPORTED, NEW_PARAMETER], 0),
    ],
)
def test_a_supported_api_needs_a_new_macro_value(project, before, after, status):
    project.spec(*before)
    commit(project)
    project.spec(*after)
    done = project.syclspec("diff", "HEAD")
    assert done.returncode == status
    assert ("needs a new value" in done.stdout) == bool(status)


def test_a_new_spec_and_a_removed_one(project):
    old = project.spec(SUPPORTED)
    project.write("conformance/a.cpp", f"// covers: {NAME}.pairs\n")
    commit(project)
    old.unlink()
    project.spec(name="sycl_ext_acme_new")
    new, gone = diff("HEAD", [project.root])
    assert ({each.action for each in new.changes}, new.needs_new_value) == ({"added"}, False)
    assert ({each.action for each in gone.changes}, gone.needs_new_value) == ({"removed"}, True)
    assert gone.changes[0].tests == ("conformance/a.cpp",)
    assert diff("HEAD", [old]) == [gone]


def test_a_change_in_an_included_header(project):
    rst = ".. literalinclude:: code/api.hpp\n   :language: cpp\n"
    project.spec(
        more=project.heading("More")
        + (rst if project.suffix == "rst" else "[source,c++]\n----\ninclude::code/api.hpp[]\n----\n")
    )
    project.write("code/api.hpp", "namespace sycl::ext::acme { void f(); void g(); }\n")
    commit(project)
    project.write("code/api.hpp", "namespace sycl::ext::acme { void f(); }\n")
    assert changes(project) == [("removed", "sycl::ext::acme::g", ())]


def test_a_new_overload_does_not_reword_the_derived_requirements_after_it(project):
    def write(*kinds):
        overloads = "".join(project.cpp(f"void f({kind} a);") + f"\nReturns: Some {kind}.\n\n" for kind in kinds)
        project.write(f"sycl_khr_f.{project.suffix}", project.heading("sycl_khr_f").replace("== ", "= ") + overloads)

    write("int", "long")
    commit(project)
    write("char", "int", "long")
    assert changes(project) == [("added", "f-returns", ()), ("added", "f", ())]


def test_a_documents_text_stays_text_in_markdown(project):
    project.spec()
    commit(project)
    project.spec(("Neighbours exchange", "@all <b> x```y"))
    lines = as_markdown(diff("HEAD", [project.root])).splitlines()
    start = lines.index("- **Reworded** requirement `pairs`")
    assert (lines[start + 1], lines[start + 4]) == ("  ````diff", "  ````")
    assert lines[start + 3].startswith("  + @all <b> x```y")


@pytest.mark.parametrize("revision", ["gone", "--all"])
def test_a_revision_that_does_not_exist(project, revision):
    commit(project)
    with pytest.raises(UsageError, match=f"`{revision}` is not a revision"):
        diff(revision, [project.root])


def test_no_commit_yet_and_a_path_for_a_revision(tmp_path):
    folder = Folder(tmp_path)
    git(tmp_path, "init")
    assert "has no commit yet" in folder.syclspec("diff", "HEAD").stderr
    commit(folder)
    assert "`pyproject.toml` is a path" in folder.syclspec("diff", "pyproject.toml").stderr


def test_outside_a_repository(tmp_path):
    done = Folder(tmp_path).syclspec("diff", "HEAD")
    assert (done.returncode, "not a git repository" in done.stderr) == (2, True)


def test_an_example_in_another_document_is_touched(project):
    project.spec()
    project.write("guide.rst", f"Guide\n=====\n\n.. example:: far\n   :covers: {NAME}.pairs\n\n   pass\n")
    commit(project)
    project.spec(("exchange", "trade"))
    assert changes(project) == [("reworded", "pairs", (f"{NAME}.{project.suffix}::once", "guide.rst::far"))]


def test_a_range_is_not_a_revision(project):
    project.spec()
    commit(project)
    with pytest.raises(UsageError, match="is a range; name one revision"):
        diff("HEAD..HEAD", [project.root])
