"""Turns the notation of specifications into C++ that the grammar accepts, keeping every character in its place."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

_COMMENT_OR_STRING = re.compile(
    r"""//[^\n]* | /\*.*?(?:\*/|\Z) | R"([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)
    | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])'""",
    re.DOTALL | re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans({"\N{HORIZONTAL ELLIPSIS}": "...", "\N{VERTICAL ELLIPSIS}": "...", "\xa0": " "})
_ELLIPSIS = re.compile(r"\.{3,}(?: *,(?= *\n))?")
_STANDS_FOR_TYPE = re.compile(r"/\*.{0,30}(?:unspecified|defined|see |type).{0,30}\*/", re.IGNORECASE)
_AWAITS_OPERAND = re.compile(r"(?:[=<,(\[+/-]|(?<!:):|->|\breturn|\brequires)\Z")
_DECLARATOR = re.compile(r"[&*]|operator\b|(?!(?:return|if|for|while|switch|static_assert)\b)\w+\s*[(;=,){]")
_OPERAND_ENDS = tuple(";,>)]")
_DECLARATION_END = re.compile(
    r"(?:\)|\bconst|\bnoexcept|^using .*\S)(?= +\n(?:\s*\n|[A-Za-z_~]))|\S(?=\s*\Z)", re.MULTILINE
)

# Each: a piece of text that must be present, what to find, and what the grammar is given in its place.
_REWRITES = (
    # The habits of specifications: numbered overloads, callouts, words for what is left open, macros.
    (")", r"\((?:(?<=[\s;{},)] \()|(?<=[;,]\()|(?<=const \()|(?<=noexcept \())\d+[a-z]?(?:, *\d+)*\)(?= *$)", ""),
    (".", r"^ *(?:\.\.|\. \. \.)(?= *$)", ""),
    ("OP", r"(?<=\boperator) +OP\b", "_"),
    ("<", r"<(?<=[\s;]<)\d+>(?= *$)", ""),
    ("[..", r"\[\.{3}\](?<!\w\[...\])(?= *$)", ""),
    ("defined", r"<?\bimplementation[- ]defined\b(?:(?<=<.{22})>)?", "_"),
    ("below", r"\bsee[- ]below\b", "_"),
    ("<unspec", r"(?<![\w>])<unspecified>", "_"),
    (
        "SYCL_",
        r"\b_*SYCL_\w*(?:EXTERNAL|INLINE|EXPORT|DEPRECATED|PROPERTY)\w*(?:\(.*\)(?= *$)|\(.*?\))?(?=\s+\w)",
        "",
    ),
    ("#", r"^ *# *(?:if|el|endif|pragma)(?:.*\\\n)*.*", ""),
    # Valid C++ that tree-sitter-cpp 0.23 rejects.
    ("[[", r"\[\[[^][]*\]\]", ""),
    ("alignas", r"\balignas *\((?:[^()]|\([^()]*\))*\)", ""),
    ("{", r"\{(?:(?<== \{)|(?<==\{))[^{}();]*\}(?=\s*[,)])", "_"),
    ("delete", r"= *delete\b", ""),
    (" =", r"[*&]{1,3}(?= +=[^=])", ""),
    ("::*", r"\b\w+::(?=\*)", ""),
    ("unsigned(", r"\bunsigned(?=\()", "_"),
    (" >= ", r"(?<=\w )>=(?= \w)", "=="),
    ("using", r"\busing +[\w:]+(?:\(\))?(?:\.{3}|(?:, *[\w:]+)+);", ""),
    ("template ", r"\b(?:extern +)?template +(?=class|struct)", ""),
)
# Too rare to be worth looking for until a listing is about to be reported.
_RARE_REWRITES = (
    ("operator", r"(?<=\boperator) ?@=?(?= *\()", "_"),
    # The macros and keywords of particular compilers, and CUDA's launch.
    ("ESIMD_", r"\b(?:SYCL_)?ESIMD_(?:KERNEL|FUNCTION|INLINE|NOINLINE|PRIVATE)\b", ""),
    ("__SYCL_", r"\b__SYCL_\w+\([^()]*\)(?= +\w)", ""),
    ("__", r"\b__(?:regcall|(?:global|device|host|shared|constant|forceinline)__)(?=\s+\w)", ""),
    ("<<<", r"<<<[^;<>]*>>>", ""),
    ("PRI", r"\bPRI[diouxX](?:\d+|PTR|MAX)\b", '""'),
)


class Source(NamedTuple):
    """Views of one listing, alike in length: as `written`, as `words` outside comments and strings, and as `code`."""

    written: str
    words: str
    code: str
    line_ends: tuple[int, ...] = ()

    def row(self, offset: int) -> int:
        """The index of the line that holds `offset`."""
        return max(0, min(bisect_right(self.line_ends, offset), len(self.line_ends) - 1))


