"""The findings that an author has waived, in a comment or in `pyproject.toml`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from syclspec.errors import suggestion
from syclspec.lint.findings import Finding
from syclspec.lint.rules import all_rules
from syclspec.model import Block, Document, Listing, Paragraph, Position, Table
from syclspec.readers.discovery import matches
from syclspec.settings import Settings, load_settings

_WAIVER = re.compile(r"\s*syclspec: *(?P<verb>[\w-]*)(?P<rules>.*?)(?:--(?P<reason>.*))?")


class Waiver(NamedTuple):
    """A comment that begins `syclspec:`, well formed or not."""

    position: Position
    verb: str
    rules: tuple[str, ...]
    reason: str


def waivers_in(document: Document) -> Iterator[Waiver]:
    for comment in document.comments:
        lines = comment.lines
        starts = [i for i, line in enumerate(lines) if line.text.lstrip().startswith("syclspec:")]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            if match := _WAIVER.fullmatch(lines[start].text):
                reason = " ".join([match["reason"] or "", *(line.text for line in lines[start + 1 : end])])
                rules = tuple(match["rules"].replace(",", " ").split())
                yield Waiver(lines[start].position, match["verb"], rules, reason.strip() if "--" in match[0] else "")


def without_waived(document: Document, findings: list[Finding]) -> list[Finding]:
    """`ignore` reaches from its comment to the end of the next block. `ignore-file` covers the whole file."""
    waivers = list(waivers_in(document)) if findings else []
    if not waivers:
        return findings
    extents, end = _extents(document), max(finding.line for finding in findings)
    waived_files: set[tuple[Path, str]] = set()
    waived_lines: dict[tuple[Path, str], set[int]] = defaultdict(set)
    for waiver in waivers:
        path, line = waiver.position.path, waiver.position.line
        following = bisect_right(extents[path], line, key=lambda extent: extent[0])
        last = extents[path][following][1] if following < len(extents[path]) else end
        for rule in waiver.rules:
            if waiver.verb == "ignore":
                waived_lines[path, rule].update(range(line, last + 1))
            elif waiver.verb == "ignore-file":
                waived_files.add((path, rule))
    return [
        each
        for each in findings
        if waived_files.isdisjoint(((each.path, each.rule), (document.path, each.rule)))
        and each.line not in waived_lines[each.path, each.rule]
    ]


def _extents(document: Document) -> dict[Path, list[tuple[int, int]]]:
    """The first and last line of each heading and block, by file."""
    extents = defaultdict(list)
    for section in document.sections:
        extents[section.position.path].append((section.position.line, section.position.line))
        for index, block in enumerate(section.blocks):
            if positions := _positions(block):
                start = positions[0]
                if isinstance(block, Table):
                    positions += _in_last_cell(section.blocks, index + 1, positions[-1])
                extents[start.path].append(
                    (start.line, max(each.line for each in positions if each.path == start.path))
                )
    for each in extents.values():
        each.sort(key=lambda extent: (extent[0], -extent[1]))
    return extents


def _in_last_cell(blocks: Sequence[Block], start: int, cell: Position) -> Iterator[Position]:
    """The lines of a table's blocks, up to the first one of its last cell."""
    for index in range(start, len(blocks)):
        yield from (positions := _positions(blocks[index]))
        if positions and positions[0] >= cell:
            return


def _positions(block: Block) -> list[Position]:
    match block:
        case Paragraph():
            return [line.position for line in block.lines]
        case Listing():
            return [block.position, *(line.position for line in block.lines)]
        case Table():
            return [block.position, *(cell.position for row in block.rows for cell in row)]


class ProjectWaivers:
    """`ignore` and `per-file-ignores` of `[tool.syclspec.lint]`."""

    def __init__(self, root: Path) -> None:
        settings = load_settings(root).table("lint")
        settings.allow_only(("ignore", "per-file-ignores"))
        per_file = settings.table("per-file-ignores")
        self._root = root
        self._ignored = _rules_under(settings, "ignore")
        self._per_file = {pattern: _rules_under(per_file, pattern) for pattern in per_file.values}

    def waives(self, finding: Finding) -> bool:
        return finding.rule in self._ignored or any(
            finding.rule in rules and matches(finding.path, self._root, pattern)
            for pattern, rules in self._per_file.items()
        )


def _rules_under(settings: Settings, key: str) -> tuple[str, ...]:
    for rule in (rules := settings.strings(key)):
        if rule not in all_rules():
            raise settings.error(key, f"names `{rule}`, which is not a rule{suggestion(rule, all_rules())}")
    return rules
