"""Tells a document's synopses from its programs and snippets, and gives each declaration its scope."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from syclspec.cxx.collector import Collector, Declaration, Kind, Namespace
from syclspec.cxx.notation import Source
from syclspec.cxx.parsing import Fault, Parsed, parse
from syclspec.model import Document, Listing, Position, Section

_LANGUAGES = ("c++", "cpp", "cxx", "cc", "sycl")
_MAIN = re.compile(r"^[ \t]*(?:int|auto)\s+main\s*\([^;{]{0,200}\{", re.MULTILINE)
_SYCL_NAMESPACE = re.compile(r"^ *(?:\} *// *)?namespace +sycl\b", re.MULTILINE)
_LOOKS_LIKE_CPP = re.compile(r"[;{] *$|^ *(?:template *<|#include)|^[\w:][\w:<>,&* ]* [&*]*\w+\(.*", re.MULTILINE)
_BEGINS_DECLARATION = re.compile(
    r"[\s.]*(?:(?:template|class|struct|enum|namespace|using +\w+ *=|operator|friend|explicit|inline|static|#define)\b"
    r"|(?:[\w:][\w:<>,&* ]{0,200}[\s&*]+)?[\w:~]+(?:\W{1,3})? *\(\s*(?:\)|[\w:]+[\w:<>, ]{0,200}[\s&*]+\w*\s*[,)=]))"
)
# What only a user's code has: statements, and the keywords of OpenCL C and CUDA.
_STATEMENT = re.compile(
    r"\[[=&]\]|[\w)]\.\w+(?:<.*>)?\(|\bauto +\w+ *=|#include|\busing +namespace|\b(?:if|for|while) *\("
    r"|\)\s*+\{\s*+(?!return\b)[^{};]{1,200};|<<<|__(?:kernel|global|device|local)(?:__)?\b"
)
_EXAMPLE_HEADING = re.compile(r"\bexamples?\b|\busage\b|\bissues\b|\bimplementation notes\b", re.IGNORECASE)
_NAMESPACE_PATH = re.compile(r"sycl(?:::(?:khr|ext::\w+))?(?:::experimental)?(?:::(?:info|property)(?:::\w+)?)?")
_AFTER_TYPE = re.compile(r"(?<!return)(?<=[\w>&*]) +(\w+)")
_QUALIFIED = re.compile(r"`?((?:\w+::)+)\w")


class Purpose(Enum):
    SYNOPSIS = auto()
    PROGRAM = auto()
    SNIPPET = auto()


class Code(NamedTuple):
    """A listing of C++. Only a synopsis declares anything for the extension."""

    listing: Listing
    section: Section
    purpose: Purpose
    parsed: Parsed
    declarations: tuple[Declaration, ...]
    namespaces: tuple[Namespace, ...]

    @property
    def source(self) -> Source:
        return self.parsed.source

    @property
    def fault(self) -> Fault | None:
        return self.parsed.fault and parse(self.listing.text, thorough=True).fault

    def own_names(self) -> set[str]:
        """The names that follow a type, as they do where a snippet declares them."""
        return set(_AFTER_TYPE.findall(self.source.words))

    def position_at(self, offset: int) -> Position:
        return self.listing.lines[min(self.source.row(offset), len(self.listing.lines) - 1)].position


def is_cpp(listing: Listing) -> bool:
    return (listing.language or "").lower() in _LANGUAGES


def is_program(listing: Listing) -> bool:
    """Whether the listing is C++ that defines `main`. One with no language counts if it mentions SYCL."""
    text = listing.text
    return (
        "main" in text and bool(_MAIN.search(text)) and (is_cpp(listing) or (not listing.language and "sycl" in text))
    )


def synopses(document: Document) -> list[Code]:
    return [code for code in listings(document) if code.purpose is Purpose.SYNOPSIS]


def declarations(document: Document) -> list[Declaration]:
    """What the document's synopses declare, in reading order. A declaration that is shown twice is here twice."""
    return [declaration for code in synopses(document) for declaration in code.declarations]


