"""Sharing jobs between processes, and what a short run of lint loads."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")

# Each of two processes takes a job and waits for the other, so both must take part.
PRELUDE = """
import os
from syclspec.cores import map_on_cores
os.process_cpu_count = lambda: 2
parent, to_parent, to_worker, waiting = os.getpid(), os.pipe(), os.pipe(), [True]
def in_parent():
    is_parent = os.getpid() == parent
    if waiting and waiting.pop():
        os.write((to_worker if is_parent else to_parent)[1], b"!")
        os.read((to_parent if is_parent else to_worker)[0], 1)
    return is_parent
"""


def python(code):
    """In a process of its own, since one with threads does not fork."""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_results_keep_their_order():
    done = python(f"""{PRELUDE}
numbers, places = zip(*map_on_cores(lambda job: (job, in_parent()), range(1000), 2))
print(numbers == tuple(range(1000)), sorted(set(places)))
""")
    assert done.stdout == "True [False, True]\n", done.stderr


@pytest.mark.parametrize("failure", ["os._exit(9)", "1 / 0", "lambda: 'cannot be pickled'"])
def test_the_jobs_of_a_worker_that_fails_are_done_again(failure):
    done = python(f"{PRELUDE}\nprint(map_on_cores(lambda job: job if in_parent() else {failure}, range(5), 2))")
    assert (done.stdout, done.stderr) == ("[0, 1, 2, 3, 4]\n", "")


def test_an_error_is_raised_once():
    done = python(f"{PRELUDE}\nmap_on_cores(lambda job: in_parent() / 0, range(5), 2)")
    assert done.stderr.count("ZeroDivisionError") == 1


def test_a_plain_run_loads_only_what_it_needs(tmp_path):
    (tmp_path / "note.adoc").write_text("= Note\n\nSee <<absent>>, & `a<b>`.\n")
    done = python(
        textwrap.dedent(f"""
        import atexit, sys
        unneeded = "argparse csv dataclasses difflib html inspect json pickle tomllib urllib".split()
        unneeded = [name for name in unneeded if name not in sys.modules]
        atexit.register(lambda: print([name for name in unneeded if name in sys.modules]))
        sys.argv[1:] = "lint", {str(tmp_path)!r}
        from syclspec.cli import main
        main()
        """)
    )
    assert done.stdout.endswith("nothing has the id `absent`\n[]\n"), done.stderr
