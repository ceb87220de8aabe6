"""Exit statuses, what is recorded where, and plain pytest."""

import pytest
from runner_project import NAME, SPEC, example, spec
from syclspec.errors import UsageError
from syclspec.runner.expectations import load_expectations

TEST = "conformance/test_demo.py"


@pytest.fixture
def small(project):
    project.write(SPEC, spec(example("first", "x = 1", covers="works"), example("second", "y = 2")))
    project.write(TEST, "def test_kept(q): pass\ndef test_renamed(): pass\n")
    return project


def test_only_what_changed_runs_again_and_nothing_else_is_lost(small):
    assert small.syclspec("run").returncode == 0
    before = small.results()
    small.edit(SPEC, "y = 2", "y = 3")
    small.edit(SPEC, "It must work.", "It must\n   work.")
    small.edit(TEST, "test_renamed", "test_new")
    assert "3 passed, 1 deselected" in small.syclspec("run", "--stale").stdout
    after = small.results()
    assert sorted(after) == ["first", "second", "test_kept", "test_new"]
    assert after["first"] == before["first"]
    assert after["second"]["hash"] != before["second"]["hash"]
    assert "1 passed" in small.syclspec("run", "-k", "test_new").stdout
    assert small.results().keys() == after.keys()
    assert small.syclspec("run", "--stale").returncode == 0
    assert not (small.root / "conformance/results").exists()


def test_record_writes_the_committed_results_of_the_named_file(small):
    small.write("spec/other.rst", spec(example("other", "assert False"), name="sycl_ext_acme_other"))
    assert small.syclspec("run", SPEC, "--record").returncode == 0
    assert small.outcomes(folder="conformance/results") == {"first": "passed", "second": "passed"}
    assert not (small.root / "build/results").exists()


def test_a_damaged_results_file_stops_the_run_and_is_untouched(small):
    small.write("build/results/old.json", '{"format": 1,\n<<<<<<< HEAD')
    done = small.syclspec("run")
    assert done.returncode == 2
    assert "old.json:2: damaged" in done.stderr
    assert [path.read_text() for path in (small.root / "build/results").iterdir()] == ['{"format": 1,\n<<<<<<< HEAD']


@pytest.mark.parametrize("device", ["cuda:99", "refrence", "refrence:all", "cxx:absent"])
def test_an_absent_device_gives_status_2(small, device):
    done = small.syclspec("run", "--device", device)
    assert done.returncode == 2
    assert f"device {device} is not available" in done.stderr
    assert ("python, cxx; did you mean `reference`?" in done.stderr) == device.startswith("refrence")


def test_a_run_in_which_nothing_passed_is_not_clean(project):
    project.write(SPEC, spec(example("lacking", "x = 1", requires="accelerator")))
    done = project.syclspec("run")
    assert done.returncode == 1
    assert "Nothing passed" in done.stdout


def test_with_nothing_to_run_only_check_is_content(project):
    project.write("notes.rst", "Notes\n=====\n\nNothing here runs.\n")
    assert project.syclspec("run").returncode == 2
    done = project.syclspec("check")
    assert done.returncode == 0
    assert "nothing to run" in done.stdout
    assert (project.root / "build/site/notes.html").exists()


def test_check_builds_the_site_of_a_failing_spec(project):
    project.write(SPEC, spec(example("wrong", "assert 1 == 2", covers="works")))
    assert project.syclspec("check", SPEC).returncode == 1
    assert "failed" in next((project.root / "build/site").rglob(f"{NAME}.html")).read_text()


def test_devices_names_the_cure_for_what_is_missing(project):
    lines = project.syclspec("devices", PATH="").stdout.splitlines()
    assert lines[0].split()[:2] == ["reference", "available"]
    assert "conda-forge" in next(line for line in lines if line.startswith("cxx "))


