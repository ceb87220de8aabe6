"""What recent Pythons have added means in a kernel what it means on the host. Not every Python can parse each case."""

import runpy
import subprocess
import sys
from textwrap import dedent

import numpy as np
import pytest
import syclref as sycl

ITEMS = 6
PREAMBLE = """\
import copy, functools, math, operator, typing
from dataclasses import dataclass
import numpy as np
import syclref as sycl
@dataclass(frozen=True)
class Pair[T]:
    first: T
    second: T
class Named(typing.NamedTuple):
    x: int
    y: int
"""


def since(minor, source, *rest):
    is_older = sys.version_info < (3, minor)
    return pytest.param(dedent(source), *rest, marks=pytest.mark.skipif(is_older, reason=f"needs Python 3.{minor}"))


def loaded(tmp_path, source):
    path = tmp_path / "user.py"
    path.write_text(PREAMBLE + source)
    return runpy.run_path(str(path))["f"]


def results_of(function, device):
    q = sycl.queue(device)
    out = sycl.malloc_shared(np.float64, ITEMS, q)

    def kernel(i):
        out[i] = function(i[0])

    q.parallel_for(ITEMS, kernel).wait()
    return out.tolist()


@pytest.mark.parametrize("device", ["reference", "python"])
@pytest.mark.parametrize(
    "source",
    [
        since(12, "def f[T](n: T) -> T: return typing.cast(T, n + 1)"),
        since(12, "def f(n):\n    def twice[T](x: T) -> T: return typing.cast(T, 2 * x)\n    return twice(n)"),
        since(12, "def f(n):\n    type Whole = int\n    m: Whole = n\n    return m"),
        since(12, "type Whole = int\ndef f(n): return typing.cast(Whole, n)"),
        since(12, "Ints = Pair[int]\ndef f(n): return Pair[int](n, 2).first + Ints(1, n).second"),
        since(12, """def f(n): return n + len(f"{f"{"a" * 3:>{2 + 3}}"}{"b"!r}")"""),
        since(12, "def f(n): return sum((1e16, n + 0.5, -1e16, 0.1)) + sum(0.1 * k for k in range(9 * n))"),
        since(12, "def f(n): return sum((1e16, n + 0.5, -1e16, np.float32(1), 0.1)) + (sum((0.5, 1e308 * n)) > 9)"),
        since(12, "def f(n): return math.isqrt(7**n * 10**14 - 1) + math.lcm(n, 4, -6) + math.gcd(n, 12, 18)"),
        since(12, "def f(n): return math.isclose(n, 3.1, rel_tol=0.05) + np.lcm(np.int8(n), 6) + np.gcd(n, 4)"),
        since(12, "def f(n): return np.clip(n, max=3) + np.heaviside(n - 2, 0.5) + np.full_like(np.arange(2), n)[1]"),
        since(
            12, "class Box(Pair):\n    @functools.cache\n    def of(s): return s.first\nf = lambda n: Box(n, 1).of()"
        ),
        since(12, "class B(Pair):\n    def __eq__(s, x): return NotImplemented\nf = lambda n: B(n, 0) == n"),
        since(14, "def f(n): return math.fma(n + 0.1, 10, -1 - 10 * n)"),
        since(14, "def f(n): return copy.replace(Pair(1, 2), first=n).first + copy.replace(Named(1, 2), y=n).y"),
        since(14, "def f(n): return operator.is_none(n) + 2 * operator.is_not_none(n)"),
        since(14, "def f(n): return functools.reduce(max, map(pow, (n, 2), (2, n), strict=True), initial=5)"),
        since(14, "less = functools.partial(operator.sub, functools.Placeholder, 3)\ndef f(n): return less(n)"),
        since(14, "def f(n): return functools.partial(divmod, functools.Placeholder, 4)(n)[1]"),
        since(14, "class Box(Pair):\n    get = functools.partial(lambda s=0: s.first)\nf = lambda n: Box(n, 1).get()"),
        since(14, "def f(n: Undefined):\n    def g(x: n.nothing) -> Nowhere: return x\n    return g(n)"),
        since(15, "def f(n): return sum(*range(k) for k in range(n)) + len([*(k, n) for k in range(3)])"),
        since(15, "def f(n): return max(*(k * j for j in (1, n)) for k in (1, 2))"),
        since(15, "lazy import numpy as late\nlazy from math import tau\ndef f(n): return late.float32(n) * tau"),
        since(15, "NONE = sentinel('NONE')\ndef g(x=NONE): return 1 if x is NONE else x\nf = lambda n: g() + g(n)"),
        since(15, "def f(n): return math.fmax(n, math.nan) + math.fmin(n, 2) + math.signbit((n - 2) * 0.0)"),
        since(15, "def f(n): return math.isnormal(n * 1e-308) + 2 * math.issubnormal(n * 1e-308)"),
        since(15, "def f(n): return math.integer.isqrt(n)"),
    ],
)
def test_the_device_agrees_with_the_host(tmp_path, device, source):
    function = loaded(tmp_path, source)
    assert results_of(function, device) == [function(n) for n in range(ITEMS)]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        since(12, "def f(n):\n    type Real = float\n    return Real(n)", "'Real' serves only in annotations"),
        since(12, "def f(n): return 1 if NotImplemented else 0", "neither true nor false"),
        since(12, "def f(n): return math.sumprod((n,), (n,))", "math.sumprod cannot be called"),
        since(14, "def f(n): print(t'{n}')", "has no t-strings"),
        since(14, "def f(n):\n    try: pass\n    except ValueError, TypeError: pass", "has no 'try'"),
        since(14, "def f(n): return functools.partial(pow, functools.Placeholder, 2)()", "Placeholder"),
        since(15, "def f(n): return len({**k for k in ()})", "has no dicts"),
        since(15, "table = frozendict(a=1)\ndef f(n): return table['a']", "capture 'table', of type frozendict"),
        since(15, "def f(n): return frozendict(a=n)", "frozendict cannot be called"),
    ],
)
def test_the_rest_is_a_compile_error(tmp_path, source, reason):
    with pytest.raises(sycl.compile_error, match=rf"user\.py:1[2-4]: .*{reason}"):
        results_of(loaded(tmp_path, source), "reference")


