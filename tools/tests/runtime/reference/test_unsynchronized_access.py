"""Commands and the host clash exactly when they touch one element and nothing orders them."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from random import Random

import numpy as np
import pytest
import syclref as sycl
from hypothesis import given, settings
from hypothesis import strategies as st
from syclref.devices.ordering import BLOCK, CONFLICTS, History, Touch, Use, cell_set


@dataclass(eq=False)
class Command:
    past: set = field(default_factory=set)
    awaited: bool = False

    def follows(self, earlier):
        return earlier in self.past

    def alias(self):
        return self


@settings(derandomize=True, max_examples=200, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_the_history_agrees_with_a_list_of_everything(seed):
    random, history, everything = Random(seed), History(), []
    for _ in range(40):
        commands = [command for command, _, _ in everything]
        chosen = random.sample(commands[-4:], min(len(commands), random.randrange(3)))
        past = {each for command in chosen for each in (command, *command.past)}
        if random.random() < 0.15:
            for command in past:
                command.awaited = True
            continue
        start, command = BLOCK - 6 + random.randrange(10), Command(past) if random.random() < 0.9 else None
        cells = random.choice([range(start, start + 3), range(start, start + 5, 2), np.array([start, 5 * BLOCK])])
        touch = random.choice(list(Touch))
        expected = {
            (earlier, cell)
            for earlier, how, used in everything
            for cell in used.intersection(cells)
            if how in CONFLICTS[touch] and not earlier.awaited and not (command and command.follows(earlier))
        }
        if command:
            clash = history.add(Use(command, touch, ""), cell_set(cells))
            everything.append((command, touch, set(cells)))
        else:
            clash = None if history.is_settled() else history.clash(None, touch, cell_set(cells))
        assert (clash.earlier.command, clash.cell) in expected if clash else not expected


@pytest.mark.parametrize("size", [8, 2 * BLOCK])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_so_do_launches_that_mostly_follow_each_other(size, seed):
    random, q, everything, events = Random(seed), sycl.queue("reference"), [], {}
    values = sycl.malloc_shared(np.int32, size, q)
    values[:] = 0

    def task():
        if writes:
            values[cell] = 1
        else:
            assert values[cell] >= 0

    for _ in range(25):
        cell, writes, deed = random.randrange(3) * (size // 3), random.random() < 0.5, random.random()
        chosen = list(events)[-1:] if random.random() < 0.9 else random.sample(list(events), min(len(events), 1))
        past = {each for command in chosen for each in (command, *command.past)}
        after = [events[command] for command in chosen]
        if deed < 0.1:
            sycl.event.wait(after)
            for command in past:
                command.awaited = True
            continue
        is_host, is_fill = deed < 0.2, writes and deed > 0.9
        rivals = {other for other, where, wrote in everything if where == cell and (writes or wrote)}
        clashes = any(not other.awaited for other in (rivals if is_host else rivals - past))
        with pytest.raises(sycl.undefined_behavior, match="unsynchronized_access") if clashes else nullcontext():
            if is_host:
                task()
                continue
            everything.append((command := Command(past), cell, writes))
            made = q.fill(values + cell, np.int32(1), 1, after) if is_fill else q.single_task(after, task)
            events[command] = made
            q.throw_asynchronous()


@pytest.fixture
def values(q):
    array = sycl.malloc_shared(np.int32, 3 * BLOCK, q)
    array[:] = 0
    return array


def writing(values, first, step):
    def kernel(i):
        values[first + step * i[0]] = 1

    return kernel


@pytest.mark.usefixtures("tier")
@pytest.mark.parametrize("step", [1, 2])
def test_kernels_clash_only_on_an_element_that_both_touch(q, values, step):
    last = BLOCK - 50 + 99 * step
    q.parallel_for(100, writing(values, BLOCK - 50, step))
    q.parallel_for(100, writing(values, last + 1 - 50 * (step - 1), step))
    assert values[BLOCK - 51] == 0
    with pytest.raises(
        sycl.undefined_behavior, match=rf"unsynchronized_access: kernel 'kernel' writes values\[{last}\]"
    ):
        q.parallel_for(1, writing(values, last, 1)).wait()


def test_readers_and_atomics_may_be_unordered(q, values):
    def kernel(i):
        sycl.atomic_ref(values, 0).fetch_add(values[1] + 1)

    q.parallel_for(8, kernel)
    q.parallel_for(8, kernel)
    assert values[1] == 0
    q.wait()
    assert values[0] == 16


def test_the_host_may_not_write_what_a_kernel_reads(q, values):
    def kernel(i):
        values[i] = values[i[0] + 100]

    q.parallel_for(8, kernel)
    with pytest.raises(sycl.undefined_behavior) as caught:
        values[107] = 1
    for part in "the host writes values[107]", "values[107] = 1", "q.parallel_for(8", "values[i] = values[i[0] + 100]":
        assert part in str(caught.value)


def test_to_wait_for_one_command_is_not_to_wait_for_another(q, values):
    q.parallel_for(8, writing(values, 0, 1))
    q.parallel_for(8, writing(values, 8, 1)).wait()
    assert values[8] == 1
    with pytest.raises(sycl.undefined_behavior, match="unsynchronized_access"):
        values[7]


def test_a_kernel_must_follow_the_fill_of_its_input(q, values):
    filled = q.fill(values, np.int32(2), 8)
    q.parallel_for(4, writing(values, 0, 1), depends_on=[filled])
    with pytest.raises(sycl.undefined_behavior, match="which a fill writes"):
        q.parallel_for(4, writing(values, 4, 1)).wait()
