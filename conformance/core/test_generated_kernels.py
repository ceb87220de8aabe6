"""Generated kernels give, on the device under test, the very bits that CPython and NumPy give.

Each variable keeps one type, and operands are bounded wherever C++ would leave a result undefined.
"""

import os
import runpy
from textwrap import indent

import numpy as np
import pytest
import syclref as sycl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ITEMS = 16
SIZED = [f"np.{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
INTEGERS = [*SIZED, "int"]
OVERFLOWING = {"np.int32", "np.int64", "int"}
FLOATS = {"np.float32": None, "np.float16": sycl.aspect.fp16, "np.float64": sycl.aspect.fp64}
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]

PREAMBLE = """
from dataclasses import dataclass

import numpy as np


@dataclass
class Pair:
    low: object
    high: object
    shift: int = 1

    def __xor__(self, other):
        return Pair(self.low ^ other.high, self.high ^ other.low, self.shift)

    @property
    def mixed(self):
        return self.low ^ (self.high >> self.shift)

    def order(self):
        if self.low > self.high:
            self.low, self.high = self.high, self.low
        return self


def first_odd(*values):
    for value in values:
        if value & 1:
            return value
    return values[-1]
"""


class Writer:
    def __init__(self, random, floats):
        self.random = random
        self.floats = floats
        self.variables = {f"v{index}": random.choice(INTEGERS) for index in range(5)}
        self.counters = []

    def pick(self, *makers):
        return self.random.choice(makers)()

    def cast(self, kind, text):
        """From any NumPy integer."""
        return f"int(np.int64({text}))" if kind == "int" else f"{kind}({text})"

    def literal(self, kind):
        limits = np.iinfo(getattr(np, kind[3:] or "int64"))
        value = self.random.choice([0, 1, 7, 100, limits.max, limits.min, limits.max // 3])
        return f"({value})" if kind == "int" else f"{kind}({value})"

    def leaf(self, kind):
        name = self.random.choice([*self.variables, *self.counters, "me", "captured"])
        if self.random.random() < 0.2:
            return self.literal(kind)
        source = self.variables.get(name, "int")
        return name if source == kind else self.cast(kind, f"np.int64({name})" if source == "int" else name)

    def integer(self, kind, depth):
        if depth <= 0:
            return self.leaf(kind)

        def operand(of=kind):
            return self.integer(of, depth - self.random.randint(1, 2))

        def bounded(of=kind):
            return f"({operand(of)} % 2001 - 1000)" if of in OVERFLOWING else operand(of)

        def mixed():
            left, right = self.random.sample([each for each in SIZED if each != "np.uint64"], 2)
            return self.cast(kind, f"({operand(left)} % 101) {self.random.choice('+-*&|^')} ({operand(right)} % 101)")

        return self.pick(
            lambda: f"({bounded()} {self.random.choice('+-*')} {bounded()})",
            lambda: f"({operand()} {self.random.choice('&|^')} {operand()})",
            lambda: f"({bounded()} {self.random.choice(['//', '%'])} ({operand()} | 1))",
            lambda: f"({operand()} {self.random.choice(['//', '%'])} {self.random.choice([1, 2, 3, 8, 100])})",
            lambda: f"({bounded()} {self.random.choice(['<<', '>>'])} ({operand()} & 15))",
            lambda: f"(({operand()} % 5) ** ({operand()} & 3))",
            lambda: f"{self.random.choice(['-', '~', '+', 'abs'])}({bounded()})",
            lambda: f"{self.random.choice(['min', 'max', 'first_odd'])}({operand()}, {operand()}, {operand()})",
            lambda: f"({operand()} if {self.condition(depth - 1)} else {operand()})",
            lambda: f"({operand()} {self.random.choice(['and', 'or'])} {operand()})",
            lambda: f"({operand()}, {operand()}, {operand()})[{operand('np.uint8')} % 3]",
            lambda: f"(lambda x, y=1: x ^ y)({operand()})",
            lambda: f"(Pair({operand()}, {operand()}) ^ Pair({operand()}, {operand()}).order()).mixed",
            lambda: f"{kind}({self.condition(depth - 1)})",
            lambda: f"{kind}(min(abs({self.real(self.random.choice(self.floats), 2)}), 100))",
            lambda: self.cast(kind, operand(self.random.choice(SIZED))),
            mixed,
        )

    def real(self, kind, depth):
        if depth == 0:
            return f"({kind}({self.leaf('np.int8')} % 31 - 15) * 0.25)"
        left, right = self.real(kind, depth - 1), self.real(kind, depth - 1)
        return self.pick(
            lambda: f"({left} {self.random.choice('+-*')} {right})",
            lambda: f"({left} {self.random.choice(['//', '%'])} {self.random.choice([2, -0.5, 4.0])})",
            lambda: f"({left} if {left} < {right} else -{right})",
        )

    def condition(self, depth):
        def operand():
            return self.integer(self.random.choice(INTEGERS), depth - 1)

        def comparison():
            return self.random.choice(COMPARISONS)

        if depth <= 0:
            return f"({operand()} {comparison()} {operand()})"
        return self.pick(
            lambda: f"({operand()} {comparison()} {operand()} {comparison()} {operand()})",
            lambda: f"({self.condition(depth - 1)} {self.random.choice(['and', 'or'])} {self.condition(depth - 1)})",
            lambda: f"(not {operand()})",
            lambda: f"({operand()} in (0, 1, {operand()}))",
            lambda: f"({self.real(self.floats[0], 1)} {comparison()} 0.5)",
        )

    def block(self, depth, in_loop):
        return indent("".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3))), "    ")

    def counted(self, header, depth):
        self.counters.append(f"k{len(self.counters)}")
        text = header.replace("$", self.counters[-1]) + self.block(depth - 1, in_loop=True)
        self.counters.pop()
        return text + (f"else:\n{self.block(0, in_loop=False)}" if self.random.random() < 0.3 else "")

    def statement(self, depth, in_loop):
        (name, kind), (other, other_kind) = self.random.sample(list(self.variables.items()), 2)
        leave = self.random.choice(["break", "continue"] if in_loop else [f"return {self.state()}"])
        simple = [
            lambda: f"{name} = {self.integer(kind, 3)}\n",
            lambda: f"{name} ^= {self.integer(kind, 2)}\n",
            lambda: f"{name}, {other} = {self.integer(kind, 1)}, {self.integer(other_kind, 1)}\n",
            lambda: f"if {self.condition(0)}:\n    {leave}\n",
        ]
        if depth == 0:
            return self.pick(*simple)
        bound = f"{self.leaf('int')} % 5"
        bounds = self.random.choice([bound, f"1, {bound}", f"{bound}, -2, -2", f"0, 3, me % 2 * 4 - 2 + {bound} * 0"])
        return self.pick(
            *simple[:2],
            lambda: f"if {self.condition(1)}:\n{self.block(depth - 1, in_loop)}else:\n{self.block(depth - 1, in_loop)}",
            lambda: self.counted(f"for $ in range({bounds}):\n", depth),
            lambda: self.counted("for $ in (3, me):\n", depth),
            lambda: self.counted(f"$ = 0\nwhile $ < 3 and {self.condition(0)}:\n    $ += 1\n", depth),
        )

    def state(self):
        return ", ".join(self.variables)

    def module(self):
        starts = "".join(
            f"{name} = {self.cast(kind, f'data[me, {index}]')}\n"
            for index, (name, kind) in enumerate(self.variables.items())
        )
        body = starts + "".join(self.statement(2, in_loop=False) for _ in range(4)) + f"return {self.state()}\n"
        return f"{PREAMBLE}\n\ndef compute(data, me, captured):\n{indent(body, '    ')}"


