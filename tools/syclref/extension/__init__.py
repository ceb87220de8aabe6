"""The public API with which a prototype adds an extension to the runtime. Those in `ext` use it too."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, overload

import numpy as np

from syclref import info
from syclref.api import aspects, attributes, catalog, namespaces, programs
from syclref.api.attributes import KernelAttributes
from syclref.api.descriptors import Descriptor
from syclref.api.properties import Property
from syclref.api.queues import has_waiting_commands
from syclref.api.runtime_info import kernel_traits
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import Fault
from syclref.intrinsics import (
    INSPECTORS,
    allocate,
    call_site,
    compile_time,
    constant,
    launch,
    on_device,
    require,
    require_uniform,
)
from syclref.ir.types import LaunchKind, address_space
from syclref.lang.arrays import Array
from syclref.lang.operators import Proxy, value_class
from syclref.lang.ranges import indices_of
from syclref.sites import calling_site

__tracebackhide__ = True
__all__ = [
    "Extension",
    "KernelAttributes",
    "LaunchKind",
    "Property",
    "Proxy",
    "call_site",
    "compile_time",
    "constant",
    "has_waiting_commands",
    "kernel_traits",
    "launch",
    "local_memory",
    "on_device",
]


# How to take back what each extension has added.
_retractions: dict[str, list[Callable[[], object]]] = {}
_CLASS_MACHINERY = frozenset(vars(type("Empty", (), {}))) | {
    *("__annotations__", "__annotate__", "__annotate_func__", "__annotations_cache__"),
    *("__firstlineno__", "__static_attributes__"),
}


@value_class
class Extension:
    """One extension. Declaring its name again first takes back all that the earlier declaration added."""

    name: str
    url: str

    @public
    def __init__(self, name: str, *, version: int | None = 1, namespace: str | None = None, url: str = "") -> None:
        """`version` is the feature-test macro's value, or None for no macro.

        `url` is the specification's page. Without one, faults point into the document beside the prototype.
        """
        if not (match := re.fullmatch(r"sycl_(khr|ext_[a-z0-9]+)_\w+", name)):
            raise ill_formed(f"an extension is named sycl_ext_<vendor>_<feature> or sycl_khr_<feature>, not {name!r}")
        _expect(version is None or type(version) is int, "a whole number or None as the version", version)
        for retract in reversed(_retractions.pop(name, [])):
            retract()
            programs.forget_all()
        self.name, self.url = name, url or _spec_beside(calling_site().file, name)
        self.namespace = match[1].replace("_", ".") if namespace is None else _dotted(namespace)
        self._retractions = _retractions[name] = []
        catalog.declared[name] = version
        if version is not None:
            self._put(namespaces.find(""), name.upper(), version)

    def _put(self, owner: Any, name: str, value: object) -> None:
        _expect(name.isidentifier(), "an identifier as the name", name)
        if namespaces.defines(owner, name):
            place = owner.__name__.replace(namespaces.ROOT, "sycl", 1)
            raise ill_formed(f"{self.name} cannot add '{name}' to {place}, which already has it")
        setattr(owner, name, value)
        self._retractions.append(lambda: delattr(owner, name))

    def _namespace(self, inner: str) -> Any:
        """A path that starts with `sycl` is absolute."""
        is_absolute = re.match(r"(::)?sycl\b", inner)
        return namespaces.find(_dotted(inner) if is_absolute else f"{self.namespace}.{_dotted(inner)}".strip("."))

    @public
    def add(self, *named: Any, namespace: str = "", **values: Any) -> None:
        """Put functions and classes, under their own names, and other values into the extension's namespace."""
        for each in named:
            _expect(hasattr(each, "__name__"), "a function, a class or name=value", each)
        for name, value in (*((each.__name__, each) for each in named), *values.items()):
            self._put(self._namespace(namespace), name, value)

    @overload
    def function[Added](self, added: Added, /) -> Added: ...
    @overload
    def function[Added](self, /, *, namespace: str) -> Callable[[Added], Added]: ...
    @public
    def function(self, added: Any = None, /, *, namespace: str = "") -> Any:
        """`add` as a decorator, for a function or a class."""
        if added is None:
            return partial(self.function, namespace=namespace)
        self.add(added, namespace=namespace)
        return added

    @public
    def member[Added](self, *classes: Any) -> Callable[[Added], Added]:
        """Add the decorated function, or each member of the decorated class, to core classes."""
        owners = [getattr(each, "template", each) for each in classes]
        for owner in owners or [None]:
            _expect(isinstance(owner, type), "the class to add to, as in @extension.member(sycl.queue)", owner)

        @public
        def decorate(added: Any) -> Any:
            if isinstance(added, type):
                members = {name: each for name, each in vars(added).items() if name not in _CLASS_MACHINERY}
            else:
                members = {getattr(added, "fget", added).__name__: added}
            for owner in owners:
                for name, each in members.items():
                    self._put(owner, name, each)
            return added

        return decorate

    @public
    def descriptor(self, subject: type, *, namespace: str | None = None) -> Callable[[Callable[..., Any]], Descriptor]:
        """Make the decorated function the answer to a descriptor, such as one for `sycl.info.device`.

        It is given the object that is asked (for `kernel_device_specific`, the kernel and the device), and then any
        template arguments. The descriptor goes into `info.<subject>` of the extension's namespace.
        """
        is_info = isinstance(subject, catalog.Scope) and getattr(info, subject.__name__, None) is subject
        _expect(is_info, "a class of sycl.info, as in @extension.descriptor(sycl.info.device)", subject)

        @public
        def decorate(answer: Callable[..., Any]) -> Descriptor:
            made = Descriptor(answer, subject.__name__, answer.__name__)
            self._put(self._namespace(namespace or f"info.{subject.__name__}"), made.name, made)
            return made

        return decorate

    @public
    def aspect(self, name: str, test: Callable[[Any], bool] = lambda device: True) -> aspects.aspect:
        """Add `sycl.aspect.<name>`, which a device has if it passes the test."""
        _expect(isinstance(name, str), 'a name, as in extension.aspect("ext_acme_turbo", test)', name)
        _expect(callable(test), "a function that says whether a device has the aspect", test)
        self._put(aspects.aspect, name, made := aspects.aspect(name))
        aspects.extension_tests[name] = test
        self._retractions.append(lambda: aspects.extension_tests.pop(name))
        return made

    @public
    def kernel_attribute(self, name: str, **demands: Any) -> KernelAttributes:
        """Add a decorator for kernels, which find its name in `launch().attributes`. See KernelAttributes."""
        _expect(isinstance(name, str), 'a name, as in extension.kernel_attribute("turbo")', name)
        needed = demands.pop("needs", ())
        needs = frozenset(map(aspects.as_aspect, [needed] if isinstance(needed, str) else needed))
        made = KernelAttributes(names=frozenset({name, *demands.pop("names", ())}), needs=needs, **demands)
        self._put(self._namespace(""), name, made)
        return made

    @public
    def inspector[Added](self, attribute: str) -> Callable[[Added], Added]:
        """Show the decorated function the IR and the captured values of each kernel that has the attribute."""
        _expect(isinstance(attribute, str), 'an attribute\'s name, as in @extension.inspector("turbo")', attribute)

        def decorate(inspect: Any) -> Any:
            INSPECTORS[attribute] = inspect
            self._retractions.append(lambda: INSPECTORS.pop(attribute))
            return inspect

        return decorate

    def attribute_finder(self, finder: Callable[[Any], KernelAttributes | None]) -> Any:
        """Ask the decorated function for further attributes of each kernel that is a function object."""
        attributes.extension_finders.append(finder)
        self._retractions.append(lambda: attributes.extension_finders.remove(finder))
        return finder

    def launch_check(self, check: Callable[..., object]) -> Any:
        """Call the decorated function at every launch, with the device, the global range and the local one or None."""
        attributes.extension_checks.append(check)
        self._retractions.append(lambda: attributes.extension_checks.remove(check))
        return check

    def require(self, condition: Any, requirement: str, message: str, *values: Any) -> None:
        """On the host or in a kernel, a `precondition` fault unless the condition holds.

        The message is a `str.format` template for the values.
        """
        require(condition, Fault.precondition, _cited(message, self.name, requirement, self.url), *values)

    def require_uniform(self, group: Any, value: Any, requirement: str, message: str) -> None:
        """A `non_uniform_argument` fault unless the whole group passes the same scalar."""
        require_uniform(group.fence_scope, value, _cited(message, self.name, requirement, self.url))


