"""The few nodes that AsciiDoc needs and docutils lacks. Builders other than HTML treat each as its base class."""

import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

_UNSAFE_IN_ID = re.compile(r"""[\s"'<>&]""")


class LineBreak(nodes.inline):
    pass


class Rule(nodes.container):
    """A thematic break. A docutils transition may stand only between the blocks of a section."""


class Countdown(nodes.enumerated_list):
    """A list whose numbers fall."""


class Callouts(nodes.container):
    """Stands around a listing, whose text stays as it would be copied. `node["marks"]` has (row, number) pairs."""


def safe_id(name: str) -> str:
    """An id keeps its spelling, but for the characters that Sphinx would write into a page unescaped."""
    return _UNSAFE_IN_ID.sub("-", name)


def _visit_line_break(translator: HTML5Translator, node: LineBreak) -> None:
    translator.body.append("<br />")
    raise nodes.SkipNode


def _visit_rule(translator: HTML5Translator, node: Rule) -> None:
    translator.body.append(translator.emptytag(node, "hr", CLASS="docutils"))
    raise nodes.SkipNode


def _visit_countdown(translator: HTML5Translator, node: Countdown) -> None:
    start = {"start": node["start"]} if "start" in node else {}
    translator.body.append(translator.starttag(node, "ol", CLASS=node["enumtype"], reversed="", **start))


def _visit_callouts(translator: HTML5Translator, node: Callouts) -> None:
    node["start"] = len(translator.body)


def _depart_callouts(translator: HTML5Translator, node: Callouts) -> None:
    head, pre, code = "".join(translator.body[node["start"] :]).partition("<pre")
    lines = code.split("\n")
    for row, number in node["marks"]:
        if row < len(lines):
            line, end, rest = lines[row].partition("</pre>")
            lines[row] = f'{line}<span class="adoc-callout">{number}</span>{end}{rest}'
    translator.body[node["start"] :] = [head, pre, "\n".join(lines)]


def setup(app: Sphinx) -> None:
    app.add_node(LineBreak, html=(_visit_line_break, None))
    app.add_node(Rule, html=(_visit_rule, None))
    app.add_node(Countdown, html=(_visit_countdown, HTML5Translator.depart_enumerated_list))
    app.add_node(Callouts, html=(_visit_callouts, _depart_callouts))
