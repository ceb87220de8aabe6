"""What the parts of the parser share while they read one document."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from syclspec.model import Anchor, Comment, Line, Position, Problem
from syclspec.readers.asciidoc.attributes import Attributes, TooLarge, setting
from syclspec.readers.asciidoc.inline import NORMAL, Steps, substitute
from syclspec.readers.asciidoc.inline.marks import Kind, escape, find_marks, marks_of, prose, unmarked
from syclspec.readers.asciidoc.tree import Meta, Target, Text

_ANCHORS = marks_of(Kind.ANCHOR)
_CODE_OR_REFERENCE = re.compile(r"`|\{([^\W\d][\w-]*+)\}")


class LimitExceeded(Exception):
    """Ends the reading of a document."""

    def __init__(self, position: Position, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(position, "limit-exceeded", message)


class Context:
    def __init__(self, root: Path, attributes: Attributes, partial: bool = False) -> None:
        self.root = root
        self.attributes = attributes
        self.anchors: list[Anchor] = []
        self.targets: dict[str, Target] = {}
        self.comments: list[Comment] = []
        self.includes: dict[Path, None] = {}
        self.included: dict[Path, Mapping[str, str]] = {}
        self.problems: list[Problem] = []
        self.partial = partial

    def report(self, position: Position, rule: str, message: str) -> None:
        self.problems.append(Problem(position, rule, message))

    def comment(self, line: Line) -> None:
        self.comments.append(Comment((Line(line.position, line.text[2:].strip()),)))

    def define(self, position: Position, name: str, written: str | None) -> None:
        self.attributes.missing.clear()
        try:
            self.attributes.define(name, written)
        except TooLarge as error:
            raise LimitExceeded(position, str(error)) from None

    def expand(self, position: Position, text: str) -> str:
        """`text` with its attributes' values, as plain text."""
        if "{" not in text:
            return text
        return unmarked(self._substitute(position, text, ("specialcharacters", "attributes")))

    def text(self, lines: Sequence[Line], steps: Steps = NORMAL) -> Text:
        source = lines[0].text if len(lines) == 1 else "\n".join([line.text for line in lines])
        values = self.attributes.values
        if ("experimental" in values or "hide-uri-scheme" in values) and "macros" in steps:
            at = steps.index("macros")
            macros = (step for step in ("experimental", "macros", "hide-uri-scheme") if step in values or step in steps)
            steps = (*steps[:at], *macros, *steps[at + 1 :])
        if "compat-mode" in values:
            steps = tuple("legacy_quotes" if step == "quotes" else step for step in steps)
        imagesdir = setting(values, "imagesdir")
        if not ("{" in source or "[[" in source or "[#" in source or "anchor:" in source):
            return Text(lines, source, steps, imagesdir)
        text = Text(lines, self._substitute(lines[0].position, source, steps), imagesdir=imagesdir)
        if self.attributes.missing and not self.partial:
            self._report_missing(text, in_code="replacements" not in steps)
        for anchor in find_marks(text.source, _ANCHORS):
            position = text.position(anchor.row)
            self.register([Anchor(position, anchor.target)], plain_text(position, anchor.details[0]))
        return text

    def register(self, anchors: Iterable[Anchor], label: Text | None = None, short: str = "") -> None:
        for anchor in anchors:
            self.anchors.append(anchor)
            self.targets.setdefault(anchor.name, Target(anchor.name, anchor.position, label, short))

    def register_block(self, position: Position, meta: Meta, title: Text | None = None, short: str = "") -> None:
        if reftext := meta.attributes.get("reftext"):
            self.register(meta.ids, Text([Line(position, reftext)], reftext, NORMAL[:4]))
        else:
            self.register(meta.ids, title or meta.title, short or meta.caption.rstrip(". "))

    def captioned(self, meta: Meta, kind: str) -> Meta:
        """Numbers a table, figure, example or listing that has a title."""
        if meta.title is None:
            return meta
        caption = meta.attributes.get("caption")
        if caption is None and (word := setting(self.attributes.values, f"{kind}-caption")):
            caption = f"{word} {self.attributes.count(f'{kind}-number')}. "
        return meta._replace(caption=caption or "")

    def _substitute(self, position: Position, source: str, steps: Steps) -> str:
        self.attributes.missing.clear()
        try:
            return substitute(source, steps, self.attributes.expand)
        except TooLarge as error:
            raise LimitExceeded(position, str(error)) from None

    def _report_missing(self, text: Text, in_code: bool) -> None:
        missing = self.attributes.missing
        quoted = False
        for row, (line, written) in enumerate(zip(prose(text.source).split("\n"), text.lines, strict=False)):
            initialisers = set()
            for match in _CODE_OR_REFERENCE.finditer(line):
                quoted ^= match[1] is None
                if (quoted or in_code) and _is_initialiser(match):
                    initialisers.add(match[1])
            # The source is searched, since a reference in a link's target is not among the words.
            for name in dict.fromkeys(_CODE_OR_REFERENCE.findall(written.text)):
                if name in missing and name not in initialisers:
                    message = f"the attribute {{{name}}} is not defined; write \\{{{name}}} if you mean the braces"
                    self.report(text.position(row), "undefined-attribute", message)


def _is_initialiser(braces: re.Match[str]) -> bool:
    """In code, braces hold an initialiser, as in `f({n})`, unless they start the code or a word."""
    before, after = (
        braces.string[max(braces.start() - 1, 0) : braces.start()],
        braces.string[braces.end() : braces.end() + 1],
    )
    return before != "`" and not after.isalnum()


def plain_text(position: Position, words: str) -> Text | None:
    return Text([Line(position, words)], escape(words)) if words else None
