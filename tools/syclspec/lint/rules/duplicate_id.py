"""An id that a document gives to two things."""

from collections.abc import Iterable, Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Position


def check(subject: Subject) -> Iterator[Fault]:
    document = subject.document
    # In AsciiDoc these ids are anchors as well, and the forms of one example share theirs.
    examples = {(example.id, example.position) for example in document.examples}
    first_forms = {example.id: example.position for example in reversed(document.examples)}
    anchors = ((anchor.name, anchor.position) for anchor in document.anchors)
    yield from _repeats(each for each in anchors if each not in examples or first_forms[each[0]] == each[1])
    yield from _repeats((requirement.id, requirement.position) for requirement in document.requirements)
    for language in {example.code.language for example in document.examples}:
        yield from _repeats((each.id, each.position) for each in document.examples if each.code.language == language)


def _repeats(definitions: Iterable[tuple[str, Position]]) -> Iterator[Fault]:
    first: dict[str, Position] = {}
    for name, position in definitions:
        earlier = first.setdefault(name, position)
        if earlier is not position:
            where = f"line {earlier.line}" + ("" if earlier.path == position.path else f" of {earlier.path.name}")
            yield Fault(position, f"the id `{name}` is already used on {where}")
