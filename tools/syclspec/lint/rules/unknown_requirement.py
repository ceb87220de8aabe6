"""An id that is no requirement: in an example's or a conformance test's `covers`, or in a prototype's check."""

from collections.abc import Iterator, Sequence

from syclspec.errors import suggestion
from syclspec.lint.citations import find_citations
from syclspec.lint.findings import Fault
from syclspec.lint.project import Project
from syclspec.lint.subject import Subject
from syclspec.model import Document


def check(subject: Subject) -> Iterator[Fault]:
    document, project = subject.document, subject.project
    if any(problem.rule == "unreadable-file" for problem in document.problems):
        return
    own = {requirement.id for requirement in document.requirements}
    for example in document.examples:
        for covered in example.covers:
            if covered not in own and (complaint := _complaint(project, covered, document)):
                options = subject.line_with("covers", example.position)
                yield Fault(subject.line_with(covered, options), complaint)
    for marker in project.markers.get(document.name, ()):
        if (
            "*" not in marker.id
            and marker.id.partition(".")[2] not in own
            and (complaint := _complaint(project, marker.id))
        ):
            yield Fault(marker.position, complaint)
    for position, cited in find_citations(document.path.with_suffix(".py"), project.root):
        if complaint := _lacks([document], cited.removeprefix(f"{document.name}.")):
            yield Fault(position, complaint)


def without_extension(project: Project) -> Iterator[Fault]:
    """The markers that no document's own check would meet."""
    for name, markers in project.markers.items():
        if "*" not in name and name not in project.names:
            for marker in markers:
                yield Fault(marker.position, _complaint(project, marker.id))


def _complaint(project: Project, covered: str, document: Document | None = None) -> str:
    name, dot, local = covered.partition(".")
    if not dot:
        return _lacks([document], covered) if document else f"`{covered}` is not of the form <extension>.<requirement>"
    if specs := project.named(name):
        return _lacks(specs, local)
    return f"the project has no spec named `{name}`{suggestion(name, project.names)}"


def _lacks(specs: Sequence[Document], local: str) -> str:
    known = {requirement.id for spec in specs for requirement in spec.requirements}
    return "" if local in known else f"{specs[0].name} has no requirement `{local}`{suggestion(local, known)}"
