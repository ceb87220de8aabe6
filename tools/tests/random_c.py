"""Seeded random C functions, and what g++ makes of them. Its sanitizer weeds out those with undefined behaviour."""

import random
import re
import subprocess

import numpy as np
from cuda_samples import Launch

INTEGERS = {
    "b": "bool",
    "c": "signed char",
    "uc": "unsigned char",
    "s": "short",
    "us": "unsigned short",
    "i": "int",
    "u": "unsigned",
    "l": "long long",
    "ul": "size_t",
}
REALS = {"f": "float", "d": "double"}
WHOLE_LITERALS = [
    *("0", "1", "2", "3", "7", "-1", "-5", "31", "255", "010", "1u", "3u", "0xff", "0x80000000", "2147483648"),
    *("0xffffffffu", "5l", "-9ll", "6ull", "'a'", "true", "N", "U"),
]
REAL_LITERALS = ["0.5f", "-1.25f", "0.1f", "3.f", "0.1", "2.5", "-7e-1", "1e3f", "F"]
PRELUDE = """#define N 12
#define U (N - 13u)
#define F 0.3f
#define TWICE(x) x + x
typedef unsigned short word;
__constant__ short TABLE[2][4] = {{-3, 200}, {7, -8, 9, 10}};
__device__ int bump(int &counter, int by = 2) { counter += by + 0u; return counter; }
"""
THREADS = 8


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []  # Each may be changed once in a full expression.
        self.loops = 0

    def pick(self, *choices):
        chosen = self.random.choice(choices)
        return chosen() if callable(chosen) else chosen

    def whole(self, depth):
        if depth == 0:
            places = ("threadIdx.x", "blockDim.x", "fixed", "lane", "a[1]", "*p", "p[-1]", "sizeof(a)")
            return self.pick(*INTEGERS, *places, *[lambda: self.pick(*WHOLE_LITERALS)] * 8)
        whole, number = (lambda: self.whole(self.random.randrange(depth))), (lambda: self.number(depth - 1))
        return self.pick(
            *[lambda: f"({whole()} {self.pick(*'+-*&|^')} {whole()})"] * 4,
            lambda: f"({whole()} {self.pick(*'+-&|^')} {whole()} {self.pick(*'+-*')} {whole()})",
            lambda: f"({whole()} {self.pick(*'/%')} {self.pick('3', '-4', '5u', 'N', lambda: f'({whole()} | 1)')})",
            lambda: f"({whole()} {self.pick('<<', '>>')} {self.pick('1', '7', '31', lambda: f'({whole()} & 15)')})",
            lambda: f"({number()} {self.pick('<', '<=', '>', '>=', '==', '!=', '&&', '||')} {number()})",
            lambda: f"({whole()} < {whole()} {self.pick('&&', '||')} {whole()} > {whole()})",
            lambda: f"{self.pick(*'-~!+')} {whole()}",
            lambda: f"({self.pick(*INTEGERS.values(), 'word')}){whole()}",
            lambda: f"{self.pick('int', 'static_cast<long>')}({number()})",
            lambda: f"({number()} ? {whole()} : {whole()})",
            lambda: f"(({self.whole(0)}) {self.pick(*'+-*&')} ({whole()}))",
            lambda: f"(TWICE({self.whole(0)}) * 2)",
            lambda: f"TABLE[{whole()} & 1][{whole()} & 3]",
            *[lambda: self.effect(whole)] * 2,
        )

    def effect(self, whole):
        if not self.counters:
            return whole()
        x = self.counters.pop()
        return self.pick(
            *(f"{x}++", f"--{x}", f"bump({x})" if x == "m" else f"{x}--"),
            lambda: f"({x} {self.pick('=', '+=', '^=')} {whole()})",
            lambda: f"({x}++, {x} + {whole()})",
        )

    def number(self, depth):
        if self.random.random() < 0.6:
            return self.whole(depth)
        if depth == 0:
            return self.pick(*REALS, *REALS, *REAL_LITERALS)
        return self.pick(
            *[lambda: f"({self.number(depth - 1)} {self.pick(*'+-*')} {self.number(depth - 1)})"] * 3,
            lambda: f"({self.number(depth - 1)} / {self.pick(*REAL_LITERALS)})",
            lambda: f"({self.pick(*REALS.values())}){self.number(depth - 1)}",
            lambda: f"({self.whole(depth - 1)} ? {self.number(depth - 1)} : - {self.number(depth - 1)})",
        )

    def full(self, make, depth=2):
        self.counters = self.random.sample(["j", "k", "m", "a[3]"], 4)
        return make(depth)

    def statement(self, depth, in_loop=False):
        def inner(in_loop=in_loop):
            return "{ " + " ".join(self.statement(depth - 1, in_loop) for _ in range(self.random.randint(1, 2))) + " }"

        simple = [
            lambda: f"{self.pick(*INTEGERS, 'a[1]', '*p')} {self.pick('', *'+-^|')}= {self.full(self.whole)};",
            lambda: f"{self.pick(*INTEGERS)} {self.pick('/= -3', '%= 7u', '>>= 1', '*= 0.5f', '%= -5', '<<= 2')};",
            lambda: f"{self.pick(*REALS)} {self.pick('=', '+=', '*=')} {self.full(self.number)};",
            *[lambda: f"hash = hash * 31 + {self.full(self.whole, 3)};"] * 3,
            *[lambda: f"if ({self.full(self.whole, 1)}) {self.pick('break', 'continue')};"] * (2 * in_loop),
        ]
        if depth == 0:
            return self.pick(*simple)
        self.loops += 1
        n = f"n{self.loops}"
        start, stop = self.pick("0", "-2", "lane", "1u"), self.pick("4", "(us & 7)", "c % 5", "blockDim.x")
        return self.pick(
            *simple,
            lambda: f"if ({self.full(self.number)}) {inner()} else if ({self.full(self.whole)}) {inner()}",
            lambda: (
                f"for ({self.pick('int', 'unsigned', 'long')} {n} = {start}; "
                f"{n} {self.pick('<', '<=')} {stop} && true; "
                f"{self.pick(f'{n}++', f'{n} += 3')}) {{ hash += {n} - 1; if ({n} > 20) break; {inner(True)} }}"
            ).replace(" && true", self.pick("", "", " && j != 99")),
            lambda: (
                f"for (int {n} = 3; {n} {self.pick('>', '>=')} lane - 4; --{n}) {{ hash += {n} / 2; {inner(True)} }}"
            ),
            lambda: f"{{ int {n} = 0; do {inner(True)} while (++{n} < 3); }}",
            lambda: f"{{ int {n} = 3; while ({n}-- > 0 && {self.full(self.whole, 1)}) {inner(True)} }}",
            lambda: f"{{ {self.pick(*INTEGERS.values())} {self.pick(*'ius')} = {self.pick(*'lc')}; {inner()} }}",
            lambda: (
                f"switch ({self.full(self.whole, 1)} & 3) {{ case 0: {inner()} {self.pick('break;', '')} default: "
                f"{inner()} {self.pick('break;', '', 'if (b) break;')} case 2: case 5: {inner()} }}"
            ),
        )

    def function(self, name):
        """On one line, which is how a report of undefined behaviour is traced to it."""
        variables = " ".join(f"{kind} {each} = x * {7 * k - 30};" for k, (each, kind) in enumerate(INTEGERS.items()))
        checksum = " ".join(
            f"hash = hash * 31 + {each};" for each in (*INTEGERS, "j", "k", "m", "a[1]", "a[2]", "a[3]")
        )
        return (
            f"__device__ void {name}(int x, size_t *whole, double *real) {{ {variables} float f = x / 3.f; "
            "double d = x / 7.; const int fixed = -6, lane = threadIdx.x; int j = 0, m = x; unsigned char k = 255; "
            "int a[4] = {x, 5, -x}, *p = &a[2]; size_t hash = 0; "
            f"{' '.join(self.statement(2) for _ in range(3))} {checksum} *whole = hash; *real = f + d; }}\n"
        )