def test_help_loads_nothing_heavy(project):
    imported = project.syclspec("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "argparse" in imported
    assert not [name for name in ("sphinx", "llvmlite", "pytest", "numpy") if name in imported]


@pytest.mark.parametrize("arguments", [(SPEC, "conformance", "--device", "reference"), ()])
def test_plain_pytest(small, arguments):
    assert "4 passed" in small.run("pytest", *arguments).stdout
    assert set(small.outcomes().values()) == {"passed"}


def test_another_project_is_left_alone(project):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--device')")
    project.write("README.rst", example("unrelated", "assert False"))
    project.write(
        "conformance/test_theirs.py",
        """
        import sys
        def test_theirs(request):
            assert request.config.getoption("device") == "gpu"
            assert {name for name in sys.modules if name.startswith("sycl")} == {
                "syclspec", "syclspec.layout", "syclspec.runner", "syclspec.runner.plugin"
            }
        """,
    )
    assert "1 passed" in project.run("pytest", "--device", "gpu").stdout
    assert not (project.root / "build").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[failure]]\nid = 'a'\ndevice = 'b'", r"failure\[1\].reason is missing"),
        ("[[failure]]\nid = 'a'\ndevcie = 'b'", "devcie is not a setting"),
        ("[failure]\nid = 'a'", r"begin each with \[\[failure\]\]"),
        ("[[failure]]\nid = a", "line 2"),
    ],
)
def test_bad_expectations_are_explained(project, text, message):
    project.write("conformance/expectations.toml", text)
    with pytest.raises(UsageError, match=message):
        load_expectations(project.root)


def test_files_that_cannot_be_collected_fail_alone(small):
    small.write("conformance/test_exits.py", "raise SystemExit(0)")
    small.write("conformance/test_hangs.py", "while True: pass")
    small.write("spec/twice.rst", spec(example("same", "x = 1"), example("same", "x = 2"), name="sycl_ext_acme_twice"))
    (small.root / "spec/latin.rst").write_bytes(b"Caf\xe9\n====\n")
    done = small.syclspec("run", "--timeout", "2")
    assert done.returncode == 1
    assert "4 passed, 4 errors" in done.stdout
    assert "spec/latin.rst:1: cannot read" in done.stdout


def test_an_included_example_runs_once_as_its_own_specs(project):
    project.write(f"{NAME}.py", "import builtins\nbuiltins.prototyped = True")
    project.write(f"{NAME}.rst", spec(".. include:: part.rst\n"))
    project.write("part.rst", example("included", "assert prototyped"))
    project.write("index.rst", f".. include:: {NAME}.rst\n")
    assert project.syclspec("run").returncode == 0
    assert list(project.recorded()["results"]) == [f"{NAME}.rst::included"]


@pytest.mark.parametrize(
    ("arguments", "ran"),
    [
        ([f"{SPEC}::second"], {"second"}),
        ([f"{SPEC}::first", f"{TEST}::test_kept", "-j", "2"], {"first", "test_kept"}),
        ([f"{SPEC}::first", "conformance"], {"first", "test_kept", "test_renamed"}),
        ([SPEC.replace(".rst", ".py")], {"first", "second"}),
    ],
)
def test_a_case_is_named_by_its_id_and_a_spec_by_its_prototype(small, arguments, ran):
    small.write(SPEC.replace(".rst", ".py"), "")
    assert small.syclspec("run", *arguments).returncode == 0
    assert small.results().keys() == ran


def test_a_misspelt_case_is_an_error(small):
    done = small.syclspec("run", f"{SPEC}::first", f"{SPEC}::secnd")
    assert done.returncode == 2
    assert "has no example or test `secnd`; did you mean `second`?" in done.stderr


@pytest.mark.parametrize("command", ["run", "build"])
def test_git_ignores_a_build_folder_only_if_we_made_it(small, command):
    ignore = small.root / "build/.gitignore"
    small.syclspec(command)
    assert ignore.read_text() == "*\n"
    ignore.unlink()
    small.syclspec(command)
    assert not ignore.exists()
