"""The `macros` substitution: links, cross references, anchors, images, footnotes, index terms and keys."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from syclspec.readers.asciidoc.attrlist import parse_attribute_list
from syclspec.readers.asciidoc.inline.marks import END, START, SWALLOWED_NEWLINE, Kind, enclose, mark, unmarked
from syclspec.readers.asciidoc.inline.passthroughs import reveal_passthroughs

ID = r"(?:[^\W\d]|:)[\w\-:.]*+"

# The patterns are compiled when first used, since a document needs few of them.
# As in `quotes`, an opener that nothing closes takes the rest of the text.
_BRACKETS = r"(?:\[(?:(?P<text>.*?)(?<!\\)\]|.*))?"
_URL = r"(?<![^\s>()\[\];\"'\x02\u2009\u201c])\\?(?P<target>(?:https?|file|ftp|irc)://[^\s\[\]<\x01]++)" + _BRACKETS
_BRACKETED_URL = r"&lt;((?:https?|file|ftp|irc)://(?:(?!&[lg]t;)[^\s\[\]\x01])++)&gt;"
_EMAIL = r"(?<![\w\-.%+>:/\x02])\\?(?P<text>\w[\w\-.%+]*+@[^\W_][\w\-.]*\.[a-zA-Z]{2,5})\b"
_BIBLIOGRAPHY_ANCHOR = rf"\A\[\[\[({ID})(?:, *+([^\n]+?))?\]\]\]"
_ANCHOR = rf"\\?\[\[(?P<target>{ID})(?:\]\](?P<text>)|, *+(?:(?P<label>[^\n]+?)\]\]|[^\n]*))"
_XREF = r"\\?&lt;&lt;(?=[\w#/.:{])(?:(?P<text>.+?)&gt;&gt;|.*)"
_INDEX_TERM = r"\\?\(\((?:(?P<text>.+?)\)\)(?!\))|.*)"

# Khronos's Ruby extensions take `flink:`, `slink:` and their like before Asciidoctor can see a link in them.
_LINK = r"(?<!\b[defst])(?<!\bref)link"

_LINK_ATTRIBUTES = frozenset({"id", "opts", "role", "title", "window", "xrefstyle"})

_Expand = Callable[[re.Match[str]], str]


def _macro(name: str, target: str = r"(?!:)[^\s\[]*+") -> str:
    return rf"\\?(?P<name>{name}):(?P<target>{target}){_BRACKETS}"


def _literal(marked: str) -> str:
    return unmarked(reveal_passthroughs(marked))


def _text(match: re.Match[str]) -> str:
    return match["text"].replace("\\]", "]")


def default_alt(target: str) -> str:
    return PurePosixPath(target).stem.replace("_", " ").replace("-", " ")


def _image(match: re.Match[str]) -> str:
    target = _literal(match["target"])
    values = parse_attribute_list(_literal(_text(match)).replace("\n", " "), ("alt", "width", "height"))
    alt = values.get("alt") or default_alt(target)
    if match["name"] == "icon":
        return f"[{alt}]"
    image = mark(Kind.IMAGE, target, alt, values.get("width", ""), values.get("height", ""))
    return enclose(Kind.LINK, image, values["link"]) if "link" in values else image


def _label(text: str) -> str:
    """The text of a link, which may be the first of a list of attributes."""
    if "=" in text:
        values = parse_attribute_list(text, ("label",))
        text = values.get("label", "" if values.keys() <= _LINK_ATTRIBUTES else text)
    return text.removesuffix("^")


def _link(match: re.Match[str]) -> str:
    target, label = _literal(match["target"]), _text(match)
    if match["name"] == "mailto":
        target, label = f"mailto:{target}", parse_attribute_list(label, ("label",)).get("label", "")
    return enclose(Kind.LINK, _label(label) or match["target"], target)


def _url(match: re.Match[str]) -> str:
    if match[0][0] == "\\":
        return match[0][1:]
    written = match["target"]
    if match["text"] is not None:
        return _keeping_rows(match, enclose(Kind.LINK, _label(_text(match)) or written, _literal(written)))
    url = written.partition("&gt;")[0].rstrip(",.?!);:\"'\u201d")
    return enclose(Kind.LINK, url, _literal(url)) + match[0][len(url) :]


def _xref(target: str, label: str, style: str = "") -> str:
    target = " ".join(_literal(target).split())
    return enclose(Kind.XREF, label, target) if label else mark(Kind.BARE_XREF, target, style)


def _xref_macro(match: re.Match[str]) -> str:
    text = _text(match)
    style = parse_attribute_list(text).get("xrefstyle", "") if "=" in text else ""
    return _xref(match["target"], _label(text), _literal(style))


def _angle_xref(match: re.Match[str]) -> str:
    target, _, label = match["text"].partition(",")
    return _xref(target, label.lstrip(" "))


def _anchor(match: re.Match[str]) -> str:
    if match["text"] is None and match["label"] is None:
        return match[0]
    return match[0][1:] if match[0][0] == "\\" else mark(Kind.ANCHOR, match["target"], _literal(match["label"] or ""))


def _bibliography_anchor(match: re.Match[str]) -> str:
    label = f"[{match[2] or match[1]}]"
    return mark(Kind.ANCHOR, match[1], _literal(label)) + label


def _index_term(match: re.Match[str]) -> str:
    text: str = match["text"]
    if text[0] == "(" and text[-1] == ")":
        return ""
    return text


def _footnote(match: re.Match[str]) -> str:
    if match["name"] == "footnoteref":
        name, _, text = _text(match).partition(",")
        return enclose(Kind.FOOTNOTE, text, _literal(name))
    return enclose(Kind.FOOTNOTE, _text(match), match["target"])


def _interface(match: re.Match[str]) -> str:
    if match["name"] == "kbd":
        return enclose(Kind.KEY, _text(match))
    steps = (match["target"], *_text(match).split("&gt;"))
    return enclose(Kind.STRONG, " \u203a ".join(step.strip() for step in steps if step))


def _keeping_rows(match: re.Match[str], marked: str) -> str:
    return marked + SWALLOWED_NEWLINE * (match[0].count("\n") - marked.count("\n"))


def _checked(expand: _Expand, match: re.Match[str]) -> str:
    if match["text"] is None:
        return match[0]
    return match[0][1:] if match[0][0] == "\\" else _keeping_rows(match, expand(match))


def _rule(trigger: str, pattern: str, expand: _Expand) -> tuple[str, str, _Expand]:
    return trigger, pattern, partial(_checked, expand)


# In the order that lets one hold another: an image in a link, a link in a footnote.
_MACROS = (
    _rule("image:", _macro("image", r"[^:\s\[][^\n\[]*+"), _image),
    _rule("icon:", _macro("icon"), _image),
    _rule("((", _INDEX_TERM, _index_term),
    _rule("indexterm", _macro("indexterm2?", ""), lambda match: _text(match) if match["name"][-1] == "2" else ""),
    ("://", _BRACKETED_URL, lambda match: enclose(Kind.LINK, match[1], _literal(match[1]))),
    ("://", _URL, _url),
    _rule("link:", _macro(_LINK), _link),
    _rule("mailto:", _macro("mailto"), _link),
    _rule("@", _EMAIL, lambda match: enclose(Kind.LINK, match[0], f"mailto:{match[0]}")),
    ("[[[", _BIBLIOGRAPHY_ANCHOR, _bibliography_anchor),
    ("[[", _ANCHOR, _anchor),
    _rule("anchor:", _macro("anchor", ID), lambda match: mark(Kind.ANCHOR, match["target"], _literal(_text(match)))),
    _rule("&lt;&lt;", _XREF, _angle_xref),
    _rule("xref:", _macro("xref", r"[\w#/.:{][^\n\[]*+"), _xref_macro),
    _rule("footnote", _macro("footnote|footnoteref", r"[\w-]*+"), _footnote),
)
_INTERFACE = _macro("kbd|btn|menu")


def apply_macros(text: str) -> str:
    if not (":" in text or "[[" in text or "((" in text or "@" in text or "&lt;&lt;" in text):
        return text
    for trigger, pattern, expand in _MACROS:
        if trigger in text:
            text = re.sub(pattern, expand, text, flags=re.DOTALL)
    return text


def hide_schemes(text: str) -> str:
    """Under the attribute `hide-uri-scheme`, a link that shows its URL leaves out the start."""
    return re.sub(rf"({START}{Kind.LINK.value}[0-9a-f]*{END})(?:https?|file|ftp|irc)://", r"\1", text)


def apply_interface_macros(text: str) -> str:
    """Keys, buttons and menus, which the `experimental` attribute turns on."""
    return re.sub(_INTERFACE, partial(_checked, _interface), text, flags=re.DOTALL)
