"""Python examples: where their failures point, and that none can harm another."""

import signal
import time

import pytest
from runner_project import NAME, SPEC, example, has_ended, spec

SLEEPER = """
import os, pathlib, subprocess, sys, time
if not (forked := os.fork()):
    os.setsid()
    os.closerange(0, 1000)
    time.sleep(600)
    os._exit(0)
command = [sys.executable, "-c", "import time; time.sleep(600)"]
children = subprocess.Popen(command, env={}), subprocess.Popen(command, start_new_session=True)
pathlib.Path("sleeper.pid").write_text(f"{forked},{children[0].pid},{children[1].pid}")
"""
KERNEL = """
import numpy as np
import syclref as sycl
q = sycl.queue()
out = sycl.malloc_shared(np.int32, 4, q)
def kernel(i):
    {}
q.parallel_for(4, kernel)
"""
FAILING = {
    "wrong": ("total = sum([1, 2])\nassert total == 4", "assert total == 4", "assert 3 == 4"),
    "syntax": ("x = 1\nx = = 2", "x = = 2", "SyntaxError"),
    "segfault": ("import ctypes\nprint('last words')\nctypes.string_at(0)", "ctypes.string_at", "Segmentation fault"),
    "exit": ("import sys\nsys.exit(0)", "sys.exit(0)", "SystemExit"),
    "hard-exit": ("import os\nos._exit(0)", "example:: hard-exit", "exited with status 0"),
    "interrupt": ("raise KeyboardInterrupt", "example:: interrupt", "exited with status 1"),
    "stdin": ("import sys\nsys.stdin.read()", "sys.stdin.read()", "stdin"),
    "native-hang": (SLEEPER + "import ctypes\nctypes.PyDLL(None).sleep(600)", "ctypes.PyDLL", "timed out after 3 s"),
    "kernel-syntax": (KERNEL.format("out[i] = {1: 2}[i]"), "{1: 2}", "compile_error"),
    "never-waited": (KERNEL.format("out[i + 100] = 1"), "i + 100", "out_of_bounds"),
    "breakpoint": ("breakpoint()", "breakpoint()", "run with --pdb"),
    "main-guard": ("if __name__ == '__main__':\n    assert 'guarded' == 0", "'guarded'", "AssertionError"),
    "no-leaks": ("print(total)", "print(total)", "NameError"),
}
SOURCE = """
import inspect
def documented():
    return 7
class Thing:
    pass
assert inspect.getsource(documented) == "def documented():\\n    return 7\\n"
assert inspect.getsource(Thing).startswith("class Thing")
"""
OTHERS = {
    "source": (SOURCE, {}, "passed"),
    "meddles": ("import os\nos.chdir('/')\nos.environ['MEDDLED'] = '1'", {}, "passed"),
    "unharmed": ("import os\nassert os.getcwd() != '/' and 'MEDDLED' not in os.environ", {}, "passed"),
    "forks": ("import os\nos.fork()", {}, "passed"),
    "kernel": (KERNEL.format("assert i < 4; out[i] = 1"), {}, "passed"),
    "echo": ("import sys\nprint(*sys.argv[1:], sep='\\n')", {"args": "a 'b c'", "output": "a b c"}, "passed"),
    "other-output": ("print(1)", {"output": "2"}, "failed"),
    "refused": (KERNEL.format("out[i] = {3}"), {"mode": "must-not-compile"}, "passed"),
    "refused-otherwise": (KERNEL.format("out[i] = {3}"), {"mode": "must-not-compile", "output": "out[i]"}, "failed"),
    "not-refused": ("x = 1", {"mode": "must-not-compile"}, "failed"),
    "closes-stdout": ("import sys\nsys.stdout.close()", {}, "passed"),
    "has-aspect": ("x = 1", {"requires": "usm_shared_allocations"}, "passed"),
    "lacks-aspect": ("assert False", {"requires": "accelerator"}, "unsupported"),
    "misspelt-aspect": ("x = 1", {"requires": "fp61"}, "failed"),
    "misspelt-extension": ("x = 1", {"requires": "sycl_ext_acme_dmeo"}, "failed"),
    "misspelt-option": ("x = 1", {"require": "fp64"}, "failed"),
    "misspelt-mode": ("x = 1", {"mode": "compile"}, "failed"),
}


@pytest.fixture(scope="module")
def done(shared_project):
    failing = (example(name, code) for name, (code, _, _) in FAILING.items())
    others = (example(name, code, **options) for name, (code, options, _) in OTHERS.items())
    shared_project.write(SPEC, spec(*failing, *others))
    return shared_project.syclspec("run", "--timeout", "3")


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_is_reported_at_its_line_with_its_cause(shared_project, done, name):
    _, culprit, cause = FAILING[name]
    result, place = shared_project.results()[name], f"{SPEC}:{shared_project.line_of(SPEC, culprit)}"
    assert result["outcome"] == "failed"
    assert place in result["message"]
    assert place in done.stdout
    assert cause in result["message"]
    assert "syclspec/runner" not in result["message"]
    assert "contextlib" not in result["message"]


@pytest.mark.parametrize("name", OTHERS)
def test_the_run_goes_on(shared_project, done, name):
    assert shared_project.outcomes()[name] == OTHERS[name][2]


def test_a_failure_gives_status_1(done):
    assert done.returncode == 1


def test_what_a_crashed_example_printed_is_shown_once(done):
    assert done.stdout.count("\nlast words\n") == 1


def test_no_process_is_left(shared_project, done):
    assert has_ended((shared_project.root / "sleeper.pid").read_text())


@pytest.mark.parametrize("fault", ["x = = 1", "1 / 0"])
def test_a_broken_prototype_is_reported_at_its_own_line(project, fault):
    project.write(SPEC, spec(example("first", "x = 1")))
    project.write(f"spec/{NAME}.py", f"\n{fault}\n")
    assert project.syclspec("run").returncode == 1
    message = project.results()["first"]["message"]
    assert f'spec/{NAME}.py", line 2' in message
    assert message.count("File ") == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_when_the_run_is_stopped(project, ending):
    project.write(SPEC, spec(example("first", "x = 1"), example("endless", SLEEPER + "while True: pass")))
    noted = project.root / "sleeper.pid"
    with project.start("syclspec", "run") as process:
        while process.poll() is None and not (noted.exists() and noted.read_text()):
            time.sleep(0.05)
        process.send_signal(ending)
        process.communicate()
    assert has_ended(noted.read_text())
    if ending is signal.SIGINT:
        assert process.returncode == 2
        assert project.outcomes() == {"first": "passed"}


@pytest.mark.parametrize("body", ["   assert 0\n", ""], ids=["no-blank-line", "empty"])
def test_a_malformed_example_is_not_passed_over(project, body):
    project.write(SPEC, spec(example("good", "pass"), f".. example:: bad\n{body}"))
    done = project.syclspec("run")
    assert done.returncode == 1
    assert f"{SPEC}:{project.line_of(SPEC, '.. example:: bad')}: " in done.stdout
