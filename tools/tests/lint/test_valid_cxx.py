"""Lint takes valid C++ for valid, whatever its grammar makes of it, and still sees the faults around it."""

from pathlib import Path

import pytest
from syclspec.cxx.notation import translate
from syclspec.cxx.parsing import parse

VALID = Path(__file__).with_name("valid.cpp.txt").read_text().splitlines()[1:]


def synopsis(project, code):
    return project.cpp(f"namespace sycl::ext::acme {{\n{code}\n}}")


def test_valid_code_has_no_finding(adoc):
    adoc.spec(more="\n".join(synopsis(adoc, code) for code in VALID))
    assert adoc.lint() == []


def test_a_fault_after_it_is_found(adoc):
    adoc.spec(more="\n".join(synopsis(adoc, f"{code}\nvoid f(int a int b);") for code in VALID))
    assert [finding[:2] for finding in adoc.lint()] == [("void f(int a int b);", "cxx-syntax")] * len(VALID)


def test_every_character_keeps_its_place():
    assert [code for code in VALID if len(translate(code, thorough=True).code) != len(code)] == []


@pytest.mark.parametrize(
    "code",
    [
        "int f() { if consteval return 1; }",
        "int f() { if consteval { return 1 } }",
        "int f() static { }",
        "struct s { int operator[](int) static { return 1; } };",
        "void f(int a, this s& self);",
        "template <typename = enable_if_t<(N 4)>*> void f();",
        "s(int a int b) -> s<int>;",
        "struct s { using b::operator=\nvoid f(); };",
        "void f() { auto g = [](int a int b) static {}; }",
    ],
)
def test_a_near_miss_is_a_fault(code):
    assert parse(f"namespace a {{\n{code}\n}}\n", thorough=True).fault


def test_what_follows_is_declared(adoc):
    code = "template <typename T = const int*, typename... Ts> class lanes { void f(Ts*... all); };\nvoid group_flip();"
    adoc.spec(more=synopsis(adoc, code) + "\nSee `ext::acme::lanes::f` and `ext::acme::group_flip`.\n")
    assert adoc.lint() == []
