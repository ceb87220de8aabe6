"""The `quotes` substitution: bold, italic, code, highlights, roles, superscripts, subscripts and curved quotes."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

from syclspec.readers.asciidoc.attrlist import parse_shorthand
from syclspec.readers.asciidoc.inline.marks import Kind, closing_mark, mark, unmarked

# Khronos's roles for C++ names.
_CODE_ROLES = frozenset({"code", "api", "apidef", "apititle"})
_ATTRIBUTES = r"[^\[\]\x01]++"

_Ends = Callable[[str | None], tuple[str, str]]
_Rule = tuple[str, str, Callable[[re.Match[str]], str]]

# A pattern is compiled when first used, since a document needs few of them.
_compiled = cache(re.compile)


@lru_cache(maxsize=1024)
def ends(kind: Kind, attributes: str | None) -> tuple[str, str]:
    """The marks around text of this kind that has `[attributes]` before it."""
    if attributes is None:
        return mark(kind), closing_mark(kind)
    shorthand = parse_shorthand(unmarked(attributes).partition(",")[0].strip().removeprefix("role="))
    roles = (*shorthand.style.split(), *shorthand.roles)
    if kind is Kind.HIGHLIGHT:
        kind = Kind.SPAN if _CODE_ROLES.isdisjoint(roles) else Kind.CODE
    anchor = mark(Kind.ANCHOR, shorthand.id, "") if shorthand.id else ""
    return anchor + mark(kind, " ".join(roles)), closing_mark(kind)


def _pattern(opener: str, body: str, not_after: str = "") -> str:
    # Each branch starts with a literal, which lets the engine skip to the next candidate.
    first, rest = re.escape(opener[0]), re.escape(opener[1:])
    boundary = f"(?<![{not_after}].)" if not_after else ""
    return (
        rf"(?s)(?:\\(?:\[({_ATTRIBUTES})\])?{first}|\[{boundary}({_ATTRIBUTES})\]{first}|{first}{boundary}){rest}{body}"
    )


# An opener that nothing closes takes the rest of the text, since no later one can be closed. That keeps time linear.
def _constrained(opener: str, closer: str, quotes: str = "") -> str:
    return _pattern(opener, rf"(?=\S)(?:(.+?)(?<=\S){re.escape(closer)}(?![\w{quotes}])|.*)", r"\w;:}" + quotes)


def _unconstrained(pair: str) -> str:
    return _pattern(pair, rf"(?:(.+?){re.escape(pair)}|.*)")


def _replace(ends_for: _Ends, constrained: bool, match: re.Match[str]) -> str:
    escaped_attributes, attributes, text = match.groups()
    if text is None:
        return match[0]
    prefix = ""
    if match[0][0] == "\\":
        if escaped_attributes is None or not constrained:
            return match[0][1:]
        prefix = f"[{escaped_attributes}]"
    opening, closing = ends_for(attributes)
    return f"{prefix}{opening}{text}{closing}"


def _pair(character: str, kind: Kind, quotes: str = "") -> list[_Rule]:
    return [
        (character * 2, _unconstrained(character * 2), partial(_replace, partial(ends, kind), False)),
        (character, _constrained(character, character, quotes), partial(_replace, partial(ends, kind), True)),
    ]


def _between(opener: str, closer: str, ends_for: _Ends) -> _Rule:
    return opener, _constrained(opener, closer), partial(_replace, ends_for, True)


@cache
def _rules(legacy: bool) -> tuple[_Rule, ...]:
    double, single = (lambda _: ("\u201c", "\u201d")), (lambda _: ("\u2018", "\u2019"))
    if legacy:
        emphasis = _between("'", "'", partial(ends, Kind.EMPHASIS))
        middle = [_between("``", "''", double), emphasis, _between("`", "'", single), *_pair("+", Kind.CODE)]
    else:
        middle = [_between('"`', '`"', double), _between("'`", "`'", single), *_pair("`", Kind.CODE, "\"'`")]
    return (
        *_pair("*", Kind.STRONG),
        *middle,
        *_pair("_", Kind.EMPHASIS),
        *_pair("#", Kind.HIGHLIGHT),
        ("^", _pattern("^", r"(\S+?)\^"), partial(_replace, partial(ends, Kind.SUPERSCRIPT), False)),
        ("~", _pattern("~", r"(\S+?)~"), partial(_replace, partial(ends, Kind.SUBSCRIPT), False)),
    )


def apply_quotes(text: str, legacy: bool = False) -> str:
    """`legacy` is Asciidoctor's compat mode, in which `+code+` and `'emphasis'` are written so."""
    for opener, pattern, replace in _rules(legacy):
        if opener in text:
            text = _compiled(pattern).sub(replace, text)
    return text
