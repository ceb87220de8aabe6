"""Decides which declaration a name in code refers to. A name that could mean several things is no link."""

import re
from collections import defaultdict
from collections.abc import Iterable

from syclspec.site.page import Page, Symbol, Target

# What makes a name an extension's own, wherever it is used.
_EXTENDS = re.compile(r"(?:^|::)(?:ext|khr)(?:::|_)")


class SymbolTable:
    """A mention is a name as written, such as `acme::rotate`; after `.` or `->`, or in prose, it starts with `.`."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._extensions: dict[str, Target] = {}
        self._macros: dict[str, Target] = {}
        self._on_page: dict[tuple[str, str], list[Symbol]] = defaultdict(list)
        self._anywhere: dict[str, list[Target]] = defaultdict(list)
        for page in pages:
            if extension := page.document.extension:
                self._extensions.setdefault(extension.name, page.target)
                self._macros.setdefault(extension.macro or "", page.target)
            for symbol in page.symbols:
                for spelling in _spellings(symbol):
                    self._on_page[page.docname, spelling].append(symbol)
                    if _EXTENDS.search(spelling.lstrip(".")):
                        self._anywhere[spelling].append(Target(page.docname, symbol.anchor))

    def extension(self, name: str) -> Target | None:
        return self._extensions.get(name)

    def links(self, page: Page) -> dict[str, Target]:
        depends = page.document.extension.depends if page.document.extension else ()
        nearby = [page.docname, *(self._extensions[name].docname for name in depends if name in self._extensions)]
        return {mention: target for mention in sorted(page.mentions) if (target := self._find(mention, nearby))}

    def _find(self, mention: str, nearby: list[str]) -> Target | None:
        for docname in nearby:
            if symbols := self._on_page.get((docname, mention)):
                return Target(docname, symbols[0].anchor) if len(symbols) == 1 else None
        if targets := self._anywhere.get(mention):
            return targets[0] if len(targets) == 1 else None
        name = mention.lstrip(".")
        target = self._extensions.get(name) or self._macros.get(name)
        return target if target and target.docname != nearby[0] else None


def _spellings(symbol: Symbol) -> list[str]:
    *scopes, name = symbol.name.split("::")
    spellings = ["::".join([*scopes[start:], name]) for start in range(len(scopes))]
    if not symbol.is_member:
        return [*spellings, name, f".{name}"]
    # `.size` and `.get_info` belong to many classes. An extension's own name of several words does not.
    return [*spellings, f".{name}"] if "_" in name and _EXTENDS.search(symbol.name) else spellings
