"""Chooses the language that a listing is highlighted as."""

from functools import cache

from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from syclspec.readers.asciidoc.document import example_id
from syclspec.readers.asciidoc.tree import Tree, Verbatim

_DIALECTS = {"sycl": "cpp", "c++": "cpp", "opencl": "c", "opencl_c": "c"}


def language_of(tree: Tree, block: Verbatim) -> str:
    """Where none is named, an example is Python, and the source in a SYCL extension is C++."""
    if block.language:
        return _DIALECTS.get(block.language.lower(), block.language.lower())
    if example_id(block):
        return "python"
    return "cpp" if block.meta.style == "source" and tree.path.name.lower().startswith("sycl_") else "none"


def lexer_name(tree: Tree, block: Verbatim) -> str:
    language = language_of(tree, block)
    return language if _has_lexer(language) else "none"


@cache
def _has_lexer(language: str) -> bool:
    try:
        find_lexer_class_by_name(language)
    except ClassNotFound:
        return False
    return True
