"""A C++ synopsis or program that does not parse."""

from collections.abc import Iterator

from syclspec.cxx import Code, Purpose
from syclspec.lint.findings import Fault
from syclspec.lint.subject import Subject
from syclspec.model import Mode


def check(subject: Subject) -> Iterator[Fault]:
    for code in subject.code:
        if code.purpose is Purpose.SNIPPET or dict(code.listing.options).get("mode") == Mode.MUST_NOT_COMPILE:
            continue
        if (fault := code.fault) and not _is_excerpt(code):
            kind = "synopsis" if code.purpose is Purpose.SYNOPSIS else "program"
            yield Fault(code.position_at(fault.offset), f"this {kind} does not parse: {fault.message}")


def _is_excerpt(code: Code) -> bool:
    """What begins or ends with an ellipsis is cut from something larger, and need not be whole."""
    words = code.source.words.strip()
    is_left_open = words.rpartition("\n")[2].strip() == "..." and words.count("{") > words.count("}")
    return is_left_open or (words.startswith("...") and not code.namespaces)
