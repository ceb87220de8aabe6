"""What markup means something in a reST document: the usual names, and what its `conf.py` may add."""

import ast
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from syclspec.readers.source import Refused, read_source
from syclspec.settings import read_toml

_NAMES = read_toml(Path(__file__).with_suffix(".toml"))
DIRECTIVE_SHAPES = {name: shape for shape, names in _NAMES["directives"].items() for name in names.split()}
CODE_ROLES = frozenset(_NAMES["roles"]["code"].split())
OTHER_ROLES = tuple(_NAMES["roles"]["other"].split())
GENERATED_PAGES = frozenset(_NAMES["generated"])
_ADDS_MARKUP = re.compile(r"\bdef setup\b|\bextlinks\b|\brst_(?:prolog|epilog)\b")
_ADDS_LABELS = re.compile(r"\bintersphinx_mapping\b|\bautosectionlabel\b")


def in_domain(name: str) -> bool:
    prefix, colon, _ = name.partition(":")
    return bool(colon) and prefix.partition("+")[0] in _NAMES["domains"]


class SphinxProject(NamedTuple):
    """What a `conf.py` shows without being run. Where it may define a name, an unknown one is no fault."""

    folder: Path
    adds_markup: bool = False
    adds_labels: bool = False


def sphinx_project(document: Path, root: Path) -> SphinxProject:
    for folder in document.parents:
        if not (folder / "conf.py").exists():
            continue
        try:
            source = read_source(folder / "conf.py", root)
        except Refused:
            continue
        adds_markup = bool(_ADDS_MARKUP.search(source)) or _names_other_extensions(source)
        return SphinxProject(folder, adds_markup, bool(_ADDS_LABELS.search(source)))
    return SphinxProject(root)


def _names_other_extensions(source: str) -> bool:
    try:
        statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(
        not any(fnmatchcase(node.value, known) for known in _NAMES["extensions"])
        for statement in statements
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr)
        and any(isinstance(node, ast.Name) and node.id == "extensions" for node in ast.walk(statement))
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
