"""Sphinx's HTML builder, changed so that no page ends the build and no page repeats another's work."""

from collections.abc import Set
from functools import cache
from typing import Any

from docutils import nodes
from pygments.formatter import Formatter
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util import logging

logger = logging.getLogger(__name__)


class Builder(StandaloneHTMLBuilder):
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

    def write_doc(self, docname: str, doctree: nodes.document) -> None:
        """A page that fails is left out, and so tried again. Sphinx would drop a whole batch, at times in silence."""
        try:
            super().write_doc(docname, doctree)
        except Exception as error:
            self.get_output_path(docname).unlink(missing_ok=True)
            logger.error("cannot write this page: %r", error, location=docname)
