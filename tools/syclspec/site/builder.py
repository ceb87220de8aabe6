"""Sphinx's HTML builder, changed so that it replaces no file of the user's, no page ends it, and no work repeats."""

from collections.abc import Iterable, Set
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments.formatter import Formatter
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util import logging

from syclspec.errors import UsageError
from syclspec.site import outputs
from syclspec.site.ledger import Ledger
from syclspec.site.panels import TEMPLATE_CACHE
from syclspec.site.sources import GENERATED, MATRIX

logger = logging.getLogger(__name__)


class Builder(StandaloneHTMLBuilder):
    ledger: Ledger

    def init(self) -> None:
        """What can be refused before the documents are read is refused here, which leaves the folder as it was."""
        super().init()
        self.ledger = Ledger(Path(self.outdir))
        if self.ledger.is_unrecorded_site:
            self._adopt_site()
        self.ledger.check(outputs.BUILD_INFO)
        if self.ledger.is_new:
            self.ledger.check([*self._files_of(self.env.found_docs), *outputs.beside_pages(self)])
            if any(self.doctreedir.glob("*")) and not (self.doctreedir / TEMPLATE_CACHE).is_dir():
                raise UsageError(f"{self.doctreedir}: syclspec did not write this cache; build into another folder")

    def _adopt_site(self) -> None:
        """A project's own templates can make pages that bear no sign of ours. The views are listed after them."""
        self.ledger.adopt([*outputs.BUILD_INFO, *(name for name, _ in outputs.extra_files(self))])
        if (views := self.outdir / outputs.VIEWS).is_file():
            names, built = (*outputs.written_views(self.outdir), *GENERATED), views.stat().st_mtime_ns
            pages = [page for page in map(self.get_output_path, names) if page.is_file()]
            self.ledger.adopt(self._name(page) for page in pages if page.stat().st_mtime_ns <= built)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.outdir, walk_up=True).as_posix()

    def _files_of(self, docnames: Iterable[str]) -> list[str]:
        """Those that even a site without a record does not vouch for: they may be the user's, and newly in the way."""
        pages = (f"{name}{self.out_suffix}" for name in (*docnames, MATRIX, "search"))
        return [*pages, outputs.REQUIREMENTS, *(name for name, differs in outputs.extra_files(self) if differs)]

    def _claim(self, vouched: list[str], others: Iterable[str] = ()) -> None:
        if self.ledger.is_unrecorded_site:
            self.ledger.adopt(vouched)
        self.ledger.claim([*vouched, *others])

    def owns_page(self, docname: str) -> bool:
        return self.ledger.owns(f"{docname}{self.out_suffix}")

    def init_highlighter(self) -> None:
        """Sphinx makes a formatter for each listing, which takes longer than to format a short one."""
        super().init_highlighter()
        make, made = self.highlighter.get_formatter, dict[str, Any]()

        def get_formatter(**options: Any) -> Formatter[str]:
            if (key := repr(options)) not in made:
                made[key] = make(**options)
            return made[key]  # type: ignore[no-any-return]

        self.highlighter.get_formatter = get_formatter  # type: ignore[method-assign]

    def prepare_writing(self, docnames: Set[str]) -> None:
        """Sphinx remembers the stems of words for one page only, and it indexes every page on one core."""
        super().prepare_writing(docnames)
        if self.indexer:
            self.indexer.lang.stem = cache(self.indexer.lang.stem)  # type: ignore[method-assign]
        self._claim([*outputs.beside_pages(self)], self._files_of(docnames))

    def handle_page(self, pagename: str, *args: Any, outfilename: Path | None = None, **kwargs: Any) -> None:
        """Indices and the pages of extensions are known only now. Those of documents are claimed already."""
        names = [self._name(Path(outfilename or self.get_output_path(pagename)))]
        if pagename in GENERATED or pagename in self.env.found_docs:
            self.ledger.claim(names)
        else:
            self._claim(names)
        super().handle_page(pagename, *args, outfilename=outfilename, **kwargs)

    def write_doc(self, docname: str, doctree: nodes.document) -> None:
        """A page that fails is left out, and so tried again. Sphinx would drop a whole batch, at times in silence."""
        try:
            super().write_doc(docname, doctree)
        except Exception as error:
            self.get_output_path(docname).unlink(missing_ok=True)
            logger.error("cannot write this page: %r", error, location=docname)
