"""A marked requirement that no example and no conformance test covers."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from syclspec.lint.findings import Fault, Severity
from syclspec.lint.subject import Subject

SEVERITY = Severity.WARNING


def check(subject: Subject) -> Iterator[Fault]:
    document, project = subject.document, subject.project
    covered = {name for example in document.examples for name in example.covers}
    waiting = [each for each in document.requirements if not each.derived and each.id not in covered]
    if not waiting:
        return
    covered.update(marker.id for marker in project.markers.get(document.name, ()))
    patterns = [name for name in covered if "*" in name]
    covered.update(project.covering(document.name))
    for requirement in waiting:
        full = f"{document.name}.{requirement.id}"
        if full not in covered and not any(fnmatchcase(full, pattern) for pattern in patterns):
            yield Fault(requirement.position, f"no example or conformance test covers `{requirement.id}`")
