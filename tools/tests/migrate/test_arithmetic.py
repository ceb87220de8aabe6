"""Random C, migrated, against the same C under g++."""

import shutil

import numpy as np
import pytest
from cuda_samples import migrated, run
from prerequisites import require
from random_c import program


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    require(shutil.which("g++"), "g++")
    folder = tmp_path_factory.mktemp("cases")
    source, launch = program(1, 35, folder)
    return migrated(source, folder)["cases"], launch


def test_every_bit_is_as_in_c(cases, cpu_queue):
    launcher, launch = cases
    assert len(launch.expected[0]) >= 15
    arrays = run(launcher, cpu_queue, launch)
    for position, expected in launch.expected.items():
        np.testing.assert_array_equal(arrays[position], expected)
