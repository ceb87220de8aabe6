"""An extension whose status is not the one that its folder is named for."""

from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Status
from syclspec.readers.header import stated_status

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    extension = subject.extension
    folders = (folder.name for folder in subject.document.path.parents if folder.is_relative_to(subject.project.root))
    folder = next((name for name in folders if name in tuple(Status)), None)
    if folder and extension.status and extension.status != folder:
        stated = stated_status(subject.document)
        in_prose = stated and stated.text == extension.status
        position = stated.position if stated and in_prose else subject.line_with(":status:", extension.position)
        yield Fault(position, f"the status is {extension.status}, but the file is in the folder `{folder}`")
