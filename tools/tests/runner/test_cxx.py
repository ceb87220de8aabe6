"""The `cxx` device, with g++ and a stand-in header in the place of a SYCL implementation."""

import os
import shutil
from pathlib import Path

import pytest
from prerequisites import require
from runner_project import NAME, SPEC, example, has_ended, spec
from syclspec.results.fingerprints import digest
from syclspec.runner.cxx.cache import Cache

DEVICE = "cxx:gnu"
INCLUDE = "#include <sycl/sycl.hpp>\n"
COMPILER = '#!/bin/sh\necho "$@" >> "$LOG"\nexec g++ "$@"\n'
SETTINGS = """
[tool.syclspec]
timeout = 2

[tool.syclspec.cxx.gnu]
command = "./compiler -std=c++17 -I{root}/fake_sycl"
environment = { LOG = "{root}/log" }
"""
SLEEPER = """#include <unistd.h>
int main(int, char** argv) {
  int stays = fork(), leaves = stays ? fork() : 1;
  if (!leaves) setsid();
  if (stays && leaves) { auto file = fopen(argv[1], "w"); fprintf(file, "%d,%d", stays, leaves); fclose(file); }
  sleep(600);
}"""
# The first examples could share a build, and several of them would pass there if the runner were careless.
CASES = {
    "plain": ("constexpr int n = 1;\nint main() { assert(n == 1); }", {}, "passed", ""),
    "same-names": ("constexpr int n = 2;\nint main() { return n - 2; }", {}, "passed", ""),
    "echo": ("int main(int, char** v) { puts(v[1]); }", {"args": "'a; $b'", "output": "a; $b"}, "passed", ""),
    "other-output": ('int main() { puts("no"); }', {"output": "yes"}, "failed", "printed:  no"),
    "asserts": ("int main() {\n  assert(1 > 2);\n}", {}, "failed", "Assertion"),
    "borrows": ("int main() {\n  return n * 0;\n}", {}, "failed", "does not compile"),
    "ambiguous": (
        "using namespace sycl;\nconstexpr int answer = 0;\nint main() { return answer; }",
        {},
        "failed",
        "ambiguous",
    ),
    "includes": ("#include <climits>\nint main() { return CHAR_BIT - 8; }", {}, "passed", ""),
    "forgets-include": ("int main() { return CHAR_BIT - 8; }", {}, "failed", "CHAR_BIT"),
    "syntax": ("int f();", {"mode": "compile-only"}, "passed", ""),
    "refused": ('static_assert(false, "too big");', {"mode": "must-not-compile", "output": "too big"}, "passed", ""),
    "refused-otherwise": ("nonsense", {"mode": "must-not-compile", "output": "too big"}, "failed", "without saying"),
    "only-quoted": (
        "nonsense // too big",
        {"mode": "must-not-compile", "output": "too big"},
        "failed",
        "without saying",
    ),
    "only-in-path": (
        "void f() { nonsense; }",
        {"mode": "must-not-compile", "output": NAME},
        "failed",
        "without saying",
    ),
    "no-header": ("#include <absent.hpp>", {"mode": "must-not-compile"}, "failed", "absent.hpp"),
    "not-refused": ("int x;", {"mode": "must-not-compile"}, "failed", "but it does"),
    "lacking": ("nonsense", {"requires": "fp16"}, "unsupported", "lacks fp16"),
    "misspelt": ("int main() {}", {"requires": "fp61"}, "failed", "no aspect or extension"),
}
EXTENSIONS = {
    "absent": ({}, "unsupported", "does not define SYCL_EXT_ACME_ABSENT"),
    "prototyped": ({}, "passed", ""),
    "adopted": ({"status": "adopted"}, "passed", ""),
    "aspect": ({"aspect": "ext_acme_turbo"}, "passed", ""),
    "probed": ({"probe": "sycl::answer == 41"}, "unsupported", "is false"),
}


def cpp(name, code, **options):
    return example(name, INCLUDE + code, language="cpp", **options)


def set_up(project):
    require(shutil.which("g++"), "g++")
    shutil.copytree(Path(__file__).with_name("fake_sycl"), project.root / "fake_sycl")
    project.write("pyproject.toml", SETTINGS)
    project.write("compiler", COMPILER)
    (project.root / "compiler").chmod(0o755)


