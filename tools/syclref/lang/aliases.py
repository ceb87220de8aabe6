"""SYCL's short names for vectors, such as `float4` and `mint3`. Each class is made when it is first named."""

from __future__ import annotations

from typing import Any

from syclref.lang.arrays import library

_ELEMENTS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
    "bool": "?",
}
_ALIASES = {
    f"{prefix}{name}{count}": (template, element, count)
    for prefix, template in (("", "vec"), ("m", "marray"))
    for name, element in _ELEMENTS.items()
    for count in (2, 3, 4, 8, 16)
    if (template, name) != ("vec", "bool")
}

__all__ = list(_ALIASES)


def __getattr__(name: str) -> Any:
    if name not in _ALIASES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    template, element, count = _ALIASES[name]
    return getattr(library("vectors"), template)[element, count]
