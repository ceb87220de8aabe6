"""In random programs, the device reports a race at exactly the access at which vector clocks find the first."""

import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import product
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st
from syclref import harness, intrinsics
from syclref.api.programs import forget_all
from syclref.devices.reference import executable, plan
from syclref.sites import Site
from vector_clocks import Model

order, scope = sycl.memory_order, sycl.memory_scope
CELLS, STEPS, SUB_GROUP = 3, 14, 4
NOTHING = -1


@dataclass(frozen=True)
class Action:
    kind: str
    order: object = None
    scope: object = scope.work_item
    group: object = None  # that must do it together

    def perform(self, it, memory, cell):
        if self.kind == "read":
            memory[cell]
        elif self.kind == "write":
            memory[cell] = 0
        elif self.kind == "fence":
            sycl.atomic_fence(self.order, self.scope)
        elif self.kind == "barrier":
            intrinsics.barrier(self.group, self.scope)
        elif self.kind == "meet":
            intrinsics.require_uniform(self.group, it.get_group_linear_id(), "")
        else:
            atomic = sycl.atomic_ref(memory, cell, scope=self.scope)
            if self.kind == "load":
                atomic.load(self.order)
            elif self.kind == "store":
                atomic.store(0, self.order)
            elif self.kind == "update":
                atomic.fetch_add(0, self.order)
            else:
                atomic.compare_exchange_strong(int(self.kind == "mismatch"), 0, self.order)

    def tell(self, model, item, location):
        if self.kind == "fence":
            return model.fence(item, self.order, self.scope)
        if self.group is not None:
            return model.barrier(item, self.group, self.scope) if self.kind == "barrier" else None
        reads, writes = self.kind not in ("write", "store"), self.kind not in ("read", "load", "mismatch")
        return model.access(item, location, reads, writes, self.order, self.scope)


SCOPES = (scope.sub_group, scope.work_group, scope.device)
PLAIN = (Action("read"), Action("read"), Action("write"))
BARRIERS = tuple(Action("barrier", None, group, group) for group in SCOPES[:2])
MEETINGS = (*(Action("meet", group=group) for group in SCOPES[:2]), Action("barrier", None, *SCOPES[:2]))
RELAXED = tuple(Action(kind, order.relaxed, where) for kind in ("load", "update") for where in SCOPES)
DEVICE_RELAXED = tuple(Action(kind, order.relaxed, scope.device) for kind in ("load", "store", "update"))
CHAINS = (
    Action("load", order.acquire, scope.device),
    Action("store", order.release, scope.device),
    Action("mismatch", order.acq_rel, scope.device),
    Action("swap", order.seq_cst, scope.device),
    *(Action("update", how, scope.device) for how in (order.acquire, order.release)),
    *(Action("update", order.acq_rel, where) for where in SCOPES),
)
FENCES = tuple(Action("fence", how, where) for how in (order.acquire, order.release) for where in SCOPES)
WIDE_BARRIERS = tuple(Action("barrier", None, scope.device, group) for group in SCOPES[:2])
HANDOVER = (("load", "update"), ("fence",), ("read", "write"), ("fence",), ("store", "update"))
REPERTOIRES = {
    "barriers": PLAIN + BARRIERS,
    "meetings": PLAIN + BARRIERS + MEETINGS,
    "relaxed": PLAIN + BARRIERS + RELAXED,
    "relaxed and meetings": PLAIN + BARRIERS + MEETINGS + RELAXED,
    "seldom writing": (Action("read"), *BARRIERS, *MEETINGS, *RELAXED),
    "device scope": PLAIN + BARRIERS[1:] + MEETINGS[:2] + DEVICE_RELAXED,
    "chains": PLAIN + BARRIERS + MEETINGS + DEVICE_RELAXED + CHAINS,
    "fences": PLAIN + BARRIERS + DEVICE_RELAXED + FENCES + WIDE_BARRIERS,
    "everything": PLAIN + BARRIERS + MEETINGS + RELAXED + CHAINS + FENCES + WIDE_BARRIERS,
}
WITH_WITNESSES = ("meetings", "relaxed", "relaxed and meetings", "seldom writing", "device scope")


def random_program(random, actions, groups, size):
    """The action and the cell of each step of each work-item. Most atomics are on the last cell, as on a flag.

    Half of the programs follow the pattern of a hand-over, at which chance alone seldom arrives.
    """
    program = np.full((STEPS, groups * size, 2), NOTHING)
    alone = [number for number, action in enumerate(actions) if action.group is None]
    busy, is_handing_over = random.choice([0.2, 0.5, 0.9]), random.random() < 0.5
    for step, group in np.ndindex(STEPS, groups):
        members = program[step, group * size : (group + 1) * size]
        fitting = [number for number in alone if is_handing_over and actions[number].kind in HANDOVER[step % 5]]
        for member in members:
            if random.random() < (0.8 if is_handing_over else busy):
                number = random.choice(fitting or alone)
                is_flag = bool(actions[number].order) == (random.random() < 0.9)
                member[:] = number, CELLS - 1 if is_flag else random.randrange(CELLS - 1)
        number = random.randrange(len(actions))
        if is_handing_over and random.random() < 0.7:
            continue
        if actions[number].group is scope.work_group:
            members[:] = number, 0
        elif actions[number].group is scope.sub_group:
            for first in range(0, size, SUB_GROUP):
                if random.random() < 0.7:
                    members[first : first + SUB_GROUP] = number, 0
    return program


