"""A closing comment that names another namespace than its brace closes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from syclspec.cxx import Namespace
from syclspec.lint.findings import Fault, Fix, Severity
from syclspec.lint.subject import Subject
from syclspec.model import Position

SEVERITY = Severity.WARNING
_COMMENT = re.compile(
    r"\};?\s*(?://|/\*)\s*(?:(?:end (?:of )?)?(?:inline )?namespace +(?:::)?|(?=\w+::[\w:]+ *$))(\w+(?:::\w+)*)"
)


def check(subject: Subject) -> Iterator[Fault]:
    for code in subject.code:
        if not code.namespaces or code.source.words.count("{") != code.source.words.count("}"):
            continue
        closed: dict[Position, list[Namespace]] = defaultdict(list)
        for namespace in code.namespaces:
            closed[namespace.end].append(namespace)
        for line in code.listing.lines:
            if line.position in closed and (comment := _COMMENT.search(line.text)):
                named, (outermost, *_, innermost) = tuple(comment[1].split("::")), closed[line.position] * 2
                if outermost.written and not any(each.path[-len(named) :] == named for each in closed[line.position]):
                    right = "::".join(innermost.path[len(outermost.outer.path) if outermost.outer else 0 :])
                    fix = Fix(comment[0], comment[0].removesuffix(comment[1]) + right)
                    yield Fault(line.position, f"this brace closes `{right}`, not `{comment[1]}`", fix)
