"""A new name outside `sycl::ext::<vendor>`, or for a KHR extension outside `sycl::khr`."""

from collections import defaultdict
from collections.abc import Iterator

from syclspec.cxx import Declaration, Kind, Namespace
from syclspec.lint.core import core, core_owner, home_of, prefix_of
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Status

EXTENSIONS_ONLY = True


def check(subject: Subject) -> Iterator[Fault]:
    extension = subject.extension
    if extension.status is Status.ADOPTED:
        return
    home = home_of(extension.name)
    for code in subject.code:
        strays: dict[Namespace, list[Declaration]] = defaultdict(list)
        for each in code.declarations:
            if each.namespace and each.path[: len(home)] != home and _is_new(subject, each):
                strays[each.namespace].append(each)
        for namespace, declarations in strays.items():
            inside = (each for each in code.declarations if each.path[: len(namespace.path)] == namespace.path)
            # Where nothing belongs in the namespace, the mistake is in the namespace's own name.
            if all(each.is_member or each in declarations for each in inside):
                yield Fault(_first_wrong(namespace, home).position, _message(declarations[0], home))
            else:
                yield from (Fault(each.position, _message(each, home)) for each in declarations)


def _is_new(subject: Subject, declaration: Declaration) -> bool:
    name = declaration.name
    if declaration.is_member or declaration.is_specialization or core_owner(declaration) or name.startswith("operator"):
        return False
    if declaration.path[0] == "std" or "detail" in declaration.path:
        return False
    if declaration.kind in (Kind.CLASS, Kind.ENUM) and _only_adds_members(subject, declaration):
        return False
    in_core = declaration.path[0] == "sycl" and declaration.path[1] not in ("ext", "khr")
    return not (in_core and (name in core().names or name.startswith(prefix_of(subject.extension.name))))


def _only_adds_members(subject: Subject, owner: Declaration) -> bool:
    """Such a class is someone else's, shown for what the extension adds to it."""
    prefix = prefix_of(subject.extension.name)
    return any(each.path[:-1] == owner.path and each.name.startswith(prefix) for each in subject.declarations)


def _first_wrong(namespace: Namespace, home: tuple[str, ...]) -> Namespace:
    while namespace.outer and namespace.outer.path != home[: len(namespace.outer.path)]:
        namespace = namespace.outer
    return namespace


def _message(declaration: Declaration, home: tuple[str, ...]) -> str:
    return f"`{declaration.qualified_name}` is outside `{'::'.join(home)}`"
