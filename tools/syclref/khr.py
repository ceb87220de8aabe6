"""`sycl.khr`: the namespace of the Khronos extensions."""

import sys
from typing import Any

from syclref.api import namespaces
from syclref.api.tracebacks import public

__tracebackhide__ = True
__path__: list[str] = []


@public
def __getattr__(name: str) -> Any:
    return namespaces.look_up(sys.modules[__name__], name)
