"""A C++ synopsis or program that does not parse."""

from collections.abc import Iterator

from syclspec.cxx import Purpose
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject


def check(subject: Subject) -> Iterator[Fault]:
    for code in subject.code:
        fault = code.parsed.fault
        if not fault or code.purpose is Purpose.SNIPPET or dict(code.listing.options).get("mode") == "must-not-compile":
            continue
        # What begins with an ellipsis is cut from something larger, and need not be whole.
        if not code.source.words.lstrip().startswith("...") or code.namespaces:
            kind = "synopsis" if code.purpose is Purpose.SYNOPSIS else "program"
            yield Fault(code.position_at(fault.offset), f"this {kind} does not parse: {fault.message}")
