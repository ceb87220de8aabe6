"""What `get_info` takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from syclref.api.tracebacks import ill_formed

__tracebackhide__ = True


class Descriptor:
    """A question for one class. A template's arguments follow in brackets: `max_work_item_sizes[2]`."""

    def __init__(self, answer: Callable[..., Any], subject: str = "", name: str = "") -> None:
        self.answer = answer
        self.subject = subject
        self.name = name

    def __set_name__(self, scope: type, name: str) -> None:
        self.subject, self.name = scope.__name__, name

    def __call__(self, *arguments: Any) -> Descriptor:
        return Descriptor(lambda *subjects: self.answer(*subjects, *arguments), self.subject, self.name)

    __getitem__ = __call__

    def __repr__(self) -> str:
        return f"info.{self.subject}.{self.name}"


def ask(descriptor: object, subject: str, *objects: object) -> Any:
    if not isinstance(descriptor, Descriptor) or descriptor.subject != subject:
        raise ill_formed(f"expected a descriptor of info.{subject}, not {descriptor!r}")
    return descriptor.answer(*objects)
