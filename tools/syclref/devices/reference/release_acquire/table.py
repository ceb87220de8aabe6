"""The side table: a header, a record for each work-item of the group, nodes from below and links from above."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from syclref.devices.reference.context import SIDE_TABLE_FULL, field, index_of
from syclref.devices.reference.profiles import LARGEST_WORK_GROUP
from syclref.intrinsics import load, store
from syclref.ir.types import Storage

# The header. Node 0, which stands for no knowledge, lies before it and is all zeros.
NODE_SIZE = 8
LAUNCH, GROUP, NODES_END, LINKS_START, FREE_LINK, ROOT, FLOOR, GENERATION = range(NODE_SIZE, NODE_SIZE + 8)
RECORDS, RECORD_SIZE = NODE_SIZE + 8, 16
FIRST_NODE = RECORDS + RECORD_SIZE * LARGEST_WORK_GROUP

VALUE, KEY, NEXT, LINK_SIZE = range(4)


@dataclass(frozen=True)
class Table:
    context: Storage
    words: Storage

    def __getitem__(self, index: int) -> Any:
        return load(self.words, index)

    def __setitem__(self, index: int, value: int) -> None:
        store(self.words, index, value)

    def field(self, name: str) -> Any:
        return field(self.context, name)

    def set_field(self, name: str, value: int) -> None:
        store(self.context, index_of(name), value)

    def enter_group(self) -> None:
        """Forget the work-items of the last group, and everything about the last launch."""
        if self[LAUNCH] != self.field("launch_start"):
            self[LAUNCH], self[NODES_END] = self.field("launch_start"), FIRST_NODE
            self[LINKS_START], self[FREE_LINK], self[ROOT] = self.field("side_table_size"), 0, 0
        if self[GROUP] != self.field("group_start"):
            self[GROUP] = self.field("group_start")
            for index in range(RECORD_SIZE * self.field("group_size")):
                self[RECORDS + index] = 0

    def is_full(self) -> bool:
        if self[LINKS_START] - self[NODES_END] >= NODE_SIZE:
            return False
        if self.field("fault") == 0:
            self.set_field("fault", SIDE_TABLE_FULL)
        return True

    # A shadow's cell may be the head of a list. It then holds a link plus the time at which the launch started, so
    # that what other launches left there reads as an empty list.

    def first_link(self, head: Storage) -> Any:
        return max(load(head, 0) - self.field("launch_start"), 0)

    def push(self, head: Storage, value: int, key: int) -> None:
        link = self[FREE_LINK]
        if link:
            self[FREE_LINK] = self[link + NEXT]
        elif self.is_full():
            return
        else:
            link = self[LINKS_START] = self[LINKS_START] - LINK_SIZE
        self[link + VALUE], self[link + KEY], self[link + NEXT] = value, key, self.first_link(head)
        store(head, 0, self.field("launch_start") + link)

    def pop(self, head: Storage) -> None:
        link = self.first_link(head)
        store(head, 0, self.field("launch_start") + self[link + NEXT])
        self[link + NEXT], self[FREE_LINK] = self[FREE_LINK], link
