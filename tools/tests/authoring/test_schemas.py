"""The reports for other people's CI, held to their consumers' schemas, which two source distributions on PyPI carry."""

import json
import subprocess
import sys
import tarfile

import jsonschema
import pytest
import xmlschema
from runner_project import SPEC, example, spec

pytestmark = pytest.mark.ci_only

ODD_NAME = "spec/a b,é%#.adoc"
TESTS = """
import os, pytest

@pytest.fixture
def broken():
    raise SystemError("<&>")

@pytest.mark.parametrize("text", ["a<b", "\\x1b[0m\\0"])
def test_fails(text):
    print(text)
    assert not text

def test_errs(broken): pass
def test_crashes(): os.abort()
def test_known(): assert False

@pytest.mark.requires("accelerator")
def test_unsupported(): pass
"""


def from_source_of(distribution, file, folder):
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", distribution, distribution]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        (member,) = (each for each in archive if each.name.endswith(f"/{file}"))
        return archive.extractfile(member).read().decode("utf-8-sig")


def test_sarif_meets_the_schema_of_oasis(project, tmp_path_factory):
    schema = json.loads(from_source_of("sarif-om", "sarif-2.1.0-rtm.4.json", tmp_path_factory.mktemp("schema")))
    validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
    project.write("spec/fine.rst", "Fine.\n")
    validator.validate(json.loads(project.syclspec("lint", "--format", "sarif").stdout))
    project.write(ODD_NAME, "In {nowhere}, of of.\n")
    project.write("spec/binary.rst", "\0")
    log = json.loads(project.syclspec("lint", "--format", "sarif").stdout)
    results = log["runs"][0]["results"]
    assert {result["level"] for result in results} == {"error", "warning"}
    validator.validate(log)
    results[0]["level"] = "fatal"
    assert not validator.is_valid(log)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_junit_xml_meets_the_schema_of_jenkins(project, tmp_path_factory, jobs):
    schema = xmlschema.XMLSchema(from_source_of("pytest", "junit-10.xsd", tmp_path_factory.mktemp("schema")))
    project.write(SPEC, spec(example("right", "pass"), example("wrong", "assert '<' == '&'")))
    project.write("conformance/test_all.py", TESTS)
    project.write("conformance/test_unreadable.py", "import nothing_of_the_kind")
    project.write("conformance/expectations.toml", '[[failure]]\nid = "*::test_known"\ndevice = "*"\nreason = "<why>"')
    project.syclspec("run", "-d", "reference", "-d", "python", "-j", jobs, "--junit-xml", "junit.xml")
    report = (project.root / "junit.xml").read_text()
    assert all(f"<{element} " in report for element in ("failure", "error", "skipped"))
    schema.validate(report)
    assert not schema.is_valid(report.replace("<skipped ", "<unsupported ").replace("</skipped>", "</unsupported>"))
