"""An extension whose status is not the one that its folder is named for."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.readers.header import folder_status, stated_status

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    extension = subject.extension
    folder = folder_status(subject.document.path, subject.project.root)
    if folder and extension.status and extension.status != folder:
        stated = stated_status(subject.document)
        in_prose = stated and stated.text == extension.status
        position = stated.position if stated and in_prose else subject.line_with(":status:", extension.position)
        yield Fault(position, f"the status is {extension.status}, but the file is in the folder `{folder}`")
