"""Breaks long lines of generated code at their brackets, in the manner of Black and Ruff."""

import re

from syclspec.migrate.context import INDENT

WIDTH = 120
_STRUCTURE = re.compile(r'"(?:\\.|[^"\\])*"|[][(),]| (?:if|else|or|and|[-+*/%&|^<>=!]+)(?= )')
_DELIMITERS = [",", "if else", "or", "and", "< <= > >= == !=", "|", "^", "&", "<< >>", "+ -", "* / // %"]
_STATEMENT = re.compile(r"((?:if|elif|while) )(.*)(:)|((?:return|assert) |[^=]*= )(.*)()")


def wrapped(line: str) -> list[str]:
    code = line.lstrip()
    if len(line) <= WIDTH or code.startswith("#"):
        return [line]
    indent = line[: -len(code)]
    if "  # " in code and '"' not in code:
        code, _, comment = code.partition("  # ")
        return [f"{indent}# {comment}", *wrapped(indent + code)]
    if not code.startswith(("def ", "for ", "print(")) and (match := _STATEMENT.fullmatch(code)):
        head, expression, tail = (group for group in match.groups() if group is not None)
        count = len(_pieces(expression))
        splits_itself = count == 2 and expression.endswith(")") and len(_at_last_bracket(indent, code)[0]) <= WIDTH
        if _is_balanced(head) and count > 1 and not splits_itself:
            return [f"{indent}{head}(", *_inside(indent + INDENT, expression), f"{indent}){tail}"]
    return _at_last_bracket(indent, code)


def _is_balanced(code: str) -> bool:
    return code.count("(") + code.count("[") == code.count(")") + code.count("]")


def _outermost(code: str) -> list[re.Match[str]]:
    found, depth = [], 0
    for match in _STRUCTURE.finditer(code):
        depth -= match[0] in ")]"
        if depth == 0:
            found.append(match)
        depth += match[0] in "(["
    return found


def _pieces(code: str) -> list[str]:
    """Split at the operators that bind least."""
    outermost = _outermost(code)
    for delimiters in _DELIMITERS:
        cuts = [
            each.end() if each[0] == "," else each.start()
            for each in outermost
            if each[0].strip() in delimiters.split()
        ]
        cuts = [cut for cut in cuts if cut < len(code)]
        if cuts:
            return [code[start:end].strip() for start, end in zip([0, *cuts], [*cuts, len(code)], strict=True)]
    return [code]


def _inside(indent: str, code: str) -> list[str]:
    if len(indent + code) <= WIDTH:
        return [indent + code]
    pieces = _pieces(code)
    if len(pieces) == 1:
        return _at_last_bracket(indent, code)
    if pieces[0].endswith(",") and not pieces[-1].endswith(","):
        pieces[-1] += ","
    return [line for piece in pieces for line in _inside(indent, piece)]


def _at_last_bracket(indent: str, code: str) -> list[str]:
    brackets = [each.start() for each in _outermost(code) if each[0] in "()[]"]
    pairs = [(start, end) for start, end in zip(brackets[::2], brackets[1::2], strict=False) if end > start + 1]
    if not pairs:
        return [indent + code]
    start, end = pairs[-1]
    content = code[start + 1 : end]
    is_list = code[start] == "[" and (start == 0 or code[start - 1] == " ")
    lines = _inside(indent + INDENT, content)
    if is_list and len(lines) == 1 and len(items := _pieces(content + ",")) > 1:
        lines = [indent + INDENT + item for item in items]
    head = code[: start + 1]
    return [indent + head, *lines, indent + code[end:]]
