"""`sycl.ext`, and the built-in extensions. Each is a module of the extension's name, loaded when it is first needed."""

import sys
from typing import Any

from syclref.api import catalog, namespaces
from syclref.api.tracebacks import public

__tracebackhide__ = True

for _vendor in {name.split("_")[2] for name in catalog.builtin_extensions() if name.startswith("sycl_ext_")}:
    namespaces.create(sys.modules[__name__], _vendor)


@public
def __getattr__(name: str) -> Any:
    raise catalog.missing("sycl.ext", name)
