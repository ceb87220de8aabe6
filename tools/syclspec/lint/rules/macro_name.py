"""A feature-test macro that is not the extension's name in capitals."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.readers.header import macro_mentions

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    expected = subject.extension.name.upper()
    # Where the title and the file's name differ, that is the fault, and the macro may follow either.
    accepted = (expected, subject.document.path.stem.upper(), subject.document.sections[0].title.strip("` ").upper())
    mentions = list(macro_mentions(subject.document))
    if mentions and not any(mention.text in accepted for mention in mentions):
        yield Fault(mentions[0].position, f"the macro is `{mentions[0].text}`; it should be `{expected}`")