def _source(functions):
    calls = "".join(
        f"    {re.search(r'case_[0-9]+', function)[0]}(x, whole + {k * THREADS} + t, real + {k * THREADS} + t);\n"
        for k, function in enumerate(functions)
    )
    kernel = "__global__ void cases(size_t *whole, double *real) {\n    int t = threadIdx.x, x = 37 * t - 111;\n"
    return f"{PRELUDE}{''.join(functions)}{kernel}{calls}}}\n"


_HOST = """#include <cstdio>
#define __device__
#define __global__
#define __constant__
struct { unsigned x; } threadIdx, blockDim{THREADS};
#include "all.cu"
size_t whole[COUNT];
double real[COUNT];
int main() {
    for (; threadIdx.x < THREADS; threadIdx.x++) cases(whole, real);
    fwrite(whole, 8, COUNT, stdout);
    fwrite(real, 8, COUNT, stdout);
}
"""


def program(seed, count, folder):
    """Writes cases.cu, with those of `count` functions that are well defined. Gives its path and its launch."""
    generator = Generator(seed)
    functions = [generator.function(f"case_{k}") for k in range(count)]
    (folder / "all.cu").write_text(_source(functions))
    (folder / "host.cpp").write_text(_HOST)
    options = ["-std=c++20", "-w", "-ffp-contract=off", "-fsanitize=undefined,float-cast-overflow"]
    sizes = [f"-DTHREADS={THREADS}", f"-DCOUNT={count * THREADS}"]
    subprocess.run(["g++", *options, *sizes, "host.cpp", "-o", "host"], cwd=folder, check=True)
    result = subprocess.run([folder / "host"], capture_output=True, check=True)
    faulty = {int(line) - PRELUDE.count("\n") - 1 for line in re.findall(rb"all\.cu:(\d+)", result.stderr)}
    kept = [k for k in range(count) if k not in faulty and min(faulty, default=0) >= 0]
    whole, real = np.frombuffer(result.stdout, np.uint64).reshape(2, count, THREADS)[:, kept]
    (folder / "cases.cu").write_text(_source([functions[k] for k in kept]))
    arguments = np.zeros_like(whole), np.zeros(real.shape)
    return folder / "cases.cu", Launch(1, THREADS, arguments, {0: whole, 1: real.view(np.float64)})
