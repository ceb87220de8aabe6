"""Drives the writing of an HTML site: which pages are out of date, what goes into them, and what goes beside them."""

import hashlib
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment

from syclspec.site import overview
from syclspec.site.builder import Builder
from syclspec.site.domain import SpecDomain
from syclspec.site.names import link_code
from syclspec.site.navigation import write_navigation
from syclspec.site.outputs import VIEWS, written_views
from syclspec.site.panels import Renderer, add_panels, cache_templates
from syclspec.site.view import Views


class Publisher:
    """The digest of each written page's view is kept with the page, since one cache may serve several sites."""

    def __init__(self, app: Sphinx, builder: StandaloneHTMLBuilder) -> None:
        self._builder = builder
        self._record = Path(app.outdir, VIEWS)
        self._digests: dict[str, str] = {}
        self._written: dict[str, str] = {}
        self._views: Views
        cache_templates(builder)
        app.connect("env-get-outdated", self._delete_removed)
        app.connect("env-get-updated", self._changed_pages)
        app.connect("doctree-resolved", self._decorate)
        app.connect("html-collect-pages", self._overview_pages)
        app.connect("html-page-context", self._page_context, priority=400)
        app.connect("build-finished", self._finish)

    def _delete_removed(
        self, app: Sphinx, env: BuildEnvironment, added: Set[str], changed: Set[str], removed: Set[str]
    ) -> list[str]:
        for docname in removed:
            if not isinstance(self._builder, Builder) or self._builder.owns_page(docname):
                self._builder.get_output_path(docname).unlink(missing_ok=True)
        return []

    def _changed_pages(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        self._views = Views(SpecDomain.of(env), app.config.syclspec_root)
        self._digests = {
            docname: hashlib.sha256(repr(view).encode()).hexdigest() for docname, view in self._views.of.items()
        }
        # If this build is interrupted, no page may pass for current that it has rewritten.
        self._written = dict(written_views(app.outdir).items() & self._digests.items())
        self._save_record()
        return sorted(self._digests.keys() - self._written.keys())

    def _decorate(self, app: Sphinx, doctree: nodes.document, docname: str) -> None:
        page, view, renderer = self._views.pages[docname], self._views.of[docname], Renderer(app.builder, docname)
        add_panels(doctree, page, view, renderer)
        link_code(doctree, {mention: renderer.url(target) for mention, target in view.links.items()})
        self._written[docname] = self._digests[docname]

    def _overview_pages(self, app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
        return overview.pages(app, self._views)

    def _page_context(self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object) -> None:
        if app.config.html_theme == "syclspec":
            context.pop("toctree", None)  # furo would render the whole site's tree for each page.
            context["syclspec_index"] = overview.index_name(app)

    def _finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None:
            overview.write_requirements(app, self._views)
            write_navigation(app, overview.titles(app, self._views))
            self._save_record()

    def _save_record(self) -> None:
        lines = (f"{digest} {docname}\n" for docname, digest in sorted(self._written.items()))
        self._record.write_text("".join(lines), encoding="utf-8")
