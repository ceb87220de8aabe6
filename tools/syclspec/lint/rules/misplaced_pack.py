"""A parameter pack whose `...` is in the wrong place, or missing."""

import re
from collections.abc import Iterator

from syclspec.cxx import Code, Purpose
from syclspec.lint.findings import Fault, Fix
from syclspec.lint.subject import Subject

_STATEMENT = re.compile(r"[^;{}]+")
_PACK = re.compile(r"\b(?:typename|class) *(?:\.\.\. *(\w+)|(\w+) *\.\.\.)")
_DOTS_AFTER_NAME = re.compile(r"(?<=[<,\s])(typename|class|auto|int|bool|(?:std::)?\w+_t) +(\w+) *\.\.\.(?=\s*[,>])")
_PARAMETER = re.compile(
    r"(?<=[(<,\s])(?P<early>\.\.\.)?(?P<type>(?P<pack>\w++)(?: +const)?(?: *[&*]+ *| +))"
    r"(?P<name>(?!const\b)\w+)(?P<late> *\.\.\.)?(?=\s*[,)>])"
)
_BRACKET = re.compile(r"[(<]|[)>](?:[ &*]*\.\.\.)?")
_OPENS_EXPRESSION = re.compile(r"(?:\brequires|(?<!operator)(?<!operator )\[[^][]*\])\s*\([^()]*\Z")
_LONGEST_DECLARATOR = 200
_NOT_LAST = re.compile(r"\btemplate\s*<[^<>]*\.\.\. *(\w+)\s*,[^<>]*>\s*(?:class|struct) +\w+\s*(?::|final|\Z)")


def check(subject: Subject) -> Iterator[Fault]:
    for code in subject.code:
        if "..." in code.source.words:
            for statement in _STATEMENT.finditer(code.source.words):
                if "..." in statement[0] and (code.purpose is Purpose.SYNOPSIS or "template" in statement[0]):
                    yield from _in_statement(code, statement)


def _in_statement(code: Code, statement: re.Match[str]) -> Iterator[Fault]:
    def misspelt(match: re.Match[str], right: str) -> Fault:
        position = code.position_at(statement.start() + match.start())
        return Fault(position, f"write `{right}`, not `{match[0]}`", Fix(match[0], right))

    text = statement[0]
    for match in _DOTS_AFTER_NAME.finditer(text):
        yield misspelt(match, f"{match[1]}... {match[2]}")
    packs = {match[1] or match[2] for match in _PACK.finditer(text)}
    is_misspelt = False
    for match in _PARAMETER.finditer(text):
        # `int count...` is C's variadic function. A capital marks a template parameter, which may be the class's.
        is_unexpanded = match["pack"] in packs and not _is_inside_expansion(text, match.end())
        # A lambda or a `requires` may be folded as a whole, beyond its braces.
        before = text[max(match.start() - _LONGEST_DECLARATOR, 0) : match.start()]
        is_unexpanded = is_unexpanded and not _OPENS_EXPRESSION.search(before)
        if is_unexpanded or match["early"] or (match["late"] and match["pack"][0].isupper()):
            is_misspelt = True
            yield misspelt(match, f"{match['type'].rstrip()}... {match['name']}")
    if not is_misspelt and code.source.words.startswith(";", statement.end()) and (use := _never_expanded(text)):
        position = code.position_at(statement.start() + use.start())
        yield Fault(position, f"the pack `{use[0]}` is used, but no `...` expands it")
    if early := _NOT_LAST.search(text):
        position = code.position_at(statement.start() + early.start(1))
        yield Fault(position, f"the pack `{early[1]}` must be the last parameter of a class template")


def _never_expanded(text: str) -> re.Match[str] | None:
    """A use of a pack after the last dots of a declaration, where those dots declare the pack."""
    last = _PACK.search(text, max(text.rfind("...") - len("typename "), 0))
    if not last or not last[1] or last[1] not in text[last.end() :]:
        return None
    return re.compile(rf"(?<![\w:.]){last[1]}\b").search(text, last.end())


def _is_inside_expansion(text: str, start: int) -> bool:
    """Whether dots follow a bracket that encloses `start`, as in `function<void(Ts t)>... each`."""
    depth = lowest = 0
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST_DECLARATOR):
        depth += 1 if bracket[0][0] in "(<" else -1
        if depth < lowest and bracket[0].endswith("..."):
            return True
        lowest = min(lowest, depth)
    return False
