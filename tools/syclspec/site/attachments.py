"""Takes scripts out of the pictures and downloads in a site, since a browser runs those of a file that it opens."""

import gzip
import hashlib
import mimetypes
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from sphinx.application import Sphinx
from sphinx.util import logging

from syclspec.readers.asciidoc.links import runs_script
from syclspec.readers.source import MAX_BYTES
from syclspec.site.builder import Builder
from syclspec.site.outputs import attachments
from syclspec.site.sanitise import clean_html

logger = logging.getLogger(__name__)

_FOLDERS = ("_images/", "_downloads/")
_HTML = (".htm", ".html", ".mht", ".mhtml", ".shtml")
_XML = (".svg", ".svgz", ".xht", ".xhtml", ".xml", ".xsl", ".xslt")
_ACTIVE_ELEMENTS = frozenset({"base", "embed", "frame", "iframe", "meta", "object", "script"})
_ACTIVE_NAMESPACES = (
    "http://www.w3.org/1999/xhtml",
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1998/Math/MathML",
)


def disarm_attachments(app: Sphinx, error: Exception | None) -> None:
    """The cache lists the contents that are known to be harmless, so only what is new is parsed."""
    cache = Path(app.doctreedir, ".harmless")
    known, harmless = set(cache.read_bytes().split() if cache.is_file() else ()), set()

    def digest(file: Path) -> bytes:
        checked = hashlib.sha256(repr((app.config.syclspec_version, file.suffix)).encode())
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, lambda: checked).hexdigest().encode()

    for file in _copies(app):
        if (disarm := _disarmer(file)) and file.is_file():
            if (key := digest(file)) not in known:
                disarm(file)
            if file.exists():
                harmless.add(key if key in known else digest(file))
    if harmless != known and cache.parent.is_dir():
        cache.write_bytes(b"\n".join(sorted(harmless)))


def _copies(app: Sphinx) -> list[Path]:
    """The folders may hold the user's own files too."""
    names = app.builder.ledger.files if isinstance(app.builder, Builder) else attachments(app.env)
    return [app.outdir / name for name in names if name.startswith(_FOLDERS)]


def _disarmer(file: Path) -> Callable[[Path], None] | None:
    if file.suffix.lower() in _HTML:
        return _disarm_html
    is_xml = file.suffix.lower() in _XML or (mimetypes.guess_file_type(file)[0] or "").endswith("xml")
    return _disarm_xml if is_xml else None


def _disarm_html(file: Path) -> None:
    file.write_text(clean_html(file.read_text(encoding="utf-8-sig", errors="replace")), encoding="utf-8-sig")


def _disarm_xml(file: Path) -> None:
    """A harmless file keeps its bytes."""
    opened = gzip.open if file.suffix.lower() == ".svgz" else open
    try:
        with opened(file, "rb") as stream:
            document = minidom.parseString(stream.read(MAX_BYTES))
        active = [*_active_parts(document)]
        for node in active:
            if node.nodeType == node.ATTRIBUTE_NODE:
                node.ownerElement.removeAttributeNode(node)
            else:
                node.parentNode.removeChild(node)
        if active:
            with opened(file, "wb") as stream:
                stream.write(document.toxml("utf-8"))
    except (ExpatError, EOFError, LookupError, OSError, RecursionError, ValueError, zlib.error) as error:
        logger.warning("%s is left out, since it cannot be checked for scripts: %s", file.name, error)
        file.unlink()


def _active_parts(parent: minidom.Document | minidom.Element) -> Iterator[Any]:
    for node in parent.childNodes:
        if isinstance(node, minidom.ProcessingInstruction) and node.target == "xml-stylesheet":
            yield node  # A transformation can write a script.
        elif isinstance(node, minidom.DocumentType) and node.internalSubset and "ATTLIST" in node.internalSubset:
            yield node  # It gives elements attributes that are not written on them.
        elif isinstance(node, minidom.Element):
            is_live = node.namespaceURI in _ACTIVE_NAMESPACES
            if is_live and node.localName in _ACTIVE_ELEMENTS:
                yield node
                continue
            if is_live:
                yield from filter(_is_active, node.attributes.values())
            yield from _active_parts(node)


def _is_active(attribute: minidom.Attr) -> bool:
    """An animation lists the values of a link with semicolons. A drawing may embed pictures, which run nothing."""
    is_picture = attribute.ownerElement is not None and attribute.ownerElement.localName in ("image", "img", "feImage")
    is_handler = attribute.name.lower().startswith("on")
    return is_handler or (not is_picture and any(map(runs_script, attribute.value.split(";"))))
