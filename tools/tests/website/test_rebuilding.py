"""Which pages a second build writes, and how a build fits into a Sphinx project."""

import subprocess
import sys

import pytest
from folders import Workspace
from sample_site import NAME, SPEC, Project, text_of
from syclspec.errors import UsageError
from syclspec.site.build import build

OTHER = "Other\n=====\n\nIt calls ``ext::acme::thrice_of``.\n"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write(f"{NAME}.rst", SPEC)
    project.write("other.rst", OTHER)
    return project


def rebuild(project):
    """Builds, and returns the documents whose pages were written."""

    def times():
        return {name: (project.out / f"{name}.html").stat().st_mtime_ns for name in (NAME, "other")}

    before = times()
    project.build()
    return [name for name, time in times().items() if time != before[name]]


def verdict(project):
    return text_of(project.page().find(id=f"{NAME}.doubles").select_one(".spec-verdict"))


def test_a_page_follows_its_results(project):
    project.build()
    assert verdict(project) == "not-run"
    assert rebuild(project) == []
    project.record("reference")
    assert (rebuild(project), verdict(project)) == ([NAME], "passed")
    project.record("reference")
    assert rebuild(project) == []
    project.write(f"{NAME}.py", "# The prototype has changed.")
    assert (rebuild(project), verdict(project)) == ([NAME], "stale")
    assert "passed" not in text_of(project.page().article)


def test_a_page_follows_the_declarations_of_another(project):
    project.build()
    project.edit(f"{NAME}.rst", "twice_of", "thrice_of")
    assert rebuild(project) == [NAME, "other"]
    assert project.page("other").select_one(".spec-symbol")
    (project.root / f"{NAME}.rst").unlink()
    project.build()
    assert not project.page("other").select_one(".spec-symbol")
    assert not (project.out / f"{NAME}.html").exists()
    assert NAME not in (project.out / "_static" / "syclspec-pages.js").read_text()


def test_a_page_is_read_again_once_its_missing_file_is_there(project):
    project.write("other.rst", f"{OTHER}\n.. include:: part.txt\n")
    project.build()
    assert rebuild(project) == []
    project.write("part.txt", "At last.")
    assert rebuild(project) == ["other"]
    assert "At last." in text_of(project.page("other"))


def test_a_page_does_not_hold_the_list_of_all_the_others(project):
    project.build()
    assert NAME not in str(project.page("other"))


def test_plain_sphinx_in_parallel_warns_again_when_nothing_changed(project):
    project.write("conf.py", 'extensions = ["syclspec.site"]')
    project.edit("other.rst", "It calls", "It *calls")
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-j2", project.root, project.out]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert (first.returncode, second.returncode) == (1, 1)
    assert first.stderr == second.stderr
    assert "other.rst:4: WARNING: Inline emphasis" in second.stderr
    assert project.page().find(id=f"{NAME}.doubles")


def test_a_project_keeps_its_home_page_and_its_settings(project):
    project.write("conf.py", 'html_theme = "syclspec"\nexclude_patterns = ["other.rst"]')
    project.write("index.rst", "Welcome\n=======\n")
    project.build()
    assert text_of(project.page("index").h1).startswith("Welcome")
    assert project.page("extension-index").article.find("a", href=f"{NAME}.html")
    assert not (project.out / "other.html").exists()


def test_a_page_that_cannot_be_written_costs_no_other(project, capsys):
    project.write(
        "conf.py",
        "from docutils import nodes\n"
        "def setup(app):\n"
        "    app.connect('doctree-resolved', lambda app, tree, name: name == 'other' and tree.append(nodes.Element()))",
    )
    assert [project.build().unreadable for _ in range(2)] == [1, 1]
    assert "other.rst: ERROR: cannot write this page" in capsys.readouterr().err
    assert verdict(project) == "not-run"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("conf.py", "raise ValueError('no good')", r"conf\.py:1: .*no good"),
        ("build/results/x.json", "{", r"x\.json:1: damaged"),
        ("build/site", "", "not a directory"),
    ],
)
def test_what_stops_a_build_is_said_plainly(project, name, text, message):
    project.write(name, text)
    with pytest.raises(UsageError, match=message) as caught:
        project.build()
    assert "Traceback" not in str(caught.value)


