"""An example that uses an extension name that no synopsis declares."""

import re
from collections.abc import Iterator

from syclspec.cxx import Declaration, Kind, Purpose
from syclspec.errors import closest, suggestion
from syclspec.lint.core import core, home_of, prefix_of
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.lint.uses import Use
from syclspec.model import Listing, Paragraph, Table

EXTENSIONS_ONLY = True
_UNQUALIFIED_CALL = re.compile(r"(?<![\w:.>])([a-z]\w{5,}+)(?=[(<])")
_REEXPORT = re.compile(r"\b(?:inline +namespace|using +namespace|namespace +\w+ *=|using +[\w:]+ *;)")


def check(subject: Subject) -> Iterator[Fault]:
    yield from _qualified(subject)
    yield from _near_misses(subject)
    yield from _in_other_namespace(subject)


def _in_other_namespace(subject: Subject) -> Iterator[Fault]:
    """A name of this extension that a C++ example looks for in another of the vendor's namespaces."""
    home = home_of(subject.extension.name)
    uses = [use for use in subject.uses if use.in_example and not use.in_python and use.path[: len(home)] == home]
    synopses = (code for code in subject.code if code.purpose is Purpose.SYNOPSIS)
    if not uses or any(code.parsed.fault or _REEXPORT.search(code.source.words) for code in synopses):
        return
    judged = {each.path[:length] for each in subject.declarations for length in range(len(each.path) + 1)}
    for use in uses:
        # What follows the first declared name is a member, which may be inherited.
        length = next((i for i, part in enumerate(use.path, 1) if subject.declared(part)), 0)
        if (path := use.path[:length]) in judged:
            continue
        judged.add(path)
        own = subject.declared(path[-1])
        if not all(each.path[: len(home)] == home and not (each.is_member or each.is_specialization) for each in own):
            continue
        if not any(_may_be_at(path, other) for _, other in subject.project.declarers(path[-1])):
            message = f"no synopsis declares `{'::'.join(path)}`; did you mean `{own[0].qualified_name}`?"
            yield Fault(use.position, message)


def _may_be_at(path: tuple[str, ...], declaration: Declaration) -> bool:
    """A synopsis may leave out the namespaces around it."""
    return path[-len(declaration.path) :] == declaration.path


def _near_misses(subject: Subject) -> Iterator[Fault]:
    """An unqualified call is taken for the extension's only if it is all but one of its functions."""
    functions = {each.name for each in subject.declarations if each.kind is Kind.FUNCTION and not each.is_member}
    for code in subject.code:
        if functions and code.purpose is not Purpose.SYNOPSIS:
            own = code.own_names()
            for call in _UNQUALIFIED_CALL.finditer(code.source.words):
                name = call[1]
                alike = [each for each in functions if abs(len(each) - len(name)) <= 1 and each[:3] == name[:3]]
                if name in functions or name in core().names or not closest(name, alike, 0.9):
                    continue
                if name not in own and not subject.project.declarers(name):
                    yield Fault(
                        code.position_at(call.start()), f"no synopsis declares `{name}`{suggestion(name, alike)}"
                    )


def _qualified(subject: Subject) -> Iterator[Fault]:
    name = subject.extension.name
    home, prefix = home_of(name), prefix_of(name)
    uses = [use for use in subject.uses if use.in_example and use.names and use.names[-1] not in subject.declared_names]
    # Another vendor's names, and those of an extension whose synopses cannot be read, are beyond judging.
    uses = [use for use in uses if use.path[: len(home)] == home or use.path[0].startswith(prefix)]
    if not uses or not subject.declarations:
        return
    described, mentioned = _words(subject)
    project = subject.project
    is_all_here = all(project.named(dependency) for dependency in project.dependencies(subject.document))
    reported = set()
    for use in uses:
        last = use.names[-1]
        if last in reported or last in (described if use.is_call else mentioned) or _is_declared(subject, use):
            continue
        # The name may be from a dependency outside the project, unless it is all but one of this extension's.
        if is_all_here or closest(last, subject.declared_names, 0.93):
            reported.add(last)
            hint = suggestion(last, subject.declared_names)
            yield Fault(use.position, f"no synopsis declares `{use.spelling}`{hint}")


def _is_declared(subject: Subject, use: Use) -> bool:
    """A member of a declared class may be inherited, and older specs declare their names in tables."""
    project, last = subject.project, use.names[-1]
    if any(subject.declared(name) for name in use.names) or project.declarers(last):
        return True
    if len(use.names) > 1 and use.names[0] not in ("info", "property") and project.declarers(use.names[0]):
        return True
    others = (project.document(path) for path in project.extension_paths if last in project.text(path))
    others = (other for other in others if other.name != subject.document.name)
    return any(last in _words(Subject(other, project))[1] for other in others) or last in project.markdown_words


def _words(subject: Subject) -> tuple[set[str], set[str]]:
    """The names that tables and signatures describe, and those that any text outside the examples mentions."""
    described = [code.source.words for code in subject.code if code.declarations and code.parsed.fault]
    prose = [code.source.words for code in subject.code if code.declarations]
    for block in subject.blocks:
        if isinstance(block, Table):
            described += (row[0].text for row in block.rows if row and len(row[0].text) < 400)
        elif isinstance(block, Listing) and block.role == "signature":
            described.append(block.text)
        elif isinstance(block, Paragraph):
            prose.append(block.text)
            described += re.findall(r"`[^`]*[\w>&*] +[&*]*\w+\([^`]*`", block.text)
    names = set(re.findall(r"\w+", " ".join(described)))
    return names, names | set(re.findall(r"\w+", " ".join(prose)))
