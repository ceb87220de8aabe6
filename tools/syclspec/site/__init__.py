"""The Sphinx extension that turns specifications and their results into a site."""

from importlib.metadata import version
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from syclspec.settings import find_root
from syclspec.site import confine, markup, replay, rst
from syclspec.site.annotate import Annotate
from syclspec.site.attachments import disarm_attachments
from syclspec.site.domain import RequirementRole, SpecDomain
from syclspec.site.formulas import use_mathml
from syclspec.site.names import LinkedListing, depart_listing, visit_listing
from syclspec.site.panels import Panel, visit_panel
from syclspec.site.publish import Publisher
from syclspec.site.sanitise import Sanitise
from syclspec.site.sources import sources_of

logger = logging.getLogger(__name__)

_HERE = Path(__file__).parent


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_config_value("syclspec_root", None, "env", types=[str, type(_HERE), type(None)])
    app.add_config_value("syclspec_version", version("syclspec"), "env")  # An upgrade makes every page anew.
    app.setup_extension("sphinx_design")
    app.setup_extension("syclspec.site.asciidoc")
    app.add_domain(SpecDomain)
    app.add_role("req", RequirementRole(warn_dangling=True))
    for node in (markup.HeaderNode, markup.RequirementNode, markup.ExampleNode, markup.FormsNode):
        app.add_node(node)
    app.add_node(Panel, html=(visit_panel, None))
    app.add_node(LinkedListing, html=(visit_listing, depart_listing))
    app.add_transform(Sanitise)
    app.add_transform(Annotate)
    app.add_html_theme("syclspec", _HERE / "theme")
    app.add_css_file("syclspec.css", priority=700)
    app.add_css_file("syclspec-overview.css", priority=700)
    for part in (rst, confine, replay):
        part.setup(app)
    app.connect("config-inited", _complete_config)
    app.connect("config-inited", use_mathml)
    app.connect("builder-inited", _start)
    app.connect("env-updated", _finish_reading)
    app.connect("build-finished", disarm_attachments)
    return {"env_version": 2, "parallel_read_safe": True, "parallel_write_safe": True}


def _complete_config(app: Sphinx, config: Config) -> None:
    named = config.syclspec_root and Path(app.confdir, config.syclspec_root)
    config.syclspec_root = find_root(Path(app.srcdir), named)
    config.html_static_path = [str(_HERE / "static"), *config.html_static_path]
    config.smartquotes_action = config.smartquotes_action.replace("D", "")  # It would make a dash of `--flag`.


def _start(app: Sphinx) -> None:
    if not app.fresh_env_used:
        app.env.find_files(app.config, app.builder)
    if isinstance(app.builder, StandaloneHTMLBuilder) and app.builder.name in ("html", "dirhtml"):
        Publisher(app, app.builder)


def _finish_reading(app: Sphinx, env: BuildEnvironment) -> None:
    sources, home = sources_of(env), env.config.root_doc
    for position, cause in sources.refused.items():
        logger.error("%s", cause, location=str(position))
    if sources.lacks_home:
        # Sphinx links a page to the previous and the next only if a chain of toctrees leads to it from the home page.
        env.toctree_includes.pop(home, None)
        nested = {name for names in env.toctree_includes.values() for name in names}
        env.toctree_includes[home] = sorted(env.toctree_includes.keys() - nested)
