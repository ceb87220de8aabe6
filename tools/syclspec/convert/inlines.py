"""Writes inline elements as reST. That cannot nest them, so each run of text keeps the style that says the most."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import PurePosixPath
from urllib.parse import quote

from syclspec.convert.labels import Labels
from syclspec.convert.layout import Lines, directive, escaped, hanging
from syclspec.convert.losses import Losses
from syclspec.model import Position
from syclspec.readers.asciidoc.inline.marks import Inline, Kind
from syclspec.readers.asciidoc.links import Destination, Links, runs_script
from syclspec.readers.asciidoc.tree import Block, Text
from syclspec.readers.discovery import FORMATS

# From the style that says the least to the one that says the most.
_STYLES = {
    Kind.EMPHASIS: "*{}*",
    Kind.STRONG: "**{}**",
    Kind.SUBSCRIPT: ":sub:`{}`",
    Kind.SUPERSCRIPT: ":sup:`{}`",
    Kind.KEY: ":kbd:`{}`",
    Kind.CODE: ":literal:`{}`",
}
_RANK = {kind: rank for rank, kind in enumerate((None, *_STYLES))}
_STARTS_BLOCK = re.compile(r"[-+=.:#/>\u2014\u2022\u2023\u2043]|\(?(?:\d+|[a-zA-Z]|[ivxlcdmIVXLCDM]+)[.)](?: |$)")
_RULE = re.compile(r"(\W|_)\1*")
_SPACE = re.compile(r"[^\S\n\u00a0\u2009]")
_SPACES_BEFORE_LINK = re.compile(r"  (?=`[^`]|:(?:ref|doc):)")
# What may stand next to inline markup with no escaped space between.
_MAY_PRECEDE, _MAY_FOLLOW = " \n\0-/([", " \n\0-/.,:;!?)]"
_BREAK = "\0"


@dataclass(frozen=True, slots=True)
class _Markup:
    """Finished inline markup."""

    text: str


# Text and its style, or markup and no text.
_Run = tuple[Kind | _Markup | None, str]


class InlineWriter:
    """Gathers `labels`, to be written before the block that held them, and `definitions`, for the document's end."""

    def __init__(self, links: Links, labels: Labels, losses: Losses) -> None:
        self._losses = losses
        self._links = links
        self._labels = labels
        self._footnotes: dict[str, int] = {}
        self._text: Text
        self.labels: list[str] = []
        self.definitions: list[Lines] = []
        self.has_raw_html = False

    def line(self, text: Text, before: str = "") -> str:
        return _guarded(" ".join(self._write_text(text, before).replace(_BREAK, " ").split("\n")).strip())

    def paragraph(self, text: Text) -> Lines:
        written = _SPACES_BEFORE_LINK.sub(" ", self._write_text(text).strip(f" \n{_BREAK}"))
        if _BREAK in written:
            return [f"| {' '.join(_stripped(part))}".rstrip() for part in written.split(_BREAK)]
        lines = _stripped(written)
        return [_guarded(line) if not row or _RULE.fullmatch(line) else line for row, line in enumerate(lines)]

    def preformatted(self, text: Text) -> Lines:
        return self._write_text(text).replace(_BREAK, "").split("\n")

    def note_ids(self, block: Block) -> None:
        self.labels += self._labels.of_block(block)

    def _write_text(self, text: Text, before: str = "") -> str:
        self._text = text
        return self._write((before, *text.elements))

    def _write(self, elements: Iterable[Inline | str]) -> str:
        pieces: list[str | _Markup] = []
        for style, runs in groupby(self._runs(elements, None), itemgetter(0)):
            if isinstance(style, _Markup):
                pieces += (style for _ in runs)
            else:
                pieces += _styled(style, _SPACE.sub(" ", "".join(text for _, text in runs)))
        return _glued([piece for piece in pieces if piece])

    def _runs(self, elements: Iterable[Inline | str], style: Kind | None) -> Iterator[_Run]:
        for element in elements:
            if isinstance(element, str):
                yield style, element
                continue
            match element.kind:
                case Kind.BREAK:
                    yield None, _BREAK
                case Kind.ANCHOR:
                    self.labels += self._labels.of_id(element.target)
                case Kind.LINK | Kind.XREF | Kind.BARE_XREF:
                    self._losses.note_nesting(self._at(element), element.kind, style)
                    yield from self._link(element)
                case Kind.FOOTNOTE:
                    yield self._footnote(element), ""
                case Kind.IMAGE:
                    yield self._image(element), ""
                case Kind.MATH:
                    latex = self._links.tree.latex(element.target, element.details[0])
                    yield _Markup(f":math:`{' '.join(latex.replace('`', ' ').split())}`"), ""
                case Kind.RAW:
                    self.has_raw_html = True
                    html = self._losses.cleaned(element.target, self._at(element)).replace("`", "&#96;")
                    yield _Markup(f":raw-html:`{' '.join(html.split())}`"), ""
                case kind:
                    self._losses.note_mark(self._at(element), element, style)
                    yield from self._runs(element.children, kind if _RANK.get(kind, 0) > _RANK[style] else style)

    def _at(self, element: Inline) -> Position:
        return self._text.position(element.row)

    def _link(self, element: Inline) -> Iterator[_Run]:
        links = self._links
        to = links.link(element.target) if element.kind is Kind.LINK else links.xref(element.target)
        is_broken = to is not None and to.file is None and to.target is None
        position, missing = self._at(element), to.anchor if to and is_broken else None
        if missing:
            self._losses.note_broken(position, missing, links.tree)
        if any(isinstance(child, Inline) and child.kind is Kind.IMAGE for child in element.children):
            self._losses.note(position, f"the image no longer links to `{element.target}`")
            yield from self._runs(element.children, None)
            return
        label = _words(element.children) if element.children or to is None else links.label(to, *element.details)
        words = label if isinstance(label, str) else _words(label.elements)
        self._losses.note_link_text(position, element.children, () if isinstance(label, str) else label.elements)
        if not words.strip() or runs_script(element.target) or is_broken:
            if not runs_script(element.target) and not missing:  # Those are reported.
                self._losses.note(position, f"the link to `{element.target}` is lost")
            yield None, words
            return
        text = escaped(" ".join(words.split())).replace("<", r"\<")
        yield None, " " * words[0].isspace()
        yield _Markup(self._pointer(text, to) if to else _hyperlink(text, element.target)), ""
        yield None, " " * words[-1].isspace()

    def _pointer(self, text: str, to: Destination) -> str:
        if to.file is None:
            return f":ref:`{text} <{escaped(self._labels.name(to.anchor or ''))}>`"
        file, suffix = to.file, PurePosixPath(to.file).suffix
        if suffix in FORMATS and to.anchor is None:
            return f":doc:`{text} <{escaped(file.removesuffix(suffix))}>`"
        file = f"{file.removesuffix(suffix)}.html" if suffix in FORMATS else file
        return _hyperlink(text, f"{file}#{to.anchor}" if to.anchor else file)

    def _footnote(self, element: Inline) -> _Markup:
        name = element.target or f"\0{len(self._footnotes)}"
        if name not in self._footnotes:
            number = self._footnotes[name] = len(self._footnotes) + 1
            words = " ".join(_stripped(self._write(element.children).replace(_BREAK, " ")))
            self.definitions.append(hanging(f".. [#f{number}]", [_guarded(words)]))
        return _Markup(f"[#f{self._footnotes[name]}]_")

    def _image(self, element: Inline) -> _Markup:
        name = f"|image{len(self.definitions) + 1}|"
        alt, width, height = element.details
        uri = self._links.image(element.target, self._text.imagesdir)
        self.definitions.append(picture(f"{name} image", uri, alt, width, height))
        return _Markup(name)


