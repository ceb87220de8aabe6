"""Profiles: ours, the user's, and mistakes in them."""

import numpy as np
import pytest
import syclref as sycl
from syclref import harness
from syclref.devices.reference import device_names, open_device
from syclref.errors import DeviceUnavailable


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SYCLREF_PROFILES", raising=False)
    (tmp_path / "syclref-profiles").mkdir()
    return tmp_path / "syclref-profiles"


def tickets(device, space):
    """The work-items in the order in which they run."""
    with harness.session(device):
        q = sycl.queue()
        taken = sycl.malloc_shared(np.int32, 121, q)
        taken[120] = 0

        def kernel(it):
            me = it.get_linear_id() if isinstance(it, sycl.item) else it.get_global_linear_id()
            taken[sycl.atomic_ref(taken, 120).fetch_add(1)] = me

        q.parallel_for(space, kernel).wait()
        return list(taken)[:120]


@pytest.mark.usefixtures("folder")
def test_our_profiles_cover_the_hardware_that_authors_forget():
    traits = [open_device(name.partition(":")[2] or None).traits for name in device_names()]
    assert {(1,), (8,), (16,), (32,), (64,)} <= {each.sub_group_sizes for each in traits}
    assert any(each.aspects.isdisjoint({"fp16", "fp64"}) for each in traits)
    assert min(each.local_mem_size for each in traits) == 16 * 1024


@pytest.mark.parametrize("space", [(10, 12), sycl.nd_range(120, 40)])
def test_a_shuffled_schedule_runs_each_work_item_once_and_repeats(space):
    order = tickets("reference:shuffled", space)
    assert sorted(order) == tickets("reference", space) == list(range(120))
    assert order == tickets("reference:shuffled", space) != sorted(order)


def test_a_user_adds_one(folder):
    (folder / "mine.toml").write_bytes("\ufeffsub_group_sizes = [4, 2]\r\nseed = 7\r\n".encode())
    assert "reference:mine" in harness.expand("reference:all")
    assert (
        open_device("mine").traits.sub_group_sizes
        == open_device(str(folder / "mine.toml")).traits.sub_group_sizes
        == (2, 4)
    )
    assert tickets("reference:mine", 120) != tickets("reference:shuffled", 120)


def test_the_environment_names_more_folders(folder, monkeypatch):
    (folder.parent / "sg8.toml").write_text("local_mem_size = 100")
    monkeypatch.setenv("SYCLREF_PROFILES", str(folder.parent))
    assert open_device("sg8").traits.local_mem_size == 100
    monkeypatch.setenv("SYCLREF_PROFILES", "nowhere")
    with pytest.raises(DeviceUnavailable, match="nowhere, which is not a folder"):
        device_names()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# mine\nsub_group_sizes = [12]", r"bad.toml:2: sub_group_sizes cannot be \[12\]. Make it a list of powers"),
        ("sub_group_sizes = []", "bad.toml:1: sub_group_sizes cannot be"),
        ("seed = 1\nsub_group_size = 8", "bad.toml:2: a profile has no key 'sub_group_size'"),
        ("local_mem_size = true", "bad.toml:1: local_mem_size cannot be"),
        ("without_aspects = ['fp46']", "bad.toml:1: .*fp64"),
        ("\nseed: 1", "bad.toml: .*line 2"),
    ],
)
def test_a_bad_file_is_explained(folder, text, message):
    (folder / "bad.toml").write_text(text)
    with pytest.raises(DeviceUnavailable, match=message):
        open_device("bad")


@pytest.mark.usefixtures("folder")
def test_an_unknown_profile_is_answered_with_the_known_ones():
    with pytest.raises(DeviceUnavailable, match=r"no profile 'sg7'.*sg8"):
        open_device("sg7")
