"""Puts the header and the verdicts into a page as it is written."""

from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from sphinx.builders import Builder
from sphinx.jinja2glue import BuiltinTemplateLoader
from sphinx.writers.html5 import HTML5Translator

from syclspec.site import markup
from syclspec.site.page import Page, Target
from syclspec.site.view import View

TEMPLATE_CACHE = ".templates"


class Panel(nodes.General, nodes.Element):
    """HTML of the site's own making, which the search index leaves out."""


def visit_panel(translator: HTML5Translator, node: Panel) -> None:
    translator.body.append(node["html"])
    raise nodes.SkipNode


def _breakable(name: str) -> Markup:
    """Lets a long identifier wrap after its underscores."""
    return escape(name).replace("_", Markup("_<wbr>"))


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("syclspec.site"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["breakable"] = _breakable
    return environment


def cache_templates(builder: Builder) -> None:
    """Compiling the templates is most of the work of a small rebuild."""
    folder = Path(builder.doctreedir, TEMPLATE_CACHE)
    folder.mkdir(parents=True, exist_ok=True)
    compiled = templates().bytecode_cache = FileSystemBytecodeCache(str(folder))
    if isinstance(theme := getattr(builder, "templates", None), BuiltinTemplateLoader):
        theme.environment.bytecode_cache = compiled


class Renderer:
    """Renders templates whose links start from one page."""

    def __init__(self, builder: Builder, docname: str) -> None:
        self._uri = cache(lambda other: builder.get_relative_uri(docname, other))

    def url(self, target: Target) -> str:
        return f"{self._uri(target.docname)}#{target.anchor}" if target.anchor else self._uri(target.docname) or "#"

    def render(self, template: str, **values: Any) -> str:
        return templates().get_template(f"{template}.html").render(url=self.url, **values)


def add_panels(doctree: nodes.document, page: Page, view: View, renderer: Renderer) -> None:
    def panel(template: str, **values: Any) -> Panel:
        return Panel(html=renderer.render(template, page=page, view=view, **values))

    forms = {(example.id, example.code.language): example for example in page.document.examples}
    containers = list(doctree.findall(nodes.container))
    for node in containers:
        name = node.get("name")
        if isinstance(node, markup.HeaderNode) and page.document.extension:
            node += panel("header", extension=page.document.extension)
        elif isinstance(node, markup.RequirementNode) and name in view.requirements:
            coverage = view.requirements[name]
            node.insert(0, panel("requirement", name=name, coverage=coverage))
            if coverage.witnesses:
                node += panel("coverage", coverage=coverage)
        elif isinstance(node, markup.FormsNode):
            node.insert(0, panel("example", name=name))
        elif isinstance(node, markup.ExampleNode) and (form := (name, node["language"])) in forms:
            node += panel("form", example=forms[form], verdicts=view.forms[form])

    # `only` may have removed what the matrix and other pages link to.
    shown = {anchor for node in containers for anchor in node["ids"]}
    doctree += [
        panel("omitted", kind=kind, name=name, target=locate(name))
        for kind, names, locate in (
            ("requirement", view.requirements, page.requirement),
            ("example", view.covers, page.example),
        )
        for name in names
        if locate(name).anchor not in shown
    ]
