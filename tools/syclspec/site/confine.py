"""Keeps every file that a page includes, shows or offers inside the root."""

import os
from collections.abc import Iterator
from glob import glob
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst.directives import choice, misc, parser_name, path
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.directives import code, other, patches
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from syclspec.readers.rst.includes import MAX_INCLUDES
from syclspec.readers.source import MAX_BYTES, Refused, check_file

logger = logging.getLogger(__name__)

_MISSING = "syclspec-missing"


class _Confined(SphinxDirective):
    """Stands before a stock directive in a class's bases, and runs it only if its files may be read."""

    def files(self) -> Iterator[Path]:
        if "file" in self.options:
            yield Path(self.state.document.current_source or "").parent / self.options["file"]

    def run(self) -> Any:
        if "url" in self.options:
            raise self.error(f'"{self.name}" may not fetch a URL: keep the file beside the document')
        for file in self.files():
            try:
                check_file(file, self.env.config.syclspec_root)
                self._charge(file)
            except Refused as refusal:
                _note_refused(self.env, file)
                raise self.error(f"cannot include {file.name}: {refusal}") from None
        return super().run()

    def _charge(self, file: Path) -> None:
        """Files that each include the next one twice would otherwise never end."""
        count, size = self.env.current_document.get("syclspec_included") or (0, 0)
        if count >= MAX_INCLUDES or size > MAX_BYTES:
            raise Refused("the document includes too much already")
        self.env.current_document["syclspec_included"] = count + 1, size + file.stat().st_size

    def _from_document(self, name: str) -> Path:
        return Path(self.env.relfn2path(name)[1])


def _rst_parser(name: str) -> Any:
    """docutils would import any module that `:parser:` names."""
    return parser_name(choice(name, ("rst", "restructuredtext", "myst_parser.sphinx_")))


class Include(_Confined, other.Include):
    option_spec: ClassVar[OptionSpec] = {**(misc.Include.option_spec or {}), "parser": _rst_parser}

    def files(self) -> Iterator[Path]:
        name = self.arguments[0] = path(self.arguments[0])
        if not name.startswith("<"):
            yield self._from_document(name)
        elif name not in {f"<{file.name}>" for file in self.standard_include_path.iterdir()}:
            raise self.error(f"{name} is not one of docutils' standard include files")


class LiteralInclude(_Confined, code.LiteralInclude):
    def files(self) -> Iterator[Path]:
        return (self._from_document(name) for name in (self.arguments[0], self.options.get("diff")) if name)


class Raw(_Confined, misc.Raw):
    pass


class CsvTable(_Confined, patches.CSVTable):
    def files(self) -> Iterator[Path]:
        if self.options.get("file", "").startswith("/"):
            # Sphinx would take it from the file system's root if it exists there.
            file = self._from_document(self.options["file"])
            self.options["file"] = os.path.relpath(file, Path(self.state.document.current_source or "").parent)
        return super().files()


class ConfineAssets(SphinxTransform):
    """Runs before Sphinx collects images and downloads, in a page of either markup."""

    default_priority = 846

    def apply(self, **kwargs: Any) -> None:
        for image in list(self.document.findall(nodes.image)):
            # Embedding reads the file by other rules, and puts an SVG file's scripts into the page.
            image.attributes.pop("loading", None)
            if not image["uri"].startswith("data:"):
                self._confine(image, image["uri"], image.get("alt", image["uri"]))
        for download in list(self.document.findall(addnodes.download_reference)):
            self._confine(download, download["reftarget"], download.astext())

    def _confine(self, node: nodes.Element, name: str, text: str) -> None:
        if "://" in name:
            return
        file = Path(self.env.relfn2path(name.replace("\0", ""))[1])
        try:
            for candidate in (glob(str(file)) if name.endswith(".*") else []) or [str(file)]:  # noqa: PTH207
                check_file(Path(candidate), self.config.syclspec_root)
        except Refused as refusal:
            logger.warning("cannot use %s: %s", name, refusal, location=node)
            _note_refused(self.env, file)
            node.replace_self(nodes.inline(text=text, classes=["spec-missing"]))


def _note_refused(env: BuildEnvironment, file: Path) -> None:
    """As a dependency, a missing file would have the page read again at every build."""
    if os.access(file, os.F_OK):
        env.note_dependency(file)
    else:
        env.metadata[env.docname].setdefault(_MISSING, []).append(file)


def _pages_whose_files_appeared(app: Sphinx, env: BuildEnvironment, *changes: object) -> list[str]:
    missing = {docname: noted.get(_MISSING, ()) for docname, noted in env.metadata.items()}
    return [docname for docname, files in missing.items() if any(os.access(file, os.F_OK) for file in files)]


def setup(app: Sphinx) -> None:
    app.connect("env-get-outdated", _pages_whose_files_appeared)
    app.add_transform(ConfineAssets)
    for name, directive in {
        "include": Include,
        "literalinclude": LiteralInclude,
        "raw": Raw,
        "csv-table": CsvTable,
    }.items():
        app.add_directive(name, directive, override=True)
