"""Where the compiler takes a quicker way, it ends where the long way does."""

import ast
import runpy

import numpy as np
import pytest
import syclref as sycl
from syclref.compiler import calls, source
from syclref.compiler.frontend import compile_kernel
from syclref.ir.printer import show
from syclref.ir.types import Launch, LaunchKind, Storage, address_space
from syclref.lang.arrays import Array
from syclref.lang.entry import over_range
from syclref.sites import calling_site


def array(shape, dtype=np.int32, kind=Array, **fields):
    return kind(Storage(address_space.global_space, np.dtype(dtype), (512,)), shape, **fields)


def compiled(kernel):
    try:
        ir, _, _ = compile_kernel(over_range, (kernel,), Launch(LaunchKind.range, 1), calling_site())
    except sycl.compile_error as error:
        return error.message
    return show(ir)


@pytest.mark.parametrize(
    "target",
    [
        array((8,)),
        array((8,), np.float16, offset=3),
        array((8,), access="read"),
        array((8,), [("x", "i4")]),
        array((2, 3)),
        array((2, 3), offset=1, pitch=(4, 5)),
        array((2, 3, 4)),
    ],
)
@pytest.mark.parametrize(
    "key",
    [
        lambda i: i[0],
        lambda i: -1,
        lambda i: np.int8(i[0]),
        lambda i: np.uint32(i[0]),
        lambda i: np.uint64(i[0]),
        lambda i: i[0] > 0,
        lambda i: i[0] / 2,
        lambda i: (1, np.int16(i[0])),
        lambda i: (i[0], 0, 2),
    ],
)
def test_a_subscript_compiles_as_the_array_s_own_methods_do(monkeypatch, target, key):
    def kernel(i):
        target[key(i)] = 1.5
        target[key(i)] += 1

    quick = compiled(kernel)
    monkeypatch.setattr(calls, "ELEMENT_ACCESSES", set())
    assert quick == compiled(kernel)


def test_a_subscript_that_a_subclass_redefines_is_compiled():
    class Reversed(Array):
        def __setitem__(self, key, value):
            super().__setitem__(7 - key, value)

    class Shifted(Array):
        def locate(self, indices):
            return super().locate(indices) + 1

    first, second = array((8,), kind=Reversed), array((8,), kind=Shifted)

    def kernel(i):
        first[0] = second[2]

    text = compiled(kernel)
    assert "load[second.storage, 0](int64(3))" in text
    assert "store[first.storage, 0](int64(7)," in text


AWKWARD = '''\
def keep(function):
    kept.append(function)
    return function

@keep
def string_at_the_margin():
    x = """
def string_at_the_margin(): pass
"""
    return x

@keep
def comment_at_the_margin(
    a,
):
    a += 1
# here

    return a

class Outer:
    @staticmethod
    @keep
    def bracket_at_the_margin():
        return (1 +
2)
    @keep
    def one_line(self): return 1
    @keep
    def backslash(self):
        x = 1 \\
+ 2
        return x
    @keep
    def with_tabs(self):
    \tx = 1
    \treturn x
    @keep
    def with_form_feed(self):
        x = 1
\f        return x

if True:
\t@keep
\tdef indented_by_tab():
\t\treturn 1
else:
\tpass

@keep
def last():
    return 1'''


def test_a_function_is_read_as_in_its_whole_file(tmp_path):
    file, kept = tmp_path / "awkward.py", []
    file.write_text(AWKWARD)
    runpy.run_path(str(file), {"kept": kept})
    whole = {node.name: node for node in ast.walk(ast.parse(AWKWARD)) if isinstance(node, ast.FunctionDef)}
    assert len(kept) == len(whole) - 1
    for function in kept:
        found, expected = source.definition_of(function), whole[function.__name__]
        assert ast.dump(found, include_attributes=True) == ast.dump(expected, include_attributes=True)
