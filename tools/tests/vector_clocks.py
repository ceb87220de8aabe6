"""SYCL's happens-before, slowly and obviously: a vector clock for each work-item, and every access kept."""

from collections import Counter, defaultdict
from typing import NamedTuple

from syclref import memory_order, memory_scope

ACQUIRING = (memory_order.acquire, memory_order.acq_rel, memory_order.seq_cst)
RELEASING = (memory_order.release, memory_order.acq_rel, memory_order.seq_cst)


class Access(NamedTuple):
    item: int
    time: int
    writes: bool
    scope: memory_scope  # work_item, unless it is atomic


class Release(NamedTuple):
    item: int
    scope: memory_scope
    clock: Counter


class Model:
    """It is told what the work-items do, in the order in which they do it."""

    def __init__(self, items, group_size, sub_group_size):
        self.items, self.group_size, self.sub_group_size = items, group_size, sub_group_size
        self.clocks = [Counter({item: 1}) for item in range(items)]
        self.accesses = defaultdict(list)  # by location
        self.sequences = defaultdict(list)  # by location: the releases whose sequences reach its present value
        self.fenced = defaultdict(list)  # by work-item: its release fences
        self.observed = defaultdict(list)  # by work-item: the releases whose sequences it has read from
        self.waiting = set()

    def unit(self, item, scope):
        group, local = divmod(item, self.group_size)
        return {
            memory_scope.work_item: (group, local),
            memory_scope.sub_group: (group, local // self.sub_group_size),
            memory_scope.work_group: group,
        }.get(scope)

    def share(self, scope, one, other):
        return self.unit(one, scope) == self.unit(other, scope)

    def release(self, item, scope):
        made = Release(item, scope, self.clocks[item].copy())
        self.clocks[item][item] += 1
        return made

    def acquire(self, item, scope, releases):
        for release in releases:
            if self.share(min(scope, release.scope), item, release.item):
                self.clocks[item] |= release.clock

    def access(self, item, location, reads, writes, order=None, scope=memory_scope.work_item):
        """Gives the work-items that it races with. It is atomic if it has an order."""
        if order and reads:
            self.observed[item] += [seen._replace(scope=min(seen.scope, scope)) for seen in self.sequences[location]]
            if order in ACQUIRING:
                self.acquire(item, scope, self.sequences[location])
        rivals = {
            earlier.item
            for earlier in self.accesses[location]
            if (writes or earlier.writes)
            and earlier.time > self.clocks[item][earlier.item]
            and not self.share(min(scope, earlier.scope), item, earlier.item)
        }
        self.accesses[location].append(Access(item, self.clocks[item][item], writes, scope))
        if writes and not reads:
            self.sequences[location] = []
        if writes and order:
            self.sequences[location] += [fence._replace(scope=min(fence.scope, scope)) for fence in self.fenced[item]]
            if order in RELEASING:
                self.sequences[location].append(self.release(item, scope))
        return rivals

    def fence(self, item, order, scope):
        if order in ACQUIRING:
            self.acquire(item, scope, self.observed[item])
        if order in RELEASING:
            self.fenced[item].append(self.release(item, scope))

    def barrier(self, item, group, scope):
        """When the last has arrived, each acquires, learns what the others within the scope know, and releases."""
        self.waiting.add((item, group))
        members = [other for other in range(self.items) if self.share(group, item, other)]
        if all((member, group) in self.waiting for member in members):
            self.waiting -= {(member, group) for member in members}
            for member in members:
                self.fence(member, memory_order.acquire, scope)
            releases = [self.release(member, scope) for member in members]
            for member in members:
                self.acquire(member, scope, releases)
                self.fence(member, memory_order.release, scope)
