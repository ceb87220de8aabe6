"""The descriptors of info.device whose answers come from the driver or the system."""

import pytest
import syclref as sycl
from syclref.devices import processor

info = sycl.info.device


@pytest.fixture
def first_core(tmp_path, monkeypatch):
    monkeypatch.setattr(processor, "_FIRST_CORE", tmp_path)
    processor.figures.cache_clear()
    yield tmp_path
    processor.figures.cache_clear()


@pytest.mark.parametrize("name", ["reference", "python"])
def test_the_host_s_figures_are_the_system_s(first_core, name):
    files = {
        "cache/index0/size": "48K",
        "cache/index0/coherency_line_size": "64",
        "cache/index2/size": "2048K",
        "cache/index2/coherency_line_size": "128",
        "cpufreq/cpuinfo_max_freq": "3500000",
    }
    for path, text in files.items():
        (first_core / path).parent.mkdir(parents=True, exist_ok=True)
        (first_core / path).write_text(text + "\n")
    ask = sycl.device(name).get_info
    assert ask(info.global_mem_cache_size) == 2 << 20
    assert ask(info.global_mem_cache_line_size) == 128
    assert ask(info.global_mem_cache_type) is sycl.info.global_mem_cache_type.read_write
    assert ask(info.local_mem_type) is sycl.info.local_mem_type.global_
    assert ask(info.max_clock_frequency) == 3500


def test_a_figure_that_the_system_hides_is_not_invented(first_core):
    with pytest.raises(sycl.exception, match="global_mem_cache_size") as caught:
        sycl.device("reference").get_info(info.global_mem_cache_size)
    assert caught.value.code == sycl.errc.feature_not_supported


def test_the_vector_width_of_a_type_that_the_device_lacks_is_0():
    ask = sycl.device("reference:no-fp64").get_info
    assert ask(info.native_vector_width_double) == ask(info.preferred_vector_width_half) == 0
    assert ask(info.native_vector_width_char) == 4 * ask(info.native_vector_width_float)
