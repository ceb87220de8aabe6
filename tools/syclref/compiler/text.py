"""Strings with run-time numbers in them, for print, assert and the messages of checks."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import Formatter
from types import FunctionType

from syclref.compiler.attributes import get_attribute, method_of
from syclref.compiler.captures import MISSING
from syclref.compiler.constants import call_on_host
from syclref.compiler.context import Context
from syclref.compiler.values import Instance, MemoryChoice, Scalar, Symbolic, Text, Value, describe
from syclref.sites import is_own_file


def literal_text(words: str) -> Text:
    return Text(words.replace("{", "{{").replace("}", "}}"))


def joined(parts: Iterable[Text], separator: str = "") -> Text:
    parts = list(parts)
    template = literal_text(separator).template.join(part.template for part in parts)
    return Text(template, tuple(op for part in parts for op in part.numbers))


def as_value(text: Text) -> Value:
    return text if text.numbers else text.template.format()


def text_of(ctx: Context, value: Value, spec: str = "") -> Text:
    """`format(value, spec)`."""
    if type(value) is Text:
        if spec and value.template not in ("{!s}", "{!r}"):
            ctx.fail("a string with run-time numbers in it cannot be given a format")
        return Text(f"{value.template[:-1]}:{spec}}}", value.numbers) if spec else value
    if type(value) is Scalar:
        if spec:
            call_on_host(ctx, format, value.type.python_type(0), spec)  # for its errors
        return Text(f"{{:{spec}}}" if spec else "{!s}", (value.op,))
    if type(value) is MemoryChoice:
        return literal_text(" or ".join(memory.name for memory in value.memories))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return _with_fields(ctx, type(value).__name__, value, value._fields)
    if isinstance(value, tuple):
        items = joined((repr_of(ctx, item) for item in value), ", ")
        return Text(f"({items.template}{',' * (len(value) == 1)})", items.numbers)
    if spec and (convert := method_of(ctx, value, "__number__")) is not MISSING:
        return text_of(ctx, ctx.call(convert), spec)
    if type(value) is Instance:
        return _text_of_instance(ctx, value, "__str__", "__repr__")
    if isinstance(ctx.usable(value), Symbolic):
        ctx.fail(f"a kernel cannot turn this {describe(value)} into text")
    return literal_text(call_on_host(ctx, format, value, spec) if spec else str(value))


def repr_of(ctx: Context, value: Value) -> Text:
    if type(value) is Scalar and not value.type.weak:
        return Text("{!r}", (value.op,))
    if type(value) is Text:
        return Text(repr(value.template), value.numbers)
    if type(value) is Instance:
        return _text_of_instance(ctx, value, "__repr__")
    return text_of(ctx, value) if isinstance(value, (Symbolic, tuple)) else literal_text(repr(value))


def _text_of_instance(ctx: Context, instance: Instance, *methods: str) -> Text:
    for name in methods:
        method = method_of(ctx, instance, name)
        if method is not MISSING and _is_hand_written(method.function):
            return text_of(ctx, ctx.call(method))
    names = [field.name for field in dataclasses.fields(instance.cls) if field.repr]
    return _with_fields(ctx, instance.cls.__qualname__, instance, names)


def _with_fields(ctx: Context, title: str, value: Value, names: Iterable[str]) -> Text:
    fields = joined((joined([Text(f"{name}="), repr_of(ctx, get_attribute(ctx, value, name))]) for name in names), ", ")
    return Text(f"{title}({fields.template})", fields.numbers)


def _is_hand_written(function: FunctionType) -> bool:
    return is_own_file(function.__code__.co_filename) or not hasattr(function, "__wrapped__")


@lru_cache(maxsize=256)
def _pieces(template: str) -> list[tuple[str, str | None, str]]:
    return [(literal_text(words).template, field, spec or "") for words, field, spec, _ in Formatter().parse(template)]


def formatted(ctx: Context, template: str, values: Sequence[Value]) -> Text:
    """`template.format(*values)`."""
    result, following = Text(""), 0
    for words, field, spec in _pieces(template):
        result.template += words
        if field is not None:
            index = int(field) if field.isdigit() else following
            if (field and not field.isdigit()) or index >= len(values):
                ctx.fail(f"the message has a field {{{field}}} for which no value is given")
            part = text_of(ctx, values[index], spec)
            result.template += part.template
            result.numbers += part.numbers
            following += 1
    return result
