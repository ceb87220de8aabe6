"""A pytest plugin that saves, as SPIR-V and PTX, each distinct kernel that a run gives its device."""

import hashlib
import json
import os
from math import prod
from pathlib import Path

from syclref.api.programs import Program
from syclref.debug import offload_program
from syclref.ir.clone import clone
from syclref.ir.printer import show

FOLDER_VARIABLE = "RECORDED_KERNELS"


def record(kernel, folder):
    copy = clone(kernel)
    copy.name = ""
    name = copy.name = "k" + hashlib.sha256(f"{show(copy)}{copy.launch}".encode()).hexdigest()[:16]
    if (folder / f"{name}.json").exists():
        return
    for target in "spirv", "ptx":
        (folder / f"{name}.{target}").write_bytes(offload_program(clone(copy), target).binary)
    facts = {
        "test": os.environ.get("PYTEST_CURRENT_TEST"),
        "aspects": list(kernel.aspects),
        "local_bytes": kernel.static_local_bytes,
        "work_group_size": prod(kernel.launch.work_group_size or ()),
        "sub_group_size": kernel.launch.sub_group_size,
    }
    (folder / f"{name}.json").write_text(json.dumps(facts))


def pytest_configure():
    folder, construct = Path(os.environ[FOLDER_VARIABLE]), Program.__init__

    def construct_and_record(program, target, kernel):
        record(kernel, folder)
        construct(program, target, kernel)

    Program.__init__ = construct_and_record
