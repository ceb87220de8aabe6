"""Our ten CUDA kernels, migrated and run on every CPU device."""

import subprocess
import sys

import numpy as np
import pytest
from cuda_samples import KERNELS, launch_of, migrated, run
from syclspec.migrate import migrate

SOURCES = sorted(KERNELS.glob("*.cu"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_migration_computes_what_numpy_does(source, cpu_queue, tmp_path):
    launch = launch_of(source)
    arrays = run(migrated(source, tmp_path)[source.stem], cpu_queue, launch)
    for position, expected in launch.expected.items():
        tolerance = 1e-5 if arrays[position].dtype.kind == "f" else 0
        np.testing.assert_allclose(arrays[position], expected, rtol=tolerance)


@pytest.mark.parametrize("check", [["format", "--diff"], ["check", "--select", "E,F,W", "--ignore", "E741"]])
def test_ruff_finds_nothing_to_change(check, tmp_path):
    pytest.importorskip("ruff")
    for source in SOURCES:
        (tmp_path / f"{source.stem}.py").write_text(migrate(source).text, encoding="utf-8")
    command = [sys.executable, "-m", "ruff", *check, "--isolated", "--no-cache", "--line-length", "120", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
