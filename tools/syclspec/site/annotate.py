"""Marks on a freshly parsed page what its model holds: header, requirements, examples and declarations."""

import re
from collections import defaultdict
from pathlib import Path
from textwrap import shorten
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx_design.shared import create_component

from syclspec.model import Document, Example, Format, Paragraph, Requirement
from syclspec.readers import read_document
from syclspec.readers.discovery import FORMATS
from syclspec.readers.header import macro_numbers
from syclspec.results import declared_names
from syclspec.site import markup
from syclspec.site.derived import mark_derived
from syclspec.site.domain import SpecDomain
from syclspec.site.names import Listings, mark_code
from syclspec.site.page import Page, example_anchor, requirement_anchor

logger = logging.getLogger(__name__)

_LANGUAGE_NAMES = {"python": "Python", "cpp": "C++"}
_LONGEST_SUMMARY = 320


class Annotate(SphinxTransform):
    """Runs just before Sphinx collects titles and index entries."""

    default_priority = 847

    def apply(self, **kwargs: Any) -> None:
        model = self._model()
        self._ensure_title(model)
        self._place_header(model)
        listings = Listings(self.document)
        model = model._replace(
            requirements=self._anchor_requirements(model),
            examples=self._gather_examples(model, listings),
        )
        symbols, mentions = mark_code(self.document, model, listings)
        page = Page(
            docname=self.env.docname,
            document=Document(model.path, model.format, (), model.extension, model.requirements, model.examples),
            summary=_summary(model),
            parts=tuple(self._parts(model).values()),
            macro_values=macro_numbers(model),
            declared=declared_names(model) if model.extension else [],
            symbols=symbols,
            mentions=mentions,
            refused=self.document.get("refused", False),
        )
        SpecDomain.of(self.env).pages[page.docname] = page
        self.env.metadata[page.docname]["orphan"] = ""  # The navigation lists every page, in a toctree or not.

    def _model(self) -> Document:
        path = Path(self.document["source"])
        if self.document.get("refused") or path.suffix not in FORMATS:
            return Document(path, Format.RST, ())
        model: Document = self.env.current_document.get(markup.DOCUMENT) or read_document(
            path, self.config.syclspec_root
        )
        if model.extension:
            return model
        # What a book's chapters declare belongs to their own pages.
        others = self._parts(model)
        return model._replace(sections=tuple(each for each in model.sections if each.position.path not in others))

    def _parts(self, model: Document) -> dict[Path, str]:
        names = {file: self.env.path2doc(file) for file in model.includes}
        return {file: name for file, name in names.items() if name and name in self.env.found_docs}

    def _ensure_title(self, model: Document) -> None:
        if self.document.next_node(nodes.section) is None:
            section = nodes.section("", nodes.title(text=model.name), *self.document.children)
            self.document.set_id(section)
            self.document[:] = [section]

    def _place_header(self, model: Document) -> None:
        top = self.document.next_node(nodes.section)
        if model.extension and top and self.document.next_node(markup.HeaderNode) is None:
            top.insert(1, markup.HeaderNode())

    def _anchor_requirements(self, model: Document) -> tuple[Requirement, ...]:
        """Returns those that have a place on the page."""
        mark_derived(self.document, (item for item in model.requirements if item.derived))
        unplaced = {item.id: item for item in reversed(model.requirements)}
        placed = []
        for node in self.document.findall(markup.RequirementNode):
            if node["name"] in unplaced:
                placed.append(unplaced.pop(node["name"]))
                node["ids"].insert(0, requirement_anchor(model, node["name"]))
            elif any(item.id == node["name"] for item in placed):
                logger.warning("the requirement %s is already defined", node["name"], location=node)
                node["name"] = None
        return tuple(placed)

    def _gather_examples(self, model: Document, listings: Listings) -> tuple[Example, ...]:
        """Moves the forms of each example to the place of the first."""
        for example in model.examples:
            if example.derived and (listing := listings.find(example.code)):
                captioned = listing.parent.get("literal_block")
                markup.wrap([listing.parent if captioned else listing], markup.example(example.id, "cpp", []))
        languages: dict[str, list[str]] = defaultdict(list)
        for example in model.examples:
            languages[example.id].append(example.code.language or "")
        forms: dict[str, list[markup.ExampleNode]] = defaultdict(list)
        for node in self.document.findall(markup.ExampleNode):
            if languages[node["name"]]:
                node["language"] = languages[node["name"]].pop(0)
                forms[node["name"]].append(node)
                for block in node.findall(nodes.literal_block):
                    block["language"] = node["language"]
        for name, its_forms in forms.items():
            frame = markup.FormsNode(name=name, ids=[example_anchor(model, name)], classes=["spec-example"])
            markup.wrap(its_forms, frame)
            if len(its_forms) > 1:
                frame[:] = [create_component("tab-set", ["sd-tab-set"], children=list(map(_tab, its_forms)))]
        return tuple(example for example in model.examples if example.id in forms)


def _summary(model: Document) -> str:
    """From the overview, or else from what stands under the title: what "This extension" does, or the beginning.

    That sentence often leans on those before it, so they come with it if there is room.
    """
    overviews = [section for section in model.sections if section.title.lower() in ("overview", "introduction")]
    blocks = (block for section in overviews or model.sections[:1] for block in section.blocks)
    texts = (" ".join(block.text.replace("`", "").split()) for block in blocks if isinstance(block, Paragraph))
    paragraphs = [re.split(r"(?<!\.\w\.)(?<=\.) ", text) for text in texts]
    for sentences in paragraphs:
        for count, sentence in enumerate(sentences, 1):
            if sentence.startswith("This extension"):
                opening = " ".join(sentences[:count])
                return opening if len(opening) <= _LONGEST_SUMMARY else shorten(sentence, _LONGEST_SUMMARY)
    return shorten(paragraphs[0][0], _LONGEST_SUMMARY) if paragraphs else ""


def _tab(form: markup.ExampleNode) -> nodes.container:
    language = form["language"]
    label = nodes.rubric(
        text=_LANGUAGE_NAMES.get(language, language), classes=["sd-tab-label"], sync_group="code", sync_id=language
    )
    content = create_component("tab-content", ["sd-tab-content"], children=[form])
    return create_component("tab-item", ["sd-tab-item"], children=[label, content])