@pytest.mark.parametrize(
    "source",
    [
        since(12, "type Item = sycl.nd_item[2]\ndef f(it: Item): pass"),
        since(12, "def make(d):\n    def f(it: 'sycl.nd_item[d]'): d\n    return f\nf = make(2)"),
        since(14, "def make(d):\n    def f(it: sycl.nd_item[d]): pass\n    return f\nf = make(2)"),
        since(14, "def f(it: sycl.nd_item[2], other: Undefined = 0) -> np.nothing: pass"),
        since(14, "def g(it: sycl.nd_item[2], n: int): pass\nf = functools.partial(g, functools.Placeholder, 1)"),
    ],
)
def test_the_item_s_annotation_is_found(tmp_path, source):
    with pytest.raises(sycl.compile_error, match=r"nd_range\[2\], not as range\[1\]"):
        sycl.queue().parallel_for(1, loaded(tmp_path, source))


@pytest.mark.parametrize("source", [since(14, "def f(i: Undefined): pass"), since(14, "def f(i: 1 / 0): pass")])
def test_an_annotation_that_cannot_be_evaluated_is_ignored(tmp_path, source):
    launched = sycl.queue().parallel_for(1, loaded(tmp_path, source))
    assert launched.get_info(sycl.info.event.command_execution_status) == sycl.info.event_command_status.complete


@pytest.mark.parametrize("device", ["reference", "python"])
def test_values_are_printed_as_the_host_prints_them(device, capsys):
    def show(n):
        x = np.float32(n) / 2
        print(f"{x=} {n=} {x!s:>5} {x:.2f}", (x, n, "a"), repr(np.int8(n)), (n == 1, x == 1))
        return 0

    results_of(show, device)
    printed = capsys.readouterr().out
    for n in range(ITEMS):
        show(n)
    assert sorted(printed.splitlines()) == sorted(capsys.readouterr().out.splitlines())


TYPED = """\
import dataclasses, numpy as np, syclref as sycl
@dataclasses.dataclass
class Near:
    x: int
    def __eq__(self, other): return abs(self.x - other.x) < 2

def kernel(i): out[i] = Near(i[0]) == Near(0)

for q in sycl.queue("reference"), sycl.queue("python"):
    out = sycl.malloc_shared(np.int32, 3, q)
    q.parallel_for(3, kernel).wait()
    print(out.tolist())

"""


@pytest.mark.skipif(sys.version_info < (3, 14), reason="an older interpreter keeps no source")
@pytest.mark.parametrize("options", [["-c", TYPED], ["-i"]], ids=["command", "interactive"])
def test_a_kernel_may_be_typed_into_the_interpreter(options):
    done = subprocess.run([sys.executable, *options], input=TYPED, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["[1, 1, 0]"] * 2
