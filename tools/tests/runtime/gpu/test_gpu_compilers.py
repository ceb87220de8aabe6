"""Every kernel of spec/ and conformance/ is valid SPIR-V, and the compilers for Intel's and NVIDIA's GPUs build it."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import pytest
from kernel_recorder import FOLDER_VARIABLE
from prerequisites import require

pytestmark = pytest.mark.ci_only

ROOT = Path(__file__).parents[4]
BATCH = 40
HEADER_WORDS, OP_CAPABILITY = 5, 2 << 16 | 17
CAPABILITIES = {
    # Addresses, Linkage, Kernel, Float16Buffer, Int64, Int16, Int8, SubgroupDispatch and SubgroupShuffleINTEL
    None: {4, 5, 6, 8, 11, 22, 39, 58, 5568},
    "fp16": {9},
    "fp64": {10},
    "atomic64": {12},
}


class Chip(NamedTuple):
    lacks: set[str]
    sub_group_sizes: tuple[int, ...]
    work_group_size: int
    local_bytes: int

    def takes(self, facts):
        return (
            self.lacks.isdisjoint(facts["aspects"])
            and facts["sub_group_size"] in (None, *self.sub_group_sizes)
            and facts["work_group_size"] <= self.work_group_size
            and facts["local_bytes"] <= self.local_bytes
        )


CHIPS = {
    "tgllp": Chip({"fp64"}, (8, 16, 32), 512, 2**16),
    "dg2": Chip({"fp64"}, (8, 16, 32), 1024, 2**16),
    "pvc": Chip(set(), (16, 32), 1024, 2**17),
    "nvidia": Chip(set(), (32,), 1024, 48 * 2**10),
}


def need(program):
    require(shutil.which(program), f"{program} on PATH")


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    """The facts about each, by its files' path without a suffix."""
    folder = tmp_path_factory.mktemp("kernels")
    environment = {**os.environ, FOLDER_VARIABLE: str(folder), "PYTHONPATH": str(ROOT / "tools" / "tests")}
    command = [sys.executable, "-m", "pytest", "-q", "-n2", "-p", "kernel_recorder", "--device=reference"]
    run = subprocess.run([*command, "spec", "conformance"], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-8000:]
    found = {file.with_suffix(""): json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}
    assert len(found) > 100
    return found


def complaint(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return f"exit status {done.returncode}: {done.stdout}{done.stderr}"[:600] if done.returncode else None


def check_all(kernels, chip, check, batch_size):
    """Starting a compiler costs more than a kernel does, so only a batch that fails is taken apart.

    A driver gets one kernel to a module, so two that Intel's compiler can build only apart are no fault.
    """

    def failures(batch):
        if not (message := check(batch)):
            return []
        if len(batch) == 1:
            return [f"{kernels[batch[0]]['test']}: {batch[0]}: {message}"]
        middle = len(batch) // 2
        return failures(batch[:middle]) + failures(batch[middle:])

    paths = [path for path, facts in kernels.items() if chip is None or chip.takes(facts)]
    assert len(paths) > len(kernels) / 2
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(failures, (paths[i : i + batch_size] for i in range(0, len(paths), batch_size)))
    messages = [message for batch in found for message in batch]
    assert not messages, "\n".join(messages)


def test_spirv_val_accepts_every_kernel(kernels):
    need("spirv-val")
    check_all(kernels, None, lambda batch: complaint("spirv-val", "--target-env", "spv1.2", f"{batch[0]}.spirv"), 1)


def test_a_kernel_declares_only_capabilities_that_its_device_must_have(kernels):
    for path, facts in kernels.items():
        words = memoryview(path.with_suffix(".spirv").read_bytes()).cast("I")[HEADER_WORDS:]
        instructions = takewhile(lambda pair: pair[0] == OP_CAPABILITY, zip(words[::2], words[1::2], strict=False))
        declared = {capability for _, capability in instructions}
        allowed = CAPABILITIES[None].union(*(CAPABILITIES[aspect] for aspect in facts["aspects"]))
        assert declared
        assert declared <= allowed, facts["test"]


@pytest.mark.parametrize("chip", ["tgllp", "dg2", "pvc"])
def test_ocloc_builds_every_kernel(kernels, chip, tmp_path):
    need("ocloc")
    need("spirv-link")

    def build(batch):
        module = tmp_path / f"{batch[0].name}.spv"
        link = ["spirv-link", "--allow-partial-linkage", "--target-env", "spv1.2", "-o", module]
        options = ["-options", "-cl-fp32-correctly-rounded-divide-sqrt", "-out_dir", tmp_path]
        return complaint(*link, *(f"{path}.spirv" for path in batch)) or complaint(
            "ocloc", "compile", "-spirv_input", "-file", module, "-device", chip, *options
        )

    check_all(kernels, CHIPS[chip], build, BATCH)


def test_ptxas_assembles_every_kernel(kernels):
    need("ptxas")
    check_all(kernels, CHIPS["nvidia"], lambda b: complaint("ptxas", "-arch=sm_90", "-o", os.devnull, f"{b[0]}.ptx"), 1)
