"""Translates AsciiMath, which is AsciiDoc's default notation, into the LaTeX that Sphinx typesets.

As in AsciiMath itself, no formula is an error: what is missing is left empty, and what is unknown stands for itself.
"""

import re
from pathlib import Path
from typing import NamedTuple

from syclspec.readers.source import MAX_NESTING
from syclspec.settings import read_toml

_NOTATION = read_toml(Path(__file__).with_suffix(".toml"))
_SYMBOLS: dict[str, str] = {
    **{name: f"\\{name}" for name in _NOTATION["commands"].split()},
    **{name: f"\\operatorname{{{name}}}" for name in _NOTATION["operators"].split()},
    **_NOTATION["symbols"],
}
_FUNCTIONS: dict[str, str] = _NOTATION["functions"]
_OPENERS: dict[str, str] = _NOTATION["openers"]
_CLOSERS: dict[str, str] = _NOTATION["closers"]
_LONGEST_FIRST = sorted((*_SYMBOLS, *_FUNCTIONS, *_OPENERS, *_CLOSERS), key=len, reverse=True)
_TEXT = re.compile(r'"([^"]*)"?|(?:text|mbox) *[({\[]([^)}\]]*).?')
_COLOUR = re.compile(r'color *[({\["] *([a-zA-Z]+|#(?:[0-9a-fA-F]{3}){1,2}) *[)}\]"]')
_TOKEN = re.compile(
    rf"{_TEXT.pattern}|{_COLOUR.pattern}|[0-9]+(?:\.[0-9]+)?|{'|'.join(map(re.escape, _LONGEST_FIRST))}|\S"
)
_UNSAFE_IN_TEXT = re.compile(r"([#$%&_{}\\^~])")


class _Term(NamedTuple):
    """One in brackets also has its `content`, as the parts between its commas."""

    latex: str
    content: tuple[tuple["_Term", ...], ...] = ()

    @property
    def argument(self) -> str:
        """The brackets around an argument only group it."""
        return " , ".join(map(_joined, self.content)) if self.content else self.latex


def to_latex(source: str) -> str:
    """A blank line parts two formulas, in both notations."""
    return "\n\n".join(_joined(_Parser(formula).terms(0)) for formula in re.split(r"\n\s*\n", source))


class _Parser:
    def __init__(self, source: str) -> None:
        self._waiting = [token[0] for token in _TOKEN.finditer(source)][::-1]

    def terms(self, depth: int) -> tuple[_Term, ...]:
        """Up to the end or, inside brackets, up to a comma or the closing one."""
        terms = []
        while self._waiting and not (depth and self._ends_part()):
            term = self._scripted(depth)
            if self._takes("/"):
                term = _Term(f"\\frac{{{term.argument}}}{{{self._scripted(depth).argument}}}")
            terms.append(term)
        return tuple(terms)

    def _ends_part(self) -> bool:
        return self._waiting[-1] == "," or self._waiting[-1] in _CLOSERS

    def _takes(self, token: str) -> bool:
        return self._waiting[-1:] == [token] and bool(self._waiting.pop())

    def _scripted(self, depth: int) -> _Term:
        term = self._simple(depth)
        for mark in "_^":
            if self._takes(mark):
                sign = "-" if self._takes("-") else ""
                term = _Term(f"{term.latex}{mark}{{{sign}{self._simple(depth).argument}}}")
        return term

    def _simple(self, depth: int) -> _Term:
        if not self._waiting or (depth and self._ends_part()):
            return _Term("{}")
        token = self._waiting.pop()
        if text := _TEXT.fullmatch(token):
            return _Term(_upright(text[1] or text[2] or ""))
        if (colour := _COLOUR.fullmatch(token)) and depth < MAX_NESTING:
            return _Term(f"{{\\color{_colour(colour[1])} {self._simple(depth + 1).argument}}}")
        if token in _OPENERS and depth < MAX_NESTING:
            return self._bracketed(_OPENERS[token], depth + 1)
        if token in _FUNCTIONS and depth < MAX_NESTING:
            first, *others = _FUNCTIONS[token].split("@")
            return _Term(first + "".join(self._simple(depth + 1).argument + after for after in others))
        lone_bracket = _OPENERS.get(token) or _CLOSERS.get(token)
        return _Term(lone_bracket.replace(".", "{}") if lone_bracket else _SYMBOLS.get(token, token))

    def _bracketed(self, opener: str, depth: int) -> _Term:
        parts = [self.terms(depth)]
        while self._takes(","):
            parts.append(self.terms(depth))
        closer = _CLOSERS[self._waiting.pop()] if self._waiting else "."
        if matrix := _matrix(parts):
            return _Term(f"\\left{opener} {matrix} \\right{closer}")
        return _Term(f"\\left{opener} {' , '.join(map(_joined, parts))} \\right{closer}", tuple(parts))


def _matrix(parts: list[tuple[_Term, ...]]) -> str | None:
    """Two or more rows, each in brackets, with the same number of cells."""
    rows = [part[0].content for part in parts if len(part) == 1 and part[0].content]
    if len(rows) < 2 or len(rows) < len(parts) or len(set(map(len, rows))) > 1:
        return None
    cells = r" \\ ".join(" & ".join(map(_joined, row)) for row in rows)
    return f"\\begin{{matrix}} {cells} \\end{{matrix}}"


def _colour(written: str) -> str:
    """LaTeX takes a colour's name as it is, and `#f80` as numbers."""
    if not written.startswith("#"):
        return f"{{{written}}}"
    digits = written[1:] if len(written) > 4 else "".join(digit * 2 for digit in written[1:])
    return f"[RGB]{{{','.join(map(str, bytes.fromhex(digits)))}}}"


def _upright(text: str) -> str:
    """LaTeX's special characters go between the runs of text, since renderers differ on escapes inside one."""
    pieces = _UNSAFE_IN_TEXT.split(text)
    pieces[::2] = (run and f"\\text{{{run}}}" for run in pieces[::2])
    pieces[1::2] = (_SYMBOLS.get(special, f"\\{special}") for special in pieces[1::2])
    return f"{{{' '.join(filter(None, pieces))}}}"


def _joined(terms: tuple[_Term, ...]) -> str:
    return " ".join(term.latex for term in terms)
