"""Kernel attributes, which are decorators."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from syclref.api.aspects import as_aspect
from syclref.api.tracebacks import ill_formed, public
from syclref.lang.ranges import indices_of

__tracebackhide__ = True


# Each may find further attributes in a kernel that is a function object.
extension_finders: list[Callable[[Any], KernelAttributes | None]] = []
# Like a kernel's own `checks`, but for every launch.
extension_checks: list[Callable[..., object]] = []


class KernelAttributes(NamedTuple):
    """What a kernel demands of its launch. It is a decorator, or an argument just before the kernel; `|` joins two."""

    work_group_size: tuple[int, ...] | None = None
    work_group_size_hint: tuple[int, ...] | None = None
    sub_group_size: int | None = None
    aspects: frozenset[str] | None = None  # device_has: all that the kernel may use
    needs: frozenset[str] = frozenset()  # aspects besides those
    names: frozenset[str] = frozenset()  # Kernels see these as `launch().attributes`.
    checks: frozenset[Callable[..., object]] = frozenset()  # Called with the device and both ranges, and may raise.

    def __or__(self, other: KernelAttributes) -> KernelAttributes:
        if other is NONE:
            return self
        joined: list[Any] = []
        for field, mine, theirs in zip(self._fields, self, other, strict=True):
            if isinstance(mine, frozenset) and isinstance(theirs, frozenset):
                joined.append(mine | theirs)
            elif mine is None or theirs is None or mine == theirs:
                joined.append(theirs if mine is None else mine)
            else:
                raise ill_formed(f"the kernel's {field} is given as both {mine} and {theirs}")
        return KernelAttributes(*joined)

    @public
    def __call__[Kernel: Callable[..., Any]](self, kernel: Kernel) -> Kernel:
        """The original keeps its own attributes, so that one function can be decorated in two ways."""
        if not callable(kernel) or isinstance(kernel, MethodType):
            raise ill_formed(f"a kernel attribute decorates a function or a class, not {type(kernel).__name__}")
        joined = getattr(kernel, "_sycl_attributes", NONE) | self
        decorated: Any = _copy_of(kernel)
        (setattr if isinstance(kernel, type) else object.__setattr__)(decorated, "_sycl_attributes", joined)
        return decorated  # type: ignore[no-any-return]


NONE = KernelAttributes()


def _copy_of(kernel: Any) -> Any:
    if not isinstance(kernel, FunctionType):
        return copy.copy(kernel)
    twin = FunctionType(kernel.__code__, kernel.__globals__, None, kernel.__defaults__, kernel.__closure__)
    twin.__kwdefaults__ = kernel.__kwdefaults__
    del update_wrapper(twin, kernel).__wrapped__
    return twin


def attributes_of(kernel: Any) -> KernelAttributes:
    found: KernelAttributes = getattr(kernel, "_sycl_attributes", NONE)
    if type(kernel) is not FunctionType:
        found |= getattr(getattr(kernel, "func", type(kernel).__call__), "_sycl_attributes", NONE)
        for finder in extension_finders:
            found |= finder(kernel) or NONE
    return found


def _sizes(name: str, given: tuple[Any, ...], most: int = 3) -> tuple[int, ...]:
    try:
        sizes = indices_of(given[0] if len(given) == 1 else given)
    except TypeError:
        sizes = ()
    if not 1 <= len(sizes) <= most or min(sizes) < 1:
        raise ill_formed(f"{name} takes {'1 to 3 positive integers' if most > 1 else 'a positive integer'}")
    return sizes


@public
def reqd_work_group_size(*sizes: Any) -> KernelAttributes:
    return KernelAttributes(work_group_size=_sizes("reqd_work_group_size", sizes))


@public
def work_group_size_hint(*sizes: Any) -> KernelAttributes:
    return KernelAttributes(work_group_size_hint=_sizes("work_group_size_hint", sizes))


@public
def reqd_sub_group_size(size: int) -> KernelAttributes:
    return KernelAttributes(sub_group_size=_sizes("reqd_sub_group_size", (size,), most=1)[0])


@public
def device_has(*aspects: str) -> KernelAttributes:
    return KernelAttributes(aspects=frozenset(map(as_aspect, aspects)))


def vec_type_hint(vector_type: object) -> KernelAttributes:
    """SYCL lets an implementation ignore it."""
    return NONE
