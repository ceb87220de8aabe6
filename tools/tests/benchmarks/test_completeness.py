"""The benchmarks leave out no command and no public host call, and what they time works. Nothing here is timed."""

import ast
import inspect
from contextlib import suppress
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest
import syclref as sycl
from syclref import harness
from syclspec import cli
from syclspec.layout import public_modules

# Only kernels and the runtime itself call these, or they only ever raise.
NOT_FOR_THE_HOST = {
    "reducer",
    "kernel_handler",
    "flattened",
    "locate",
    "get_on_host",
    "set_on_host",
    "create_sub_devices",
}
NOT_CONSTRUCTED = {"handler", "kernel", "kernel_bundle", "kernel_id", "usm_array", "aspect", "property", "usm"}


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    with harness.session("reference"):
        yield import_module


def is_ours(function):
    return inspect.isfunction(function) and function.__module__.startswith(("syclref.api", "syclref.lang.arrays"))


def public_host_calls():
    for name in set(dir(sycl)) - NOT_FOR_THE_HOST:
        if is_ours(found := getattr(sycl, name)):
            yield name, found
        elif isinstance(found, type) and found.__module__.startswith("syclref.api") and not issubclass(found, Enum):
            if name not in NOT_CONSTRUCTED:
                yield name, found
            for member in set(dir(found)) - NOT_FOR_THE_HOST:
                # What extensions have added by now is theirs, and no part of the core.
                if not member.startswith(("_", "ext_", "khr_")) and is_ours(method := getattr(found, member)):
                    yield f"{name}.{member}", method


def callees(statement, names):
    for node in ast.walk(ast.parse(statement)):
        if isinstance(node, ast.Call) and not ast.unparse(node.func).endswith(").wait"):
            with suppress(NameError):  # A loop's variable.
                callee = eval(ast.unparse(node.func), names | {"h": sycl.handler})
                yield getattr(callee, "__func__", callee)


def test_each_public_host_call_is_timed(load):
    table = load("host_calls")
    names, calls = table.objects("reference", table.SMALL), [call for each in table.CALLS.values() for call in each]
    for call in calls:
        exec(f"{call.ours}\n{call.numpy}", dict(names))
    timed = {callee for call in (*calls, *table.ON_DPCTL) for callee in callees(call.ours, names)}
    public = dict(public_host_calls())
    assert {"queue.submit", "free", "accessor.size"} <= public.keys()
    assert sorted(name for name, function in public.items() if function not in timed) == []


def test_each_command_is_timed(load):
    scale = load("scale")
    timed = {step.split()[0].rstrip(",") for step in (*scale.STEPS.values(), *scale.SERVING)}
    assert timed == set(public_modules(cli.__file__))


def test_each_family_of_the_kernel_library_runs(load):
    library = load("kernel_library")
    for family in library.FAMILIES:
        library.launcher(sycl.queue(), family, library.SMALL)()
