"""The reST directives `extension`, `requirement` and `example`, and a parser that a bad file does not stop."""

import re
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.directives.code import container_wrapper
from sphinx.parsers import RSTParser
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from syclspec.readers import read_document
from syclspec.readers.rst.substitutions import TOO_MANY_PIECES, Definition, first_past_limit
from syclspec.site import markup

_REFUSALS = ("unreadable-file", "limit-exceeded")
# A label `page#id`, which is unique in a site, gives its page the plain id.
_LABEL = re.compile(r"\.\. _`?(?:[^#]*#)?([\w:.-]+)`?:")


def _options(*names: str) -> OptionSpec:
    """Options that are only accepted here: their values reach the page through the model."""
    return dict.fromkeys(names, directives.unchanged)


class Extension(SphinxDirective):
    optional_arguments = 1
    has_content = True
    option_spec: ClassVar[OptionSpec] = _options("status", "version", "depends", "aspect", "probe")

    def run(self) -> list[nodes.Node]:
        return [markup.HeaderNode(), *self.parse_content_to_nodes()]


class Requirement(SphinxDirective):
    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        node = markup.requirement(self.arguments[0], self.parse_content_to_nodes())
        self.set_source_info(node)
        return [node]


class Example(SphinxDirective):
    required_arguments = 1
    has_content = True
    option_spec: ClassVar[OptionSpec] = _options("covers", "requires", "language", "args", "output", "mode", "caption")

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        code, language = "\n".join(self.content), self.options.get("language") or "python"
        listing = nodes.literal_block(code, code, language=language, force=True)
        self.set_source_info(listing)
        caption = self.options.get("caption")
        content = container_wrapper(self, listing, caption) if caption else listing
        node = markup.example(self.arguments[0], language, [content])
        self.set_source_info(node)
        return [node]


class Parser(RSTParser):
    """Holds a file to the reader's limits before docutils sees it."""

    def parse(self, inputstring: str | StringList, document: nodes.document) -> None:
        env = document.settings.env
        model = read_document(Path(document["source"]), env.config.syclspec_root)
        env.current_document[markup.DOCUMENT] = model
        refusal = next((problem for problem in model.problems if problem.rule in _REFUSALS), None)
        if refusal and Path(document["source"]).is_relative_to(env.srcdir):
            markup.refuse(document, refusal.message, refusal.position.line)
            return
        try:
            super().parse(inputstring, document)
            if _expands_too_far(document):
                markup.refuse(document, TOO_MANY_PIECES)
        except Exception as error:  # Any directive of any extension may fail on what it is given.
            markup.refuse(document, f"cannot parse this file: {error!r}", document.current_line or 1)
        _keep_spellings(document)


def _expands_too_far(document: nodes.document) -> bool:
    """Sphinx sees more than the reader did: `rst_prolog`, and the content of other extensions' directives."""

    def uses(node: nodes.Element) -> list[str]:
        return [reference["refname"] for reference in node.findall(nodes.substitution_reference)]

    definitions = {
        name: Definition(len(list(node.findall())), uses(node)) for name, node in document.substitution_defs.items()
    }
    return first_past_limit(uses(document), definitions) is not None


def _keep_spellings(document: nodes.document) -> None:
    """docutils makes `sec-a-b` of the label `sec:a_b`, which would break the links that are already published."""
    for target in document.findall(nodes.target):
        if (label := _LABEL.fullmatch(target.rawsource.strip())) and target["ids"] and label[1] not in document.ids:
            target["ids"].append(label[1])
            document.ids[label[1]] = target


def setup(app: Sphinx) -> None:
    app.add_source_parser(Parser, override=True)
    app.add_directive("extension", Extension)
    app.add_directive("requirement", Requirement)
    app.add_directive("example", Example)
