"""The Sphinx extension that makes AsciiDoc a source format."""

from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.parsers import Parser
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from syclspec.readers.asciidoc.document import to_document
from syclspec.readers.derive import complete
from syclspec.readers.source import Refused
from syclspec.site import markup
from syclspec.site.asciidoc import elements, freshness, linking
from syclspec.site.asciidoc.blocks import BlockRenderer
from syclspec.site.asciidoc.linking import Linker

logger = logging.getLogger(__name__)


class AsciiDocParser(Parser):
    supported = ("asciidoc",)

    def parse(self, inputstring: str, document: nodes.document) -> None:
        """The file is read anew, since the reader also follows its includes and finds the book that it is part of."""
        env = document.settings.env
        path = Path(document["source"])
        library = freshness.library(env.config.syclspec_root)
        try:
            model = complete(to_document(library.links(path)), library.root)
        except Refused as refusal:
            markup.refuse(document, f"cannot read this file: {refusal}", refusal.line)
            return
        env.current_document[markup.DOCUMENT] = model
        document.settings.smart_quotes = False
        linker = Linker(env, library, path)
        BlockRenderer(document, linker).render_document()
        freshness.note_inputs(env, linker.links, linker.files)
        for problem in model.problems:
            if problem.rule == "limit-exceeded":
                document["refused"] = True
                document += nodes.error("", nodes.paragraph(text=f"The rest was not read: {problem.message}."))
            if linker.is_own(problem.position):
                location = str(problem.position)
                logger.warning("%s", problem.message, location=location, type="asciidoc", subtype=problem.rule)


def setup(app: Sphinx) -> ExtensionMetadata:
    for suffix in (".adoc", ".asciidoc"):
        app.add_source_suffix(suffix, "asciidoc")
    app.add_source_parser(AsciiDocParser)
    app.add_css_file("syclspec-asciidoc.css", priority=700)
    app.connect("config-inited", _add_static_files)
    for part in (elements, freshness, linking):
        part.setup(app)
    return {"env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}


def _add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path = [str(Path(__file__).parent / "static"), *config.html_static_path]
