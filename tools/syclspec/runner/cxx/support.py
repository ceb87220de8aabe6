"""Decides whether an implementation has what a case needs, and which prototypes stand in for what it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from syclspec.model import Document, Status
from syclspec.results import Language, prototype_of
from syclspec.runner.cases import Case, unsupported
from syclspec.runner.cxx.implementation import Implementation
from syclspec.runner.project import Project


@dataclass(frozen=True, slots=True)
class _Lack:
    reason: str
    prototype: Path | None = None


def needed_prototypes(case: Case, implementation: Implementation, project: Project) -> tuple[Path, ...]:
    """Ends the case as unsupported where the implementation lacks something that has no prototype."""
    lacks = [
        *(lack for name in case.requires for lack in _of_name(name, case, implementation, project)),
        *(lack for spec in case.specs for lack in _of_spec(spec, implementation)),
    ]
    if reasons := dict.fromkeys(lack.reason for lack in lacks if lack.prototype is None):
        unsupported("; ".join(reasons))
    return tuple(dict.fromkeys(lack.prototype for lack in lacks if lack.prototype))


def _of_spec(spec: Document, implementation: Implementation) -> Iterator[_Lack]:
    extension, header = spec.extension, prototype_of(spec.path, Language.CPP)
    if extension is None or extension.status is Status.ADOPTED:
        return
    prototype = header if header.is_file() else None
    if extension.macro and implementation.macro(extension.macro) is None:
        yield _Lack(f"the implementation does not define {extension.macro}", prototype)
    elif extension.aspect and not _has_aspect(extension.aspect, implementation):
        yield _Lack(f"the device lacks {extension.aspect}", prototype)
    elif extension.probe and not (holds := implementation.holds(extension.probe)):
        yield _Lack(
            f"the probe `{extension.probe}` {'does not compile or run' if holds is None else 'is false'}", prototype
        )
    elif prototype and not (extension.macro or extension.aspect or extension.probe):
        yield _Lack("nothing shows that the implementation has this extension", prototype)


def _of_name(name: str, case: Case, implementation: Implementation, project: Project) -> Iterator[_Lack]:
    if name in case.required_extensions:
        if (spec := project.spec(name, case.position.path)) and spec.extension:
            yield from _of_spec(spec, implementation)
        elif implementation.macro(name.upper()) is None:
            _require_known(name, case, implementation)
            yield _Lack(f"the implementation does not define {name.upper()}")
    elif not (has := _has_aspect(name, implementation)):
        if has is None and all(spec.extension is None or spec.extension.aspect != name for spec in case.specs):
            _require_known(name, case, implementation)
        yield _Lack(f"the device lacks {name}")


def _has_aspect(name: str, implementation: Implementation) -> bool | None:
    """None if the implementation has no aspect of that name."""
    name = name.rpartition("::")[2]
    if name in implementation.aspects:
        return implementation.aspects[name]
    return implementation.holds(f"device.has(sycl::aspect::{name})")


def _require_known(name: str, case: Case, implementation: Implementation) -> None:
    from syclref import harness

    if name not in (known := harness.known_aspects() | harness.known_extensions() | set(implementation.aspects)):
        case.fail_unknown(name, known)
