"""What the site remembers of a document between builds, and the anchors on its page."""

import re
from dataclasses import dataclass

from syclspec.model import Document
from syclspec.results import Names


@dataclass(frozen=True, slots=True)
class Target:
    docname: str
    anchor: str = ""


@dataclass(frozen=True, slots=True)
class Symbol:
    """A C++ name that a synopsis declares. Overloads are one symbol."""

    name: str
    kind: str
    is_member: bool

    @property
    def anchor(self) -> str:
        return "cpp-" + re.sub(r"[^\w.]", lambda sign: f"-{ord(sign[0]):x}", self.name.replace("::", "."))


@dataclass(frozen=True, slots=True)
class Page:
    """`document` has its header, requirements and examples, and none of its text."""

    docname: str
    document: Document
    summary: str
    # The other pages whose sources this one includes, as a book does its chapters.
    parts: tuple[str, ...]
    macro_values: tuple[int, ...]
    # What the extension's prototype is held against.
    declared: Names
    symbols: tuple[Symbol, ...]
    # Every name in the page's code that could be a link, now or once another page declares it.
    mentions: frozenset[str]
    refused: bool

    @property
    def target(self) -> Target:
        return Target(self.docname)

    def requirement(self, name: str) -> Target:
        return Target(self.docname, requirement_anchor(self.document, name))

    def example(self, name: str) -> Target:
        return Target(self.docname, example_anchor(self.document, name))


def requirement_anchor(document: Document, name: str) -> str:
    """This is also the requirement's full id."""
    return f"{document.name}.{name}"


def example_anchor(document: Document, name: str) -> str:
    return f"{document.name}.example.{name}"
