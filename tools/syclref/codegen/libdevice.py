"""NVIDIA's math library, from which a kernel gets only the functions that it reaches.

Linking the whole library into a module takes LLVM a quarter of a second, and copying a function's text a millisecond.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from llvmlite import binding as llvm

from syclref.errors import errc, exception

_GLOBAL = re.compile(r"@([\w.]+)")
_STRUCTURE = re.compile(r"%(struct\.\w+)")
# These refer by number to tables at the end of the library's module, and none changes what the code means.
_ATTRIBUTES_AND_METADATA = re.compile(r" #\d+|, ![\w.]+ !\d+")


def definitions(functions: Iterable[str]) -> dict[str, str]:
    """LLVM text by name, for the functions and all that they use. Types come first, as LLVM needs."""
    found: dict[str, str] = {}
    pending = sorted(functions)
    while pending:
        name = pending.pop()
        if name not in found:
            found[name] = text = _definition(name)
            pending += _GLOBAL.findall(text) + _STRUCTURE.findall(text)
    return dict(sorted(found.items(), key=lambda item: not item[0].startswith("struct.")))


@cache
def _definition(name: str) -> str:
    library = _library()
    if name.startswith("struct."):
        return str(library.get_struct_type(name))
    try:
        item = library.get_function(name)
    except NameError:
        item = next(variable for variable in library.global_variables if variable.name == name)
    return (
        _ATTRIBUTES_AND_METADATA.sub("", str(item))
        .replace("define internal ", "define ")
        .replace("define ", "define internal ")
    )


@cache
def _library() -> llvm.ModuleRef:
    try:
        from cuda.pathfinder import find_bitcode_lib

        path = Path(find_bitcode_lib("device"))
    except (ImportError, RuntimeError):
        raise exception(
            errc.build,
            "this kernel's math functions need NVIDIA's libdevice, which was not found. "
            "Run `pip install 'syclspec[cuda]'`, or set CUDA_HOME to a CUDA installation",
        ) from None
    return llvm.parse_bitcode(path.read_bytes(), llvm.create_context())
