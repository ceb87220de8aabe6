"""Writes formulas as MathML. MathJax would need the network, and follows a `\\href` to any script."""

from html import escape

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator


def _visit(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    tag = "div" if is_block else "span"
    try:
        formula = tex2mathml(node.astext(), as_block=is_block)
    except Exception:  # A malformed formula raises more than `MathError`.
        formula = f'<code class="literal">{escape(node.astext())}</code>'
    if isinstance(node, nodes.math_block) and node.get("number"):
        formula = f'<span class="eqno">({get_node_equation_number(translator, node)})</span>{formula}'
    translator.body.append(f"{translator.starttag(node, tag, '', CLASS='math')}{formula}</{tag}>")
    raise nodes.SkipNode


def use_mathml(app: Sphinx, config: Config) -> None:
    """Unless the project has chosen a renderer."""
    if config.html_math_renderer is None and "sphinx.ext.imgmath" not in app.extensions:
        app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
        config.html_math_renderer = "mathml"
