"""Finds the faults in specifications. It reads their code and never runs it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from syclspec.lint.engine import check_project
from syclspec.lint.findings import Finding, Severity
from syclspec.lint.project import Project
from syclspec.model import Document
from syclspec.readers.discovery import find_roots
from syclspec.settings import find_root

__all__ = ["Finding", "Severity", "lint", "lint_documents"]


def lint(paths: Iterable[Path], root: Path | None = None) -> list[Finding]:
    """The findings in every document that is named or lies under a named folder, by file and line."""
    paths = list(paths)
    # Naming a folder of a project is asking about its conformance tests too.
    whole = {find_root(path, root) for path in paths if path.is_dir()}
    documents: dict[Path, list[Path]] = defaultdict(list, {each: [] for each in whole})
    for path, its_root in find_roots(paths, root).items():
        documents[its_root].append(path)
    findings: list[Finding] = []
    for its_root, named in documents.items():
        findings += check_project(Project(its_root, named), whole=its_root in whole)
    return _in_order(findings)


def lint_documents(documents: Iterable[Document], root: Path) -> list[Finding]:
    """As `lint`, for documents that are already read."""
    documents = list(documents)
    paths = [document.path for document in documents]
    return _in_order(check_project(Project(root.resolve(), paths, documents), whole=True))


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    distinct = {(each.path.parts, each.line, each.rule, each.message): each for each in reversed([*findings])}
    return [distinct[key] for key in sorted(distinct)]
