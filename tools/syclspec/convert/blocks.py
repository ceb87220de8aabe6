"""Writes the blocks of an AsciiDoc tree as reST, with one method for each kind."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Error

from syclspec.convert.inlines import InlineWriter, picture
from syclspec.convert.labels import Labels
from syclspec.convert.layout import GridCell, Lines, directive, grid, hanging, heading, indented, joined
from syclspec.convert.losses import Losses
from syclspec.model import Document, Position
from syclspec.readers.asciidoc import tree as ast
from syclspec.readers.asciidoc.document import example_id, requirement_id
from syclspec.readers.asciidoc.highlighting import language_of, lexer_name
from syclspec.readers.asciidoc.links import Links

_EXAMPLE_OPTIONS = ("covers", "requires", "args", "output", "mode")
# An empty comment, which keeps a list or a quotation from joining what stands before it.
_SEPARATOR = [".."]


class BlockWriter:
    def __init__(self, links: Links, document: Document, root: Path, losses: Losses) -> None:
        self._losses = losses
        self._links = links
        self._tree = links.tree
        self._extension = document.extension
        self._inline = InlineWriter(links, Labels(links, document, root), losses)
        self._levels: list[int] = []
        self._comments: dict[Path, deque[tuple[int, Lines]]] = {}
        for comment in sorted((one for one in document.comments if one.lines), key=lambda one: one.lines[0].position):
            start = comment.lines[0].position
            self._comments.setdefault(start.path, deque()).append((start.line, [line.text for line in comment.lines]))
        self._methods: dict[type[ast.Block], Callable[[Any], Lines]] = {
            ast.Heading: self._heading,
            ast.Paragraph: lambda block: self._inline.paragraph(block.text),
            ast.Verbatim: self._verbatim,
            ast.Container: self._container,
            ast.List: self._list,
            ast.Table: self._table,
            ast.Image: self._image,
            ast.Math: self._math,
            ast.Raw: self._raw,
            ast.Rule: lambda _: directive("raw", "html", ["<hr>"]),
        }

    def write(self) -> Lines:
        tree = self._tree
        title = self._blocks([tree.title]) if tree.title else heading(tree.path.stem.replace("_", r"\_"), 0)
        body = self._blocks(tree.blocks)
        last_comments = [self._comments_before(Position(file, 1 << 62)) for file in (tree.path, *tree.includes)]
        role = directive("role", "raw-html(raw)", options={"format": "html"}) if self._inline.has_raw_html else []
        return joined([role, title, self._header(), body, *self._inline.definitions, *last_comments])

    def _header(self) -> Lines:
        if (extension := self._extension) is None:
            return []
        facts = {"status": extension.status, "version": extension.version, "depends": ", ".join(extension.depends)}
        return directive("extension", options={name: str(value) for name, value in facts.items() if value})

    def _blocks(self, blocks: Iterable[ast.Block]) -> Lines:
        parts: list[Lines] = []
        after_list = False
        for block in blocks:
            is_open = isinstance(block, ast.Container) and block.frame is ast.Frame.OPEN
            is_list = is_open or isinstance(block, ast.List)
            parts += [self._comments_before(block.position), _SEPARATOR if is_list and after_list else []]
            parts += self._block(block)
            after_list = is_list
        return joined(parts)

    def _block(self, block: ast.Block) -> Iterator[Lines]:
        outer, self._inline.labels = self._inline.labels, []
        self._inline.note_ids(block)
        self._losses.note_block(block)
        title = [] if ast.has_caption(block) or not block.meta.title else [self._title(block)]
        lines = joined([title, self._methods[type(block)](block)])
        labels, self._inline.labels = self._inline.labels, outer
        yield labels
        name = requirement_id(block)
        yield directive("requirement", name, lines) if name and lines else lines

    def _comments_before(self, position: Position) -> Lines:
        waiting = self._comments.get(position.path, deque())
        texts: Lines = []
        while waiting and waiting[0][0] < position.line:
            texts += waiting.popleft()[1]
        parts: list[Lines] = [[]]
        for text in (text.expandtabs().rstrip() for text in texts):
            # A waiver is a comment by itself.
            if text.lstrip().startswith("syclspec:"):
                parts += [[text], []]
            else:
                parts[-1].append(text)
        return joined(["..", *indented(kept)] for part in parts if (kept := _without_margins(part)))

    def _title(self, block: ast.Block) -> str:
        return self._inline.line(block.meta.title, block.meta.caption) if block.meta.title else ""

    def _heading(self, block: ast.Heading) -> Lines:
        if block is self._tree.title:
            return heading(self._inline.line(block.text) or "\\", 0)
        text = self._inline.line(block.text, "" if block.discrete else self._links.numbered(block)) or "\\"
        if block.discrete:
            return directive("rubric", text)
        self._levels = [*(level for level in self._levels if level < block.level), block.level]
        return heading(text, len(self._levels))

    def _verbatim(self, block: ast.Verbatim) -> Lines:
        if block.formatted and not example_id(block):
            caption = [self._title(block)] if block.meta.title else []
            return joined([caption, directive("parsed-literal", "", self._inline.preformatted(block.formatted))])
        code = [line.text.expandtabs() for line in block.lines]
        language = lexer_name(self._tree, block)
        for row, number in block.callouts:
            code[row] += f"  {'//' if language in ('c', 'cpp') else '#'} ({number})"
        options = {"caption": self._title(block)} if block.meta.title else {}
        if (name := example_id(block)) and code:
            options |= {key: block.meta.attributes[key] for key in _EXAMPLE_OPTIONS if key in block.meta.attributes}
            language = language_of(self._tree, block)
            return directive(
                "example", name, code, options if language == "python" else {"language": language, **options}
            )
        if block.has_line_numbers:
            options["linenos"] = ""
            if (start := block.meta.attributes.get("start", "")).isdecimal():
                options["lineno-start"] = start
        if language != "none" and any(
            kind is Error for kind, _ in get_lexer_by_name(language).get_tokens("\n".join(code))
        ):
            options["force"] = ""
        if "synopsis" in block.meta.roles:
            options["class"] = "synopsis"
        return directive("code-block", language, code, options)

    def _container(self, block: ast.Container) -> Lines:
        title = self._title(block) if ast.has_caption(block) else ""
        content = self._blocks(block.blocks)
        if block.frame is ast.Frame.OPEN or not (content or title or block.attribution):
            return content
        if block.frame is ast.Frame.QUOTE:
            credit = [f"-- {self._inline.line(block.attribution)}"] if block.attribution else []
            return joined([_SEPARATOR, indented(joined([content, credit]))])
        if block.frame is not ast.Frame.ADMONITION:
            return directive("container", f"adoc-{block.frame}-block", content)
        kind = block.meta.style.lower()
        return (
            directive("admonition", title, content or _SEPARATOR, {"class": kind})
            if title
            else directive(kind, "", content)
        )

    def _list(self, block: ast.List) -> Lines:
        if block.kind is ast.ListKind.DESCRIPTION:
            return joined(map(self._definition, block.items))
        first, later = ("*", "*") if block.kind is ast.ListKind.UNORDERED else (f"{_numeral(block)}.", "#.")
        if block.kind is ast.ListKind.ORDERED and block.numbering != "arabic" and not first[0].isalpha():
            self._losses.note(block.position, f"a {block.numbering} list that starts at {block.start} gets digits")
        items = [
            hanging(later if index else first, self._blocks(item.blocks)) for index, item in enumerate(block.items)
        ]
        is_compact = all(len(item) == 1 for item in items)
        return [item[0] for item in items] if is_compact else joined(items)

    def _definition(self, item: ast.Item) -> Lines:
        term = ", ".join(map(self._inline.line, item.terms)) or "\\"
        return [term, *indented(self._blocks(item.blocks) or _SEPARATOR)]

    def _table(self, block: ast.Table) -> Lines:
        title = self._title(block)
        rows = [[GridCell(self._blocks(cell.blocks), cell.columns, cell.rows) for cell in row] for row in block.rows]
        if not rows:
            return [title] if title else []
        # reST has no table that is all header, and no header that reaches into the body.
        has_header = block.has_header and len(rows) > 1 and all(cell.rows == 1 for cell in rows[0])
        if block.has_header and not has_header:
            self._losses.note(block.position, "the table's header becomes an ordinary row")
        has_widths = all(block.widths) and len(set(block.widths)) > 1
        if any(cell.columns > 1 or cell.rows > 1 for row in rows for cell in row):
            if has_widths:
                self._losses.note(block.position, "a table with spans loses its column widths")
            return directive("table", title, grid(rows, len(block.widths), has_header), {"widths": "auto"})
        options = {"header-rows": "1"} if has_header else {}
        if has_widths:
            options["widths"] = " ".join(map(str, block.widths))
        items = (hanging("*", [line for cell in row for line in hanging("-", cell.lines)]) for row in rows)
        return directive("list-table", title, [line for item in items for line in item], options)

    def _image(self, block: ast.Image) -> Lines:
        attributes = block.meta.attributes
        sizes = attributes.get("width", ""), attributes.get("height", "")
        caption = [self._title(block)] if block.meta.title else None
        return picture(
            "figure" if caption else "image", self._links.image(block.target, block.folder), block.alt, *sizes, caption
        )

    def _raw(self, block: ast.Raw) -> Lines:
        html = self._losses.cleaned(block.html, block.position).strip()
        return directive("raw", "html", html.split("\n")) if html else []

    def _math(self, block: ast.Math) -> Lines:
        lines = self._tree.latex(block.source, block.notation).split("\n")
        return directive("math", "", lines, {"no-wrap": ""} if block.is_environment else {})


def _numeral(block: ast.List) -> str:
    """How the first item is numbered. reST counts on from there."""
    if block.numbering.endswith("alpha") and 1 <= block.start <= 26:
        numeral = chr(ord("a") + block.start - 1)
    elif block.numbering.endswith("roman") and block.start == 1:
        numeral = "i"
    else:
        return "#" if block.start == 1 else str(max(block.start, 0))
    return numeral.upper() if block.numbering.startswith("upper") else numeral


def _without_margins(texts: Lines) -> Lines:
    return "\n".join(texts).strip("\n").splitlines()
