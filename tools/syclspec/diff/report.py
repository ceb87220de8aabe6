"""Writes a diff for a terminal, or as Markdown for a pull request."""

import re
from collections.abc import Iterator, Sequence

from syclspec.diff import SpecDiff
from syclspec.diff.changes import Change
from syclspec.lint.findings import printable

_UNCHANGED = "No requirement or declaration has changed.\n"


def as_text(diffs: Sequence[SpecDiff]) -> str:
    return "\n".join("".join(f"{printable(line)}\n" for line in _text_lines(each)) for each in diffs) or _UNCHANGED


def as_markdown(diffs: Sequence[SpecDiff]) -> str:
    return "\n".join("".join(f"{printable(line)}\n" for line in _markdown_lines(each)) for each in diffs) or _UNCHANGED


def _text_lines(spec: SpecDiff) -> Iterator[str]:
    yield f"{spec.name} ({spec.path.as_posix()})"
    yield from (f"  {note}" for note in _notes(spec))
    for change in spec.changes:
        yield f"  {change.action} {change.topic} {change.name}"
        yield from (f"    {line}" for line in _versions(change))
        yield f"    tests: {', '.join(change.tests) or 'none'}"
    if spec.needs_new_value:
        yield f"  error: {_complaint(spec)}"


def _markdown_lines(spec: SpecDiff) -> Iterator[str]:
    yield from (f"### {_code(spec.name)}", "", "; ".join((_code(spec.path.as_posix()), *_notes(spec))))
    if spec.needs_new_value:
        yield from ("", f"**Error:** {_complaint(spec)}.")
    for change in spec.changes:
        fence = _fence(" ".join(_versions(change)), 3)
        yield from ("", f"- **{change.action.capitalize()}** {change.topic} {_code(change.name)}")
        yield from (f"  {line}" for line in (f"{fence}diff", *_versions(change), fence))
        yield f"  Tests: {', '.join(map(_code, change.tests)) or 'none'}"


def _notes(spec: SpecDiff) -> Iterator[str]:
    if not spec.before or not spec.after:
        yield "the spec is new" if spec.after else "the spec is removed"
        return
    if spec.before.status != spec.after.status:
        yield f"status: {spec.before.status or 'none'} -> {spec.after.status or 'none'}"
    if spec.before.version != spec.after.version:
        yield f"macro value: {spec.before.version or 'none'} -> {spec.after.version or 'none'}"


def _versions(change: Change) -> list[str]:
    return [f"{sign} {text}" for sign, text in (("-", change.before), ("+", change.after)) if text is not None]


def _complaint(spec: SpecDiff) -> str:
    if not spec.after:
        return "a supported extension is removed; deprecate it first"
    return "the API of a supported extension has changed, so its macro table needs a new value"


def _fence(text: str, least: int) -> str:
    """More backticks than any run in `text`, which so stays text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


WRITERS = {"text": as_text, "markdown": as_markdown}
