"""Defines and expands macros, as the C preprocessor does."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from syclspec.migrate.syntax import Refusal
from syclspec.migrate.tokens import Token

MOST_EXPANDED = 250_000


@dataclass(frozen=True, slots=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[str, ...] | None = None


class Macros:
    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self._budget = MOST_EXPANDED

    def define(self, name: Token, rest: list[Token]) -> None:
        if not rest or rest[0].text != "(" or rest[0].spaced:
            self.defined[name.text] = Macro(tuple(rest))
            return
        words = [token.text for token in rest]
        if ")" not in words:
            raise Refusal(name.line, f"the parameters of the macro `{name.text}` have no `)`")
        end = words.index(")")
        parameters = ("__VA_ARGS__" if word == "..." else word for word in words[1:end] if word != ",")
        self.defined[name.text] = Macro(tuple(rest[end + 1 :]), tuple(parameters))

    def expand(self, tokens: list[Token], kept: Container[str] = ()) -> list[Token]:
        """An expansion takes the line of the macro's use."""
        done, pending = [], tokens[::-1]
        while pending:
            token = pending.pop()
            macro = self.defined.get(token.text)
            if macro is None or token.text in kept or token.text in token.expanded_from:
                done.append(token)
            elif macro.parameters is None:
                pending += reversed(self._substitute(token, macro, {}, kept))
            elif pending and pending[-1].text == "(":
                pending += reversed(self._substitute(token, macro, _arguments(token, macro.parameters, pending), kept))
            else:
                done.append(token)
        return done

    def _substitute(
        self, use: Token, macro: Macro, arguments: dict[str, list[Token]], kept: Container[str]
    ) -> list[Token]:
        result: list[Token] = []
        words = ["", *(token.text for token in macro.body), ""]
        previous: list[Token] = []
        for (before, word), after, token in zip(pairwise(words), words[2:], macro.body, strict=False):
            if word in ("#", "##"):
                continue
            pieces = arguments.get(word, [token])
            if before == "#":
                spelled = "".join(" " * each.spaced + each.text for each in pieces).strip()
                pieces = [Token('"' + spelled.replace("\\", "\\\\").replace('"', '\\"') + '"', use.line)]
            elif word in arguments and "##" not in (before, after):
                pieces = self.expand(pieces, kept)
            if before == "##" and previous and pieces and previous[-1].text != ",":
                pieces = [Token(result.pop().text + pieces[0].text, use.line), *pieces[1:]]
            result += pieces
            previous = pieces
            self._budget -= len(pieces)
            if self._budget < 0:
                raise Refusal(use.line, f"macros expand to more than {MOST_EXPANDED:,} tokens")
        origin = use.expanded_from | {use.text}
        joined = {inner: inner | origin for inner in {each.expanded_from for each in result}}
        return [Token(each.text, use.line, each.spaced, joined[each.expanded_from]) for each in result]


def _arguments(use: Token, parameters: tuple[str, ...], pending: list[Token]) -> dict[str, list[Token]]:
    """Takes a parenthesised list from the end of `pending`, which is reversed."""
    pending.pop()
    is_variadic = parameters[-1:] == ("__VA_ARGS__",)
    found: list[list[Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            found += [[]] * (is_variadic and len(found) < len(parameters))
            if len(found) != len(parameters) and (parameters or found != [[]]):
                raise Refusal(use.line, f"the macro `{use.text}` takes {len(parameters)} argument(s), not {len(found)}")
            return dict(zip(parameters, found, strict=False))
        if token.text == "," and depth == 0 and not (is_variadic and len(found) == len(parameters)):
            found.append([])
        else:
            found[-1].append(token)
    raise Refusal(use.line, f"the arguments of the macro `{use.text}` have no `)`")