@pytest.fixture(scope="module")
def results(shared_project):
    project = shared_project
    set_up(project)
    hangs = cpp("hangs", SLEEPER, args=project.root / "sleeper.pid")
    project.write(SPEC, spec(*(cpp(name, code, **options) for name, (code, options, _, _) in CASES.items()), hangs))
    project.write(f"spec/{NAME}.hpp", "#error the implementation has this extension")
    for name, (header, _, _) in EXTENSIONS.items():
        code = "int main() { return zero; }" if name == "prototyped" else "int main() {}"
        project.write(f"spec/sycl_ext_acme_{name}.rst", spec(cpp(name, code), name=f"sycl_ext_acme_{name}", **header))
    project.write("spec/sycl_ext_acme_prototyped.hpp", "constexpr int zero = sycl::answer - 42;")
    project.write("conformance/good.cpp", f"// covers: {NAME}.works\n{INCLUDE}int main() {{}}")
    project.write("conformance/misspelt.cpp", "// require: fp16\nint main() {}")
    assert project.syclspec("run", "--device", DEVICE).returncode == 1
    return project.results(DEVICE)


@pytest.mark.parametrize("name", [*CASES, *EXTENSIONS])
def test_outcomes(results, name):
    *_, outcome, message = (CASES | EXTENSIONS)[name]
    assert results[name]["outcome"] == outcome
    assert message in results[name].get("message", "")
    assert results[name].get("prototype", False) == (name == "prototyped")


@pytest.mark.parametrize(("name", "culprit"), [("borrows", "n * 0"), ("asserts", "1 > 2")])
def test_messages_point_at_the_specs_own_lines(shared_project, results, name, culprit):
    assert f"{SPEC}:{shared_project.line_of(SPEC, culprit)}:" in results[name]["message"]


def test_a_hang_leaves_no_process(shared_project, results):
    assert "timed out after 2 s" in results["hangs"]["message"]
    assert has_ended((shared_project.root / "sleeper.pid").read_text())


def test_conformance_tests_and_macros_are_recorded(shared_project, results):
    recorded = shared_project.recorded(DEVICE)
    good, misspelt = (recorded["results"][f"conformance/{name}.cpp::main"] for name in ("good", "misspelt"))
    assert (good["outcome"], good["covers"]) == ("passed", [f"{NAME}.works"])
    assert "did you mean `requires`?" in misspelt["message"]
    assert recorded["macros"] == {NAME.upper(): 202401, "SYCL_EXT_ACME_ABSENT": None, "SYCL_EXT_ACME_PROTOTYPED": None}


def test_builds_are_shared_and_kept_until_something_they_used_changes(project):
    def builds(*options):
        (project.root / "log").write_text("")
        assert project.syclspec("run", "--device", DEVICE, *options).returncode == 0
        return (project.root / "log").read_text().count("source.cpp")

    set_up(project)
    count = 3 * os.cpu_count()
    project.write(
        SPEC, spec(*(cpp(f"e{n}", f"int main() {{ return sycl::answer - 42 + {n} * 0; }}") for n in range(count)))
    )
    assert builds("-j", "2") <= 2 + count // 3
    project.edit(SPEC, "It must work.", "It must\n   work.")
    assert builds() == 0
    project.edit(SPEC, "+ 1 * 0", "+ 1 * 0 * 0")
    assert builds() == 1
    project.edit("fake_sycl/sycl/sycl.hpp", "answer = 42", "answer = 43")
    assert project.syclspec("run", "--device", DEVICE, "-k", "e0").returncode == 1


def test_a_header_that_is_saved_during_its_build_leaves_no_pass_in_the_cache(project):
    set_up(project)
    header = project.root / "spec/value.hpp"
    saves = f"""case "$*" in *-I{header.parent}*) echo 'const int value = 1;' > {header};; esac"""
    project.write("compiler", f'#!/bin/sh\ng++ "$@" || exit\n{saves}\n')
    project.write("spec/value.hpp", "const int value = 0;")
    project.write(SPEC, spec(cpp("reads", '#include "value.hpp"\nint main() { return value; }')))
    assert [project.syclspec("run", "--device", DEVICE).returncode for _ in range(2)] == [0, 1]


def test_with_no_compiler_the_default_run_says_how_to_get_one(project):
    project.write(SPEC, spec(example("both", "x = 1"), cpp("both", "int main() {}")))
    done = project.syclspec("run", PATH="")
    assert done.returncode == 0
    assert "1 passed, 1 not-run" in done.stdout
    assert "dpcpp_linux-64" in done.stdout
    assert project.syclspec("run", "--device", "cxx", PATH="").returncode == 2


def test_the_cache_drops_only_its_own_old_folders(tmp_path):
    for name in (digest("a build"), "mine"):
        (tmp_path / name).mkdir()
        os.utime(tmp_path / name, (0, 0))
    Cache(tmp_path).drop_unused()
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
