"""The rules, one to a module, found by themselves. A module's name is the rule's id, with `_` for `-`.

A module's first line says what it finds. It defines `check(subject)`, which yields a `Fault` for each, unless the
readers find them all. It may set `SEVERITY`, and `EXTENSIONS_ONLY` to stay quiet on other kinds of document.
"""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from syclspec.layout import public_modules
from syclspec.lint.findings import Fault, Finding, Severity

if TYPE_CHECKING:
    from syclspec.lint.subject import Subject


class Rule(NamedTuple):
    id: str
    summary: str
    severity: Severity
    extensions_only: bool
    check: Callable[[Subject], Iterable[Fault]]

    def finding(self, fault: Fault) -> Finding:
        return Finding(fault.position.path, fault.position.line, self.id, self.severity, fault.message, fault.fix)


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for rule in map(_load, public_modules(__file__))}


def _load(name: str) -> Rule:
    module = import_module(f"{__name__}.{name}")
    return Rule(
        id=name.replace("_", "-"),
        summary=(module.__doc__ or "").partition("\n")[0],
        severity=getattr(module, "SEVERITY", Severity.ERROR),
        extensions_only=getattr(module, "EXTENSIONS_ONLY", False),
        check=getattr(module, "check", lambda _: ()),
    )
