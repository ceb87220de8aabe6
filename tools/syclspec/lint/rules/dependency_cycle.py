"""An extension that depends on itself, through others or directly."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.readers.header import dependency_mentions

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    name = subject.extension.name
    named_by = subject.project.dependencies(subject.document)
    if name not in named_by:
        return
    cycle = [name]
    while named_by[cycle[0]] != name:
        cycle.insert(0, named_by[cycle[0]])
    mentions = (mention.position for mention in dependency_mentions(subject.document) if mention.text == cycle[0])
    header = subject.line_with(":depends:", subject.extension.position)
    in_header = ":depends:" in subject.written(header) and cycle[0] in subject.written(header)
    position = header if in_header else next(mentions, header)
    yield Fault(position, f"the dependencies form a cycle: {' -> '.join((name, *cycle))}")
