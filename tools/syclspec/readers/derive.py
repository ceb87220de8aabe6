"""Finds the header, the requirements and the examples that a document holds without marking them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from syclspec import cxx
from syclspec.model import Document, Example, Listing, Paragraph, Position, Requirement
from syclspec.readers.discovery import FORMATS
from syclspec.readers.header import with_header

_LABEL = re.compile(r"\s*(Returns|Throws|Effects|Preconditions|Constraints)(?:\s*\([^()]*\))?\s*:")


class _Ids:
    """Gives out ids that are not yet taken: `name`, then `name-2`, and so on."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._uses: Counter[str] = Counter()

    def new(self, words: str) -> str:
        stem = candidate = "-".join(re.findall(r"\w+", words.lower())) or "example"
        while candidate in self._taken:
            self._uses[stem] += 1
            candidate = f"{stem}-{self._uses[stem] + 1}"
        self._taken.add(candidate)
        return candidate


def complete(document: Document, root: Path) -> Document:
    document = with_header(document, root)
    marked = [example._replace(code=_with_usual_language(example.code)) for example in document.examples]
    ids = _Ids(item.id for items in (document.requirements, document.examples) for item in items)
    return document._replace(
        requirements=(*document.requirements, *_labelled_paragraphs(document, ids)),
        examples=(*marked, *_programs(document, ids)),
    )


def label_of(paragraph: Paragraph) -> str | None:
    """`Returns` for a paragraph that begins `Returns:`, and so on."""
    match = _LABEL.match(paragraph.lines[0].text) if paragraph.lines else None
    return match[1] if match else None


def is_python(listing: Listing) -> bool:
    return (listing.language or "").lower() in ("python", "py", "python3")


def _is_own(document: Document, position: Position) -> bool:
    """What a book includes from another document is that document's. An extension owns all that it includes."""
    return bool(document.extension) or position.path == document.path or position.path.suffix not in FORMATS


def _with_usual_language(listing: Listing) -> Listing:
    language = "cpp" if cxx.is_cpp(listing) else "python" if is_python(listing) else listing.language or "python"
    return listing._replace(language=language.lower())


def _labelled_paragraphs(document: Document, ids: _Ids) -> Iterator[Requirement]:
    if document.requirements:
        return
    synopses = cxx.synopses(document) if document.extension else []
    subjects = {code.listing.position: _subject(code.declarations[0]) for code in synopses if code.declarations}
    for section in document.sections:
        subject = section.title
        for block in section.blocks:
            if isinstance(block, Listing):
                subject = subjects.get(block.position) or dict(block.options).get("title") or subject
            elif isinstance(block, Paragraph) and (label := label_of(block)) and _is_own(document, block.position):
                text = " ".join(block.text.split())
                yield Requirement(block.position, ids.new(f"{subject} {label}"), text, derived=True)


def _subject(declaration: cxx.Declaration) -> str:
    """Naming a requirement after what it describes keeps its id when the text around it moves."""
    return " ".join(declaration.path[-2:]) if declaration.is_member else declaration.name


def _programs(document: Document, ids: _Ids) -> Iterator[Example]:
    marked = {example.code.position for example in document.examples}
    for section in document.sections:
        for block in section.blocks:
            if not isinstance(block, Listing) or block.position in marked:
                continue
            if cxx.is_program(block) and _is_own(document, block.position):
                name = dict(block.options).get("id") or ids.new(section.title)
                yield Example(block.position, name, block._replace(language="cpp"), derived=True)
