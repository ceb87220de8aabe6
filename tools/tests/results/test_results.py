"""Results files, their merging, and the verdicts that follow."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from runner_project import NAME, SPEC, Project, example, spec
from syclspec.errors import UsageError
from syclspec.readers import read_documents
from syclspec.results import (
    COMMITTED,
    LOCAL,
    Device,
    DeviceResults,
    Fingerprints,
    Matrix,
    Outcome,
    Result,
    Verdict,
    load,
    load_project,
    record,
)

CPU, GPU = Device("dpctl", "A CPU", "1.0"), Device("dpctl", "A GPU", "1.0")
TEST, REQUIREMENT = "conformance/test_demo.py", f"{NAME}.works"
FIRST_FORMAT = {
    "format": 1,
    "device": {"name": "cxx", "hardware": "A CPU", "driver": "2"},
    "macros": {"SYCL_EXT_A": 1, "SYCL_EXT_B": None},
    "complete": {"a.rst": "2026-01-01T00:00:00+00:00"},
    "results": {"a.rst::x": {"outcome": "passed", "hash": "0", "recorded": "2026-01-01T00:00:00+00:00", "line": 3}},
}


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


def run_of(device, *results, **more):
    return DeviceResults(device, {result.id: result for result in results}, **more)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write("pyproject.toml", "")
    project.write(SPEC, spec(example("only", "import helper", covers="works")))
    for path in (f"spec/{NAME}.py", "spec/helper.py", "spec/unused.py", TEST, "conformance/conftest.py"):
        project.write(path, f"x = 1  # {path}\n")
    return project


def of_example(project, outcome, when):
    [document] = read_documents([project.root])
    return Result(
        f"{SPEC}::only",
        outcome,
        Fingerprints(project.root).example(document, document.examples[0]),
        day(when),
        "1.0",
        1,
    )


def of_test(project, name, outcome, when):
    fingerprint = Fingerprints(project.root).test(TEST, (SPEC,))
    return Result(
        f"{TEST}::{name}", outcome, fingerprint, day(when), "1.0", 1, "", False, True, (REQUIREMENT,), (SPEC,)
    )


def matrix(project):
    return Matrix(project.root, read_documents([project.root]))


def verdicts(project):
    return [check.verdict for check in matrix(project).checks(REQUIREMENT, CPU)]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (SPEC, "It must work.", "It must\n   really work.", ["passed", "passed"]),
        (SPEC, "\n", "\r\n", ["passed", "passed"]),
        (SPEC, "import helper", "import helper, os", ["stale", "passed"]),
        (SPEC, ":covers: works", ":covers: works\n   :output: 1", ["stale", "passed"]),
        (f"spec/{NAME}.py", "1", "2", ["stale", "stale"]),
        ("spec/helper.py", "1", "2", ["stale", "passed"]),
        ("spec/unused.py", "1", "2", ["passed", "passed"]),
        (TEST, "1", "2", ["passed", "stale"]),
        ("conformance/conftest.py", "1", "2", ["passed", "stale"]),
    ],
)
def test_which_edits_make_a_result_stale(project, path, old, new, expected):
    record(
        run_of(CPU, of_example(project, Outcome.PASSED, 1), of_test(project, "a", Outcome.PASSED, 1)),
        project.root / LOCAL,
    )
    project.edit(path, old, new)
    assert verdicts(project) == expected


def test_machines_merge_by_device_and_the_newer_result_wins(project):
    record(run_of(CPU, of_example(project, Outcome.PASSED, 2)), project.root / COMMITTED)
    record(run_of(CPU, of_example(project, Outcome.FAILED, 1)), project.root / LOCAL / "first-machine")
    record(run_of(GPU, of_example(project, Outcome.FAILED, 3)), project.root / LOCAL / "second-machine")
    merged = matrix(project)
    assert {device: Verdict.of(merged.checks(REQUIREMENT, device)) for device in merged.devices} == {
        CPU: "passed",
        GPU: "failed",
    }


def test_a_current_result_beats_a_newer_stale_one(project):
    record(run_of(CPU, of_example(project, Outcome.PASSED, 1)), project.root / COMMITTED)
    newer = replace(of_example(project, Outcome.FAILED, 2), hash="of another branch")
    record(run_of(CPU, newer, complete={SPEC: day(2)}), project.root / LOCAL)
    assert verdicts(project) == ["passed"]


def test_a_removed_test_is_forgotten_once_its_file_has_run_in_full(project):
    record(run_of(CPU, of_test(project, "removed", Outcome.FAILED, 1)), project.root / COMMITTED)
    project.edit(TEST, "1", "2")
    assert Verdict.of(matrix(project).checks(REQUIREMENT, CPU)) is Verdict.STALE
    record(run_of(CPU, of_test(project, "new", Outcome.PASSED, 2), complete={TEST: day(2)}), project.root / LOCAL)
    assert Verdict.of(matrix(project).checks(REQUIREMENT, CPU)) is Verdict.PASSED


def test_a_kept_result_still_names_the_driver_that_it_ran_on(project):
    record(run_of(CPU, of_test(project, "old", Outcome.PASSED, 1)), project.root / LOCAL)
    newer = replace(of_test(project, "new", Outcome.PASSED, 2), driver="2.0")
    record(run_of(replace(CPU, driver="2.0"), newer), project.root / LOCAL)
    [run] = load_project(project.root)
    assert [result.driver for result in run.results.values()] == ["2.0", "1.0"]


def test_devices_whose_names_give_one_file_name_keep_their_own_results(project):
    for name in ("cxx:a.b", "cxx:a-b"):
        record(run_of(Device(name, "", "")), project.root / LOCAL)
    assert {run.device.name for run in load_project(project.root)} == {"cxx:a.b", "cxx:a-b"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_first_format_opens(tmp_path, encoding):
    (tmp_path / "r.json").write_text(json.dumps(FIRST_FORMAT), encoding=encoding)
    run = load(tmp_path / "r.json")
    assert run.results == {"a.rst::x": Result("a.rst::x", Outcome.PASSED, "0", day(1), "2", 3)}
    assert run.macros == FIRST_FORMAT["macros"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "r.json:1: damaged"),
        ("[]", '"format" is missing'),
        (json.dumps(FIRST_FORMAT)[:-9], "r.json:1: damaged"),
        (json.dumps(FIRST_FORMAT).replace("passed", "fine"), "a.rst::x: 'fine' is not"),
        (json.dumps(FIRST_FORMAT).replace("+00:00", ""), "no time zone"),
        ('{"format": 0}', "there is no format 0"),
        ('{"format": 2}', "newer than this syclspec"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        load(tmp_path / "r.json")
