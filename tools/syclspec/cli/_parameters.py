"""Reads a command line by the annotated parameters of the command's function."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    from argparse import ArgumentParser


class Option:
    """Annotates a parameter. `flags` default to the parameter's name, and `min` and `max` bound a whole number."""

    def __init__(
        self, *flags: str, help: str, metavar: str | None = None, min: float = -math.inf, max: float = math.inf
    ) -> None:
        self.flags, self._bounds = flags, (min, max)
        self.settings: dict[str, Any] = {"help": help} | ({"metavar": metavar.strip("[].")} if metavar else {})

    def whole_number(self, text: str) -> int:
        from argparse import ArgumentTypeError

        low, high = self._bounds
        if not text.removeprefix("-").isdecimal():
            raise ArgumentTypeError(f"`{text}` is not a whole number")
        if not low <= int(text) <= high:
            raise ArgumentTypeError(f"must be at least {low}" if int(text) < low else f"must be at most {high}")
        return int(text)


class Argument(Option):
    """Annotates a positional parameter."""


def parse_arguments(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any]:
    """Optional paths and nothing else need no parser, which would take a tenth of a short `lint` to load."""
    kinds = get_type_hints(command)
    name, kind = next(iter(kinds.items()))
    if kind == list[Path] | None and not any(word.startswith("-") for word in words):
        return {name: [*map(Path, words)]} if words else {}
    return vars(parser_for(command).parse_intermixed_args(words))


def parser_for(command: Callable[..., None]) -> ArgumentParser:
    import inspect
    from argparse import ArgumentParser

    parser = ArgumentParser(f"syclspec {command.__name__}", description=command.__doc__, allow_abbrev=False)
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        kind, option = get_args(parameter.annotation)
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        many, required = get_origin(kind) is list, parameter.default is parameter.empty
        settings = option.settings | _conversion(get_args(kind)[0] if many else kind, option)
        settings |= {} if required else {"default": parameter.default}
        if isinstance(option, Argument):
            parser.add_argument(
                name, nargs=("+" if required else "*") if many else None if required else "?", **settings
            )
        else:
            flags = option.flags or (f"--{name.replace('_', '-')}",)
            parser.add_argument(
                *flags, dest=name, required=required, **settings, **{"action": "append"} if many else {}
            )
    return parser


def _conversion(kind: Any, option: Option) -> dict[str, Any]:
    if kind is bool:
        return {"action": "store_true"}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    return {"type": option.whole_number if kind is int else kind}
