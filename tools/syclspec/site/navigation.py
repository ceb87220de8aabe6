"""The sidebar. It is one script that all pages share, since a copy in each page grows with the square of the site."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from syclspec.model import Status
from syclspec.site.domain import SpecDomain
from syclspec.site.page import Page, Target

_STATUS_ORDER = (
    Status.SUPPORTED,
    Status.EXPERIMENTAL,
    Status.PROPOSED,
    None,
    Status.ADOPTED,
    Status.DEPRECATED,
    Status.REMOVED,
)


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    target: Target
    children: tuple[Entry, ...] = ()


def extensions_by_status(pages: Iterable[Page]) -> dict[Status | None, list[Page]]:
    groups: dict[Status | None, list[Page]] = {status: [] for status in _STATUS_ORDER}
    for page in sorted(pages, key=lambda page: page.document.name):
        if page.document.extension:
            groups[page.document.extension.status].append(page)
    return {status: group for status, group in groups.items() if group}


def documents(env: BuildEnvironment) -> tuple[Entry, ...]:
    """The pages that are no extensions, each once, nested as their toctrees nest them."""
    pages = SpecDomain.of(env).pages
    unlisted = {name for name, page in pages.items() if not page.document.extension} - {env.config.root_doc}

    def entries(names: Iterable[str]) -> tuple[Entry, ...]:
        found = []
        for name in names:
            if name in unlisted:
                unlisted.remove(name)
                children = entries(env.toctree_includes.get(name, ()))
                found.append(Entry(env.titles[name].astext(), Target(name), children))
        return tuple(found)

    nested = {name for names in env.toctree_includes.values() for name in names}
    home = env.toctree_includes.get(env.config.root_doc, ())
    return entries([*home, *sorted(unlisted - nested), *sorted(unlisted & nested)])


def write_navigation(app: Sphinx, overview: Mapping[str, str]) -> None:
    def encode(entries: Iterable[Entry]) -> list[dict[str, Any]]:
        url = app.builder.get_target_uri
        return [
            {"title": entry.title, "url": url(entry.target.docname), "children": encode(entry.children)}
            for entry in entries
        ]

    groups = [("", [Entry(title, Target(name)) for name, title in {**overview, "genindex": "Index"}.items()])]
    for status, pages in extensions_by_status(SpecDomain.of(app.env).pages.values()).items():
        groups.append((status or "No status", [Entry(page.document.name, page.target) for page in pages]))
    groups.append(("Documents", list(documents(app.env))))
    data = [{"title": title, "children": encode(entries)} for title, entries in groups if entries]
    script = Path(app.outdir, "_static", "syclspec-pages.js")
    script.write_text(f"const syclspecPages = {json.dumps(data)};\n", encoding="utf-8")
