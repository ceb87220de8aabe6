"""Answers for names that the core lacks: those that extensions add, and the parts of SYCL 2020 that are absent."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from syclref.errors import errc, exception
from syclref.sites import calling_site

__tracebackhide__ = True

# The feature-test value of each extension that has been declared, if it has a macro.
declared: dict[str, int | None] = {}

# A name stands for all that begin with it.
ABSENT = {
    "images": (
        *("image", "sampled_image", "unsampled_image", "host_sampled_image", "host_unsampled_image", "sampler"),
        *("addressing_mode", "filtering_mode", "coordinate_normalization_mode"),
        *("max_read_image_args", "max_write_image_args", "max_samplers"),
    ),
    "streams (a kernel can call print)": ("stream", "endl", "flush", "setprecision", "setw"),
    "hierarchical kernels": ("parallel_for_work_group", "parallel_for_work_item", "h_item", "private_memory"),
    "backend interoperability": (
        *("get_native", "get_backend_info", "make_", "interop_handle", "backend_traits", "backend_input_t"),
        *("backend_return_t", "set_arg", "preferred_interop_user_sync"),
    ),
    "device images": ("device_image",),
    "C++ allocators": ("usm_allocator", "buffer_allocator", "get_allocator", "use_mutex"),
    "figures that not every driver gives": (
        *("vendor_id", "max_clock_frequency", "global_mem_cache", "local_mem_type", "error_correction_support"),
        *("preferred_vector_width", "native_vector_width", "printf_buffer_size"),
    ),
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
        if name.startswith(names):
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
    """An instance of a SYCL runtime class."""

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
