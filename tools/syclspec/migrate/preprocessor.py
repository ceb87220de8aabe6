"""Carries out the directives. A macro that is a constant becomes a `constexpr`, so that it keeps its name."""

from collections.abc import Callable
from dataclasses import dataclass

from syclspec.migrate.c_types import TYPE_WORDS
from syclspec.migrate.macros import Macros
from syclspec.migrate.syntax import Refusal
from syclspec.migrate.tokens import Comment, Token, tokenize

_PREDEFINED = """
#define __CUDACC__ 1
#define __CUDA_ARCH__ 800
#define __CUDACC_VER_MAJOR__ 13
#define __cplusplus 201703L
#define __align__(bytes)
#define alignas(bytes)
#define __attribute__(list)
#define __launch_bounds__(...)
#define _Pragma(text)
#define __restrict__
#define __restrict
#define __forceinline__
#define __noinline__
#define __inline__
#define __grid_constant__
#define NULL nullptr
#define and &&
#define or ||
#define not !
#define not_eq !=
#define bitand &
#define bitor |
#define xor ^
#define compl ~
#define and_eq &=
#define or_eq |=
#define xor_eq ^=
"""
_OPERATORS = {*"()+-*/%&|^~!<>?:", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "sizeof"}


@dataclass(frozen=True, slots=True)
class Preprocessed:
    tokens: list[Token]
    comments: list[Comment]
    includes: list[tuple[int, str]]


@dataclass(slots=True)
class _Conditional:
    line: int
    is_active: bool
    is_settled: bool  # No later branch can be taken.


def preprocess(source: str, holds: Callable[[list[Token]], bool]) -> Preprocessed:
    """`holds` evaluates the condition of an `#if`, once it has only numbers and operators."""
    lines, comments = tokenize(source)
    reader = _Reader(lines, holds)
    for line in lines:
        reader.read(line)
    reader.flush()
    if reader.conditionals:
        raise Refusal(reader.conditionals[-1].line, "this `#if` has no `#endif`")
    kept = [comment for comment in comments if comment.line not in reader.skipped]
    return Preprocessed(reader.output, kept, reader.includes)


class _Reader:
    def __init__(self, lines: list[list[Token]], holds: Callable[[list[Token]], bool]) -> None:
        self.output: list[Token] = []
        self.includes: list[tuple[int, str]] = []
        self.conditionals: list[_Conditional] = []
        self.skipped: set[int] = set()
        self._holds = holds
        self._macros = Macros()
        for _, _, name, *rest in tokenize(_PREDEFINED)[0]:
            self._macros.define(name, rest)
        self._constants: set[str] = set()
        self._waiting: list[Token] = []
        self._depth = self._last_directive = 0
        self._undefined = {line[2].text for line in lines if line[2:] and line[1].text == "undef"}

    @property
    def _is_active(self) -> bool:
        return not self.conditionals or self.conditionals[-1].is_active

    def read(self, line: list[Token]) -> None:
        if line[0].text != "#":
            self._waiting += line if self._is_active else []
        elif len(line) > 1:
            if not self._is_active:
                self.skipped.update(range(self._last_directive, line[0].line + 1))
            self._last_directive = line[0].line
            if line[1].text in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                self._branch(line[1], line[2:])
            elif self._is_active:
                self._obey(line[1], line[2:])

    def flush(self) -> None:
        tokens = self._macros.expand(self._waiting, self._constants)
        self._depth += sum((token.text == "{") - (token.text == "}") for token in tokens)
        self.output += tokens
        self._waiting = []

    def _obey(self, directive: Token, rest: list[Token]) -> None:
        spelled = "".join(" " * token.spaced + token.text for token in rest if token.text.isprintable()).strip()
        if directive.text == "define" and rest and self._repeats_constant(rest[0], rest[1:]):
            return
        if directive.text in ("define", "undef") and rest:
            self.flush()
            self._macros.defined.pop(rest[0].text, None)
            self._constants.discard(rest[0].text)
            if directive.text == "define":
                self._macros.define(rest[0], rest[1:])
                self._keep_if_constant(rest[0])
        elif directive.text == "include":
            self.includes.append((directive.line, spelled))
        elif directive.text == "error":
            raise Refusal(directive.line, f"#error {spelled}")
        elif directive.text not in ("pragma", "warning", "line"):
            raise Refusal(directive.line, f"the directive `#{directive.text}` is not supported")

    def _repeats_constant(self, name: Token, body: list[Token]) -> bool:
        """C allows the same definition any number of times."""
        words = [token.text for token in body]
        return name.text in self._constants and words == [token.text for token in self._macros.defined[name.text].body]

    def _keep_if_constant(self, name: Token) -> None:
        macro = self._macros.defined[name.text]
        between_declarations = self._depth == 0 and (not self.output or self.output[-1].text in (";", "}"))
        if macro.parameters is not None or not between_declarations or name.text in self._undefined:
            return
        words = [token.text for token in macro.body]
        if _is_one_operand(words) and all(map(self._may_be_in_constant, words)):
            declaration = ("constexpr", "auto", name.text, "=", *words, ";")
            self.output += (Token(word, name.line) for word in declaration)
            self._constants.add(name.text)

    def _may_be_in_constant(self, word: str) -> bool:
        return _is_number(word) or word in _OPERATORS or word in TYPE_WORDS or word in self._constants

    def _branch(self, directive: Token, rest: list[Token]) -> None:
        if directive.text.startswith("if"):
            self.conditionals.append(_Conditional(directive.line, False, not self._is_active))
        elif not self.conditionals:
            raise Refusal(directive.line, f"this `#{directive.text}` has no `#if`")
        if directive.text == "endif":
            self.conditionals.pop()
            return
        current = self.conditionals[-1]
        current.is_active = not current.is_settled and (directive.text == "else" or self._test(directive, rest))
        current.is_settled |= current.is_active

    def _test(self, directive: Token, rest: list[Token]) -> bool:
        if not rest:
            raise Refusal(directive.line, f"this `#{directive.text}` has no condition")
        if directive.text in ("ifdef", "ifndef"):
            return (rest[0].text in self._macros.defined) == (directive.text == "ifdef")
        tokens, is_asked = [], False
        for token in rest:
            if token.text == "defined":
                is_asked = True
            elif is_asked and token.is_name:
                tokens.append(token._replace(text=str(int(token.text in self._macros.defined))))
                is_asked = False
            else:
                tokens.append(token)
        expanded = self._macros.expand(tokens)
        return self._holds([t._replace(text=str(int(t.text == "true"))) if t.is_name else t for t in expanded])


def _is_number(word: str) -> bool:
    return word.removeprefix(".")[:1].isdigit()


def _is_one_operand(words: list[str]) -> bool:
    """`#define N 1 + 2` is not: `N * 3` is 7."""
    if words[:1] != ["("]:
        return bool(words) and words[:-1] in ([], ["-"]) and _is_number(words[-1])
    depth = 0
    for index, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth == 0:
            return index == len(words) - 1
    return False
