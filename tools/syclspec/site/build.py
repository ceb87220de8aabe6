"""Builds the site of a folder, with its `conf.py` if it has one."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from syclspec.cores import usable_cores
from syclspec.errors import UsageError
from syclspec.forking import forking
from syclspec.layout import make_output_folder
from syclspec.readers import find_documents
from syclspec.settings import find_root
from syclspec.site.builder import Builder
from syclspec.site.domain import SpecDomain
from syclspec.site.sources import sources_of

_DEFAULT_OUT = Path("build/site")
_FEW = 3


@dataclass(frozen=True, slots=True)
class Report:
    home: Path
    pages: int
    unreadable: int

    def __str__(self) -> str:
        home = self.home.relative_to(Path.cwd()) if self.home.is_relative_to(Path.cwd()) else self.home
        unread = f", {self.unreadable} unreadable" if self.unreadable else ""
        return f"site: {home} ({self.pages} document{'s' * (self.pages != 1)}{unread})"


class _Application(Sphinx):
    def preload_builder(self, name: str) -> None:
        self.setup_extension("syclspec.site")  # A `conf.py` need not list it.
        self.add_builder(Builder, override=True)
        super().preload_builder(name)


def build(source: Path, out: Path | None = None, root: Path | None = None, *, quiet: bool = False) -> Report:
    """Writes what has changed, by default to `build/site` under the root. Warnings go to stderr unless `quiet`."""
    with prepared(source, out, root, quiet=quiet) as app:
        return run(app)


@contextmanager
def prepared(source: Path, out: Path | None, root: Path | None, *, quiet: bool) -> Iterator[Sphinx]:
    """An application that is ready for one `run`."""
    if not source.is_dir():
        raise UsageError(f"{source}: not a folder; name the folder that holds the documents")
    source = source.resolve()
    if not find_documents([source]):
        raise UsageError(f"{source}: there are no documents in this folder")
    its_root = find_root(source, root)
    out = out or its_root / _DEFAULT_OUT
    confdir = source if (source / "conf.py").is_file() else None
    overrides: dict[str, Any] = {} if confdir else _defaults(source)
    if root:
        overrides["syclspec_root"] = str(its_root)
    if not sys.stderr.isatty():
        nocolor()
    try:
        if not out.exists():
            make_output_folder(out)
        # Without a folder of ours here, docutils would obey a `docutils.conf` in the working folder.
        with patch_docutils(confdir or Path(__file__).parent), docutils_namespace():
            yield _Application(
                source,
                confdir,
                out,
                out / ".doctrees",
                "html",
                overrides,
                status=None,
                warning=None if quiet else sys.stderr,
                parallel=usable_cores(),
            )
    except SphinxError as error:
        raise UsageError(_explain(error, source / "conf.py")) from None
    except OSError as error:
        raise UsageError(f"{error.filename or out}: {error.strerror}") from None


def run(app: Sphinx) -> Report:
    sources = sources_of(app.env)
    _fork_only_for_many(app)
    with forking():  # Beside a thread of Python's own, it was given one core.
        app.build()
    _builder(app).ledger.settle()
    pages = SpecDomain.of(app.env).pages.values()
    return Report(
        home=_page(app, app.config.root_doc),
        pages=len(pages) - sources.lacks_home,
        unreadable=len(sources.refused) + sum(page.refused or not _page(app, page.docname).exists() for page in pages),
    )


def _fork_only_for_many(app: Sphinx) -> None:
    """A worker hands its whole environment back, which costs more than reading a document or two."""
    cores = app.parallel

    def before_reading(app: Sphinx, env: object, docnames: list[str]) -> None:
        app.parallel = cores if len(docnames) > _FEW else 1

    def after_reading(app: Sphinx, env: object) -> None:
        app.parallel = cores

    app.connect("env-before-read-docs", before_reading)
    app.connect("env-updated", after_reading)


def _builder(app: Sphinx) -> Builder:
    assert isinstance(app.builder, Builder)
    return app.builder


def _page(app: Sphinx, docname: str) -> Path:
    return _builder(app).get_output_path(docname)


def _explain(error: SphinxError, conf: Path) -> str:
    cause = error.__cause__
    if isinstance(cause, UsageError):
        return str(cause)
    frames = traceback.extract_tb(cause.__traceback__) if cause else ()
    lines = [frame.lineno for frame in frames if frame.filename == str(conf)]
    return f"{conf}:{lines[-1]}: {cause!r}" if lines else f"{conf.parent}: {str(error).strip()}"


def _defaults(source: Path) -> dict[str, Any]:
    title = os.fsencode(source.name).decode(errors="replace")  # A folder's name need not be text.
    return {
        "project": title,
        "html_title": escape(title),
        "html_theme": "syclspec",
        "html_copy_source": False,
        "html_show_copyright": False,
    }
