"""`printf` and `assert`. The format's own text reaches the output only inside a string literal."""

import re

from syclspec.migrate import literals
from syclspec.migrate.c_types import DOUBLE, INT, LONG, UINT, ULONG
from syclspec.migrate.conversions import condition
from syclspec.migrate.library import Call, Translator
from syclspec.migrate.syntax import Refusal, bare, unsupported
from syclspec.migrate.values import Binding, Value, call, converted

_CONVERSION = re.compile(r"(%[-+ #0]*[\d*]*(?:\.[\d*]*)?[hlzjt]*.?)", re.DOTALL)
_NUMERIC = re.compile(r"%([-+ #0]*)(\d{0,3})(\.\d{1,2})?(l{0,2}|[zjt])([diuxXofeEgG])")


def _escaped(words: str) -> str:
    """For an f-string in double quotes."""
    return words.encode("unicode_escape").decode().replace('"', '\\"').replace("{", "{{").replace("}", "}}")


def _literal(escaped: str) -> str:
    return f'f"{escaped}"' if {"{", "}"} & set(escaped) else f'"{escaped}"'


def _field(use: Call, conversion: str, position: int) -> str:
    node = use.arguments[position]
    if conversion == "%s":
        return _escaped(literals.string(node))
    match = _NUMERIC.fullmatch(conversion)
    if match is None or (match[3] and match[5] in "diuxXo") or ("#" in match[1] and match[5] not in "xX"):
        raise unsupported(node, f"the conversion `{_escaped(conversion)}`")
    flags, width, precision, length, letter = match.groups("")
    value = use.number(position)
    if letter in "fFeEgG":
        value = value if value.scalar.is_float else converted(value, DOUBLE)
    else:
        value = converted(value, ((UINT, INT), (ULONG, LONG))[bool(length)][letter in "di"])
    padding = "<" if "-" in flags else ""
    flags = "".join(flag for flag in ("+" if "+" in flags else " ") + "#" + ("" if padding else "0") if flag in flags)
    form = f"{padding}{flags}{width}{precision}{'' if letter in 'diu' else letter}"
    return f"{{{value.within(Binding.OR)}{':' * bool(form)}{form}}}"


def _printf(use: Call) -> Value:
    use.expect(1, 33)
    pieces = _CONVERSION.split(literals.string(use.arguments[0]))
    wanted = sum(piece != "%%" for piece in pieces[1::2])
    if wanted != len(use.arguments) - 1:
        raise Refusal(use.node, f"the format takes {wanted} argument(s), not {len(use.arguments) - 1}")
    ends_line = pieces[-1].endswith("\n")
    pieces[-1] = pieces[-1].removesuffix("\n")
    positions = iter(range(1, len(use.arguments)))
    content = "".join(
        _escaped(piece) if index % 2 == 0 else "%" if piece == "%%" else _field(use, piece, next(positions))
        for index, piece in enumerate(pieces)
    )
    return use.effect(call("print", _literal(content), *([] if ends_line else ['end=""'])))


def _assert(use: Call) -> Value:
    use.expect(1)
    node, message = bare(use.arguments[0]), ""
    if node.type == "binary_expression" and node.children[1].type == "&&" and node.children[2].type == "string_literal":
        node, message = node.children[0], f", {_literal(_escaped(literals.string(node.children[2])))}"
    use.cx.emit(f"assert {condition(use.cx.value(node), node).code}{message}")
    return use.effect("")


FUNCTIONS: dict[str, Translator] = {"printf": _printf, "assert": _assert}
