"""Reads an extension's header from its title, its Status and Dependencies sections, and its macro table."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from syclspec.layout import is_inside
from syclspec.model import Document, Extension, Line, Paragraph, Position, Section, Status, Table

# Older extensions spell their names `SYCL_INTEL_bitcast`.
EXTENSION_NAME = re.compile(r"\b(?:sycl_(?:ext|khr)|SYCL_[A-Z]+(?:_[A-Z]+)?(?=_\w*[a-z]))_\w+")
_DEPENDENCY = re.compile(rf"{EXTENSION_NAME.pattern}|\bSYCL_(?:EXT|KHR)_\w+")
_MACRO = re.compile(r"(?<![\w/])SYCL_[A-Z0-9]+_\w+")
_MISSPELT_MACRO = re.compile(r"(?<=macro\s`)\w+_\w+(?=`)")
_MACRO_HEADING = re.compile(r"feature[- ]test", re.IGNORECASE)
_MACRO_INTRODUCTION = re.compile(r"\bpre-?defin|\bfeature[- ]test\s+macro", re.IGNORECASE)
_STATUS_NAMES = frozenset(Status)
_STATUSES = "|".join(Status)
_STATUS_WORDINGS = (
    re.compile(r"^this extension is (no longer) (?:implemented|supported)"),
    re.compile(rf"\b(?:is|been|now|was)\s+(?:now\s+)?(?:an?\s+|fully\s+|implemented\s+and\s+)*({_STATUSES})\b"),
    re.compile(rf"^\W*({_STATUSES})\b"),
)


class Mention(NamedTuple):
    """A word of the header, where it is written."""

    position: Position
    text: str


def with_header(document: Document, root: Path) -> Document:
    """Fills in what the markup does not declare. A document that is no SYCL extension is left without a header."""
    top = document.sections[0]
    names = [text for text in (top.title.strip("` "), document.path.stem) if EXTENSION_NAME.fullmatch(text)]
    declared = document.extension
    names.sort(key=str.islower, reverse=True)  # An old title may outlive the renaming of its file.
    # Without a title it is a signpost, left where a spec was.
    if declared is None and (not names or not top.title or document.path.stem.lower() == "template"):
        return document
    declared = declared or Extension(top.position, "")
    name = declared.name or (names[0] if names else document.path.stem)
    status, macro = stated_status(document), next(macro_mentions(document), None)
    named = (mention.text for mention in dependency_mentions(document) if mention.text != name)
    extension = declared._replace(
        name=name,
        status=declared.status or (Status(status.text) if status else folder_status(document.path, root)),
        version=declared.version if declared.version is not None else max(macro_numbers(document), default=None),
        depends=tuple(dict.fromkeys((*declared.depends, *named))),
        macro=declared.macro or (macro.text if macro else None),
    )
    return document._replace(extension=extension)


def stated_status(document: Document) -> Mention | None:
    """The status that the Status section gives first."""
    for paragraph in _paragraphs(_titled(document, "status")):
        text = paragraph.text.lower()
        if match := next(filter(None, (wording.search(text) for wording in _STATUS_WORDINGS)), None):
            return Mention(
                paragraph.position_at(match.start(1)), match[1] if match[1] in _STATUS_NAMES else Status.REMOVED
            )
    return None


def folder_status(path: Path, root: Path) -> Status | None:
    """The status that the nearest folder is named for, as in Intel's tree."""
    folders = path.parent.parts[len(root.parts) - 1 :] if is_inside(path, root) else ()
    return next((Status(name) for name in reversed(folders) if name in _STATUS_NAMES), None)


def dependency_mentions(document: Document) -> Iterator[Mention]:
    """The extensions that the Dependencies section names, in either case, or links to."""
    paragraphs = list(_paragraphs(_titled(document, "dependencies")))
    for paragraph in paragraphs:
        for match in _DEPENDENCY.finditer(paragraph.text):
            yield Mention(paragraph.position_at(match.start()), match[0].lower() if match[0].isupper() else match[0])
    lines = {line.position for paragraph in paragraphs for line in paragraph.lines}
    for link in document.references if lines else ():
        if link.file and link.position in lines and EXTENSION_NAME.fullmatch(name := Path(link.file).stem):
            yield Mention(link.position, name)


def macro_sections(document: Document) -> list[Section]:
    """The sections on the feature-test macro: by their headings, or else by what they say."""
    return [section for section in document.sections if _MACRO_HEADING.search(section.title)] or [
        section
        for section in document.sections
        if any(_MACRO_INTRODUCTION.search(p.text) and _MACRO.search(p.text) for p in _paragraphs([section]))
    ][:1]


def macro_mentions(document: Document) -> Iterator[Mention]:
    """The names that are spelt as a macro, and after them any that may be one misspelt."""
    paragraphs = list(_paragraphs(macro_sections(document)))
    for pattern in (_MACRO, _MISSPELT_MACRO):
        for paragraph in paragraphs:
            for match in pattern.finditer(paragraph.text):
                yield Mention(paragraph.position_at(match.start()), match[0])


def macro_values(document: Document) -> list[Line]:
    """The first cell of each row of the macro table, below its heading."""
    tables = (block for section in macro_sections(document) for block in section.blocks if isinstance(block, Table))
    rows = next((table.rows for table in tables), ())
    cells = [Line(row[0].position, row[0].text.strip("` \n")) for row in rows if row]
    return cells if cells and as_number(cells[0]) is not None else cells[1:]


def macro_numbers(document: Document) -> tuple[int, ...]:
    return tuple(value for cell in macro_values(document) if (value := as_number(cell)) is not None)


def as_number(cell: Line) -> int | None:
    match = re.fullmatch(r"([0-9]{1,18})[uUlL]*", cell.text)
    return int(match[1]) if match else None


def _titled(document: Document, title: str) -> list[Section]:
    return [section for section in document.sections if section.title.strip().lower() == title]


def _paragraphs(sections: list[Section]) -> Iterator[Paragraph]:
    return (block for section in sections for block in section.blocks if isinstance(block, Paragraph))
