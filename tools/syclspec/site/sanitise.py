"""Takes scripts out of a page of either markup: raw HTML is cleaned, and only harmless links stay links."""

import mimetypes
import re
from typing import Any

import nh3
from docutils import nodes
from sphinx import addnodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from syclspec.readers.asciidoc.links import runs_script

logger = logging.getLogger(__name__)

clean_html = nh3.Cleaner(attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"class", "id", "lang", "title"}}).clean
# docutils writes these as <video> and <object>, with their name and description unescaped.
_NOT_A_PICTURE = ("video/", "application/x-shockwave-flash")


class Sanitise(SphinxTransform):
    """Runs once links have their targets, and before titles are copied into tables of contents."""

    default_priority = 845

    def apply(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.raw) and "html" in node.get("format", "").split():
                node[:] = [nodes.Text(clean_html(node.astext()))]
            elif isinstance(node, nodes.meta) and "http-equiv" in node:
                node.parent.remove(node)
            elif isinstance(node, addnodes.toctree):
                node["entries"] = [(title, uri) for title, uri in node["entries"] if not runs_script(uri)]
            elif isinstance(node, nodes.image):
                self._picture(node)
            elif runs_script(node.get("refuri") or node.get("reftarget") or ""):
                self._unlink(node)

    def _picture(self, image: nodes.image) -> None:
        uri = image["uri"]
        if (mimetypes.guess_type(uri)[0] or "").startswith(_NOT_A_PICTURE) or uri.endswith(".*"):
            image["alt"] = re.sub(r"[<>]", "", image.get("alt", uri))
            image["uri"] = re.sub(r'["<>]', "", uri)
        if runs_script(uri) and not uri.startswith("data:image/"):
            image.replace_self(nodes.inline(text=image.get("alt", "")))

    def _unlink(self, node: nodes.Element) -> None:
        if isinstance(node, nodes.target):
            del node["refuri"]
        elif isinstance(node, nodes.reference | addnodes.pending_xref):
            logger.warning("a link that would run a script is shown as text", location=node)
            node.replace_self(nodes.inline("", "", *node.children))
