"""The `cxx` device with the real DPC++, which must be on PATH."""

import shutil
from pathlib import Path

import pytest
from runner_project import SPEC, example, spec

pytestmark = pytest.mark.ci_only

CORPUS = Path(__file__).parents[4] / "shared/corpus/sycl"
KERNEL = """
#include <sycl/sycl.hpp>
constexpr int value = %d;
int main() {
  sycl::queue q;
  int* out = sycl::malloc_shared<int>(1, q);
  q.single_task<class named>([=] { *out = value; }).wait();
  return *out %% 4 == 3;
}
"""


def test_examples_that_share_a_build_keep_their_own_kernels(project):
    project.write(SPEC, spec(*(example(f"e{n}", KERNEL % n, language="cpp") for n in range(6)), status="adopted"))
    assert project.syclspec("run", "--device", "cxx").returncode == 1
    assert project.outcomes("cxx") == {f"e{n}": "failed" if n == 3 else "passed" for n in range(6)}


def test_the_khronos_extensions(project):
    shutil.copytree(CORPUS, project.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    project.root.chmod(0o755)
    done = project.syclspec("run", "extensions", "--device", "cxx")
    assert "1 failed, 4 unsupported" in done.stdout
    assert "no member named 'khr_empty'" in done.stdout
