"""Gives declared C++ names their anchors, and links the names in listings and in prose to them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from html import escape, unescape

from docutils import nodes
from sphinx import addnodes
from sphinx.writers.html5 import HTML5Translator

from syclspec import cxx
from syclspec.model import Document, Listing
from syclspec.site.page import Symbol

_NAME = r"(?:\w+::)*\w+"
_IN_LISTING = re.compile(rf"(\.|->)?({_NAME})")
_IN_PROSE = re.compile(rf"(?:::)?({_NAME})(?:<.*>)?(?:\(.*\))?")
# What Pygments writes for a token, and for the end of a line.
_TOKEN = re.compile(r'<span class="(\w+)">([^<]*)</span>|\n')


class Listings:
    """Finds the node that shows a listing of the model. Listings with the same code are matched in order."""

    def __init__(self, doctree: nodes.document) -> None:
        self._blocks: dict[str, deque[nodes.literal_block]] = defaultdict(deque)
        self._found: dict[Listing, nodes.literal_block] = {}
        for block in doctree.findall(nodes.literal_block):
            self._blocks["".join(block.astext().split())].append(block)

    def find(self, listing: Listing) -> nodes.literal_block | None:
        if listing not in self._found and (blocks := self._blocks["".join(listing.text.split())]):
            self._found[listing] = blocks.popleft()
        return self._found.get(listing)


def mark_code(
    doctree: nodes.document, model: Document, listings: Listings
) -> tuple[tuple[Symbol, ...], frozenset[str]]:
    """Returns the symbols that the page declares, and the names that it mentions."""
    symbols: dict[str, Symbol] = {}
    for listing, symbol, line in _declared(model):
        block = listings.find(listing)
        if block is not None and symbol.anchor not in symbols:
            symbols[symbol.anchor] = symbol
            block.attributes.setdefault("declares", []).append((line, symbol))
    if symbols:
        doctree += addnodes.index(entries=[_index_entry(symbol) for symbol in symbols.values()])
    mentions = {mention for _, mention in _in_prose(doctree)}
    for block in doctree.findall(nodes.literal_block):
        mentions.update(map(_mention, _IN_LISTING.finditer(block.rawsource)))
    return tuple(symbols.values()), frozenset(mentions)


def _declared(model: Document) -> Iterator[tuple[Listing, Symbol, int]]:
    """Each symbol, with its listing and the index of its line there."""
    for code in cxx.synopses(model):
        rows = {line.position: row for row, line in enumerate(code.listing.lines)}
        for each in code.declarations:
            is_constructor = each.path[-2:-1] == (each.name,) and each.kind is cxx.Kind.FUNCTION
            # An extension shows a core class only to add members to it.
            is_reopened = model.extension and each.kind is cxx.Kind.CLASS and each.path[:-1] == ("sycl",)
            if not (each.is_specialization or is_constructor or is_reopened):
                yield code.listing, Symbol(each.qualified_name, each.kind, each.is_member), rows[each.position]


def _index_entry(symbol: Symbol) -> tuple[str, str, str, str, None]:
    scope, _, name = symbol.name.rpartition("::")
    text = f"{name} ({symbol.kind} in {scope})" if scope else f"{name} ({symbol.kind})"
    return "single", text, symbol.anchor, "", None


def _mention(match: re.Match[str]) -> str:
    return f".{match[2]}" if match[1] else match[2]


def _in_prose(doctree: nodes.document) -> Iterator[tuple[nodes.literal, str]]:
    for literal in doctree.findall(nodes.literal):
        if (match := _IN_PROSE.fullmatch(literal.astext())) and not _is_in_link_or_title(literal):
            yield literal, match[1] if "::" in match[1] else f".{match[1]}"


def _is_in_link_or_title(node: nodes.Element) -> bool:
    while isinstance(node, nodes.Inline):
        if isinstance(node, nodes.reference | addnodes.pending_xref):
            return True
        node = node.parent
    return isinstance(node, nodes.title)


class LinkedListing(nodes.General, nodes.Element):
    """Stands around a listing while it is written."""


def link_code(doctree: nodes.document, urls: Mapping[str, str]) -> None:
    for literal, mention in list(_in_prose(doctree)):
        if mention in urls:
            link = nodes.reference(refuri=urls[mention], internal=True, classes=["spec-symbol"])
            literal.parent.replace(literal, link)
            link += literal
    for block in list(doctree.findall(nodes.literal_block)):
        if urls or "declares" in block:
            wrapper = LinkedListing(urls=urls, declares=block.get("declares", []))
            block.parent.replace(block, wrapper)
            wrapper += block


def visit_listing(translator: HTML5Translator, node: LinkedListing) -> None:
    node["start"] = len(translator.body)


def depart_listing(translator: HTML5Translator, node: LinkedListing) -> None:
    html = "".join(translator.body[node["start"] :])
    translator.body[node["start"] :] = [_Linker(node["urls"], node["declares"]).link(html)]


class _Linker:
    """Walks the tokens of one highlighted listing. Comments and strings are tokens too, and so are left alone."""

    def __init__(self, urls: Mapping[str, str], declares: list[tuple[int, Symbol]]) -> None:
        self._urls = urls
        self._unplaced: dict[tuple[int, str], list[Symbol]] = defaultdict(list)
        for line, symbol in declares:
            self._unplaced[line, symbol.name.rpartition("::")[2]].append(symbol)
        self._line = 0
        self._before = ""

    def link(self, html: str) -> str:
        head, pre, code = html.partition("<pre")
        code = _TOKEN.sub(self._token, code)
        # An operator, or a name in a listing that is not highlighted, has the listing's top for its place.
        rest = (f'<span id="{symbol.anchor}"></span>' for left in self._unplaced.values() for symbol in left)
        return "".join((*rest, head, pre, code))

    def _token(self, token: re.Match[str]) -> str:
        kind, text = token[1], token[2]
        if kind is None:
            self._line, self._before = self._line + 1, ""
            return token[0]
        before, self._before = self._before, self._before + text if kind[0] in "nop" else ""
        if kind[0] != "n":
            return token[0]
        if symbols := self._unplaced.get((self._line, text)):
            anchor = symbols.pop(0).anchor
            return f'<a class="spec-symbol spec-declared" id="{anchor}" href="#{anchor}">{token[0]}</a>'
        written = list(_IN_LISTING.finditer(unescape(before[-200:] + text)))
        url = self._urls.get(_mention(written[-1])) if written else None
        return f'<a class="spec-symbol" href="{escape(url)}">{token[0]}</a>' if url else token[0]
