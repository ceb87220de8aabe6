"""The `replacements` substitution (typographic symbols and character references), and hard line breaks."""

import re

from syclspec.readers.asciidoc.inline.marks import Kind, mark

_SYMBOLS = {
    "(C)": "\u00a9",
    "(R)": "\u00ae",
    "(TM)": "\u2122",
    "...": "\u2026",
    "`'": "\u2019",
    "-&gt;": "\u2192",
    "=&gt;": "\u21d2",
    "&lt;-": "\u2190",
    "&lt;=": "\u21d0",
}
_SYMBOL = re.compile("|".join(re.escape(escape + written) for written in _SYMBOLS for escape in ("\\", "")))
_SPACED_DASH = re.compile(r"(?:^|[ \\])--(?: |$)", re.MULTILINE)
_JOINING_DASH = re.compile(r"\\(?<=\w.)--(?=\w)|-(?<=\w.)-(?=\w)")
_APOSTROPHE = re.compile(r"\\(?<=[^\W_].)'(?=[^\W\d_])|'(?<=[^\W_].)(?=[^\W\d_])")
_CHARACTER_REFERENCE = re.compile(r"(\\)?&amp;([a-zA-Z]{2,}+\d{0,2};|#\d{2,6};|#x[\da-fA-F]{2,5};)")
_BREAK = mark(Kind.BREAK)


def _unless_escaped(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    return pattern.sub(lambda match: match[0][1:] if match[0][0] == "\\" else replacement, text)


def apply_replacements(text: str) -> str:
    if "--" in text:
        text = _unless_escaped(_SPACED_DASH, "\u2009\u2014\u2009", text)
        text = _unless_escaped(_JOINING_DASH, "\u2014", text)
    if "(" in text or "&" in text or "..." in text or "`'" in text:
        text = _SYMBOL.sub(lambda match: _SYMBOLS.get(match[0], match[0][1:]), text)
    if "'" in text:
        text = _unless_escaped(_APOSTROPHE, "\u2019", text)
    return restore_character_references(text)


def restore_character_references(text: str) -> str:
    if "&amp;" not in text:
        return text
    return _CHARACTER_REFERENCE.sub(lambda match: match[0][1:] if match[1] else f"&{match[2]}", text)


def break_marked_lines(text: str) -> str:
    if " +" not in text:
        return text
    return "\n".join(line[:-2] + _BREAK if line.endswith(" +") else line for line in text.split("\n"))


def break_all_lines(text: str) -> str:
    return f"{_BREAK}\n".join(line.removesuffix(" +") for line in text.split("\n"))
