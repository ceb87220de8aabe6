"""`syclspec new`."""

import pytest
from runner_project import NAME, Project
from syclspec.errors import UsageError
from syclspec.lint import lint
from syclspec.model import Format
from syclspec.new import create


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def test_what_it_writes_passes_check_beside_its_like(project):
    assert project.syclspec("new", NAME).returncode == 0
    assert project.syclspec("new", "sycl_ext_acme_2d", "--format", "asciidoc").returncode == 0
    assert project.syclspec("new", "sycl_khr_class").returncode == 0
    done = project.syclspec("check", "--device", "reference:no-fp64", "--device", "python")
    assert done.returncode == 0, done.stdout
    assert "48 passed" in done.stdout
    assert "warning" not in (done.stdout + done.stderr).lower()
    for name in (NAME, "sycl_ext_acme_2d"):
        assert f'id="{name}.rounds-down"' in (project.root / f"build/site/spec/{name}.html").read_text()


@pytest.mark.parametrize(
    "taken",
    [f"spec/{NAME}.rst", f"spec/{NAME}.py", f"conformance/test_{NAME}.py", f"elsewhere/{NAME}.adoc", "conformance"],
)
def test_nothing_is_written_if_anything_is_in_the_way(project, taken, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write(taken, "mine")
    with pytest.raises(UsageError, match=f"^{taken}.* nothing was written"):
        create(NAME, Format.RST, project.root)
    assert files_in(project.root) == [taken]
    assert (project.root / taken).read_text() == "mine"
    assert len(list(project.root.iterdir())) == 1


def test_a_dangling_link_is_in_the_way_too(tmp_path):
    (tmp_path / "spec").mkdir()
    (tmp_path / f"spec/{NAME}.py").symlink_to(tmp_path / "gone")
    with pytest.raises(UsageError, match="exists"):
        create(NAME, Format.RST, tmp_path)
    assert files_in(tmp_path) == [f"spec/{NAME}.py"]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("rotate", "try sycl_ext_acme_rotate$"),
        ("", "try sycl_ext_acme_feature$"),
        ("sycl_ext_rotate", "try sycl_ext_acme_rotate$"),
        ("SYCL_EXT_INTEL_ROTATE", "try sycl_ext_intel_rotate$"),
        ("spec/sycl_ext_intel_rotate.rst", "try sycl_ext_intel_rotate$"),
        ("sycl-khr-rotate.rst", "try sycl_khr_rotate$"),
        ("sycl_ext_acme_a/../b", "is not an extension's name"),
        ("sycl_ext_acme_a\n", "is not an extension's name"),
        ("sycl_ext_3m_rotate", "is not an extension's name"),
        ("sycl_ext_new_rotate", "`new` is a keyword"),
        ("sycl_ext_lambda_rotate", "`lambda` is a keyword"),
        (f"sycl_khr_{'a' * 300}", "at most 200 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_name(tmp_path, name, complaint):
    with pytest.raises(UsageError, match=complaint):
        create(name, Format.RST, tmp_path)
    assert files_in(tmp_path) == []


def test_inside_the_spec_folder_it_keeps_to_the_projects_layout(tmp_path):
    create("sycl_khr_first", Format.RST, tmp_path)
    made = create(NAME, Format.RST, tmp_path / "spec")
    assert made == [tmp_path / path for path in (f"spec/{NAME}.rst", f"spec/{NAME}.py", f"conformance/test_{NAME}.py")]


@pytest.mark.parametrize("markup", Format)
def test_among_other_specs_it_takes_their_folder_and_its_status(tmp_path, markup):
    Project(tmp_path).write("pyproject.toml", "")
    Project(tmp_path).write("experimental/sycl_ext_acme_old.adoc", "Moved.\n")
    spec, *_ = create(NAME, markup, tmp_path / "experimental")
    assert spec.parent.name == "experimental"
    assert lint([spec]) == []
