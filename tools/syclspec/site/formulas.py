"""Writes formulas as MathML. MathJax would need the network, and follows a `\\href` to any script."""

import re
from collections.abc import Callable
from contextlib import suppress
from html import escape

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

# The converter copies the rest of a formula at each token.
_LONGEST = 20_000
# docutils has no command that styles a group. So a group starts with this as text, and the style follows it.
_STYLE = "\ue000"
_STYLE_TEXT = re.compile(rf"(?:(<m(?:ath|row|td)\b[^>]*)>\s*)?<mtext>{_STYLE}([^<\"]*)</mtext>")
_STRUCK = "background: linear-gradient(to top left, transparent 46%, currentColor 47% 53%, transparent 54%)"
_COLOUR = r"(?:\[RGB\])?\{(#?\w+|\d+,\d+,\d+)\}"
_FONTS = {"bf": "font-weight: bold", "it": "font-style: italic", "tt": "font-family: monospace", "sf": "", "normal": ""}
_COMMANDS = {
    "dots": r"\ldots", "lt": "<", "gt": ">", "iff": r"\;\Leftrightarrow\;", "bm": r"\boldsymbol",
    "stackrel": r"\overset", "mathbin": "", "mathrel": "", "mathop": "", "mathord": "", "hline": "", "nonumber": "",
    "notag": "", "big": "", "Big": "", "bigg": "", "Bigg": "", "rm": "", "bf": "", "it": "",
}  # fmt: skip
_ENVIRONMENTS = {
    "align": "aligned", "alignat": "aligned", "alignedat": "aligned", "split": "aligned", "eqnarray": "matrix",
    "array": "matrix", "equation": "matrix", "gather": "matrix", "gathered": "matrix", "multline": "matrix",
}  # fmt: skip
_INFIXES = {"over": r"\frac", "choose": r"\binom"}
_TAKE_COLUMNS = ("array", "alignat", "alignedat")


def _styled(style: str) -> str:
    return f"\\text{{{_STYLE}{style}}}"


def _coloured(colour: str) -> str:
    return _styled(f"color: rgb({colour})" if "," in colour else f"color: {colour}")


def _environment(match: re.Match[str]) -> str:
    verb, name, argument = match.groups("")
    kept = "" if verb == "begin" and name in _TAKE_COLUMNS else argument
    return f"\\{verb}{{{_ENVIRONMENTS[name]}}}{kept}" if name in _ENVIRONMENTS else match[0]


# What MathJax takes, and so authors write, in the commands that docutils knows.
_REWRITES: tuple[tuple[str, Callable[[re.Match[str]], str]], ...] = (
    (r"(?s)\A\s*\\[(\[](.*)\\[)\]]\s*\Z", lambda match: match[1]),
    (r"\\(begin|end)\{(\w+)\*?\}(\{[^{}]*\})?", _environment),
    (r"\\\\|\\([a-zA-Z]+)", lambda match: f"{_COMMANDS[match[1]]} " if match[1] in _COMMANDS else match[0]),
    (r"\\label\{[^{}]*\}|(?<=\\\\)\[[\d.-]+[a-z]{2}\]|(?<=\\operatorname)\*", lambda _: ""),
    (r"(\\[dt]?frac *)(\d)(\d)", lambda match: f"{match[1]}{{{match[2]}}}{{{match[3]}}}"),
    (r"\{([^{}\\]*)\\(over|choose)\b([^{}]*)\}", lambda match: f"{{{_INFIXES[match[2]]}{{{match[1]}}}{{{match[3]}}}}}"),
    (r"\\tag\{([^{}]*)\}", lambda match: f"\\qquad\\text{{({match[1]})}}"),
    (r"\\(?:text|mbox)[a-z]*\{[^{}]*\}", lambda match: re.sub(r"\\([_%#&$])", r"\1", match[0])),
    (rf"\\text({'|'.join(_FONTS)})(\{{[^{{}}]*\}})", lambda match: f"{{{_styled(_FONTS[match[1]])}\\text{match[2]}}}"),
    (rf"\\textcolor{_COLOUR}\{{", lambda match: f"{{{_coloured(match[1])}"),
    (rf"\\color{_COLOUR}", lambda match: _coloured(match[1])),
    (r"\\[bx]?cancel\{", lambda _: f"{{{_styled(_STRUCK)}"),
)


def to_html(latex: str, is_block: bool) -> str:
    """A formula that cannot be converted is shown as its source."""
    if len(latex) <= _LONGEST and _STYLE not in latex:
        rewritten = latex
        for pattern, rewrite in _REWRITES:
            rewritten = re.sub(pattern, rewrite, rewritten)
        with suppress(Exception):  # A malformed formula raises more than `MathError`.
            mathml = tex2mathml(rewritten, as_block=is_block)
            return _STYLE_TEXT.sub(lambda match: f'{match[1]} style="{match[2]}">' if match[1] else "", mathml)
    return f'<code class="literal">{escape(latex)}</code>'


def _visit(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    tag = "div" if is_block else "span"
    # As in Sphinx's own renderers, a blank line parts two equations.
    parts = node.astext().split("\n\n") if is_block and not node.get("no-wrap") else [node.astext()]
    formula = "".join(to_html(part, is_block) for part in parts)
    if isinstance(node, nodes.math_block) and node.get("number"):
        formula = f'<span class="eqno">({get_node_equation_number(translator, node)})</span>{formula}'
    translator.body.append(f"{translator.starttag(node, tag, '', CLASS='math')}{formula}</{tag}>")
    raise nodes.SkipNode


def use_mathml(app: Sphinx, config: Config) -> None:
    """Unless the project has chosen a renderer."""
    if config.html_math_renderer is None and "sphinx.ext.imgmath" not in app.extensions:
        app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
        config.html_math_renderer = "mathml"
