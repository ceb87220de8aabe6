"""Applies every rule to the documents of one root, on several cores where that pays."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from syclspec.lint.findings import Fault, Finding
from syclspec.lint.project import Project
from syclspec.lint.rules import all_rules, unknown_requirement
from syclspec.lint.subject import Subject
from syclspec.lint.waivers import ProjectWaivers, without_waived
from syclspec.model import Document, Format, Position

# Below this much text a worker costs more to start than it saves.
_BYTES_PER_WORKER = 100_000


def check_project(project: Project, *, whole: bool) -> list[Finding]:
    """`whole` says that the conformance tests are to be checked too, whichever documents they name."""
    waivers = ProjectWaivers(project.root)
    findings = [finding for each in _check_all(project, sorted(project.checked)) for finding in each]
    if whole:
        findings += map(all_rules()["unknown-requirement"].finding, unknown_requirement.without_extension(project))
    return [finding for finding in findings if not waivers.waives(finding)]


def _check(project: Project, path: Path) -> list[Finding]:
    document, rules = project.document(path), all_rules()
    subject = Subject(_without_chapters(document, project), project)
    findings = [rules[each.rule].finding(Fault(each.position, each.message)) for each in document.problems]
    for rule in rules.values():
        if document.extension or not rule.extensions_only:
            findings += (_keeping_tables(subject, rule.finding(fault)) for fault in rule.check(subject))
    findings = without_waived(document, findings)
    # A reST file that another includes may use that one's names, so it is judged as a part of it.
    if findings and document.format is Format.RST:
        for host in project.mentioning(path.name):
            if path in host.includes and host.format is Format.RST and host.path not in (path, *document.includes):
                return [finding for finding in _check(project, host.path) if finding.path == path]
    return findings


def _without_chapters(book: Document, project: Project) -> Document:
    """An AsciiDoc chapter that is checked by itself, with its book's attributes, needs no second check."""
    chapters = project.checked.intersection(book.includes) - {book.path}
    if not chapters or book.extension or book.format is Format.RST:
        return book
    sections = (
        replace(section, blocks=tuple(block for block in section.blocks if block.position.path not in chapters))
        for section in book.sections
    )
    return replace(book, sections=tuple(sections))


def _keeping_tables(subject: Subject, finding: Finding) -> Finding:
    """Withdraws a fix that would push the columns of a drawn reST table out of line."""
    if (
        finding.fix
        and subject.document.format is Format.RST
        and subject.in_drawn_table(Position(finding.path, finding.line))
    ):
        return replace(finding, fix=None)
    return finding


def _check_all(project: Project, paths: Sequence[Path]) -> Iterable[list[Finding]]:
    workers = min(_cores(), len(paths), sum(map(len, map(project.text, project.unread(paths)))) // _BYTES_PER_WORKER)
    if workers < 2:
        return (_check(project, path) for path in paths)
    return _in_workers(project, paths, workers)


def _cores() -> int:
    """Workers are forked, since starting Python anew costs as much as a hundred specs. That is safe only here."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and threading.active_count() == 1 else 1


_inherited: list[Project] = []


def _check_inherited(path: Path) -> list[Finding]:
    return _check(_inherited[0], path)


def _in_workers(project: Project, paths: Sequence[Path], workers: int) -> Iterator[list[Finding]]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    all_rules()
    with ProcessPoolExecutor(workers, get_context("fork"), _inherited.append, (project,)) as pool:
        yield from pool.map(_check_inherited, paths, chunksize=max(1, len(paths) // (workers * 8)))
