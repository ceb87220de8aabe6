"""What is outside the kernel language is a compile_error that quotes the user's line."""

import runpy
import traceback
from textwrap import indent

import pytest
import syclref as sycl

PREAMBLE = """\
import random
from dataclasses import dataclass
import numpy as np
import syclref as sycl
q = sycl.queue(sycl.device("python"))
out = sycl.malloc_shared(np.int32, 4, q)
host, items, table = np.zeros(4), [1, 2], {1: 2}
@dataclass
class Box:
    value: int
@dataclass(frozen=True)
class Point:
    x: int
class Plain:
    x = 1
box, plain = Box(1), Plain()
def kernel(i):
    n = i[0]
"""

# The line that ends in `#` is the one to blame.
CASES = {
    "x = [1, 2]  #": "has no lists",
    "x = {1: 2}  #": "has no dicts",
    "try:  #\n    pass\nfinally:\n    pass": "has no 'try'",
    "import os  #": "move it out of the kernel",
    "global out  #": "read-only copy",
    "x = (k for k in range(3))  #": "has no generators",
    "x = zip((1,), (2,))  #": "cannot hold an iterator",
    "out[0] = 1j  #": "no complex numbers",
    "out[0] = host[0]  #": "cannot capture 'host', of type ndarray: it is host memory",
    "out[0] = items[0]  #": "cannot capture 'items', of type list",
    "out[0] = table[1]  #": "cannot capture 'table', of type dict",
    "out[0] = plain.x  #": "cannot capture 'plain', of type Plain",
    "x = Plain()  #": "Plain is neither",
    "out[0] = nowhere  #": "name 'nowhere' is not defined",
    "out[0] = later  #\nlater = 1": "'later' is read before it is assigned",
    "out[0] = random.getrandbits(3)  #": "cannot be called in a kernel",
    "open('file')  #": "open cannot be called in a kernel",
    "out[0] = len(n)  #": "int has no len()",
    "out[0] = abs(1, 2)  #": "abs does not take these arguments",
    "out[0] = np.float32(n) << 1  #": "unsupported operand types for <<: float32 and int",
    "out[0] = 'a' + n  #": "unsupported operand types for +: str and int",
    "out[0] = 'a'  #": "a number is needed here, not str",
    "out[0.5] = 1  #": "an integer is needed here, not float",
    "out[0] = n[0]  #": "int cannot be indexed",
    "a, b = 1, 2, 3  #": "cannot unpack 3 values into 2 names",
    "out[0] = (1, 2)[2]  #": "index 2 is outside a tuple of 2",
    "x = 1\nif n:\n    x = 1, 2\nout[0] = x  #": "'x' has no single type",
    "f = abs if n else min  #": "must be known when compiling",
    "x = tuple(range(n))  #": "must be known when the kernel is compiled",
    "x = tuple(range(10**9))  #": "would unroll more than",
    "x = (0,) * 10**9  #": "too large",
    "def f(k):\n    return f(k - 1) if k else 0  #\nf(n)": "SYCL forbids recursion",
    "def f(a): pass\nf(1, 2)  #": "f takes 1 positional arguments but was given 2",
    "def f(a): pass\nf()  #": "f is missing its argument 'a'",
    "def f(): pass\nout[0] = f()  #": "a number is needed here, not None",
    "if n:\n    raise ValueError('no')  #": "cannot raise an exception",
    "raise sycl.compile_error(f'{2 + 2} is wrong')  #": "4 is wrong",
    "box.value = 2  #": "cannot change a captured Box",
    "Point(n).x = 2  #": "Point is frozen",
    "out[0] = Point(n).y  #": "Point has no attribute 'y'",
    "a, b = Box(1), Box(2)\nc = a if n else b\nc.value = 3\nout[0] = a.value  #": "may or may not be the one",
    "a = np.zeros(2, np.int32)\nfor k in range(n):\n    b = a\n    a = np.zeros(2, np.int32)\n    a[0] = b[0]  #": "lasts for one iteration",  # noqa: E501
}


def compile_error_of(path):
    names = runpy.run_path(str(path))
    with pytest.raises(sycl.compile_error) as caught:
        names["q"].parallel_for(4, names["kernel"]).wait()
    return caught.value


@pytest.mark.parametrize(("body", "reason"), CASES.items())
def test_the_error_gives_the_line_and_the_reason(tmp_path, body, reason):
    path = tmp_path / "user.py"
    path.write_text(PREAMBLE + indent(body, "    ") + "\n")
    number, line = next(each for each in enumerate(path.read_text().splitlines(), 1) if each[1].endswith("#"))
    error = compile_error_of(path)
    assert str(error).startswith(f"{path}:{number}: ")
    assert reason in str(error)
    assert line.strip() in str(error)
    assert not any("compiler" in frame.filename for frame in traceback.extract_tb(error.__traceback__)[2:-1])


def test_an_error_in_a_helper_shows_the_calls(tmp_path):
    path = tmp_path / "user.py"
    path.write_text(PREAMBLE + "    helper(n)\ndef helper(n):\n    return {n}\n")
    assert f"at {path}:21\n    return {{n}}\n  called from {path}:19\n    helper(n)" in str(compile_error_of(path))


def test_a_function_without_source_is_explained():
    with pytest.raises(sycl.compile_error, match="has no source text"):
        sycl.queue(sycl.device("python")).single_task(eval("lambda: None"))
