"""The case that looks in a spec's prototype for each name that its synopses declare."""

from __future__ import annotations

import keyword
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

import pytest

from syclspec.cxx import Declaration, Kind, declarations
from syclspec.model import Document
from syclspec.readers.header import macro_numbers
from syclspec.results import SYNOPSIS, Language, prototype_of
from syclspec.runner.cases import Case, CaseItem
from syclspec.runner.project import Project

# Operators, destructors, and what is reserved or only for exposition.
_UNSPELT = re.compile(r"operator\b|~|_")
# Traits, the types of tags and the keys of properties serve C++'s templates alone.
_TEMPLATE_MACHINERY = re.compile(r"(is|has)_\w+|\w+_(t|v|key|traits)")


def synopsis_case(project: Project, document: Document, device: str) -> Case | None:
    """None where there is nothing to look for, or no prototype to look in."""
    if document.extension is None or not _has_prototype(document) or not any(_spelt(declarations(document))):
        return None
    name = f"{project.relative(document.path)}::{SYNOPSIS}"
    return Case(name, device, document.extension.position, project.fingerprints.synopsis(document), (document,))


def _has_prototype(document: Document) -> bool:
    """A built-in extension stands in only for a spec whose examples use it: another's may declare far more."""
    if prototype_of(document.path, Language.PYTHON).is_file():
        return True
    if all(example.code.language != Language.PYTHON for example in document.examples):
        return False
    from syclref import harness

    return bool(harness.builtin_sources(document.name))


class Synopsis(CaseItem):
    def runtest(self) -> None:
        (document,) = self.case.specs
        prototype = _Prototype(document)
        if complaint := prototype.macro_complaint(document):
            where = self.case.position
            warnings.warn_explicit(complaint, UserWarning, str(where.path), where.line)
        lacking: dict[tuple[str, ...], Declaration] = {}
        for each in _spelt(declarations(document)):
            # To lack a class is to lack its members.
            if not any(each.path[:length] in lacking for length in range(len(each.path))) and prototype.lacks(each):
                lacking.setdefault(each.path, each)
        if lacking:
            complaints = (
                replace(self.case, position=each.position).locate(f"the prototype lacks `{each.qualified_name}`")
                for each in lacking.values()
            )
            pytest.fail("\n".join(complaints), pytrace=False)


def _spelt(declared: Iterable[Declaration]) -> Iterator[Declaration]:
    """Those that a prototype would spell too. Data members are left out, since only an object may have them."""
    for each in declared:
        is_foreign = "detail" in each.path or each.path[0] == "std" or (each.namespace and each.path[0] != "sycl")
        if is_foreign or each.is_specialization or each.kind in (Kind.ALIAS, Kind.CONCEPT, Kind.MACRO):
            continue
        *outer, name = each.path
        if _UNSPELT.match(name) or (each.is_member and (outer[-1:] == [name] or each.kind is Kind.VARIABLE)):
            continue
        if each.kind in (Kind.FUNCTION, Kind.ENUMERATOR) or "info" in outer or not _TEMPLATE_MACHINERY.fullmatch(name):
            yield each


class _Prototype:
    def __init__(self, document: Document) -> None:
        import syclref
        from syclref import harness

        self._runtime, self._plain = syclref, None
        if (path := prototype_of(document.path, Language.PYTHON)).is_file():
            sources = [path]
            if not harness.is_declared(document.name):
                self._plain = sys.modules[path.stem]
        else:
            sources = harness.builtin_sources(document.name)
            import_module(f"syclref.ext.{document.name}")
        self._words = {word for path in sources for word in re.findall(r"\w+", path.read_text("utf-8", "replace"))}

    def macro_complaint(self, document: Document) -> str | None:
        """A prototype that was copied from another, or not kept up, has the wrong name or version."""
        from syclref.extension import Extension

        macro = document.extension.macro if document.extension else None
        if not macro or (self._plain and not any(type(each) is Extension for each in vars(self._plain).values())):
            return None
        value, listed = getattr(self._runtime, macro, None), macro_numbers(document)
        if value is None:
            return f"the prototype does not define {macro}; check the name that it gives to Extension"
        if listed and value not in listed:
            return f"the prototype defines {macro} as {value}, which is not in the spec's table"
        return None

    def lacks(self, declaration: Declaration) -> bool:
        paths = [declaration.path]
        if declaration.kind is Kind.ENUMERATOR:  # Its enumeration may be unscoped.
            paths.append((*declaration.path[:-2], declaration.name))
        return all(self._lacks_at(path, declaration) for path in paths)

    def _lacks_at(self, path: tuple[str, ...], declaration: Declaration) -> bool:
        if path[0] != "sycl":
            # The document does not say where this belongs, so any mention of it will do.
            return _in_python(path[-1]) not in self._words and not _has(self._runtime, path, declaration)
        if _has(self._runtime, path[1:], declaration):
            return False
        # A plain module adds nothing to `sycl`. It holds the names itself, without their namespaces.
        return not (self._plain and any(_has(self._plain, path[start:], declaration) for start in range(len(path))))


def _has(owner: Any, path: Sequence[str], declaration: Declaration) -> bool:
    """True also where there is no telling."""
    from syclref import exception

    for index, name in enumerate(path):
        if not isinstance(owner, ModuleType | type):
            return True  # A function or an object stands for this class, and only its results have the members.
        if name.startswith("_"):
            if declaration.is_member:
                return True
            continue  # An inline namespace, such as `_V1`.
        try:
            found = getattr(owner, _in_python(name))
        except exception:
            return True  # A part of SYCL that the runtime does not have, so that no prototype can add to it.
        except AttributeError:
            return _is_dynamic(owner) or (index < len(path) - 1 and bool(_TEMPLATE_MACHINERY.fullmatch(name)))
        owner = getattr(found, "template", found)
    return True


def _is_dynamic(owner: object) -> bool:
    """Whether a class's objects make up their members when asked."""
    return isinstance(owner, type) and "__getattr__" in vars(owner)


def _in_python(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name
