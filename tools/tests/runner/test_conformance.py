"""Conformance tests, several devices, and the same results however the run is spread."""

import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from runner_project import NAME, example, spec

DEVICES = ("--device", "reference", "--device", "python")
TESTS = f"""
import os
import pytest
from {NAME} import HOME

pytestmark = pytest.mark.covers("{NAME}.works")

@pytest.mark.parametrize("value", [1, 2])
def test_values(q, syclspec_device, value):
    assert q.get_device() and os.environ["SYCLREF_DEVICE"] == syclspec_device
    assert value == 1

def test_crash():
    os.abort()

def test_prototype():
    assert HOME == "one"

def test_subtests(subtests):
    with subtests.test():
        assert False

def test_skips():
    pytest.skip("not today")

@pytest.mark.requires("accelerator")
def test_lacking(): pass

@pytest.mark.require("fp64")
def test_misspelt_marker(): pass

@pytest.mark.covers("{NAME}.wroks")
def test_misspelt_requirement(): pass

def test_known_fault():
    assert False

def test_mended_fault(): pass
"""
EXPECTATIONS = """
[[failure]]
id = "one/conformance/test_demo.py::test_*_fault"
device = ["reference", "python"]
reason = "Clause 4.2 is not followed."

[[failure]]
id = "one/conformance/test_demo.py::test_values"
device = "cuda"
reason = "Another device."
"""
OUTCOMES = {
    "from-one": "passed",
    "from-two": "passed",
    "test_values[1]": "passed",
    "test_values[2]": "failed",
    "test_crash": "failed",
    "test_prototype": "passed",
    "test_other_prototype": "passed",
    "test_subtests": "failed",
    "test_skips": "not-run",
    "test_lacking": "unsupported",
    "test_misspelt_marker": "failed",
    "test_misspelt_requirement": "failed",
    "test_known_fault": "expected-failure",
    "test_mended_fault": "failed",
}


def fill(project):
    for home in ("one", "two"):
        project.write(f"{home}/{NAME}.py", f"HOME = {home!r}")
        project.write(
            f"{home}/{NAME}.rst", spec(example(f"from-{home}", f"import {NAME}\nassert {NAME}.HOME == {home!r}"))
        )
    project.write("one/conformance/test_demo.py", TESTS)
    project.write(
        "two/conformance/test_demo.py", f"from {NAME} import HOME\ndef test_other_prototype(): assert HOME == 'two'"
    )
    project.write("conformance/expectations.toml", EXPECTATIONS)


@pytest.fixture(scope="module")
def serial(shared_project):
    fill(shared_project)
    shared_project.write("unit/test_unrelated.py", "raise SystemError('this is no conformance test')")
    return shared_project.syclspec("run", *DEVICES, "--junit-xml", "junit.xml")


def stable(results):
    return {
        name: {key: result.get(key) for key in ("outcome", "hash", "line", "covers")}
        for name, result in results.items()
    }


@pytest.mark.parametrize("device", ["reference", "python"])
def test_each_device_has_its_outcomes(shared_project, serial, device):
    assert shared_project.outcomes(device) == OUTCOMES
    assert "SystemError" not in serial.stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("test_misspelt_marker", "did you mean `requires`?"),
        ("test_misspelt_requirement", "did you mean `works`?"),
        ("test_known_fault", "Clause 4.2"),
        ("test_mended_fault", "remove it from conformance/expectations.toml"),
        ("test_lacking", "lacks accelerator"),
    ],
)
def test_messages(shared_project, serial, name, message):
    assert message in shared_project.results()[name]["message"]


def test_junit_xml_has_each_case_once(shared_project, serial):
    cases = ElementTree.parse(shared_project.root / "junit.xml").findall(".//testcase")
    assert len(cases) == 2 * len(OUTCOMES)
    assert next(case for case in cases if case.get("name") == "test_crash[python]").find("failure") is not None