def bits(value):
    return np.uint64(np.int64(value) if isinstance(value, int) else value)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


@settings(
    max_examples=int(os.environ.get("SYCLREF_GENERATED_KERNELS", 12)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(random=st.randoms(use_true_random=True))
def test_a_generated_kernel_agrees_with_cpython(q, folder, random):
    floats = [name for name, aspect in FLOATS.items() if aspect is None or q.get_device().has(aspect)]
    source = folder / f"kernel_{random.getrandbits(64):x}.py"
    source.write_text(Writer(random, floats).module())
    compute = runpy.run_path(str(source))["compute"]
    inputs = [
        random.choice([random.getrandbits(64), random.getrandbits(3), 2**64 - 1, 2**63]) for _ in range(ITEMS * 5)
    ]
    captured = random.randint(-(2**40), 2**40)

    def run_on(queue):
        data, out = (sycl.malloc_shared(np.uint64, (ITEMS, 5), queue) for _ in range(2))
        data[:] = np.array(inputs, np.uint64).reshape(ITEMS, 5)

        def kernel(i):
            for index, value in enumerate(compute(data, i[0], captured)):
                out[i[0], index] = bits(value)

        queue.parallel_for(ITEMS, kernel).wait()
        return np.asarray(out).tolist()

    assert run_on(q) == run_on(sycl.queue(sycl.device("python"))), source.read_text()
