"""Renders inline elements as docutils nodes, with one method for each kind."""

import re
from collections.abc import Callable, Iterable

from docutils import nodes

from syclspec.model import Position
from syclspec.readers.asciidoc.inline.marks import Inline, Kind
from syclspec.readers.asciidoc.links import Destination, is_external
from syclspec.readers.asciidoc.tree import Text
from syclspec.site.asciidoc.elements import LineBreak, safe_id
from syclspec.site.asciidoc.linking import Linker

_STYLES: dict[Kind, tuple[type[nodes.TextElement], tuple[str, ...]]] = {
    Kind.STRONG: (nodes.strong, ()),
    Kind.EMPHASIS: (nodes.emphasis, ()),
    Kind.SUPERSCRIPT: (nodes.superscript, ()),
    Kind.SUBSCRIPT: (nodes.subscript, ()),
    Kind.SPAN: (nodes.inline, ()),
    Kind.HIGHLIGHT: (nodes.inline, ("adoc-highlight",)),
    Kind.KEY: (nodes.literal, ("kbd",)),
    Kind.CODE: (nodes.literal, ()),
}
# Too long for a table's cell, unless it may break anywhere.
_LONG_NAME = re.compile(r"\S{26}")
_LENGTH = re.compile(r"[0-9]{1,5}(%|px)?")


def role_classes(roles: Iterable[str]) -> list[str]:
    """Prefixed, so that a document cannot dress its text as a verdict or as part of the theme."""
    return [f"adoc-{role}" for role in roles]


def placed[E: nodes.Element](node: E, position: Position) -> E:
    node.source, node.line = str(position.path), position.line
    return node


class InlineRenderer:
    """`footnotes` gathers the page's footnotes."""

    def __init__(self, document: nodes.document, linker: Linker) -> None:
        self._document = document
        self._linker = linker
        self._links = linker.links
        self._named_footnotes: dict[str, nodes.footnote] = {}
        self._in_link = False
        self._in_borrowed_text = False
        self.footnotes: list[nodes.footnote] = []
        self._methods: dict[Kind, Callable[[Inline, Text], nodes.Node]] = {
            **dict.fromkeys(_STYLES, self._styled),
            Kind.CODE: self._code,
            Kind.LINK: self._link,
            Kind.XREF: self._xref,
            Kind.BARE_XREF: self._xref,
            Kind.ANCHOR: self._anchor,
            Kind.FOOTNOTE: self._footnote,
            Kind.IMAGE: self._image,
            Kind.MATH: self._math,
            Kind.RAW: lambda element, _: nodes.raw("", element.target, format="html"),
            Kind.BREAK: lambda *_: LineBreak("", " "),
        }

    def render(self, text: Text) -> list[nodes.Node]:
        return self._all(text.elements, text)

    def identify[E: nodes.Element](self, node: E, names: Iterable[str]) -> E:
        """Gives a node those of the ids that are still free."""
        for name in map(safe_id, names):
            if name not in self._document.ids:
                self._document.ids[name] = node
                node["ids"].append(name)
        return node

    def picture(self, uri: str, alt: str, width: str, height: str, position: Position) -> nodes.Element:
        if not is_external(uri) and not self._linker.finds(uri, position):
            return nodes.inline(text=alt, classes=["spec-missing"])
        image = placed(nodes.image(uri=uri, alt=alt), position)
        if _LENGTH.fullmatch(width):
            image["width"] = width
        if _LENGTH.fullmatch(height) and not height.endswith("%"):
            image["height"] = height
        return image

    def linked(self, url: str, to: Destination | None, content: list[nodes.Node], position: Position) -> nodes.Element:
        if to is None:
            return placed(nodes.reference("", "", *content, refuri=url), position)
        return placed(self._linker.link(to, content, position), position)

    def _all(self, elements: Iterable[Inline | str], text: Text) -> list[nodes.Node]:
        return [nodes.Text(one) if isinstance(one, str) else self._methods[one.kind](one, text) for one in elements]

    def _styled(self, element: Inline, text: Text) -> nodes.Element:
        node_type, classes = _STYLES[element.kind]
        roles = role_classes(role for role in element.target.split() if role != "code")
        return node_type("", "", *self._all(element.children, text), classes=[*classes, *roles])

    def _code(self, element: Inline, text: Text) -> nodes.Element:
        literal = self._styled(element, text)
        if _LONG_NAME.search(literal.astext()):
            literal["classes"].append("adoc-long")
        if "api" in element.target.split() and not self._in_link and (target := self._links.api(literal.astext())):
            return self._linker.link(Destination(None, target.id, target), [literal], text.position(element.row))
        return literal

    def _link(self, element: Inline, text: Text) -> nodes.Node:
        return self._pointing(self._links.link(element.target), element, text)

    def _xref(self, element: Inline, text: Text) -> nodes.Node:
        return self._pointing(self._links.xref(element.target), element, text)

    def _pointing(self, to: Destination | None, element: Inline, text: Text) -> nodes.Node:
        nested, self._in_link = self._in_link, True
        content = (
            self._borrowed(to, *element.details) if to and not element.children else self._all(element.children, text)
        )
        self._in_link = nested
        position = text.position(element.row)
        if nested:
            return nodes.inline("", "", *content)
        return self.linked(element.target, to, content, position)

    def _borrowed(self, to: Destination, style: str = "") -> list[nodes.Node]:
        """The title of what a cross reference leads to, without the title's own anchors and footnotes."""
        label = f"[{to.anchor}]" if self._in_borrowed_text else self._linker.label(to, style)
        if isinstance(label, str):
            return [nodes.Text(label)]
        self._in_borrowed_text = True
        content = self.render(label)
        self._in_borrowed_text = False
        return content

    def _anchor(self, element: Inline, text: Text) -> nodes.Node:
        return nodes.Text("") if self._in_borrowed_text else self.identify(nodes.inline(), [element.target])

    def _footnote(self, element: Inline, text: Text) -> nodes.Node:
        if self._in_borrowed_text:
            return nodes.Text("")
        note = self._named_footnotes.get(element.target)
        if note is None:
            number = len(self.footnotes) + 1
            note = nodes.footnote("", nodes.label(text=str(number)), ids=[f"_footnotedef_{number}"])
            self.footnotes.append(note)
            note += placed(nodes.paragraph("", "", *self._all(element.children, text)), text.position(element.row))
            if element.target:
                self._named_footnotes[element.target] = note
        label = note[0].astext()
        name = f"_footnoteref_{label}" + (f"_{len(note['backrefs'])}" if note["backrefs"] else "")
        note["backrefs"].append(name)
        return nodes.footnote_reference("", label, ids=[name], refid=note["ids"][0])

    def _image(self, element: Inline, text: Text) -> nodes.Node:
        alt, width, height = element.details
        uri = self._links.image(element.target, text.imagesdir)
        return self.picture(uri, alt, width, height, text.position(element.row))

    def _math(self, element: Inline, text: Text) -> nodes.Node:
        return nodes.math(element.target, self._links.tree.latex(element.target, element.details[0]))
