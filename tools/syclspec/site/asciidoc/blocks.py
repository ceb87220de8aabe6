"""Renders the blocks of an AsciiDoc tree as docutils nodes, with one method for each kind."""

from collections.abc import Callable, Iterable
from typing import Any

from docutils import nodes

from syclspec.readers.asciidoc import tree as ast
from syclspec.readers.asciidoc.attributes import whole_number
from syclspec.readers.asciidoc.document import code_position, example_id, requirement_id
from syclspec.readers.asciidoc.highlighting import language_of, lexer_name
from syclspec.site import markup
from syclspec.site.asciidoc.elements import Callouts, Countdown, Rule
from syclspec.site.asciidoc.inlines import InlineRenderer, placed, role_classes
from syclspec.site.asciidoc.linking import Linker

_ADMONITIONS: dict[str, type[nodes.Element]] = {
    "NOTE": nodes.note,
    "TIP": nodes.tip,
    "IMPORTANT": nodes.important,
    "WARNING": nodes.warning,
    "CAUTION": nodes.caution,
}
_CELL_STYLES = {"e": "emphasis", "h": "heading", "m": "monospace", "s": "strong"}


class BlockRenderer:
    def __init__(self, document: nodes.document, linker: Linker) -> None:
        self._document = document
        self._links = linker.links
        self._tree = linker.links.tree
        self._inline = InlineRenderer(document, linker)
        self._methods: dict[type[ast.Block], Callable[[Any], nodes.Element]] = {
            ast.Heading: self._discrete_heading,
            ast.Paragraph: self._paragraph,
            ast.Verbatim: self._verbatim,
            ast.Container: self._container,
            ast.List: self._list,
            ast.Table: self._table,
            ast.Image: self._image,
            ast.Math: self._math,
            ast.Raw: lambda block: nodes.container("", nodes.raw("", block.html, format="html")),
            ast.Rule: lambda _: Rule(),
        }

    def render_document(self) -> None:
        if title := self._tree.title:
            top = self._section(title, "")
        else:
            top = nodes.section("", nodes.title(text=self._tree.path.stem))
        self._document += top
        open_sections = [(-1, top)]
        for block in self._tree.blocks:
            if isinstance(block, ast.Heading) and not block.discrete:
                while open_sections[-1][0] >= block.level:
                    open_sections.pop()
                section = self._section(block, self._links.numbered(block))
                open_sections[-1][1].append(section)
                open_sections.append((block.level, section))
            else:
                open_sections[-1][1].append(self._block(block))
        if self._inline.footnotes:
            top += nodes.container("", *self._inline.footnotes, classes=["adoc-footnotes"])
        for alias, target in self._tree.aliases.items():
            if node := self._document.ids.get(target.id):
                self._inline.identify(node, [alias])
        for section in self._document.findall(nodes.section):
            if not section["ids"]:
                self._document.set_id(section)

    def _section(self, heading: ast.Heading, number: str) -> nodes.section:
        section = self._described(nodes.section(), heading)
        section += placed(nodes.title("", number, *self._inline.render(heading.text)), heading.position)
        return section

    def _described[E: nodes.Element](self, node: E, block: ast.Block) -> E:
        node["classes"] += role_classes(block.meta.roles)
        if node.line is None:
            placed(node, block.position)
        return self._inline.identify(node, [anchor.name for anchor in reversed(block.meta.ids)])

    def _blocks(self, blocks: Iterable[ast.Block]) -> list[nodes.Element]:
        return [self._block(block) for block in blocks]

    def _block(self, block: ast.Block) -> nodes.Element:
        render = self._methods[type(block)]
        if block.meta.title and not ast.has_caption(block):
            node: nodes.Element = nodes.container("", self._title(nodes.paragraph(classes=["adoc-title"]), block))
            node += render(block)
        else:
            node = render(block)
        self._described(node, block)
        if isinstance(block, ast.Verbatim) and block.callouts:
            node = Callouts("", node, marks=block.callouts)
        if isinstance(block, ast.Verbatim) and (name := example_id(block)):
            node = placed(markup.example(name, language_of(self._tree, block), [node]), block.position)
        if name := requirement_id(block):
            node = placed(markup.requirement(name, [node]), block.position)
        return node

    def _title[E: nodes.Element](self, node: E, block: ast.Block) -> E:
        assert block.meta.title
        if block.meta.caption:
            node.append(nodes.inline(text=block.meta.caption, classes=["caption-number"]))
        node.extend(self._inline.render(block.meta.title))
        return placed(node, block.meta.title.position())

    def _discrete_heading(self, block: ast.Heading) -> nodes.Element:
        return nodes.rubric("", "", *self._inline.render(block.text), classes=["adoc-heading"])

    def _paragraph(self, block: ast.Paragraph) -> nodes.Element:
        return placed(nodes.paragraph("", "", *self._inline.render(block.text)), block.position)

    def _verbatim(self, block: ast.Verbatim) -> nodes.Element:
        if block.formatted:
            # Sphinx highlights a listing only if its `rawsource` is its text.
            listing = nodes.literal_block(block.formatted.marked, "", *self._inline.render(block.formatted))
        else:
            code = "\n".join(line.text for line in block.lines)
            listing = nodes.literal_block(code, code, language=lexer_name(self._tree, block), force=True)
            if block.has_line_numbers:
                listing["linenos"] = True
                listing["highlight_args"] = {"linenostart": whole_number(block.meta.attributes.get("start", ""), 1)}
        placed(listing, code_position(block))
        if not block.meta.title:
            return listing
        caption = self._title(nodes.caption(), block)
        return nodes.container("", caption, listing, literal_block=True, classes=["literal-block-wrapper"])

    def _container(self, block: ast.Container) -> nodes.Element:
        if block.frame is ast.Frame.ADMONITION:
            if not block.meta.title:
                return _ADMONITIONS[block.meta.style]("", *self._blocks(block.blocks))
            title = self._title(nodes.title(), block)
            return nodes.admonition("", title, *self._blocks(block.blocks), classes=[block.meta.style.lower()])
        if block.frame is not ast.Frame.QUOTE:
            return nodes.container("", *self._blocks(block.blocks), classes=[f"adoc-{block.frame}-block"])
        quote = nodes.block_quote("", *self._blocks(block.blocks))
        if block.attribution:
            quote += nodes.attribution("", "", *self._inline.render(block.attribution))
        return quote

    def _list(self, block: ast.List) -> nodes.Element:
        classes = role_classes(filter(None, [block.meta.style]))
        if block.kind is ast.ListKind.DESCRIPTION:
            return nodes.definition_list("", *map(self._definition, block.items), classes=classes)
        items = [placed(nodes.list_item("", *self._blocks(item.blocks)), item.position) for item in block.items]
        if block.kind is ast.ListKind.UNORDERED:
            return nodes.bullet_list("", *items, bullet="*", classes=classes)
        classes += ["adoc-callouts"] if block.kind is ast.ListKind.CALLOUT else []
        kind = Countdown if "reversed" in block.meta.options else nodes.enumerated_list
        numbered = kind("", *items, enumtype=block.numbering, prefix="", suffix=".", classes=classes)
        if block.start != 1:
            numbered["start"] = block.start
        return numbered

    def _definition(self, item: ast.Item) -> nodes.definition_list_item:
        terms = [placed(nodes.term("", "", *self._inline.render(term)), term.position()) for term in item.terms]
        return nodes.definition_list_item("", *terms, nodes.definition("", *self._blocks(item.blocks)))

    def _table(self, block: ast.Table) -> nodes.Element:
        if not block.rows:
            return self._title(nodes.paragraph(), block) if block.meta.title else nodes.container()
        attributes = block.meta.attributes
        table = nodes.table(classes=["adoc-table", "colwidths-given" if all(block.widths) else "colwidths-auto"])
        table["classes"] += role_classes(
            f"{name}-{attributes[name]}" for name in ("frame", "grid") if name in attributes
        )
        table["classes"] += role_classes(sorted(block.meta.options & {"autowidth", "footer"}))
        if block.meta.title:
            table += self._title(nodes.title(), block)
        rows = [nodes.row("", *map(self._cell, row)) for row in block.rows]
        columns = [nodes.colspec(colwidth=width or 1) for width in block.widths]
        group = nodes.tgroup("", *columns, cols=len(columns))
        if block.has_header:
            group += nodes.thead("", rows.pop(0))
        group += nodes.tbody("", *rows)
        table += group
        return table

    def _cell(self, cell: ast.Cell) -> nodes.entry:
        placing = (f"text-{side}" for side in (cell.alignment, cell.vertical) if side not in ("left", "top"))
        looks = (_CELL_STYLES.get(cell.style), *placing)
        entry = nodes.entry("", *self._blocks(cell.blocks), classes=role_classes(filter(None, looks)))
        if cell.columns > 1:
            entry["morecols"] = cell.columns - 1
        if cell.rows > 1:
            entry["morerows"] = cell.rows - 1
        return entry

    def _image(self, block: ast.Image) -> nodes.Element:
        attributes = block.meta.attributes
        width, height = attributes.get("width", ""), attributes.get("height", "")
        uri = self._links.image(block.target, block.folder)
        picture = self._inline.picture(uri, block.alt, width, height, block.position)
        if link := uri if attributes.get("link") == "self" else attributes.get("link"):
            picture = nodes.paragraph(
                "", "", self._inline.linked(link, self._links.link(link), [picture], block.position)
            )
        figure = nodes.figure("", picture)
        if attributes.get("align") == "center":
            figure["align"] = "center"
        if block.meta.title:
            figure += self._title(nodes.caption(), block)
        return figure

    def _math(self, block: ast.Math) -> nodes.Element:
        latex = self._tree.latex(block.source, block.notation)
        unwrapped = {"no-wrap": block.is_environment, "number": None, "label": None, "docname": None}
        return nodes.math_block(block.source, latex, **unwrapped)