def listings(document: Document) -> list[Code]:
    """Every listing of C++. Outside an extension, only a listing that is marked as a synopsis is taken for one."""
    found = []
    scoped: dict[str, Declaration] = {}
    for section, listing, purpose in _classified(document):
        collected = _collect(listing, purpose is Purpose.SYNOPSIS)
        declared = []
        if purpose is Purpose.SYNOPSIS:
            declared = _with_scopes(collected.declarations, listing, scoped)
            scoped.update((each.name, each) for each in reversed(declared) if each.namespace)
        found.append(Code(listing, section, purpose, collected.parsed, tuple(declared), tuple(collected.namespaces)))
    return found


@lru_cache(maxsize=1024)
def _collect(listing: Listing, is_synopsis: bool) -> Collector:
    """Cached, since a listing is met once as its document is read, and again by whoever asked for the document."""
    parsed = parse(listing.text)
    # Declarations near what the grammar rejects would be lost, and then be reported as missing.
    if is_synopsis and parsed.fault and not (thorough := parse(listing.text, thorough=True)).fault:
        parsed = thorough
    return Collector(parsed, listing.lines).collect()


def _classified(document: Document) -> Iterator[tuple[Section, Listing, Purpose]]:
    examples_level: int | None = None
    for section in document.sections:
        if examples_level is None or section.level <= examples_level:
            examples_level = section.level if section.level and _EXAMPLE_HEADING.search(section.title) else None
        for block in section.blocks:
            if isinstance(block, Listing) and block.lines:
                purpose = _purpose(block, document.extension is not None, examples_level is not None)
                if purpose:
                    yield section, block, purpose


def _purpose(listing: Listing, in_extension: bool, among_examples: bool) -> Purpose | None:
    text = listing.text
    if is_program(listing) or (listing.role == "example" and is_cpp(listing)):
        return Purpose.PROGRAM
    if listing.role == "synopsis" and (is_cpp(listing) or not listing.language):
        return Purpose.SYNOPSIS
    if not is_cpp(listing) and (listing.language or not in_extension or not _LOOKS_LIKE_CPP.search(text)):
        return None
    if not in_extension:
        return Purpose.SNIPPET if "namespace" in text else None
    if among_examples:
        return Purpose.SNIPPET
    if _SYCL_NAMESPACE.search(text):
        return Purpose.SYNOPSIS
    words = parse(text).source.words
    return Purpose.SYNOPSIS if _BEGINS_DECLARATION.match(words) and not _STATEMENT.search(words) else Purpose.SNIPPET


def _with_scopes(found: list[Declaration], listing: Listing, scoped: dict[str, Declaration]) -> list[Declaration]:
    """A declaration shown by itself has the scope in its title, `queue::wait`, or that of its earlier synopsis."""
    titled = _QUALIFIED.match(dict(listing.options).get("title", ""))
    result = []
    for each in found:
        if each.namespace or each.kind is Kind.MACRO or each.path[0] == "sycl":
            result.append(each)
            continue
        earlier = scoped.get(each.path[0])
        scope = earlier.path[:-1] if earlier else ()
        is_member = each.is_member or bool(earlier and earlier.is_member)
        if earlier and earlier.kind is Kind.CLASS and each.kind is Kind.FUNCTION and len(each.path) == 1:
            scope, is_member = earlier.path, True  # A constructor.
        elif titled and not f"::{'::'.join(scope)}::".endswith(f"::{titled[1]}"):
            scope = ("sycl", *titled[1].removeprefix("sycl::").split("::")[:-1])
            is_member = each.is_member or not _NAMESPACE_PATH.fullmatch("::".join(scope))
        result.append(each._replace(path=(*scope, *each.path), is_member=is_member))
    return result
