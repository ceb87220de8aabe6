"""A heading that names another function than its synopsis declares."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from syclspec.cxx import Code, Kind
from syclspec.lint.core import core
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Position

EXTENSIONS_ONLY = True
_NAME = re.compile(
    r"(?:(?:The |New )?(?:(?:[Mm]ember )?[Ff]unction )?`)?"
    r"(?:\w+::)*([a-z]\w*)(?:<.*>)?(?:\(.*\))?"
    r"(?:`(?: member)?(?: function)?)?"
)


def check(subject: Subject) -> Iterator[Fault]:
    by_section: dict[Position, list[Code]] = defaultdict(list)
    for code in subject.code:
        if code.declarations:
            by_section[code.section.position].append(code)
            if name := _name_in(dict(code.listing.options).get("title", "")):
                yield from _compare(subject, name, _title_line(subject, code), [code])
    for position, synopses in by_section.items():
        if synopses[0].section.level and (name := _name_in(synopses[0].section.title)):
            yield from _compare(subject, name, position, synopses)


def _name_in(heading: str) -> str | None:
    match = _NAME.fullmatch(heading.strip())
    return match[1] if match and not match[1].startswith("operator") else None


def _title_line(subject: Subject, code: Code) -> Position:
    start = code.listing.position
    above = (Position(start.path, line) for line in range(start.line - 1, max(start.line - 6, 0), -1))
    return next((position for position in above if subject.written(position).startswith(".")), start)


def _compare(subject: Subject, name: str, position: Position, synopses: Sequence[Code]) -> Iterator[Fault]:
    declared = [declaration for code in synopses for declaration in code.declarations]
    # A heading may name the class, the namespace or the family of what follows it.
    if any(name in declaration.path for declaration in declared) or name in core().members:
        return
    if any(each.name in (f"{name}_key", f"{name}_t", f"{name}_v") for each in declared):
        return
    if any(each.kind is Kind.CLASS for each in subject.declared(name)) and declared[0].kind is Kind.FUNCTION:
        return
    if len({each.name for each in declared if not each.is_member}) > 1 and any(name in each.name for each in declared):
        return
    if not any(code.parsed.fault for code in synopses):
        subjects = [each for each in declared if each.path[-1] not in core().members] or declared
        yield Fault(position, f"the heading names `{name}`, but the synopsis declares `{subjects[0].name}`")