def test_jobs_give_the_same_results(project, shared_project, serial):
    fill(project)
    assert project.syclspec("run", *DEVICES, "-j", "2").returncode == serial.returncode == 1
    for device in ("reference", "python"):
        assert stable(project.results(device)) == stable(shared_project.results(device))


def test_a_remote_worker_gives_the_same_results(project, shared_project, serial):
    fill(project)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serve = (
            "import socket, sys; from execnet.script import socketserver as s;"
            "from execnet.gateway_base import get_execmodel; s.execmodel = get_execmodel('thread');"
            "s.startserver(socket.socket(fileno=int(sys.argv[1])))"
        )
        command = [sys.executable, "-c", serve, str(listener.fileno())]
        with subprocess.Popen(command, cwd=project.root, pass_fds=[listener.fileno()]) as server:
            try:
                worker = f"--tx=socket=127.0.0.1:{listener.getsockname()[1]}//chdir={project.root}"
                options = ("-o", "testpaths=one two", "--device", "reference", "--import-mode=importlib")
                done = project.run("pytest", "-d", worker, *options)
            finally:
                server.kill()
    assert done.returncode == 1, done.stdout + done.stderr
    assert stable(project.results()) == stable(shared_project.results())


def test_a_test_that_pytest_would_pass_over_cannot_claim_a_requirement(project):
    marked = f"import pytest\n@pytest.mark.covers('{NAME}.works')\ndef {{}}(q): pass\n".format
    project.write(f"spec/{NAME}.rst", spec())
    project.write("conformance/misnamed.py", marked("test_in_a_stray_file"))
    project.write("conformance/test_names.py", marked("tset_typo") + marked("aliased") + "test_alias = aliased")
    project.write("conformance/lender.py", marked("test_lent"))
    project.write("conformance/test_borrower.py", "from lender import *")
    done = project.syclspec("run", *DEVICES)
    assert project.outcomes() == {
        "test_in_a_stray_file": "failed",
        "tset_typo": "failed",
        "test_alias": "passed",
        "test_lent": "passed",
    }
    assert "conformance/misnamed.py:2: pytest would pass over this file" in done.stdout
    assert "conformance/test_names.py:2: pytest would pass over `tset_typo`" in done.stdout


def test_a_junit_report_replaces_only_another(project):
    project.write(f"{NAME}.rst", text := spec(example("one", "pass")))
    done = project.syclspec("run", "--junit-xml", f"{NAME}.rst")
    assert (done.returncode, (project.root / f"{NAME}.rst").read_text()) == (2, text)
    assert [project.syclspec("run", "--junit-xml", "report").returncode for _ in range(2)] == [0, 0]
    project.write("pom.xml", text := '<?xml version="1.0" encoding="utf-8"?><project/>')
    done = project.syclspec("run", "--junit-xml", "pom.xml")
    assert (done.returncode, (project.root / "pom.xml").read_text()) == (2, text)
    assert "pom.xml: the JUnit report would replace this file, which syclspec did not write" in done.stderr


def test_a_misspelt_setting_is_not_passed_over(project):
    project.write(f"{NAME}.rst", spec(example("one", "pass")))
    project.write("pyproject.toml", '[tool.syclspec]\ndevice = "python"')
    done = project.syclspec("run")
    assert (done.returncode, "tool.syclspec.device is not a setting" in done.stderr) == (2, True)


def test_a_stale_run_follows_the_expectations(project):
    project.write(f"{NAME}.rst", spec(example("good", "pass"), example("bad", "assert False")))
    entry = f'[[failure]]\nid = "{NAME}.rst"\ndevice = "*"\nreason = "Known."'
    plain, expected = {"good": "passed", "bad": "failed"}, {"good": "failed", "bad": "expected-failure"}
    for text, outcomes in (("", plain), (entry, expected), ("", plain)):
        project.write("conformance/expectations.toml", text)
        project.syclspec("run", "--stale")
        assert project.outcomes() == outcomes
    assert "2 deselected" in project.syclspec("run", "--stale").stdout
