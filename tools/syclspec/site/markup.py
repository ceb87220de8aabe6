"""The nodes that both markups make of an extension's header, a requirement and an example.

A parser only says where these stand. Their anchors and verdicts are added later, from the document's model.
"""

from collections.abc import Iterable, Sequence

from docutils import nodes

# The key under which a parser leaves the document's model in `env.current_document`.
DOCUMENT = "syclspec_document"


class HeaderNode(nodes.container):
    """The place of an extension's status, version, macro and dependencies."""


class RequirementNode(nodes.container):
    """The text of the requirement whose local id is `node["name"]`."""


class ExampleNode(nodes.container):
    """One form, in `node["language"]`, of the example whose local id is `node["name"]`."""


class FormsNode(nodes.container):
    """Every form of the example whose local id is `node["name"]`."""


def requirement(name: str, content: Iterable[nodes.Node]) -> RequirementNode:
    return RequirementNode("", *content, name=name, classes=["spec-requirement"])


def example(name: str, language: str, content: Iterable[nodes.Node]) -> ExampleNode:
    return ExampleNode("", *content, name=name, language=language, classes=["spec-form"])


def wrap(content: Sequence[nodes.Node], wrapper: nodes.Element) -> None:
    """Moves nodes into a wrapper, which takes the place of the first."""
    content[0].parent.replace(content[0], wrapper)
    for node in content[1:]:
        node.parent.remove(node)
    wrapper.extend(content)


def refuse(doctree: nodes.document, message: str, line: int = 1) -> None:
    """Leave the page of a file that cannot be parsed with nothing but the cause."""
    doctree.reporter.error(message, source=doctree["source"], line=line)
    doctree.children.clear()
    doctree += nodes.error("", nodes.paragraph(text=f"Line {line}: {message}"))
    doctree["refused"] = True
