"""A new name outside `sycl::ext::<vendor>`, or for a KHR extension outside `sycl::khr`."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from syclspec.cxx import Code, Declaration, Namespace
from syclspec.lint.core import core, core_owner, home_of, prefix_of
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Paragraph, Status
from syclspec.readers.derive import label_of

EXTENSIONS_ONLY = True
_CHANGES_CORE = re.compile(r"\b(?:section|table) +[0-9]|\bmodif|\bchange", re.IGNORECASE)


def check(subject: Subject) -> Iterator[Fault]:
    extension = subject.extension
    if extension.status is Status.ADOPTED:
        return
    home, prefix = home_of(extension.name), prefix_of(extension.name)
    # A class with a prefixed member is someone else's, shown for what the extension adds to it.
    extended = {each.path[:-1] for each in subject.declarations if each.is_member and each.name.startswith(prefix)}
    # Beside a well-placed API, a namespace with no part of the right name may be the user's, in an illustration.
    has_home = any(each.path[: len(home)] == home for each in subject.declarations)
    specified = {
        block.position for block, after in pairwise(subject.blocks) if isinstance(after, Paragraph) and label_of(after)
    }
    for code in subject.code:
        may_illustrate = has_home and code.listing.role != "synopsis" and code.listing.position not in specified
        strays, rightly_opened = [], set[tuple[str, ...]]()
        for each in code.declarations:
            if each.namespace and not each.is_member and not (may_illustrate and _is_users(each, code, home)):
                is_home = each.path[: len(home)] == home or _is_excerpt(each, code, home)
                if not is_home and _is_new(each, prefix, extended):
                    strays.append((each, each.namespace))
                else:
                    rightly_opened.update(each.path[:length] for length in range(len(each.path)))
        reported = set()
        for each, namespace in strays:
            # Where nothing belongs in the namespace, the mistake is in the namespace's own name.
            position = each.position if namespace.path in rightly_opened else _first_wrong(namespace, home).position
            if position not in reported:
                reported.add(position)
                yield Fault(position, f"`{each.qualified_name}` is outside `{'::'.join(home)}`")


def _is_excerpt(declaration: Declaration, code: Code, home: tuple[str, ...]) -> bool:
    """A change to a listing of the core specification begins inside that listing's `namespace sycl`."""
    is_inner_part = ("sycl", *declaration.path)[: len(home)] == home and "sycl" not in declaration.path
    return is_inner_part and bool(_CHANGES_CORE.search(code.section.title))


def _is_users(declaration: Declaration, code: Code, home: tuple[str, ...]) -> bool:
    return set(home).isdisjoint(declaration.path) and declaration.name not in re.findall(r"\w+", code.section.title)


def _is_new(declaration: Declaration, prefix: str, extended: Collection[tuple[str, ...]]) -> bool:
    path, name = declaration.path, declaration.name
    if declaration.is_specialization or core_owner(declaration) or name.startswith("operator"):
        return False
    if path[0] == "std" or "detail" in path or path in extended:
        return False
    in_core = path[0] == "sycl" and path[1:2] not in (("ext",), ("khr",))
    return not (in_core and (name in core().names or name.startswith(prefix)))


def _first_wrong(namespace: Namespace, home: tuple[str, ...]) -> Namespace:
    while namespace.outer and namespace.outer.path != home[: len(namespace.outer.path)]:
        namespace = namespace.outer
    return namespace
