"""Attribute lists: what stands between the square brackets of a block or a macro."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NAME = re.compile(r"\s*+(\w[\w\-.]*+)[ \t]*+=")
_QUOTED = re.compile(r"""\s*+(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')[ \t]*+,?""", re.DOTALL)
_SHORTHAND_PART = re.compile(r"([#.%])([^#.%]*)")


class Shorthand(NamedTuple):
    """The parts of `style#id.role%option`."""

    style: str
    id: str = ""
    roles: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


def parse_attribute_list(text: str, positional: Sequence[str] = ()) -> dict[str, str]:
    """Values by name. One without a name takes it from `positional`, or else is numbered by its place, from 1."""
    values: dict[str, str] = {}
    start = place = 0
    while start < len(text):
        if named := _NAME.match(text, start):
            name, start = named[1], named.end()
        else:
            name = positional[place] if place < len(positional) else str(place + 1)
        place += 1
        if quoted := _QUOTED.match(text, start):
            value = quoted[1].replace('\\"', '"') if quoted[2] is None else quoted[2].replace("\\'", "'")
            start = quoted.end()
        else:
            end = text.find(",", start) % (len(text) + 1)
            value, start = text[start:end].strip(), end + 1
        if value or named:
            values[name] = value
    return values


def parse_shorthand(text: str) -> Shorthand:
    parts = _SHORTHAND_PART.findall(text)
    if not parts:
        return Shorthand(text)
    return Shorthand(
        text[: len(text) - sum(len(value) + 1 for _, value in parts)],
        next((value for sign, value in reversed(parts) if sign == "#"), ""),
        tuple(value for sign, value in parts if sign == "." and value),
        tuple(value for sign, value in parts if sign == "%" and value),
    )
