"""What a kernel's parameters say about how it is to be launched."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from syclref.api.annotations import annotation_of
from syclref.api.attributes import NONE, KernelAttributes, attributes_of
from syclref.api.tracebacks import ill_formed
from syclref.compiler.values import PLACEHOLDER
from syclref.ir.types import LaunchKind
from syclref.lang.items import item, nd_item
from syclref.lang.ranges import Dimensioned, id

__tracebackhide__ = True

_KINDS = {nd_item: LaunchKind.nd_range, item: LaunchKind.range, id: LaunchKind.range, int: LaunchKind.range}


class Form(NamedTuple):
    """A way to launch a kernel."""

    kind: LaunchKind
    dimensions: int
    reducers: tuple[Any, ...] = ()
    attributes: KernelAttributes = NONE


# By code; and by function, for a launch with attributes or reductions, which other closures need not share.
launched: WeakKeyDictionary[CodeType | FunctionType, Form] = WeakKeyDictionary()


def function_of(kernel: Any) -> tuple[FunctionType, int]:
    """The function behind a kernel, and how many of its leading parameters are already bound."""
    if type(kernel) is FunctionType:
        return kernel, 0
    if isinstance(kernel, partial):
        function, bound = function_of(kernel.func)
        return function, bound + len(kernel.args)
    inner = kernel.__func__ if isinstance(kernel, MethodType) else callable(kernel) and type(kernel).__call__
    if not isinstance(inner, FunctionType):
        raise ill_formed(f"a kernel is a function, or a dataclass instance with __call__, not {kernel!r}")
    return inner, 1


def free_parameters(kernel: Any) -> tuple[str, ...]:
    """The names of those that a launch must supply."""
    function, bound = function_of(kernel)
    code = function.__code__
    names = code.co_varnames[bound : code.co_argcount - len(function.__defaults__ or ())]
    if not isinstance(kernel, partial):
        return names
    filled = zip(code.co_varnames[bound - len(kernel.args) :], kernel.args, strict=False)
    gaps = [name for name, argument in filled if argument is PLACEHOLDER]
    return tuple(name for name in (*gaps, *names) if name not in kernel.keywords)


def arguments_for(kernel: Any, kind: LaunchKind, reducers: tuple[Any, ...], constants: Any) -> tuple[Any, ...]:
    """What the entry takes. A parameter that is left over after the item and the reducers is a kernel_handler."""
    if type(kernel) is FunctionType and kernel.__code__.co_argcount == 1 and kind is not LaunchKind.single_task:
        return kernel, *reducers
    spare = len(free_parameters(kernel)) - len(reducers) - (kind is not LaunchKind.single_task)
    if spare != 1:
        return kernel, *reducers
    from syclref.api.specialization import kernel_handler

    return kernel, *reducers, kernel_handler(constants or {})


def annotated_form(kernel: Any) -> Form | None:
    """Without a dimension count, as in `sycl.nd_item`, the form has 0."""
    parameters = free_parameters(kernel)
    annotation = annotation_of(function_of(kernel)[0], parameters[0]) if parameters else None
    if not parameters or getattr(annotation, "__name__", None) == "kernel_handler":
        return Form(LaunchKind.single_task, 1)
    template, dimensions = (annotation, 0)
    if isinstance(annotation, Dimensioned):
        template, dimensions = annotation.template, annotation.dimensions
    return Form(_KINDS[template], dimensions) if isinstance(template, type) and template in _KINDS else None


def form_of(kernel: Callable[..., Any]) -> Form | None:
    """As its annotation says, else as it was launched, else as its reqd_work_group_size implies."""
    attributes, function = attributes_of(kernel), function_of(kernel)[0]
    if (known := launched.get(function)) is not None:
        return known._replace(attributes=known.attributes | attributes)
    sizes, form = attributes.work_group_size, annotated_form(kernel)
    if form is None or not form.dimensions:
        form = launched.get(function.__code__) or form or (Form(LaunchKind.nd_range, len(sizes)) if sizes else None)
    if not form:
        return None
    return form._replace(dimensions=form.dimensions or len(sizes or (1,)), attributes=attributes)


def required_form(kernel: Callable[..., Any]) -> Form:
    if (form := form_of(kernel)) is None:
        raise ill_formed(
            f"kernel '{function_of(kernel)[0].__name__}' has not been launched, so annotate its first parameter, "
            "as in `it: sycl.nd_item[1]` or `i: sycl.item[2]`"
        )
    return form
