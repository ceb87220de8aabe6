"""An extension without a feature-test macro, or without a table of its values."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Status
from syclspec.readers.header import macro_mentions, macro_sections, macro_values

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    document = subject.document
    if subject.extension.status is Status.ADOPTED:
        return
    mention = next(macro_mentions(document), None)
    if mention is None:
        section = (macro_sections(document) or document.sections)[0]
        yield Fault(section.position, f"no feature-test macro is specified; it should be `{document.name.upper()}`")
    elif not macro_values(document):
        yield Fault(mention.position, f"no table gives the values of `{mention.text}`")
