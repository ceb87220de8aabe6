"""Document attributes: their values, and the expansion of `{name}`."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from syclspec.readers.asciidoc.inline import HEADER, parse_steps, substitute
from syclspec.readers.asciidoc.inline.marks import SWALLOWED_NEWLINE, escape, unmarked
from syclspec.readers.asciidoc.inline.passthroughs import mark_html
from syclspec.readers.asciidoc.inline.replacements import break_marked_lines

MAX_VALUE_LENGTH = 100_000
MAX_EXPANSION = 20_000_000
_MAX_SETTING_LENGTH = 500

_REFERENCE = re.compile(r"(\\)?\{(\w[\w-]*+|(set|counter2?):[^{}\\\n]++)(\\)?\}")
_NUMBER = re.compile(r"\s*+[+-]?[0-9]{1,9}")
_NOT_IN_NAME = re.compile(r"[^\w-]")
_PASSTHROUGH = re.compile(r"pass:([a-z]++(?:,[a-z_-]++)*+)?\[(.*)\]", re.DOTALL)

_CHARACTERS = {
    "amp": "&amp;", "apos": "&#39;", "asterisk": "*", "backslash": "\\", "backtick": "`", "blank": "",
    "brvbar": "\u00a6", "caret": "^", "cpp": "C++", "cxx": "C++", "deg": "\u00b0", "empty": "", "endsb": "]",
    "gt": "&gt;", "ldquo": "\u201c", "lsquo": "\u2018", "lt": "&lt;", "nbsp": "&#160;", "plus": "&#43;", "pp": "++",
    "quot": "&#34;", "rdquo": "\u201d", "rsquo": "\u2019", "sp": " ", "startsb": "[", "tilde": "~", "two-colons": "::",
    "two-semicolons": ";;", "vbar": "|", "wj": "\u2060", "zwsp": "\u200b",
}  # fmt: skip
_DEFAULTS = {
    "appendix-caption": "Appendix", "appendix-refsig": "Appendix", "asciidoctor": "", "asciidoctor-version": "2",
    "backend": "html5", "backend-html5": "", "basebackend": "html", "basebackend-html": "", "chapter-refsig": "Chapter",
    "doctype": "article", "example-caption": "Example", "figure-caption": "Figure", "filetype": "html",
    "filetype-html": "", "outfilesuffix": ".html", "sectids": "", "section-refsig": "Section", "table-caption": "Table",
    "version-label": "Version", "attribute-missing": "skip", "attribute-undefined": "drop-line", "htmlsyntax": "html",
    "caution-caption": "Caution", "important-caption": "Important", "note-caption": "Note", "tip-caption": "Tip",
    "warning-caption": "Warning", "last-update-label": "Last updated", "part-refsig": "Part", "stylesdir": ".",
    "toc-placement": "auto", "toc-title": "Table of Contents", "untitled-label": "Untitled",
    "iconsdir": "./images/icons", "max-include-depth": "64", "doctype-article": "",
}  # fmt: skip
_DATE_PARTS = {"date": "%Y-%m-%d", "time": "%H:%M:%S UTC", "datetime": "%Y-%m-%d %H:%M:%S UTC", "year": "%Y"}
_DATES = {f"{of}{part}": pattern for of in ("doc", "local") for part, pattern in _DATE_PARTS.items()}
_SYNONYMS = {"numbered": "sectnums", "hardbreaks": "hardbreaks-option"}


class TooLarge(Exception):
    """Attributes have grown past a limit."""


class Attributes:
    """The attributes in force. Values are marked text. Those in `locked` come from the settings, and stay."""

    def __init__(self, path: Path, inherited: Mapping[str, str], locked: Mapping[str, str]) -> None:
        own = {"docname": path.stem, "docfilesuffix": path.suffix, "docfile": path.name}
        self.values = {**(inherited or {**_DEFAULTS, "docdir": escape(str(path.parent))}), **own, **locked}
        self.inherited = inherited
        self.missing: set[str] = set()
        self._path = path
        self._locked = locked
        self._expanded = 0
        self._first_offset = self.number("leveloffset")
        self._undo: list[tuple[str, str | None]] = []

    def define(self, name: str, written: str | None) -> None:
        """Carries out an attribute entry. `None` unsets."""
        name = _NOT_IN_NAME.sub("", name).lower()
        if written is None:
            value = None
        elif passthrough := _PASSTHROUGH.fullmatch(written):
            value = mark_html(substitute(passthrough[2], parse_steps(passthrough[1] or ""), self.expand))
        else:
            value = substitute(written, HEADER, self.expand)
        if value and "\n" in value:
            value = break_marked_lines(value).replace("\n", " ").replace(SWALLOWED_NEWLINE, "")
        if name == "leveloffset" and value:
            value = self.shifted(value)
        if name == "doctype" and value:  # Conditionals ask for it by a name of its own.
            self.set(f"doctype-{self.values.get(name)}", None)
            self.set(f"doctype-{value}", "")
        self.set(_SYNONYMS.get(name, name), value)

    def set(self, name: str, value: str | None) -> None:
        if name in self._locked:
            return
        self._undo.append((name, self.values.get(name)))
        if value is None:
            self.values.pop(name, None)
        elif len(value) > MAX_VALUE_LENGTH:
            raise TooLarge(f"the value of the attribute {name} is over the limit of {MAX_VALUE_LENGTH:,} characters")
        else:
            self.values[name] = value

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Takes back what is set inside, except for the counters."""
        start = len(self._undo)
        yield
        for name, value in reversed(self._undo[start:]):
            self.set(name, value)
        del self._undo[start:]

    def number(self, name: str, default: int = 0) -> int:
        return whole_number(self.values[name], default) if name in self.values else default

    @property
    def level_offset(self) -> int:
        """Counted from where the document starts, so that a chapter has its title at the top of its own page."""
        return self.number("leveloffset") - self._first_offset

    def shifted(self, offset: str) -> str:
        """The `leveloffset` that follows from `offset`, which is relative if it has a sign."""
        return str(whole_number(offset) + (self.number("leveloffset") if offset[0] in "+-" else 0))

    def count(self, name: str, first: str = "1") -> str:
        """Advances a counter, of numbers or of letters."""
        last = self.values.get(name, "")
        if len(last) == 1 and last.isascii() and last.isalpha():
            self.values[name] = chr(ord(last) + 1)
        else:
            self.values[name] = str(whole_number(last) + 1) if last else first
        return self.values[name]

    def expand(self, text: str) -> str:
        """Unless `attribute-missing` drops it, an undefined attribute stays as it is written, and joins `missing`."""
        if "{" not in text:
            return text
        if self.values.get("attribute-missing") == "drop-line":
            return "".join(map(self._expand_or_drop, re.findall(r".*\n|.+", text)))
        return _REFERENCE.sub(self._value_of, text)

    def _expand_or_drop(self, line: str) -> str:
        expanded = _REFERENCE.sub(self._value_of, line)
        if not self.missing:
            return expanded
        self.missing.clear()
        return SWALLOWED_NEWLINE * line.count("\n")

    def _value_of(self, match: re.Match[str]) -> str:
        if match[1] or match[4]:
            return f"{{{match[2]}}}"
        value = self._directive(*match[2].split(":", 2)) if match[3] else self._look_up(match[2])
        if value is None:
            return match[0]
        self._expanded += len(value)
        if self._expanded > MAX_EXPANSION:
            raise TooLarge(f"attributes expand to over the limit of {MAX_EXPANSION:,} characters")
        return value

    def _look_up(self, written: str) -> str | None:
        name = written.lower()
        value = self.values.get(name, _CHARACTERS.get(name))
        if value is None and name in _DATES:
            moment = self._path.stat().st_mtime if name.startswith("doc") else time.time()
            return time.strftime(_DATES[name], time.gmtime(float(os.environ.get("SOURCE_DATE_EPOCH") or moment)))
        if value is None and self.values.get("attribute-missing") == "drop":
            return ""
        if value is None:
            self.missing.add(written)
        return value

    def _directive(self, verb: str, name: str, value: str = "") -> str:
        if verb == "set":
            self.set(name.rstrip("!").lower(), None if name.endswith("!") else value)
            return ""
        count = self.count(name.lower(), value or "1")
        return count if verb == "counter" else ""


def setting(values: Mapping[str, str], name: str, default: str = "") -> str:
    """An attribute that steers the output, such as `table-caption`. It is cut short, since each use repeats it."""
    return unmarked(values[name][:_MAX_SETTING_LENGTH]) if name in values else default


def whole_number(text: str, default: int = 0) -> int:
    """The number that `text` starts with."""
    match = _NUMBER.match(text)
    return int(match[0]) if match else default