def picture(name: str, uri: str, alt: str, width: str, height: str, caption: Lines | None = None) -> Lines:
    sizes = {option: size for option, size in (("width", width), ("height", height)) if size.isdecimal()}
    if re.fullmatch(r"[0-9]+%", width):
        sizes["width"] = width
    return directive(name, uri.replace(" ", r"\ "), caption or (), {"alt": alt, **sizes})


def _words(elements: Iterable[Inline | str]) -> str:
    shown = (one for one in elements if isinstance(one, str) or one.kind is not Kind.FOOTNOTE)
    return "".join(one if isinstance(one, str) else _words(one.children) for one in shown)


def _hyperlink(text: str, url: str) -> str:
    address = re.sub(r"_$", r"\\_", re.sub(r"[\s<>`\\]", lambda match: quote(match[0]), url))
    return f"`{text} <{address}>`__"


def _styled(style: Kind | None, text: str) -> Iterator[str | _Markup]:
    """Markup may neither start nor end with a space, and is closed at the end of each line."""
    if style is None:
        yield escaped(text)
        return
    for line in text.splitlines(keepends=True):
        core = line.strip()
        before, _, after = line.partition(core) if core else (line, "", "")
        yield before
        if style is Kind.CODE and core and "`" not in core:
            yield _Markup(f"``{core}``")
        elif core:
            yield _Markup(_STYLES[style].format(escaped(core)))
        yield after


def _glued(pieces: list[str | _Markup]) -> str:
    """Joins text and markup, with an escaped space wherever reST would not see where the markup starts or ends."""
    written = []
    for before, piece in pairwise([" ", *pieces]):
        if isinstance(piece, str):
            is_seen = isinstance(before, str) or piece[0] in _MAY_FOLLOW
        else:
            # An opening string between a bracket and its mate is text, as in `(*)`.
            may_precede = " \n" if piece.text.lstrip("*`")[:1] in ")]" else _MAY_PRECEDE
            is_seen = isinstance(before, str) and before[-1] in may_precede
        written += ["" if is_seen else "\\ ", piece if isinstance(piece, str) else piece.text]
    return "".join(written)


def _stripped(text: str) -> Lines:
    return [stripped for line in text.split("\n") if (stripped := line.strip())]


def _guarded(line: str) -> str:
    """Keeps a line of text from being taken for a list, a field or a rule."""
    is_role = re.match(r":[a-z-]+:`", line)
    return f"\\ {line}" if _RULE.fullmatch(line) or (_STARTS_BLOCK.match(line) and not is_role) else line
