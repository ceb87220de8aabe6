"""Turns a tree into the model that lint, the runner and the site share."""

from collections.abc import Iterable

from syclspec import model
from syclspec.model import Line, Position
from syclspec.readers.asciidoc import tree as ast
from syclspec.readers.asciidoc.inline.marks import START, Kind, find_marks, marks_of, prose
from syclspec.readers.asciidoc.links import Destination, Links, is_external, runs_script
from syclspec.readers.asciidoc.selection import reindent

_POINTERS = marks_of(Kind.LINK, Kind.XREF, Kind.BARE_XREF, Kind.IMAGE)


def to_document(links: Links) -> model.Document:
    builder = _Builder(links.tree, links)
    builder.add(links.tree.blocks)
    return builder.document()


def requirement_id(block: ast.Block) -> str | None:
    return block.meta.id if "requirement" in block.meta.roles and not isinstance(block, ast.Heading) else None


def example_id(block: ast.Block) -> str | None:
    return block.meta.id if isinstance(block, ast.Verbatim) and "example" in block.meta.roles else None


class _Builder:
    def __init__(self, tree: ast.Tree, links: Links) -> None:
        self._tree = tree
        self._links = links
        self._requirements: list[model.Requirement] = []
        self._examples: list[model.Example] = []
        self._references: list[model.Reference] = []
        self._problems = list(tree.problems)
        self._blocks: list[model.Block] = []
        position, title = (tree.title.position, self._words(tree.title.text)) if tree.title else (None, "")
        self._sections = [((position or Position(tree.path, 1), title, 0), self._blocks)]

    def document(self) -> model.Document:
        tree = self._tree
        return model.Document(
            tree.path,
            model.Format.ASCIIDOC,
            tuple(model.Section(*heading, tuple(blocks)) for heading, blocks in self._sections),
            requirements=tuple(self._requirements),
            examples=tuple(self._examples),
            anchors=(*tree.anchors, *(model.Anchor(target.position, name) for name, target in tree.aliases.items())),
            references=tuple(self._references),
            comments=tree.comments,
            includes=tree.includes,
            problems=tuple(self._problems),
        )

    def add(self, blocks: Iterable[ast.Block]) -> None:
        for block in blocks:
            if block.meta.title and not isinstance(block, ast.Verbatim):
                self._add_text(block.meta.title)
            start = len(self._blocks)
            self._add_block(block)
            if "requirement" in block.meta.roles:
                self._add_requirement(block, self._blocks[start:])

    def _add_block(self, block: ast.Block) -> None:
        match block:
            case ast.Paragraph():
                self._add_text(block.text, block.meta.id)
            case ast.Verbatim():
                self._add_listing(block)
            case ast.Heading(discrete=True):
                self._add_text(block.text, block.meta.id)
            case ast.Heading():
                self._blocks = []
                self._sections.append(((block.position, self._words(block.text), max(block.level, 1)), self._blocks))
            case ast.Container():
                self.add(block.blocks)
                if block.attribution:
                    self._add_text(block.attribution)
            case ast.List():
                for item in block.items:
                    for term in item.terms:
                        self._add_text(term)
                    self.add(item.blocks)
            case ast.Table():
                self._add_table(block)
            case ast.Image():
                self._add_image(block.position, self._links.image(block.target, block.folder))
                if (link := block.meta.attributes.get("link", "self")) != "self":
                    self._add_link(block.position, link)

    def _add_text(self, text: ast.Text, anchor: str | None = None) -> None:
        words = self._words(text)
        lines = text.lines
        if "\n" in words or len(lines) > 1:
            texts = words.split("\n", len(lines) - 1)
            kept = [
                line if line.text == new else Line(line.position, new) for line, new in zip(lines, texts, strict=False)
            ]
        else:
            kept = [Line(lines[0].position, words)]
        self._blocks.append(model.Paragraph(tuple(kept), anchor))

    def _words(self, text: ast.Text) -> str:
        """The prose of `text`, whose references are noted on the way."""
        marked = text.marked
        if START in marked:
            for pointer in find_marks(marked, _POINTERS):
                position = text.position(pointer.row)
                if pointer.kind is Kind.IMAGE:
                    self._add_image(position, self._links.image(pointer.target, text.imagesdir))
                elif pointer.kind is not Kind.LINK:
                    self._add_reference(position, self._links.xref(pointer.target))
                else:
                    self._add_link(position, pointer.target)
        return prose(marked)

    def _add_link(self, position: Position, target: str) -> None:
        if runs_script(target):
            self._report(position, "unsafe-content", "this link would run a script, so the page shows only its text")
        elif destination := self._links.link(target):
            self._add_reference(position, destination)

    def _add_image(self, position: Position, file: str) -> None:
        if not is_external(file):
            self._references.append(model.Reference(position, file=file))

    def _add_reference(self, position: Position, to: Destination) -> None:
        # An anchor of the enclosing document is settled here. One in a file that could not be read is beyond judging.
        elsewhere = to.anchor not in self._tree.targets and (to.target is not None or self._tree.partial)
        if to.file or (to.anchor and not elsewhere):
            self._references.append(model.Reference(position, to.anchor, to.file))

    def _add_table(self, table: ast.Table) -> None:
        place = len(self._blocks)
        self._blocks.append(model.Table(table.position, ()))
        rows = tuple(tuple(self._add_cell(cell) for cell in row) for row in table.rows)
        self._blocks[place] = model.Table(table.position, rows)

    def _add_cell(self, cell: ast.Cell) -> Line:
        start = len(self._blocks)
        self.add(cell.blocks)
        return Line(cell.position, _text_of(self._blocks[start:]))

    def _add_listing(self, block: ast.Verbatim) -> None:
        meta = block.meta
        options = {name: value for name, value in meta.attributes.items() if not name.isdecimal()}
        if meta.id:
            options["id"] = meta.id
        if meta.title:
            options["title"] = self._words(meta.title).replace("`", "")
        if block.formatted:
            self._words(block.formatted)
        role = next((role for role in ("example", "synopsis", *meta.roles) if role in meta.roles), None)
        role = role or ("literal" if block.literal else None)
        lines = tuple(reindent(list(block.lines)))
        listing = model.Listing(code_position(block), block.language, lines, role, tuple(options.items()))
        self._blocks.append(listing)
        if name := example_id(block):
            covers, requires = (tuple(options.get(key, "").replace(",", " ").split()) for key in ("covers", "requires"))
            self._examples.append(model.Example(meta.ids[-1].position, name, listing, covers, requires))
        elif role == "example":
            self._report(block.position, "bad-markup", "an example needs an id; add id=NAME to its attributes")

    def _add_requirement(self, block: ast.Block, content: list[model.Block]) -> None:
        if name := requirement_id(block):
            self._requirements.append(model.Requirement(block.meta.ids[-1].position, name, _text_of(content)))
        else:
            self._report(
                block.position, "bad-markup", "a requirement is a block with an id, marked [#NAME.requirement]"
            )

    def _report(self, position: Position, rule: str, message: str) -> None:
        self._problems.append(model.Problem(position, rule, message))


def code_position(block: ast.Verbatim) -> Position:
    return block.lines[0].position if block.lines else block.position


def _text_of(blocks: list[model.Block]) -> str:
    return " ".join(" ".join([block.text for block in blocks if not isinstance(block, model.Table)]).split())
