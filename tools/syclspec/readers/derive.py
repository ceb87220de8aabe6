"""Finds the header, the requirements and the examples that a document holds without marking them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from syclspec.model import Document, Example, Listing, Paragraph, Requirement
from syclspec.readers.header import with_header

_LABEL = re.compile(r"\s*(Returns|Throws|Effects|Preconditions|Constraints)(?:\s*\([^()]*\))?\s*:")
_MAIN = re.compile(r"^[ \t]*(?:int|auto)\s+main\s*\([^;{]*\{", re.MULTILINE)
_LANGUAGES = {"c++": "cpp", "cxx": "cpp", "cc": "cpp", "sycl": "cpp", "py": "python", "python3": "python"}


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


def complete(document: Document) -> Document:
    document = with_header(document)
    marked = [replace(example, code=_with_usual_language(example.code)) for example in document.examples]
    ids = _Ids(item.id for items in (document.requirements, document.examples) for item in items)
    return replace(
        document,
        requirements=(*document.requirements, *_labelled_paragraphs(document, ids)),
        examples=(*marked, *_programs(document, ids)),
    )


def _with_usual_language(listing: Listing) -> Listing:
    language = (listing.language or "python").lower()
    return replace(listing, language=_LANGUAGES.get(language, language))


def _labelled_paragraphs(document: Document, ids: _Ids) -> Iterator[Requirement]:
    if document.requirements:
        return
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Paragraph) and (label := _LABEL.match(block.text)):
                text = " ".join(block.text.split())
                yield Requirement(block.lines[0].position, ids.new(f"{section.title} {label[1]}"), text, derived=True)


def _programs(document: Document, ids: _Ids) -> Iterator[Example]:
    marked = {example.code.position for example in document.examples}
    for section in document.sections:
        for block in section.blocks:
            if not isinstance(block, Listing) or block.position in marked or not _MAIN.search(block.text):
                continue
            if _with_usual_language(block).language == "cpp" or (block.language is None and "sycl" in block.text):
                name = dict(block.options).get("id") or ids.new(section.title)
                yield Example(block.position, name, replace(block, language="cpp"), derived=True)
