"""Repeats the warnings of pages that a build did not have to parse, so that `-W` fails the second time too."""

import logging
from dataclasses import dataclass

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging as sphinx_logging

from syclspec.site.domain import SpecDomain

logger = sphinx_logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Logged:
    level: int
    message: str
    location: str | tuple[str, int] | None
    type: str | None
    subtype: str | None


class Recorder(logging.Handler):
    """Listens from a document's `source-read` to its `doctree-read`, in whichever process reads it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._heard: list[Logged] = []
        self._parsed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        location, kind, subtype = (getattr(record, name, None) for name in ("location", "type", "subtype"))
        if isinstance(location, nodes.Node):
            location = sphinx_logging.get_node_location(location)
        self._heard.append(Logged(record.levelno, record.getMessage(), location, kind, subtype))

    def note_parsed(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        self._parsed = set(docnames)

    def start(self, app: Sphinx, docname: str, source: list[str]) -> None:
        self._heard = []
        logging.getLogger(sphinx_logging.NAMESPACE).addHandler(self)

    def stop(self, app: Sphinx, doctree: nodes.document) -> None:
        logging.getLogger(sphinx_logging.NAMESPACE).removeHandler(self)
        SpecDomain.of(app.env).warnings[app.env.docname] = tuple(self._heard)

    def repeat(self, app: Sphinx, env: BuildEnvironment) -> None:
        for docname, warnings in sorted(SpecDomain.of(env).warnings.items()):
            for old in () if docname in self._parsed else warnings:
                logger.log(old.level, "%s", old.message, location=old.location, type=old.type, subtype=old.subtype)


def setup(app: Sphinx) -> None:
    recorder = Recorder()
    app.connect("env-before-read-docs", recorder.note_parsed, priority=900)
    app.connect("source-read", recorder.start, priority=100)
    app.connect("doctree-read", recorder.stop, priority=900)
    app.connect("env-updated", recorder.repeat)
