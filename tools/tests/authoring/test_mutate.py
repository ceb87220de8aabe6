"""`syclspec run --mutate`."""

import ast
from pathlib import Path

import pytest
import syclref
from runner_project import NAME, SPEC, example, spec
from syclspec.mutate.mutants import mutants_of

PROTOTYPE = f"spec/{NAME}.py"
KERNEL = f"""
import numpy as np
import syclref as sycl
from {NAME} import clip

q = sycl.queue()
out = sycl.malloc_shared(np.int32, 1, q)
def kernel():
    out[0] = clip(3, 1)
q.single_task(kernel).wait()
assert np.asarray(out)[0] == 4
"""
ORDERED = """
import time
ran = []
def test_first():
    ran.append(time.sleep(0.3))
def test_second():
    assert ran
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_survivors_are_listed_and_nothing_is_written(project):
    project.write(SPEC, spec(example("one", KERNEL)))
    project.write(PROTOTYPE, "def clip(x, y):\n    total = x + y\n    return total if total < 9 else x\n")
    project.write("conformance/test_other.py", "def test_of_something_else():\n    assert False\n")
    before = contents(project.root)
    done = project.syclspec("run", "--mutate")
    assert (done.returncode, contents(project.root)) == (1, before)
    assert done.stdout == (
        f"{PROTOTYPE}:3: survived: `9` becomes `10`\n"
        f"{PROTOTYPE}:3: survived: `total < 9` becomes `total <= 9`\n"
        f"{NAME}: 1 of 3 mutants caught\n"
    )
    test = f"@pytest.mark.covers('{NAME}.works')\ndef test_edge():\n    assert clip(4, 5) == 4\n"
    project.write("conformance/test_edge.py", f"import pytest\nfrom {NAME} import clip\n{test}")
    done = project.syclspec("run", "--mutate", PROTOTYPE)
    assert (done.returncode, done.stdout) == (0, f"{NAME}: 3 of 3 mutants caught\n")


def test_a_hang_or_a_crash_is_caught_even_while_importing(project):
    project.write(PROTOTYPE, "import os\nwhile len(os.sep) < 1:\n    pass\nx = os.abort() if not os.sep else None\n")
    project.write(SPEC, spec())
    project.write(f"conformance/test_{NAME}.py", f"import {NAME}\ndef test_imports(): ...\n")
    done = project.syclspec("run", "--mutate", "--timeout", "2")
    assert (done.returncode, done.stdout) == (0, f"{NAME}: 3 of 3 mutants caught\n")


@pytest.mark.parametrize(("namespace", "caught"), [("sycl.ext.intel", 1), ("sycl", 0)])
def test_a_built_in_extension_is_the_prototype_of_its_spec(project, namespace, caught):
    name = "sycl_ext_intel_bit_cast"
    project.write(f"spec/{name}.rst", spec(example("one", f"import syclref as sycl\n{namespace}.bit_cast"), name=name))
    done = project.syclspec("run", "--mutate")
    assert f"{name}: {caught} of 1 mutants caught" in done.stdout


@pytest.mark.parametrize(
    ("files", "arguments", "complaint"),
    [
        ({SPEC: spec(example("one", "assert 1 == 2")), PROTOTYPE: "x = 1"}, [], "assert 1 == 2"),
        ({SPEC: spec(example("one", "pass")), PROTOTYPE: "", "spec/test_a.py": "("}, [], "the run must pass"),
        ({SPEC: spec(example("one", "pass")), PROTOTYPE: ""}, ["-d", "cuda:99"], "cuda:99 is not available"),
        ({SPEC: spec(example("one", "pass"))}, [], "there is no spec with a Python prototype"),
        ({SPEC: spec(), PROTOTYPE: "x = 1", f"spec/test_{NAME}.py": ORDERED}, [], "depend on their order"),
        ({"lone.py": ""}, ["lone.py"], "no spec of this name is beside it"),
        ({}, ["--record"], "does not go with --record"),
    ],
    ids=["failure", "broken-test", "absent-device", "no-prototype", "order", "no-spec", "record"],
)
def test_it_refuses(project, files, arguments, complaint):
    for path, text in files.items():
        project.write(path, text)
    done = project.syclspec("run", "--mutate", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_prototype_that_nothing_runs_is_no_success(project):
    project.write(SPEC, spec(example("one", "pass", requires="fp64")))
    project.write(PROTOTYPE, "x = 1")
    done = project.syclspec("run", "--mutate", "--device", "reference:no-fp64", "--format", "github")
    assert done.returncode == 1
    assert done.stdout.startswith(f"::warning file={SPEC},line=1,title=untested::no example or test")
    assert "that matches `two`" in project.syclspec("run", "--mutate", "-k", "two").stdout


@pytest.mark.parametrize(
    ("code", "mutated"),
    [
        ("é = 'é' * (a\n  - b)", ["é = 'é' + (a - b)", "é = 'é' * (a + b)"]),
        ("x = a < b <= c", ["x = a <= b <= c", "x = a < b < c"]),
        (
            "x = -a if b else min(c)",
            ["x = a if b else min(c)", "x = -a if b else max(c)", "x = -a if not b else min(c)"],
        ),
        ("x |= True", ["x &= True", "x |= False"]),
        ("a[i] = b", ["pass"]),
        ("def f(a: T[1]) -> T | None: return g(a)", ["def f(a: T[1]) -> T | None: return None"]),
        ("raise Error(f'{a + 1}', 2)", ["pass"]),
        ("e.require(a and b, 'id', '{}', a + 1)", ["pass", "e.require(a or b, 'id', '{}', a + 1)"]),
        ("'''Words.'''\n__tracebackhide__ = True\nprint(1)\nif __name__ == '__main__': f(1)", []),
    ],
)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_the_changes(tmp_path, code, mutated, start, newline):
    (tmp_path / "a.py").write_text(start + code, encoding="utf-8", newline=newline)
    assert [ast.dump(ast.parse(each.source)) for each in mutants_of(tmp_path / "a.py")] == [
        ast.dump(ast.parse(each)) for each in mutated
    ]


def test_every_mutant_of_varied_code_is_python_and_differs():
    path = Path(syclref.__file__).parent / "extension" / "__init__.py"
    sources = [each.source for each in mutants_of(path)]
    trees = {ast.dump(ast.parse(source)) for source in sources}
    assert len(sources) > 30
    assert ast.dump(ast.parse(path.read_text())) not in trees
