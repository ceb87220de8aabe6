"""Splits source into logical lines of preprocessing tokens, and sets its comments aside."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from syclspec.migrate.syntax import Refusal

_TOKEN = re.compile(
    r"""(?P<gap>(?:[^\S\n]|\\[ \t]*\n)*)(?:
      (?P<newline>\n)
    | (?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)
    | (?P<unclosed>/\*)
    | R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+'
    | \.?\d(?:[eEpP][-+]|'?\w|\.)*
    | [\w$]+
    | <<<|>>>|<<=|>>=|\.\.\.|::|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^<>=!]=|.
    )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    text: str
    line: int
    spaced: bool = True
    expanded_from: frozenset[str] = frozenset()

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier()


@dataclass(frozen=True, slots=True)
class Comment:
    """A blank line is a comment with no lines."""

    line: int
    lines: tuple[str, ...]
    follows_code: bool = False


def tokenize(source: str) -> tuple[list[list[Token]], list[Comment]]:
    lines: list[list[Token]] = [[]]
    comments = []
    line, is_blank = 1, True
    for match in _TOKEN.finditer(source + "\n"):
        gap, kind = match["gap"], match.lastgroup
        line += gap.count("\n")
        word = match[0][len(gap) :]
        if kind == "unclosed":
            raise Refusal(line, "this comment is never closed")
        if kind == "newline":
            if is_blank:
                comments.append(Comment(line, ()))
            lines.append([])
        elif kind == "comment":
            comments.append(Comment(line, _words_of(word), bool(lines[-1])))
        else:
            lines[-1].append(Token(word, line, bool(gap) or not lines[-1]))
        line, is_blank = line + word.count("\n"), kind == "newline"
    return [tokens for tokens in lines if tokens], comments


def _words_of(comment: str) -> tuple[str, ...]:
    """Only printable characters remain, so that nothing can end a Python comment early."""
    body = comment.lstrip("/") if comment.startswith("//") else comment[2:-2].strip("*")
    lines = (re.sub(r"^\s*\*+(?=\s|$)", "", line) for line in body.split("\n"))
    printable = ("".join(c if c.isprintable() else " " for c in line).strip() for line in lines)
    return tuple("\n".join(printable).strip().split("\n"))
