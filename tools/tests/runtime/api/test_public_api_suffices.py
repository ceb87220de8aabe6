"""Our own extensions and prototypes use nothing that another author could not."""

import ast
from pathlib import Path

import pytest
import syclref.extension

ROOT = Path(__file__).parents[4]
SOURCES = sorted([*ROOT.glob("spec/*.py"), *ROOT.glob("tools/syclref/ext/sycl_*.py")])


def internals_used(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (each.name for each in names if each.name.startswith("syclref."))
            case ast.ImportFrom("syclref.extension", names):
                yield from (each.name for each in names if each.name not in syclref.extension.__all__)
            case ast.ImportFrom(module) if module.startswith("syclref.") and not module.startswith("syclref.ext."):
                yield module
            case ast.Attribute(owner, name) if name.startswith("_") and not name.endswith("__"):
                if ast.unparse(owner) != "self":
                    yield name


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_only_the_public_api_is_used(source):
    assert list(internals_used(ast.parse(source.read_text(encoding="utf-8")))) == []


def test_each_way_into_the_internals_is_noticed():
    code = "import syclref.ir\nfrom syclref.extension import allocate\nfrom syclref.api import queues\nq._device"
    assert list(internals_used(ast.parse(code))) == ["syclref.ir", "allocate", "syclref.api", "_device"]
