"""An extension whose title is not the name of its file."""

import re
from collections.abc import Iterator

from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    top, path = subject.document.sections[0], subject.document.path
    name = path.parent.name if path.stem.lower() in ("index", "readme") else path.stem
    if name not in re.findall(r"[\w-]+", top.title):
        title = f"the title is `{top.title.strip('`')}`" if top.title else "there is no title"
        yield Fault(top.position, f"{title}, but the file is named `{name}`")