def test_a_folder_without_documents_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="no documents"):
        build(tmp_path)


def test_the_command_leaves_a_folder_elsewhere_untouched_and_counts_a_bad_file(project, tmp_path_factory):
    project.write("bad.rst", b"\xff")
    here, before = tmp_path_factory.mktemp("here"), set(project.root.rglob("*"))
    done = Workspace(here).syclspec("build", project.root)
    assert (done.returncode, done.stdout) == (1, "site: build/site/index.html (2 documents, 1 unreadable)\n")
    assert set(project.root.rglob("*")) == before


def test_two_versions_of_an_extension_keep_their_own_verdicts(project):
    (project.root / "old").mkdir()
    (project.root / f"{NAME}.rst").rename(project.root / "old" / f"{NAME}.rst")
    project.record("reference", "failed")
    project.write(f"{NAME}.rst", SPEC)
    project.build()
    assert verdict(project) == "not-run"
    assert text_of(project.page().select_one(".spec-witnesses summary")) == "Covered by small"
    assert project.page(f"old/{NAME}").select_one(".spec-requirement .spec-verdict").string == "failed"


def test_a_form_without_results_says_how_to_get_one(project):
    project.build()
    assert "syclspec run --device cxx records one" in text_of(project.page().select(".spec-example .spec-evidence")[1])


def test_a_suffix_in_capitals_is_not_passed_over_in_silence(project, capsys):
    project.write("NOTES.RST", "Notes\n=====\n")
    assert project.build().unreadable == 1
    assert "NOTES.RST:1: ERROR: Sphinx needs the suffix in lower case" in capsys.readouterr().err


def test_the_names_that_a_prototype_lacks_are_shown_until_the_synopsis_changes(project):
    project.write(f"{NAME}.py", "def thrice_of(value): ...")
    project.syclspec("run", "--device", "reference")
    project.build()
    header = text_of(project.page().select_one(".spec-header"))
    assert "Synopsis failed reference" in header
    assert "the prototype lacks `sycl::ext::acme::twice_of`" in header
    assert "Results failed reference" in header
    assert "(synopsis)failed" in text_of(project.page("conformance-matrix").select_one(".spec-matrix"))
    project.edit(f"{NAME}.rst", "T twice_of(T value)", "T thrice_of(T value)")
    project.build()
    assert "Synopsis stale reference" in text_of(project.page().select_one(".spec-header"))


def test_what_html_leaves_out_is_still_there_to_link_to(project):
    hidden = "   .. requirement:: on-paper\n\n      It must fold.\n\n   .. example:: fold\n\n      pass\n"
    project.write(f"{NAME}.rst", f"{SPEC}\n.. only:: latex\n\n{hidden}")
    project.build()
    page, links = project.page(), project.page("conformance-matrix").select(".spec-matrix a[href*='#']")
    assert [len(page.find_all(id=link["href"].partition("#")[2])) for link in links] == [1, 1, 1, 1]
    assert "HTML leaves out" in text_of(page.find(id=f"{NAME}.on-paper"))
    assert "It must fold" not in text_of(page)


def test_a_new_test_is_listed_although_its_name_begins_that_of_one_that_has_run(project):
    marker = f"@pytest.mark.covers('{NAME}.keeps-type')"
    project.write("conformance/test_it.py", f"{marker}\ndef test_int(): ...\n{marker}\ndef test_int8(): ...\n")
    project.record("reference", tests={"conformance/test_it.py::test_int8": (f"{NAME}.keeps-type",)})
    project.build()
    assert text_of(project.page().find(id=f"{NAME}.keeps-type").summary) == "Covered by test_int8, test_int"


def test_a_folder_whose_name_is_not_text(tmp_path):
    project = Project(tmp_path / "caf\udce9")
    project.write(f"{NAME}.rst", SPEC)
    assert project.build().pages == 1
