"""Applies the fixes of findings, and changes no other byte."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.lint.findings import Finding, Fix


def apply_fixes(findings: Iterable[Finding]) -> int:
    """Returns how many were made. A line takes one fix at a time, since the first may move the others."""
    fixes: dict[Path, dict[int, Fix]] = defaultdict(dict)
    for finding in findings:
        if finding.fix:
            fixes[finding.path.resolve()].setdefault(finding.line, finding.fix)
    try:
        return sum(_fix_file(path, by_line) for path, by_line in fixes.items())
    except OSError as error:
        raise UsageError(f"{error.filename}: cannot write the fixes: {error.strerror}") from None


def _fix_file(path: Path, fixes: dict[int, Fix]) -> int:
    lines, made = path.read_bytes().splitlines(keepends=True), 0
    for number, fix in fixes.items():
        line = lines[number - 1].decode() if number <= len(lines) else ""
        if (start := line.find(fix.old, fix.column)) >= 0:
            lines[number - 1] = (line[:start] + fix.new + line[start + len(fix.old) :]).encode()
            made += 1
    if made:
        _replace(path, b"".join(lines))
    return made


def _replace(path: Path, content: bytes) -> None:
    """The file is whole at every moment: the old one, or the new."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