def _expect(holds: bool, wanted: str, given: object) -> None:
    """Unchecked, a decorator that lacks its arguments would add nothing, and say nothing."""
    if not holds:
        raise ill_formed(f"expected {wanted}, not {getattr(given, '__name__', given)!r}")


def _dotted(namespace: str) -> str:
    """The path below `sycl` of a namespace that is written as in Python or as in C++."""
    return re.sub(r"^\.?sycl\b\.?", "", namespace.replace("::", "."))


def _spec_beside(prototype: str, name: str) -> str:
    documents = (os.path.join(os.path.dirname(prototype), name + suffix) for suffix in (".rst", ".adoc", ".asciidoc"))  # noqa: PTH118, PTH120
    return next(filter(os.path.isfile, documents), "")


@compile_time
@cache
def _cited(message: str, extension: str, requirement: str, url: str) -> str:
    name = f"{extension}.{requirement.removeprefix(f'{extension}.')}"
    citation = f" (requirement {name}: {url}#{name})" if url else f" (requirement {name})"
    return message + citation.replace("{", "{{").replace("}", "}}")


def local_memory(dtype: Any, shape: Any = 1, key: Hashable = None) -> Array:
    """In a kernel, indeterminate static local memory: an array per work-group for each key, or chain of calls."""
    extents = constant(indices_of(shape))
    return Array(allocate(address_space.local_space, np.dtype(dtype), extents, key), extents)
