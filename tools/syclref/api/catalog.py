"""Answers for names that the core lacks: those that extensions add, and the parts of SYCL 2020 that are absent."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn, Self

from syclref.errors import errc, exception
from syclref.sites import calling_site

__tracebackhide__ = True

SYCL_LANGUAGE_VERSION = 202012

# The feature-test value of each extension that has been declared, if it has a macro.
declared: dict[str, int | None] = {}

# Regular expressions for the names of each part.
ABSENT = {
    "images": r"(host_)?((un)?sampled_)?image.*|sampler|(addressing|filtering|coordinate_normalization)_mode"
    r"|max_(read|write)_image_args|max_samplers",
    "streams (a kernel can call print)": r"stream(_manipulator)?|endl|flush|setprecision|setw",
    "hierarchical kernels": r"parallel_for_work_(group|item)|h_item|private_memory",
    "backend interoperability": r"get_native|get_backend_info|interop_handle|backend_(traits|input_t|return_t)"
    r"|make_(platform|device|context|queue|event|buffer|kernel(_bundle)?)|set_args?|preferred_interop_user_sync",
    "device images": r"device_image",
    "asynchronous work-group copies": r"device_event|async_work_group_copy|wait_for",
    "the C++ library's machinery": r"(usm|buffer)_allocator|get_allocator|use_mutex|is_device_copyable(_v)?"
    r"|is_property(_of)?(_v)?|sycl_category|make_error_code|dynamic_extent"
    r"|memory_order_traits|remove_decoration(_t)?|max_size|swap",
    "what SYCL 2020 deprecates": r"atomic(_(load|store|exchange|compare_exchange_strong|fetch_.*))?"
    r"|make_ptr|constant_ptr|(default|cpu|gpu|accelerator)_selector|get_count|get_size|has_extension"
    r"|host_unified_memory|max_constant_(args|buffer_size)|profile|printf_buffer_size",
}


class Absent(exception, AttributeError):
    """To `hasattr`, the name does not exist."""


def builtin_extensions() -> list[str]:
    """Each is the module of its name in `syclref.ext`."""
    folder = f"{__file__.rsplit(os.sep, 2)[0]}{os.sep}ext"
    return sorted(name.removesuffix(".py") for name in os.listdir(folder) if name.startswith("sycl_"))  # noqa: PTH208


def load_builtins(wanted: str = "", prefix: str = "sycl_") -> Iterator[None]:
    """Import one more built-in extension at each step, starting with those whose names resemble the wanted one."""
    words = set(wanted.lower().split("_"))
    for name in sorted(builtin_extensions(), key=lambda name: -len(words.intersection(name.split("_")))):
        if name.startswith(prefix) and name not in declared:
            import_module(f"syclref.ext.{name}")
            yield


def load_until(found: Callable[[], bool], wanted: str, prefix: str = "sycl_") -> bool:
    return found() or any(found() for _ in load_builtins(wanted, prefix))


def missing(owner: str, name: str) -> AttributeError:
    for feature, names in ABSENT.items():
        if re.fullmatch(names, name):
            message = f"{calling_site()}: syclref does not have {owner}.{name}, which belongs to {feature}"
            return Absent(errc.feature_not_supported, message)
    advice = "; if an extension adds it, import that extension's prototype first"
    added = any(mark in f"{owner}.{name}" for mark in (".ext", ".khr", ".SYCL_"))
    return AttributeError(f"{owner} has no member '{name}'{advice if added else ''}")


def find_in_root(name: str) -> Any:
    """A feature-test macro of a built-in extension."""
    if name.isupper() and name.lower() in builtin_extensions():
        load_until(lambda: name.lower() in declared, name, name.lower())
        if (version := declared[name.lower()]) is not None:
            return version
    raise missing("sycl", name)


class Scope(type):
    """The metaclass of a class that stands for a namespace or an enumeration that extensions may add to."""

    def __getattr__(cls, name: str) -> Any:
        if name[0] != "_" and load_until(lambda: name in vars(cls), name):
            return vars(cls)[name]
        raise missing(vars(cls).get("_path", f"sycl.{cls.__name__}"), name)


class HostObject:
    """An instance of a SYCL runtime class. Those have reference semantics, so a copy is the object itself."""

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a sycl.{type(self).__name__} belongs to its process, and cannot be pickled")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith(("ext_", "khr_")) and load_until(lambda: hasattr(type(self), name), name):
                return object.__getattribute__(self, name)
            error = missing(f"sycl.{type(self).__name__}", name)
            try:
                raise error
            except AttributeError:
                error.__traceback__ = None
                raise
