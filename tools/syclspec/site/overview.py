"""The pages that span the project: the index of extensions, the matrix, the macros and `requirements.json`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import escape
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

from syclspec.results import Language, Verdict, relative
from syclspec.site.navigation import documents, extensions_by_status
from syclspec.site.outputs import REQUIREMENTS
from syclspec.site.panels import Renderer
from syclspec.site.sources import EXTENSION_INDEX, MACROS, MATRIX, sources_of
from syclspec.site.view import Views

_REQUIREMENTS_FORMAT = 1


def index_name(app: Sphinx) -> str:
    """The index of extensions is the home page, unless the project has its own."""
    return str(app.config.root_doc) if sources_of(app.env).lacks_home else EXTENSION_INDEX


def titles(app: Sphinx, views: Views) -> dict[str, str]:
    """The name and the title of each page that this module writes."""
    has_extensions = any(page.document.extension for page in views.pages.values())
    pages = {index_name(app): "Extensions" if has_extensions else "Documents", MATRIX: "Conformance matrix"}
    if any(device.language is Language.CPP for device in views.evidence.labels):
        pages[MACROS] = "Feature-test macros"
    return pages


def pages(app: Sphinx, views: Views) -> Iterator[tuple[str, dict[str, Any], str]]:
    values = {
        "views": views,
        "statuses": extensions_by_status(views.pages.values()),
        "documents": documents(app.env),
        "refused": [position.path.relative_to(app.srcdir) for position in sources_of(app.env).refused],
        "all_verdicts": list(Verdict),
        "requirements_url": relative_uri(app.builder.get_target_uri(MATRIX), REQUIREMENTS),
    }
    for name, title in titles(app, views).items():
        template = name if name in (MATRIX, MACROS) else EXTENSION_INDEX
        body = Renderer(app.builder, name).render(template, **values)
        yield name, {"title": escape(title), "body": body}, "page.html"


def write_requirements(app: Sphinx, views: Views) -> None:
    data = {
        "format": _REQUIREMENTS_FORMAT,
        "devices": [
            {"label": label, "name": device.name, "hardware": device.hardware, "driver": device.driver}
            for device, label in views.evidence.labels.items()
        ],
        "requirements": list(_requirements(app, views)),
    }
    Path(app.outdir, REQUIREMENTS).write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")


def _requirements(app: Sphinx, views: Views) -> Iterator[dict[str, Any]]:
    for docname, page in views.pages.items():
        document, uri = page.document, app.builder.get_target_uri(docname)
        paths = {path: relative(path, views.root) for path in {item.position.path for item in document.requirements}}
        for requirement in document.requirements:
            full_id, coverage = page.requirement(requirement.id).anchor, views.of[docname].requirements[requirement.id]
            cells = coverage.verdicts.cells
            yield {
                "id": full_id,
                "extension": document.name,
                "status": document.extension and document.extension.status,
                "text": requirement.text,
                "derived": requirement.derived,
                "path": paths[requirement.position.path],
                "line": requirement.position.line,
                "url": f"{uri}#{full_id}",
                "covered_by": [witness.id for witness in coverage.witnesses],
                "verdicts": {label: cell.verdict for label, cell in cells.items()},
                "prototype": [label for label, cell in cells.items() if cell.prototype],
            }
