"""A build replaces and removes no file that syclspec did not write."""

import json
import shutil

import pytest
from sample_site import Project
from syclspec.errors import UsageError
from syclspec.site.builder import Builder

PAGE = "Title\n=====\n\n.. image:: a.svg\n\n:download:`a.svg`\n"
MINE = "<p>Mine<script>kept()</script>"
CONF = """\
html_theme = "syclspec"
templates_path, html_static_path, html_extra_path = ["templates"], ["static"], ["extra"]
html_additional_pages, html_logo = {"moved": "moved.html"}, "a.svg"
html_split_index, html_use_opensearch = True, "https://example.org"
"""


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write("page.rst", PAGE)
    project.write("a.svg", "<svg/>")
    return project


@pytest.fixture
def configured(project):
    project.write("conf.py", CONF)
    for name in ("templates/moved.html", "static/own.css", "static/made.js.jinja", "extra/CNAME", "extra/deep/a.html"):
        project.write(name, "text")
    return project


def put(project, name, text=MINE):
    return project.write(project.out / name, text)


def files(project):
    found = (path.relative_to(project.out).as_posix() for path in project.out.rglob("*") if path.is_file())
    return {name for name in found if not name.startswith((".doctrees", ".syclspec-"))}


def assert_refused(project, name):
    for _ in range(2):
        with pytest.raises(UsageError, match=f"would replace {name}, which syclspec did not write"):
            project.build()
    assert (project.out / name).read_text() == MINE


def forget(project):
    (project.out / ".syclspec-files").unlink()


@pytest.mark.parametrize("name", ["index.html", "page.html", "requirements.json", "_static/basic.css", ".buildinfo"])
def test_a_refusal_leaves_the_folder_as_it_was(project, name):
    put(project, name)
    assert_refused(project, name)
    assert [path for path in project.out.rglob("*") if path.is_file()] == [project.out / name]


@pytest.mark.parametrize("name", ["_images/a.svg", "genindex.html"])
def test_a_name_that_is_known_late_is_refused_too(project, name):
    mine = put(project, name)
    assert_refused(project, name)
    mine.unlink()
    assert project.build().unreadable == 0


def test_every_file_of_a_site_is_claimed(configured):
    configured.build()
    lines = (configured.out / ".syclspec-files").read_text().splitlines()
    assert {json.loads(line)[0] for line in lines} == files(configured)
    assert {"moved.html", "deep/a.html", "_sources/page.rst.txt", "_static/made.js"} <= files(configured)


def test_other_files_are_left_alone(project):
    names = [".git/HEAD", "CNAME", "notes.html", "_static/mine.css", "_images/torn.svg", "_downloads/mine.html"]
    mine = [put(project, name) for name in names]
    project.build()
    forget(project)
    project.build()
    assert {path.read_text() for path in mine} == {MINE}


@pytest.mark.parametrize("has_record", [True, False])
def test_a_new_document_does_not_take_the_place_of_a_file(project, has_record):
    put(project, "notes.html")
    project.build()
    if not has_record:
        forget(project)
    project.write("notes.rst", PAGE)
    assert_refused(project, "notes.html")


def test_a_page_that_was_replaced_is_neither_written_nor_removed(project):
    project.write("other.rst", PAGE)
    project.build()
    mine = put(project, "other.html")
    (project.root / "other.rst").unlink()
    project.build()
    assert mine.read_text() == MINE
    put(project, "index.html")
    assert_refused(project, "index.html")


def test_a_link_is_not_written_through(project):
    project.out.mkdir(parents=True)
    (project.out / "index.html").symlink_to(project.write("mine.txt", MINE))
    assert_refused(project, "index.html")


def test_the_cache_of_another_sphinx_project_is_kept(project):
    mine = put(project, ".doctrees/page.doctree")
    with pytest.raises(UsageError, match="did not write this cache"):
        project.build()
    assert mine.read_text() == MINE


def test_an_extra_file_may_be_there_already_if_it_is_equal(configured):
    put(configured, "CNAME", "text")
    configured.build()
    put(configured, "CNAME")
    assert_refused(configured, "CNAME")


@pytest.mark.parametrize("lost", ["nothing", "the record", "hidden files"])
def test_a_site_is_rebuilt_after_an_edit_to_everything(configured, lost):
    if lost != "hidden files":
        configured.write("templates/page.html", "{{ body }}")
    configured.build()
    if lost != "nothing":
        forget(configured)
    if lost == "hidden files":
        shutil.rmtree(configured.out / ".doctrees")
        (configured.out / ".syclspec-views").unlink()
    configured.build()
    put(configured, "_static/basic.css", "minified")
    for name in ("templates/moved.html", "static/own.css", "extra/CNAME"):
        configured.write(name, "changed")
    configured.write("a.svg", "<svg><g/></svg>")
    configured.edit("page.rst", "Title", "Other")
    configured.build()
    assert "Other" in configured.page("page").h1.text
    assert (configured.out / "CNAME").read_text() == "changed"


def test_an_interrupted_build_is_taken_up_again(configured, monkeypatch):
    def interrupt(builder):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Builder, "handle_finish", interrupt)
        with pytest.raises(KeyboardInterrupt):
            configured.build()
    assert configured.build().unreadable == 0


def test_check_stops_with_the_reason(project):
    put(project, "index.html")
    done = project.syclspec("check")
    assert (done.returncode, "would replace index.html" in done.stderr) == (2, True)
