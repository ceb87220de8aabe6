"""Applies every rule to the documents of one root, on several cores where that pays."""

import re
from functools import partial
from pathlib import Path

from syclspec.cores import map_on_cores
from syclspec.lint.findings import Fault, Finding
from syclspec.lint.project import Project
from syclspec.lint.rules import all_rules, unknown_requirement
from syclspec.lint.subject import Subject
from syclspec.lint.waivers import ProjectWaivers, without_waived
from syclspec.model import Document, Format, Position

# Below this much text a worker costs more to start than it saves.
_BYTES_PER_WORKER = 30_000
_INCLUDES_CHAPTER = re.compile(r"include::[^\n\[:]*doc\[")


def check_project(project: Project, *, whole: bool) -> list[Finding]:
    """`whole` says that the conformance tests are to be checked too, whichever documents they name."""
    waivers = ProjectWaivers(project.root)
    findings = [finding for each in _check_all(project) for finding in each]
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
        section._replace(blocks=tuple(block for block in section.blocks if block.position.path not in chapters))
        for section in book.sections
    )
    return book._replace(sections=tuple(sections))


def _keeping_tables(subject: Subject, finding: Finding) -> Finding:
    """Withdraws a fix that would push the columns of a drawn reST table out of line."""
    if (
        finding.fix
        and subject.document.format is Format.RST
        and subject.in_drawn_table(Position(finding.path, finding.line))
    ):
        return finding._replace(fix=None)
    return finding


def _check_all(project: Project) -> list[list[Finding]]:
    texts = {path: project.text(path) for path in project.unread()}
    paths = sorted(project.checked, key=lambda path: (_effort(texts.get(path, "")), str(path)), reverse=True)
    workers = sum(map(len, texts.values())) // _BYTES_PER_WORKER
    if workers > 1:  # What every document needs is loaded once: the rules, the reader, and perhaps a book.
        all_rules()
        project.document(paths[-1])
    return map_on_cores(partial(_check, project), paths, workers)


def _effort(text: str) -> tuple[bool, int]:
    """Books and long documents go first, so that none is left for one worker at the end."""
    return bool(_INCLUDES_CHAPTER.search(text)), len(text)
