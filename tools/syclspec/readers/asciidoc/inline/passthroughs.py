"""Passthroughs and inline math: text that is hidden from the substitutions and put back after them."""

import re
from collections.abc import Callable
from functools import partial

from syclspec.readers.asciidoc.inline.marks import (
    END,
    HIDDEN,
    START,
    SWALLOWED_NEWLINE,
    Kind,
    closing_mark,
    enclose,
    escape,
    mark,
)
from syclspec.readers.asciidoc.inline.quotes import ends

# As in `quotes`, an opener that nothing closes takes the rest of the text.
_MACRO = re.compile(
    r"(?:\[(?P<attributes>[^\[\]]++)\])?(?P<escape>\\{0,2})(?P<fence>\+\+\+?|\$\$)(?P<fenced>.*?)(?P=fence)"
    r"|\\?(?P<name>pass|stem|latexmath|asciimath):(?P<steps>[a-z]++(?:,[a-z_-]++)*+)?\[(?:(?P<text>.*?)(?<!\\)\]|.*)",
    re.DOTALL,
)
_SINGLE_PLUS = re.compile(
    r"(?:\\|(?<![\w;:\\])(?:\[([^\[\]]++)\])?)\+(?=\S)(?:(.+?)(?<=\S)\+(?!\w)|.*)",
    re.DOTALL,
)
_LEGACY_CODE = re.compile(r"`(?<![`\w\\].)(?=\S)([^`]++)(?<=\S)`(?![`\w])")
_HIDDEN_TEXT = re.compile(f"{HIDDEN}([0-9a-f]*){END}")

_SIMPLE_TAGS = {
    "b": (Kind.STRONG, ""),
    "strong": (Kind.STRONG, ""),
    "i": (Kind.EMPHASIS, ""),
    "em": (Kind.EMPHASIS, ""),
    "code": (Kind.CODE, ""),
    "tt": (Kind.CODE, ""),
    "sub": (Kind.SUBSCRIPT, ""),
    "sup": (Kind.SUPERSCRIPT, ""),
    "u": (Kind.SPAN, "underline"),
    "s": (Kind.SPAN, "line-through"),
    "del": (Kind.SPAN, "line-through"),
}
_SIMPLE_TAG = re.compile(rf"<(/?)({'|'.join(_SIMPLE_TAGS)})>|<br ?/?>")
# Other words in angle brackets are taken for C++, and stay text.
_OTHER_TAG = (
    r"(?i)</?(?:a|abbr|big|center|cite|div|embed|font|h[1-6]|hr|iframe|img|ins|kbd|li|mark|object|ol|p|pre|q|samp|script"
    r"|small|span|style|svg|table|td|th|tr|ul|var|wbr)(?:[\s/][^<>\x01]*)?>|<\w+\s+[\w-]+=[^<>\x01]*>|<!--[^<>\x01]*>"
)

# Applies the substitutions that a list such as `q,a` names.
Substitute = Callable[[str, str], str]


def hide_passthroughs(text: str, substitute: Substitute, legacy: bool) -> str:
    """In `legacy` text, backticks pass code through, and one or two plus signs do not."""
    if "++" in text or "$$" in text or "pass:" in text or "stem:" in text or "math:" in text:
        text = _MACRO.sub(partial(_hide_macro, substitute, legacy), text)
    if legacy:
        return _LEGACY_CODE.sub(lambda match: _hide(enclose(Kind.CODE, reveal_passthroughs(escape(match[1])))), text)
    return _SINGLE_PLUS.sub(_hide_single_plus, text) if "+" in text else text


def reveal_passthroughs(text: str) -> str:
    if HIDDEN not in text:
        return text
    return _HIDDEN_TEXT.sub(lambda match: bytes.fromhex(match[1]).decode(), text)


def mark_html(text: str) -> str:
    """Turns the HTML in text that passed through into marks."""
    if "<" not in text:
        return text
    if START not in text and re.search(_OTHER_TAG, text):
        return mark(Kind.RAW, text) + SWALLOWED_NEWLINE * text.count("\n")
    return _SIMPLE_TAG.sub(_mark_simple_tag, re.sub(_OTHER_TAG, lambda match: mark(Kind.RAW, match[0]), text))


def _mark_simple_tag(match: re.Match[str]) -> str:
    if match[2] is None:
        return mark(Kind.BREAK)
    kind, role = _SIMPLE_TAGS[match[2]]
    return closing_mark(kind) if match[1] else mark(kind, role)


def _hide(marked: str, attributes: str | None = None) -> str:
    if attributes is not None:
        opening, closing = ends(Kind.CODE, None) if attributes == "x-" else ends(Kind.HIGHLIGHT, attributes)
        marked = opening + marked + closing
    return HIDDEN + marked.encode().hex() + END


def _hide_macro(substitute: Substitute, legacy: bool, match: re.Match[str]) -> str:
    if legacy and match["fence"] == "++":
        return match[0]
    if match["fence"]:
        if match["escape"]:
            return match[0].replace(match["escape"], match["escape"][1:], 1)
        return _hide(mark_html(match["fenced"]) if match["fence"] == "+++" else escape(match["fenced"]), match[1])
    if match["text"] is None:
        return match[0]
    if match[0][0] == "\\":
        return match[0][1:]
    text = match["text"].replace("\\]", "]")
    if match["name"] == "pass":
        return _hide(mark_html(substitute(text, match["steps"] or "none")))
    source = text[1:-1] if len(text) > 1 and text[0] == text[-1] == "$" else text
    return _hide(mark(Kind.MATH, source, match["name"]) + SWALLOWED_NEWLINE * text.count("\n"))


def _hide_single_plus(match: re.Match[str]) -> str:
    if match[2] is None:
        return match[0]
    if match[0][0] == "\\":
        return match[0][1:]
    return _hide(reveal_passthroughs(escape(match[2])), match[1])