def translate(text: str, thorough: bool = False) -> Source:
    if not text.isascii():  # So that tree-sitter's bytes are our characters.
        text = re.sub(r"[^\x00-\x7f]", "_", text.translate(_TYPOGRAPHY))
    has_trivia = "/" in text or '"' in text or "'" in text
    words = _words(text) if has_trivia else text
    unterminated = (
        ";" not in words and "{" not in words.replace("{}", "") and not re.search("#(?:define|include)", words)
    )
    if unterminated:  # Makes room for the semicolons.
        text, words = text.replace("\n", " \n"), words.replace("\n", " \n")
    code = _replace(_COMMENT_OR_STRING, text, lambda match: _for_comment(match, words)) if has_trivia else text
    for clue, pattern, filler in _all_rewrites() if thorough else _REWRITES:
        if clue in code:
            code = _replace(re.compile(pattern, re.MULTILINE), code, filler)
    code = _replace(_ELLIPSIS, code, _for_ellipsis) if "..." in code else code
    line_ends = tuple(accumulate(len(line) + 1 for line in text.split("\n")[:-1]))
    return Source(text, words, _terminated(code) if unterminated else code, line_ends)


def _all_rewrites() -> tuple[tuple[str, str, str], ...]:
    from syclspec.cxx.gaps import GAPS

    return *_RARE_REWRITES, *GAPS, *_REWRITES


def _words(text: str) -> str:
    return _replace(_COMMENT_OR_STRING, text, lambda match: "" if match[0][0] == "/" else '"')


def _replace(pattern: re.Pattern[str], text: str, filler: str | Callable[[re.Match[str]], str]) -> str:
    def padded(match: re.Match[str]) -> str:
        new = match.expand(filler) if isinstance(filler, str) else filler(match)
        return new + "\n".join([" " * len(line) for line in match[0][len(new) :].split("\n")])

    return pattern.sub(padded, text)


def _neighbours(text: str, match: re.Match[str]) -> tuple[str, str]:
    before, after = text[max(0, match.start() - 200) : match.start()], text[match.end() : match.end() + 200]
    return before.rstrip()[-12:], after.lstrip()


def _needs_name(before: str, after: str) -> bool:
    if after.startswith("{"):
        return before.endswith((":", "->", "public"))
    return bool(_AWAITS_OPERAND.search(before)) and after.startswith(_OPERAND_ENDS)


def _for_comment(match: re.Match[str], words: str) -> str:
    """A comment such as `/*unspecified*/` becomes a name where the code would otherwise lack one."""
    if match[0].startswith("R"):  # A raw string is often a program, whose lines must not be rewritten.
        return '""'
    if not match[0].startswith("/"):
        return match[0]
    if match[0].startswith("//"):
        return ""
    before, after = _neighbours(words, match)
    begins_type = not before or before.endswith((*";{}(,:>.", "const", "constexpr", "static", "friend", "inline"))
    is_type = begins_type and _STANDS_FOR_TYPE.match(match[0]) and _DECLARATOR.match(after)
    is_conversion = before.endswith("operator") and after.startswith("()")
    return "_" if is_type or is_conversion or _needs_name(before, after) else ""


def _for_ellipsis(match: re.Match[str]) -> str:
    """`...` that expands no pack stands for what is left out: a name where one is needed, else nothing."""
    before, after = _neighbours(match.string, match)
    comma = "," if match[0].endswith(",") else ""
    if before.endswith(("for (", "for(")):
        return ";;"
    if _needs_name(before, comma + after) or (before.endswith("{") and (comma + after).startswith(",")):
        return "_" + comma
    if before.endswith("="):  # The rest of the statement is left out too.
        return "_" + (comma or ";")
    if before[-1:].isalnum() and after.startswith(tuple(",)")):  # Where this is misplaced, a rule says so better.
        return comma
    begins_line = match.string[max(0, match.start() - 200) : match.start()].rstrip(" ")[-1:] in ("", "\n")
    if begins_line or before.endswith(tuple(";{:,")) or (before.endswith("}") and not after.startswith(tuple(",)}"))):
        return ""
    return match[0]


def _terminated(code: str) -> str:
    """Khronos writes a lone declaration without its semicolon."""
    characters, depth, position = list(code), 0, 0
    for match in _DECLARATION_END.finditer(code):
        depth += code.count("(", position, match.end()) - code.count(")", position, match.end())
        position = match.end()
        if depth <= 0 and position < len(code):
            characters[position] = ";"
    return "".join(characters)
