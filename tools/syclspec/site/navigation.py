"""The sidebar. It is one script that all pages share, since a copy in each page grows with the square of the site."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from syclspec.model import Status
from syclspec.site.domain import SpecDomain
from syclspec.site.outputs import NAVIGATION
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
    """The pages that are no extensions, each once, nested as toctrees and includes nest them."""
    pages = SpecDomain.of(env).pages
    unlisted = {name for name, page in pages.items() if not page.document.extension} - {env.config.root_doc}
    below = {name: (*env.toctree_includes.get(name, ()), *page.parts) for name, page in pages.items()}

    def entries(names: Iterable[str]) -> tuple[Entry, ...]:
        found = []
        for name in names:
            if name in unlisted:
                unlisted.remove(name)
                children = entries(below[name])
                found.append(Entry(env.titles[name].astext(), Target(name), children))
        return tuple(found)

    nested = {name for names in below.values() for name in names}
    return entries([*below[env.config.root_doc], *sorted(unlisted - nested), *sorted(unlisted & nested)])


def write_navigation(app: Sphinx, overview: Mapping[str, str]) -> None:
    def encode(entries: Iterable[Entry]) -> list[dict[str, Any]]:
        url = app.builder.get_target_uri
        return [
            {"title": entry.title, "url": url(entry.target.docname), "children": encode(entry.children)}
            for entry in entries
        ]

    groups = [("", [Entry(title, Target(name)) for name, title in {**overview, "genindex": "Index"}.items()])]
    statuses = extensions_by_status(SpecDomain.of(app.env).pages.values())
    for status, pages in statuses.items():
        title = status or ("No status" if len(statuses) > 1 else "Extensions")
        groups.append((title, [Entry(page.document.name, page.target) for page in pages]))
    groups.append(("Documents", list(documents(app.env))))
    data = [{"title": title, "children": encode(entries)} for title, entries in groups if entries]
    Path(app.outdir, NAVIGATION).write_text(f"const syclspecPages = {json.dumps(data)};\n", encoding="utf-8")