def run(q, actions, program, size, is_local):
    """The steps that were begun, and the report if there was a race."""
    table, shared = sycl.malloc_shared(np.int64, program.shape, q), sycl.malloc_shared(np.int32, CELLS, q)
    table[:], shared[:] = program, 0

    @sycl.reqd_sub_group_size(SUB_GROUP)
    def kernel(it):
        me = it.get_global_id(0)
        memory = sycl.ext.oneapi.group_local_memory(np.int32, 3, it.get_group()) if is_local else shared
        for step in range(STEPS):
            chosen, cell = table[step, me, 0], table[step, me, 1]
            print(step, me)
            for number, action in enumerate(actions):
                if chosen == number:
                    action.perform(it, memory, cell)

    report = None
    with redirect_stdout(io.StringIO()) as log:
        try:
            q.parallel_for(sycl.nd_range(program.shape[1], size), kernel).wait()
        except sycl.undefined_behavior as fault:
            report = str(fault)
    return [tuple(map(int, line.split())) for line in log.getvalue().splitlines()], report


def check(q, actions, seed, is_local):
    """Each race is taken out in turn, so that all of the program is checked in the end."""
    random = Random(seed)
    groups, size = random.randint(1, 3), random.choice([1, 2, 6, 8])
    program = random_program(random, actions, groups, size)
    while True:
        steps, report = run(q, actions, program, size, is_local)
        model, rivals = Model(groups * size, size, SUB_GROUP), None
        for step, item in steps:
            assert not rivals, "a race was missed"
            number, cell = program[step, item]
            if number != NOTHING:
                rivals = actions[number].tell(model, item, (cell, item // size if is_local else None))
        assert bool(report) == bool(rivals), report
        if not report:
            assert len(steps) == program[..., 0].size
            return
        earlier, later = map(int, re.findall(r"^work-item (\d+)", report, re.MULTILINE))
        assert (report.partition(":")[0], later) == ("data_race", item)
        assert earlier in rivals
        program[step, item] = NOTHING


@pytest.mark.parametrize("repertoire", REPERTOIRES)
@pytest.mark.parametrize(
    ("device", "is_local"), [("reference", False), ("reference", True), ("reference:shuffled", False)]
)
@settings(derandomize=True, max_examples=12, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_the_device_agrees_with_vector_clocks(using, device, is_local, repertoire, seed):
    with harness.session(device), using("quick"):
        check(sycl.queue(), REPERTOIRES[repertoire], seed, is_local)


@pytest.mark.parametrize(
    ("device", "tier", "repertoire"),
    [
        *product(["reference", "reference:shuffled"], ["quick"], WITH_WITNESSES),
        ("reference", "tuned", "device scope"),
    ],
)
@settings(derandomize=True, max_examples=12, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_so_do_the_witnesses_of_a_large_array(using, device, tier, repertoire, seed):
    with harness.session(device), using(tier), patch.object(executable, "LARGE", 1):
        check(sycl.queue(), REPERTOIRES[repertoire], seed, is_local=False)


@pytest.mark.parametrize("repertoire", WITH_WITNESSES)
@settings(derandomize=True, max_examples=4, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_so_do_they_after_thousands_of_other_places(using, repertoire, seed):
    number_early, widths = plan.Plan._number_early, set()

    def number_late(self, array):
        others = [plan.Place(Site("elsewhere.py", line), array, plan.PLAIN_READ, None) for line in range(4096)]
        self.places |= {place: number for number, place in enumerate(others)}
        widths.add(width := number_early(self, array))
        return width

    forget_all()
    with (
        harness.session("reference"),
        using("quick"),
        patch.object(executable, "LARGE", 1),
        patch.object(plan.Plan, "_number_early", number_late),
    ):
        check(sycl.queue(), REPERTOIRES[repertoire], seed, is_local=False)
    assert widths == {7}


@pytest.mark.parametrize("repertoire", ["relaxed and meetings", "fences"])
@settings(derandomize=True, max_examples=5, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_so_does_tuned_code(using, repertoire, seed):
    with harness.session("reference"), using("tuned"):
        check(sycl.queue(), REPERTOIRES[repertoire], seed, is_local=False)
