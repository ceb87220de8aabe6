"""Finds where a document uses a name that belongs to some extension."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from syclspec import cxx
from syclspec.model import Document, Mode, Paragraph, Position
from syclspec.readers.derive import label_of

_QUALIFIED = re.compile(r"\b\w++(?:::\w++){1,12}")
# A backend is named by the implementation that has it, and not by a synopsis.
_PREFIXED_MEMBER = re.compile(r"(?:\.|->|(?<!backend)::)(?:template +)?((?:ext_[a-z0-9]+|khr)_\w+)")
_ALIAS = re.compile(r"(?:namespace|using) +(\w+) *= *(?:::)?((?:sycl::)?(?:ext|khr)\b[\w:]*) *;")
_NAMES_NAMESPACE = re.compile(r"\bnamespace +(?:\w+ *= *)?(?:::)?\Z|\busing +\w+ *= *\Z")
_NOT_NORMATIVE = re.compile(r"(?:open |resolved )?issues|implementation notes", re.IGNORECASE)
_PYTHON_NAME = re.compile(
    r"""#.*|"[^"\n]*"|'[^'\n]*'|^ *(?:from|import) .*"""
    r"""|((?<![\w.])sycl\.(?:ext|khr)(?:\.\w+)+)|\.((?:ext_[a-z0-9]+|khr)_\w+)"""
)


class Use(NamedTuple):
    """`path` is a full name in `sycl::ext` or `sycl::khr`, or the lone name of a member such as `khr_empty`."""

    position: Position
    path: tuple[str, ...]
    in_example: bool
    is_call: bool
    in_python: bool = False

    @property
    def spelling(self) -> str:
        return "::".join(self.path)

    @property
    def names(self) -> tuple[str, ...]:
        """The parts that an extension may have declared."""
        parts = self.path[3:] if self.path[:2] == ("sycl", "ext") else self.path[2:] or self.path[:1]
        return tuple(part for part in parts if part not in ("sycl", "experimental"))


def find_uses(document: Document, listings: Sequence[cxx.Code]) -> Iterator[Use]:
    """In code, and in the prose of requirements. Other prose may name an extension without needing it."""
    defined = [_ALIAS.findall(code.source.words) for code in listings]
    aliases = dict(alias for each in defined for alias in each)
    for code, own in zip(listings, defined, strict=True):
        aliases.update(own)  # The nearest above counts.
        if not _NOT_NORMATIVE.fullmatch(code.section.title):
            yield from _in_cpp(code.source.words, code.position_at, aliases, code.purpose is not cxx.Purpose.SYNOPSIS)
    for example in document.examples:
        if example.code.language == "python" and dict(example.code.options).get("mode") != Mode.MUST_NOT_COMPILE:
            for line in example.code.lines:
                yield from _in_python(line.text, line.position)
    marked = sorted((each.position, each.text) for each in document.requirements if not each.derived)
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Paragraph) and _is_required(block, marked) and _may_use(block.text):
                yield from _in_prose(block)


def _is_required(paragraph: Paragraph, marked: Sequence[tuple[Position, str]]) -> bool:
    before = marked and bisect_right(marked, paragraph.position, key=lambda requirement: requirement[0])
    return bool(label_of(paragraph) or (before and " ".join(paragraph.text.split()) in marked[before - 1][1]))


def _may_use(text: str) -> bool:
    return "ext" in text or "khr" in text


def _in_prose(paragraph: Paragraph) -> Iterator[Use]:
    code = "`".join(part if i % 2 else " " * len(part) for i, part in enumerate(paragraph.text.split("`")))
    return _in_cpp(code, paragraph.position_at, {}, in_example=False)


def _in_cpp(
    words: str, position_at: Callable[[int], Position], aliases: dict[str, str], in_example: bool
) -> Iterator[Use]:
    def use(match: re.Match[str], path: Sequence[str]) -> Use:
        is_call = words[match.end() : match.end() + 20].lstrip().startswith(("(", "<", "{"))
        return Use(position_at(match.end() - 1), tuple(path), in_example, is_call)

    if "ext::" in words or "khr::" in words or (aliases and "::" in words):
        for match in _QUALIFIED.finditer(words):
            first, _, rest = match[0].partition("::")
            name = f"{aliases.get(first, first)}::{rest}".removeprefix("sycl::")
            if name.startswith(("ext::", "khr::")) and not _NAMES_NAMESPACE.search(
                words, max(0, match.start() - 80), match.start()
            ):
                yield use(match, ("sycl", *name.split("::")))
    if "ext_" in words or "khr_" in words:
        yield from (use(match, [match[1]]) for match in _PREFIXED_MEMBER.finditer(words))


def _in_python(line: str, position: Position) -> Iterator[Use]:
    if "ext" in line or "khr" in line:
        for match in _PYTHON_NAME.finditer(line):
            if name := match[1] or match[2]:
                is_call = line.startswith("(", match.end())
                yield Use(position, tuple(name.split(".")), in_example=True, is_call=is_call, in_python=True)
