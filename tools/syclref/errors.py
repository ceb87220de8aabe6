"""The three ways in which a SYCL program goes wrong."""

from __future__ import annotations

from enum import IntEnum, StrEnum, auto

from syclref.sites import Site


class errc(IntEnum):
    success = 0
    runtime = auto()
    kernel = auto()
    accessor = auto()
    nd_range = auto()
    event = auto()
    kernel_argument = auto()
    build = auto()
    invalid = auto()
    memory_allocation = auto()
    platform = auto()
    profiling = auto()
    feature_not_supported = auto()
    kernel_not_supported = auto()
    backend_mismatch = auto()


class Fault(StrEnum):
    """The kinds of undefined behaviour. `assertion` alone is raised as an AssertionError."""

    data_race = auto()
    unsynchronized_access = auto()
    divergence = auto()
    non_uniform_argument = auto()
    out_of_bounds = auto()
    uninitialized_read = auto()
    invalid_access = auto()
    arithmetic = auto()
    precondition = auto()
    assertion = auto()


class exception(Exception):
    """An error that SYCL specifies."""

    def __init__(self, code: errc, message: str = "") -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def what(self) -> str:
        return self.message

    def __str__(self) -> str:
        return f"errc.{self.code.name}: {self.message}"


class compile_error(Exception):
    """Code that a C++ compiler would reject, or that is outside the kernel language."""

    def __init__(self, message: str, site: Site | None = None) -> None:
        super().__init__(message, site)
        self.message = message
        self.site = site

    def __str__(self) -> str:
        return f"{self.site}: {self.message}\n{self.site.quote()}".rstrip() if self.site else self.message


class undefined_behavior(Exception):
    """Something that SYCL or C++ leaves undefined."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = Fault(kind).value
        self.message = message

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


class DeviceUnavailable(exception):
    """A device cannot be opened. The message gives the cause and the cure."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(errc.runtime, f"{cause}. {cure}")
        self.args = (cause, cure)
        self.cause = cause
        self.cure = cure


def failed_check(kind: Fault, message: str, site: Site, work_item: str | None = None) -> Exception:
    """What to raise for one failed check, on the host or in the named work-item."""
    who = f", in work-item {work_item}" if work_item else ""
    report = f"{message}{who}\n{site.quote()}"
    return AssertionError(report) if kind is Fault.assertion else undefined_behavior(kind, report)
