"""Reads numbers, characters and strings, and knows the constants of C's and CUDA's headers."""

import math
import re
import sys

from tree_sitter import Node

from syclspec.migrate import c_types
from syclspec.migrate.c_types import CHAR, DOUBLE, FLOAT, INT, LONG, UINT, ULONG
from syclspec.migrate.syntax import Refusal, quoted, text, unsupported
from syclspec.migrate.values import Value, constant

_INTEGER = re.compile(r"(0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9][0-9]{0,30})(u?l{0,2}|l{1,2}u)")
_REAL = re.compile(r"(0x[0-9a-f]*\.?[0-9a-f]*p[-+]?\d{1,3}|(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?)(f?)")
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))

_LIMITED = {
    "CHAR": CHAR,
    "SCHAR": CHAR,
    "UCHAR": c_types.UCHAR,
    "SHRT": c_types.SHORT,
    "USHRT": c_types.USHORT,
    "INT": INT,
    "UINT": UINT,
    "LONG": LONG,
    "ULONG": ULONG,
    "LLONG": LONG,
    "ULLONG": ULONG,
    "SIZE": ULONG,
    **{name[:-2].upper(): each for name, each in c_types.NAMED.items() if name[-3].isdigit()},
}
STANDARD: dict[str, tuple[float, c_types.Scalar]] = {
    **{
        f"{prefix}_{end}": (limit, c_types.promoted(scalar))
        for prefix, scalar in _LIMITED.items()
        if isinstance(scalar, c_types.Scalar)
        for end, limit in zip(("MIN", "MAX"), scalar.limits, strict=True)
    },
    "warpSize": (c_types.WARP_SIZE, INT),
    "CHAR_BIT": (8, INT),
    "FLT_MAX": ((2 - 2.0**-23) * 2.0**127, FLOAT),
    "FLT_MIN": (2.0**-126, FLOAT),
    "FLT_EPSILON": (2.0**-23, FLOAT),
    "DBL_MAX": (sys.float_info.max, DOUBLE),
    "DBL_MIN": (sys.float_info.min, DOUBLE),
    "DBL_EPSILON": (sys.float_info.epsilon, DOUBLE),
    **dict.fromkeys(("INFINITY", "HUGE_VALF", "CUDART_INF_F"), (math.inf, FLOAT)),
    **dict.fromkeys(("HUGE_VAL", "CUDART_INF"), (math.inf, DOUBLE)),
    **dict.fromkeys(("NAN", "CUDART_NAN_F"), (math.nan, FLOAT)),
    **dict.fromkeys(("M_PI", "CUDART_PI"), (math.pi, DOUBLE)),
    "CUDART_PI_F": (math.pi, FLOAT),
    "M_PI_2": (math.pi / 2, DOUBLE),
    "M_PI_4": (math.pi / 4, DOUBLE),
    "M_1_PI": (1 / math.pi, DOUBLE),
    "M_2_PI": (2 / math.pi, DOUBLE),
    "M_2_SQRTPI": (2 / math.sqrt(math.pi), DOUBLE),
    "M_E": (math.e, DOUBLE),
    "M_LN2": (math.log(2), DOUBLE),
    "M_LN10": (math.log(10), DOUBLE),
    "M_LOG2E": (math.log2(math.e), DOUBLE),
    "M_SQRT2": (math.sqrt(2), DOUBLE),
    "M_SQRT1_2": (math.sqrt(0.5), DOUBLE),
}


def unsigned_number(node: Node) -> Value:
    """The grammar takes a sign as part of a literal, and C does not."""
    spelled = text(node).lstrip("+-").replace("'", "").lower()
    if match := _REAL.fullmatch(spelled):
        real = float.fromhex(match[1]) if spelled.startswith("0x") else float(match[1])
        return constant(real, FLOAT if match[2] else DOUBLE)
    if not (match := _INTEGER.fullmatch(spelled)):
        raise unsupported(node, f"the literal {quoted(node)}")
    digits, suffix = match.groups()
    is_decimal = digits[0] != "0" or digits == "0"
    digits = (
        f"0x{digits[2:].upper()}" if "x" in digits else digits if is_decimal or "b" in digits else f"0o{digits[1:]}"
    )
    number = int(digits, 0)
    for scalar in (INT, UINT, LONG, ULONG)[2 * ("l" in suffix) :]:
        is_allowed = scalar.kind == "uint" if "u" in suffix else scalar != UINT or not is_decimal
        if is_allowed and scalar.holds((number, number)):
            return constant(number, scalar, digits)
    raise Refusal(node, f"{quoted(node)} is too large for any integer type")


def character(node: Node) -> Value:
    content = _unescaped(node)
    if len(content) != 1:
        raise unsupported(node, f"the literal {quoted(node)}")
    return constant(content[0], CHAR)


def string(node: Node) -> str:
    parts = node.named_children if node.type == "concatenated_string" else [node]
    if any(part.type != "string_literal" for part in parts):
        raise Refusal(node, f"a string literal is needed here, not {quoted(node)}")
    return b"".join(map(_unescaped, parts)).decode(errors="replace")


def _unescaped(node: Node) -> bytes:
    def byte(match: re.Match[bytes]) -> bytes:
        hexadecimal, octal, other = match.groups()
        code = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else _CONTROLS.get(other[0], other[0])
        return b"" if other == b"\n" else bytes([code % 256])

    return _ESCAPE.sub(byte, text(node)[1:-1].encode())
