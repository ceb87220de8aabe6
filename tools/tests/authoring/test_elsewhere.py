"""syclspec outside its checkout: installed from a wheel or a git URL, as a pre-commit hook, and in a workflow."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from prerequisites import require
from runner_project import NAME, SPEC

pytestmark = pytest.mark.ci_only

CHECKOUT = Path(__file__).parents[3]
WORKFLOW = CHECKOUT / "docs/syclspec.yml"
PACKAGES = ("syclspec", "syclref")


def run(*command, cwd, status=0, **variables):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "PYTEST", "SYCL"))}
    done = subprocess.run(command, cwd=cwd, env=environment | variables, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Test", cwd=folder)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What git would hold if the working tree were committed."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(CHECKOUT / name, copy / name)
    commit_all(copy)
    return copy


def assert_works_once_installed(requirement, markup, folder):
    """The new environment holds nothing but the requirement and what that depends on."""
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    run(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-compile", requirement, cwd=folder)
    (work := folder / "work").mkdir()
    syclspec = folder / "env/bin/syclspec"
    run(syclspec, "new", NAME, "--format", markup, cwd=work)
    assert "16 passed" in run(syclspec, "check", "-d", "reference:sg16", "-d", "python", cwd=work)
    assert f'id="{NAME}.rounds-down"' in (work / f"build/site/spec/{NAME}.html").read_text()


def test_from_a_wheel_that_has_every_file(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == set(run("git", "ls-files", *PACKAGES, cwd=repository / "tools").splitlines())
    assert {f"{package}/py.typed" for package in PACKAGES} <= shipped
    assert_works_once_installed(wheel, "rst", tmp_path)


def test_from_a_git_url(repository, tmp_path):
    assert_works_once_installed(f"git+{repository.as_uri()}", "asciidoc", tmp_path)


def test_the_sample_workflow_is_valid():
    require(shutil.which("actionlint"), "actionlint")
    run("actionlint", WORKFLOW, cwd=CHECKOUT)


def test_the_sample_workflows_commands(project, tmp_path_factory):
    project.syclspec("new", NAME)
    commit_all(project.root)
    project.edit(SPEC, "greater than 0", "above 0")
    commit_all(project.root)
    summary = tmp_path_factory.mktemp("github") / "summary.md"
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    for command in re.findall(r"run: (syclspec .*)", WORKFLOW.read_text()):
        run("bash", "-ec", command, cwd=project.root, PATH=path, GITHUB_STEP_SUMMARY=str(summary))
    assert "positive-step" in summary.read_text().replace("\\", "")
    assert '"results": []' in (project.root / "lint.sarif").read_text()
    assert ElementTree.parse(project.root / "build/junit.xml").find("testsuite").get("failures") == "0"
