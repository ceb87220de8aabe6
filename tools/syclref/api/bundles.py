"""Kernel ids, kernel bundles and kernels. Nothing is compiled ahead, so a bundle is a promise about kernels."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import StrEnum, auto
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from syclref.api import signatures
from syclref.api.attributes import KernelAttributes
from syclref.api.catalog import HostObject
from syclref.api.descriptors import Descriptor, ask
from syclref.api.platforms import context, device
from syclref.api.programs import Program, programs_for
from syclref.api.tracebacks import ill_formed, public
from syclref.errors import errc, exception
from syclref.sites import calling_site

__tracebackhide__ = True


class bundle_state(StrEnum):
    input = auto()
    object = auto()
    executable = auto()


class kernel_id(HostObject):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._code = signatures.function_of(function)[0].__code__

    def get_name(self) -> str:
        return getattr(self._function, "__name__", type(self._function).__name__)

    def __repr__(self) -> str:
        return f"kernel_id({self.get_name()})"


# By the function's identity. An id keeps its function alive, so no key outlives its object.
_ids: WeakValueDictionary[int, kernel_id] = WeakValueDictionary()
# The keys of the specialization constants that each program reads, which it takes a compilation to learn.
_read_by: WeakKeyDictionary[Program, set[str]] = WeakKeyDictionary()


@public
def get_kernel_id(function: Callable[..., Any] | kernel_id) -> kernel_id:
    return function if isinstance(function, kernel_id) else _ids.setdefault(id(function), kernel_id(function))


def get_kernel_ids() -> list[kernel_id]:
    """Those that the program holds. Any function may yet become a kernel, so there is no knowing them all."""
    return list(_ids.values())


class Compiled(NamedTuple):
    """A kernel for one device. `kernel_device_specific` descriptors are answered from it."""

    program: Program
    attributes: KernelAttributes
    captured: Any


def compiled(function: Callable[..., Any], target: device, constants: Any = None) -> Compiled:
    kind, dimensions, reducers, attributes = signatures.required_form(function)
    arguments = signatures.arguments_for(function, kind, reducers, constants)
    program, captured = programs_for(target, kind, dimensions, attributes).lookup(arguments, calling_site())
    return Compiled(program, attributes, captured)


def obstacle(identifier: kernel_id, target: device, constants: Any = None) -> str | None:
    """A kernel whose kind of launch is still unknown gets the benefit of the doubt."""
    if signatures.form_of(identifier._function) is None:
        return None
    program, attributes, _ = compiled(identifier._function, target, constants)
    return program.obstacle(attributes)


def ids_in(kernels: Any) -> list[kernel_id]:
    return list(dict.fromkeys(map(get_kernel_id, kernels if isinstance(kernels, Iterable) else [kernels])))


@public
def is_compatible(kernels: Any, target: device) -> bool:
    return not any(obstacle(identifier, target) for identifier in ids_in(kernels))


@public
class kernel_bundle(HostObject):
    _state: bundle_state
    _context: context
    _ids: list[kernel_id] | None  # None stands for every kernel.
    _constants: dict[Any, Any]

    def __init__(self) -> None:
        raise ill_formed("get_kernel_bundle makes a kernel bundle")

    def empty(self) -> bool:
        return self._ids == []

    def get_backend(self) -> str:
        return self._context.get_backend()

    def get_context(self) -> context:
        return self._context

    def get_devices(self) -> list[device]:
        return self._context.get_devices()

    def get_kernel_ids(self) -> list[kernel_id]:
        return [each for each in get_kernel_ids() if self.has_kernel(each)] if self._ids is None else list(self._ids)

    def has_kernel(self, identifier: Any, target: device | None = None) -> bool:
        wanted, own = get_kernel_id(identifier), self._context._device
        if self._ids is None:
            return not obstacle(wanted, own, self._constants) and target in (None, own)
        return self._holds(wanted._code) and target in (None, own)

    def get_kernel(self, identifier: Any) -> kernel:
        self._require_state(bundle_state.executable, "get_kernel")
        if not self.has_kernel(identifier):
            raise exception(errc.invalid, f"the bundle does not contain {get_kernel_id(identifier)!r}")
        made = object.__new__(kernel)
        made._bundle, made._function = self, get_kernel_id(identifier)._function
        return made

    def contains_specialization_constants(self) -> bool:
        return bool(self._constants_read())

    def native_specialization_constant(self) -> bool:
        return self.contains_specialization_constants()

    def has_specialization_constant(self, name: Any) -> bool:
        return name.key in self._constants_read()

    def set_specialization_constant(self, name: Any, value: Any) -> None:
        from syclref.api.specialization import with_value

        self._require_state(bundle_state.input, "set_specialization_constant")
        self._constants = with_value(self._constants, name, value)

    def get_specialization_constant(self, name: Any) -> Any:
        from syclref.api.specialization import value_in

        return value_in(self._constants, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, kernel_bundle) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity()[:3])

    def _identity(self) -> tuple[Any, ...]:
        values = {name: repr(value) for name, value in self._constants.items()}
        return self._state, self._context, None if self._ids is None else frozenset(self._ids), values

    def _holds(self, code: object) -> bool:
        """Each run of a command group function makes a new closure, but of the same kernel."""
        return self._ids is None or any(each._code is code for each in self._ids)

    def _require_state(self, state: bundle_state, purpose: str) -> None:
        if self._state is not state:
            raise ill_formed(f"{purpose} needs a bundle in the {state} state, not the {self._state} state")

    def _constants_read(self) -> set[str]:
        from syclref.api.specialization import constants_read

        found = set[str]()
        for function in filter(signatures.form_of, (each._function for each in self.get_kernel_ids())):
            program = compiled(function, self._context._device, self._constants).program
            if program not in _read_by:
                _read_by[program] = constants_read(function, self._constants)
            found |= _read_by[program]
        return found

    def _constants_for(self, user: context) -> dict[Any, Any]:
        self._require_state(bundle_state.executable, "a command group")
        if user is not self._context:
            raise exception(errc.invalid, "the kernel bundle belongs to another context than this queue's")
        return self._constants

    def _check_contains(self, function: Any) -> None:
        if not self._holds(signatures.function_of(function)[0].__code__):
            raise exception(errc.kernel_not_supported, f"the bundle does not contain {get_kernel_id(function)!r}")


def new_bundle(
    state: bundle_state, owner: context, ids: list[kernel_id] | None, constants: dict[Any, Any]
) -> kernel_bundle:
    made = object.__new__(kernel_bundle)
    made._state, made._context, made._ids, made._constants = state, owner, ids, constants
    return made


@public
class kernel(HostObject):
    _bundle: kernel_bundle
    _function: Callable[..., Any]

    def __init__(self) -> None:
        raise ill_formed("kernel_bundle.get_kernel makes a kernel")

    def get_backend(self) -> str:
        return self._bundle.get_backend()

    def get_context(self) -> context:
        return self._bundle._context

    def get_kernel_bundle(self) -> kernel_bundle:
        return self._bundle

    def get_info(self, descriptor: Descriptor, target: device | None = None) -> Any:
        """`info.kernel` descriptors take no device, and `info.kernel_device_specific` ones take one."""
        if target is None:
            if getattr(descriptor, "subject", None) == "kernel_device_specific":
                raise ill_formed(f"{descriptor!r} is asked about a device: give one")
            return ask(descriptor, "kernel", self)
        if not isinstance(target, device):
            raise ill_formed(f"expected a device, not {type(target).__name__}")
        self._bundle._context._require(target)
        if reason := obstacle(get_kernel_id(self._function), target, self._bundle._constants):
            raise exception(errc.invalid, reason)
        return ask(descriptor, "kernel_device_specific", self, target)

    def _compiled(self, target: device) -> Compiled:
        return compiled(self._function, target, self._bundle._constants)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, kernel) and self._function is other._function and self._bundle == other._bundle

    def __hash__(self) -> int:
        return hash((id(self._function), self._bundle))
