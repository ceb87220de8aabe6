"""Our own extensions and prototypes use nothing that another author could not."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[4]
SOURCES = sorted(
    [*ROOT.glob("spec/*.py"), *ROOT.glob("tools/syclref/ext/sycl_*.py"), *ROOT.glob("tools/syclref/ext/*/*.py")]
)
PUBLIC = [f"syclref.extension{part}" for part in ("", ".inspection", ".primitives", ".vectors")]


def internals_used(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (each.name for each in names if each.name.startswith("syclref."))
            case ast.ImportFrom(module, names) if module in PUBLIC:
                yield from (each.name for each in names if each.name not in import_module(module).__all__)
            case ast.ImportFrom(module) if module.startswith("syclref.") and not module.startswith("syclref.ext."):
                yield module
            case ast.Attribute(owner, name) if name.startswith("_") and not name.endswith("__"):
                if ast.unparse(owner) != "self":
                    yield name


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_only_the_public_api_is_used(source):
    assert list(internals_used(ast.parse(source.read_text(encoding="utf-8")))) == []


@pytest.mark.parametrize("module", PUBLIC)
def test_the_manual_has_every_public_name(module):
    manual = (ROOT / "docs/prototypes.rst").read_text(encoding="utf-8")
    assert set(import_module(module).__all__) - set(re.findall(r"``@?(\w+)", manual)) == set()


def test_each_way_into_the_internals_is_noticed():
    code = "import syclref.ir\nfrom syclref.extension import allocate\nfrom syclref.api import queues\nq._device"
    assert list(internals_used(ast.parse(code))) == ["syclref.ir", "allocate", "syclref.api", "_device"]
