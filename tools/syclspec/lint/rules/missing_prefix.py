"""A member that is added to a core class or enumeration without the extension's prefix."""

from collections.abc import Iterator

from syclspec.lint.core import core, core_owner, prefix_of
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Status

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    if subject.extension.status is Status.ADOPTED:
        return
    prefix, reported = prefix_of(subject.extension.name), set()
    for declaration in subject.declarations:
        owner, name = core_owner(declaration), declaration.name
        if not owner or name in core().members[owner] or (owner, name) in reported:
            continue
        if name.lstrip("~") != owner and not name.startswith((prefix, "operator")):
            reported.add((owner, name))
            yield Fault(
                declaration.position, f"`{name}` is added to the core `{owner}`, so it must begin with `{prefix}`"
            )
