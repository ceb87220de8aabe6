"""Markup that does not mean what it seems to, or means nothing."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Mode


def check(subject: Subject) -> Iterator[Fault]:
    """The readers report the rest."""
    for example in subject.document.examples:
        if example.language_complaint:
            yield Fault(subject.line_with("language", example.position), example.language_complaint)
        try:
            Mode.of(dict(example.code.options))
        except ValueError as error:
            yield Fault(subject.line_with("mode", example.position), str(error))
