"""Writes findings for a person, a script, a code scanner or GitHub Actions."""

import os
from collections.abc import Sequence
from pathlib import Path

from syclspec.lint.findings import Finding
from syclspec.lint.rules import all_rules

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_IN_COMMAND = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_COMMAND | str.maketrans({":": "%3A", ",": "%2C"})


def as_text(findings: Sequence[Finding]) -> str:
    return "".join(f"{finding}\n" for finding in findings)


def as_json(findings: Sequence[Finding]) -> str:
    records = [
        {
            "path": each.shown_path,
            "line": each.line,
            "rule": each.rule,
            "severity": each.severity,
            "message": each.message,
        }
        for each in findings
    ]
    return _json(records)


def as_github(findings: Sequence[Finding]) -> str:
    return "".join(
        f"::{each.severity} file={_in_checkout(each).translate(_IN_PROPERTY)},line={each.line},"
        f"title={each.rule.translate(_IN_PROPERTY)}::{each.message.translate(_IN_COMMAND)}\n"
        for each in findings
    )


def as_sarif(findings: Sequence[Finding]) -> str:
    from importlib.metadata import version

    rules = [
        {"id": rule.id, "shortDescription": {"text": rule.summary}, "defaultConfiguration": {"level": rule.severity}}
        for rule in all_rules().values()
    ]
    driver = {"name": "syclspec", "version": version("syclspec"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": [_sarif_result(finding) for finding in findings]}
    return _json({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _json(value: object) -> str:
    import json

    return json.dumps(value, indent=2) + "\n"


def _sarif_result(finding: Finding) -> dict[str, object]:
    from urllib.parse import quote

    path = _in_checkout(finding)
    uri = finding.path.as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(all_rules()).index(finding.rule),
        "level": finding.severity,
        # In a SARIF message a single brace begins a placeholder.
        "message": {"text": finding.message.replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}}],
    }


def _in_checkout(finding: Finding) -> str:
    """GitHub matches a path to a change only if it starts from the top of the repository."""
    for folder in finding.path.parents:
        if (folder / ".git").exists():
            return finding.path.relative_to(folder).as_posix()
    return finding.shown_path


WRITERS = {"text": as_text, "json": as_json, "sarif": as_sarif, "github": as_github}
