"""`syclspec lint` as people and CI run it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from syclspec import cores
from syclspec.lint import engine, lint
from syclspec.lint.rules import all_rules

REPOSITORY = Path(__file__).parents[3]


def test_text_and_json(rst):
    rst.write("a b/c.rst", "Fine.\n\nOf of.\n")
    done = rst.syclspec("lint")
    assert (done.returncode, done.stdout) == (1, "a b/c.rst:3: doubled-word: `Of of` repeats a word\n")
    assert json.loads(rst.syclspec("lint", "--format", "json").stdout) == [
        {
            "path": "a b/c.rst",
            "line": 3,
            "rule": "doubled-word",
            "severity": "warning",
            "message": "`Of of` repeats a word",
        }
    ]


def test_sarif(adoc):
    adoc.write("a b/c.adoc", "In {nowhere}.\n")
    log = json.loads(adoc.syclspec("lint", "--format", "sarif").stdout)
    ((result,), driver) = log["runs"][0]["results"], log["runs"][0]["tool"]["driver"]
    assert log["version"] == "2.1.0"
    assert driver["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "undefined-attribute"
    assert result["level"] == "error"
    assert "{{nowhere}}" in result["message"]["text"]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "a%20b/c.adoc"}, "region": {"startLine": 1}}}
    ]


def test_a_documents_text_cannot_forge_a_line_of_output(rst):
    rst.write("a,\n::error::b.rst", ":doc:`100%\x1b[2J`\n")
    assert rst.syclspec("lint").stdout == "a,\\n::error::b.rst:1: broken-link: there is no file `100%\\x1b[2J.rst`\n"
    annotation = "::error file=a%2C%0A%3A%3Aerror%3A%3Ab.rst,line=1,title=broken-link::there is no file `100%25"
    assert rst.syclspec("lint", "--format", "github").stdout.startswith(annotation)


@pytest.mark.parametrize("arguments", [["gone.rst"], ["pyproject.toml"], ["--root", "gone"], ["."]])
def test_a_job_that_cannot_be_done(rst, arguments):
    done = rst.syclspec("lint", *arguments)
    assert done.returncode == 2
    assert arguments[-1] in done.stderr


def test_fix_changes_nothing_else(project):
    def saved(path):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
        path.chmod(0o640)
        return path

    clean = saved(project.spec(("T>", "T, typename... Ts>"), ("exchange their", "exchange\n   their"))).read_bytes()
    path = project.spec(
        ("T>", "T, typename Ts...>"),
        ("// namespace sycl::ext::acme", "// namespace acme::ext"),
        ("is written against", "is is written against against"),
        ("exchange their", "exchange\n   exchange their"),
    )
    done = saved(path) and project.syclspec("lint", "--fix")
    assert (done.returncode, done.stderr) == (0, "no findings; 5 fixed\n")
    assert path.read_bytes() == clean
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "table",
    [
        "======  ===\nof of   b\n======  ===\n",
        "+-------+\n| of of |\n+-------+\n",
        "=== =====\na   b\n=== =====\nc   of of\n=== =====\n",
    ],
)
def test_fix_leaves_a_drawn_table_in_line(rst, table):
    path = rst.write("a.rst", f"{table}\nIt is is.\n")
    assert rst.syclspec("lint", "--fix").returncode == 1
    assert path.read_text() == f"{table}\nIt is.\n"


def test_asciidoc_loads_nothing_heavy(adoc):
    adoc.spec()
    command = [sys.executable, "-X", "importtime", "-m", "syclspec", "lint"]
    done = subprocess.run(command, cwd=adoc.root, capture_output=True, text=True, check=True)
    assert "tree_sitter" in done.stderr
    assert not re.search(r"\b(sphinx|docutils|llvmlite|numpy|pytest)\b", done.stderr)


def test_workers_find_the_same(project, monkeypatch):
    for number in range(4):
        project.spec(("SYCL 2020", "the the core"), name=f"sycl_ext_acme_swap{number}")
    alone = lint([project.root])
    monkeypatch.setattr(engine, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    assert lint([project.root]) == alone
    assert len(alone) == 4


def test_the_manual_has_an_entry_for_each_rule():
    entries = re.findall(
        r"^([a-z-]+)\n-+\n\n\*(\w+)(, extensions only)?\.\* (.*)$", (REPOSITORY / "docs/rules.rst").read_text(), re.M
    )
    documented = {
        rule: (severity.lower(), bool(only), text.replace("``", "`")) for rule, severity, only, text in entries
    }
    assert documented == {rule.id: (rule.severity, rule.extensions_only, rule.summary) for rule in all_rules().values()}
