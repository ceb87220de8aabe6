"""One work-item of each kind of launch: it builds the item and calls the user's kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from syclref.intrinsics import launch
from syclref.lang.items import item, nd_item

__tracebackhide__ = True


def single_task(kernel: Callable[..., Any], *extras: Any) -> None:
    kernel(*extras)


def over_range(kernel: Callable[..., Any], *extras: Any) -> None:
    kernel(item(launch().dimensions), *extras)


def over_nd_range(kernel: Callable[..., Any], *extras: Any) -> None:
    kernel(nd_item(launch().dimensions), *extras)
