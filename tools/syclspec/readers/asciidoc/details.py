"""The authors and the revision that a document's header gives, on lines of their own or as attributes."""

import re
from collections.abc import Callable, Mapping

from syclspec.model import Line
from syclspec.readers.asciidoc.context import Context
from syclspec.readers.asciidoc.cursor import Cursor
from syclspec.readers.asciidoc.inline import HEADER
from syclspec.readers.asciidoc.inline.marks import escape, unmarked
from syclspec.readers.asciidoc.metadata import read_entry_or_comment
from syclspec.readers.asciidoc.tree import Meta, Paragraph, Text

_MOST_AUTHORS = 100
_SHOWN = ("author", "authors", "email", "revnumber", "revdate", "revremark")
_REVISION = r"(?:[^\d,]*+(?P<revnumber>[^,]*+),|v(?=\d))? *+(?P<revdate>[^:]*+)(?:: *+(?P<revremark>.*))?"


def read_details(context: Context, cursor: Cursor, title: Line, is_heading: Callable[[Line], bool]) -> list[Paragraph]:
    """Reads the rest of the header, and gives what is shown below the title."""
    values = context.attributes.values
    written: list[Text] = []
    while (line := cursor.peek()) is not None and line.text:
        if read_entry_or_comment(context, cursor, line):
            continue
        if len(written) == 2 or is_heading(line):
            break
        cursor.index += 1
        written.append(context.text([line], HEADER))
        for name, value in (_revision if written[1:] else _authors)(written[-1].plain).items():
            _imply(context, name, value)
    # A chapter does not repeat the authors and the revision of its book.
    own = {
        name: values[name]
        for name in _SHOWN
        if name in values and values[name] != context.attributes.inherited.get(name)
    }
    if not written and (names := own.get("authors") or own.get("author")):
        for name, value in _authors(unmarked(names)).items():
            _imply(context, name, value)
    authors = written[0] if written else Text([title], _listed(own.get("authors", own.get("author")), own.get("email")))
    lines, facts = (written[1].lines, values) if written[1:] else ([title], own)
    revision = Text(lines, _shown_revision(facts, values.get("version-label", "")))
    return [Paragraph(text.position(), Meta(roles=("details",)), text) for text in (authors, revision) if text.source]


def _imply(context: Context, name: str, value: str) -> None:
    """An attribute entry of the document itself counts for more."""
    attributes = context.attributes
    if value and attributes.values.get(name) == attributes.inherited.get(name):
        attributes.set(name, escape(value.strip()))


def _authors(line: str) -> dict[str, str]:
    """The attributes of the second author end in `_2`, and so on."""
    authors = [_author(written) for written in line.split(";")[:_MOST_AUTHORS]]
    numbered = {f"{key}_{place}": value for place, author in enumerate(authors, 1) for key, value in author.items()}
    names = _listed(*(author["author"] for author in authors))
    return {**authors[0], **numbered, "authors": names, "authorcount": str(len(authors))}


def _author(written: str) -> dict[str, str]:
    name, _, email = written.partition("<")
    parts = [part.replace("_", " ") for part in name.split(maxsplit=2)]
    keys = ("firstname", "middlename", "lastname") if len(parts) == 3 else ("firstname", "lastname")
    whole = {"author": " ".join(parts), "authorinitials": "".join(part[0] for part in parts)}
    return {**dict(zip(keys, parts, strict=False)), **whole, "email": email.rstrip("> ")}


def _revision(line: str) -> dict[str, str]:
    parts = match.groupdict("") if (match := re.fullmatch(_REVISION, line)) else {"revnumber": "", "revdate": line}
    if line.startswith("v") and not parts["revnumber"]:
        parts["revnumber"], parts["revdate"] = parts["revdate"].removeprefix("v"), ""
    return parts


def _shown_revision(values: Mapping[str, str], label: str) -> str:
    number = values.get("revnumber") and f"{label.lower()} {values['revnumber']}".lstrip()
    return _listed(number, values.get("revdate"), values.get("revremark"))


def _listed(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))
