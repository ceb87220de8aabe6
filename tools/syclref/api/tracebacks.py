"""Keeps the runtime's frames out of the tracebacks that users see."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from types import FunctionType, TracebackType
from typing import Any

from syclref.errors import compile_error, exception, undefined_behavior
from syclref.sites import calling_site, is_own_file

__tracebackhide__ = True


_API_FOLDER = __file__.rpartition(os.sep)[0]
_PUBLIC_SPECIAL_METHODS = ("__init__", "__exit__")


def ill_formed(message: str) -> compile_error:
    """For host code that a C++ compiler would reject."""
    return compile_error(message, calling_site())


def hide_own_frames(error: BaseException) -> None:
    """A bare `raise` then adds no frame. An error that no user can have caused keeps its frames, for the bug report."""
    entries = []
    entry = error.__traceback__
    while entry is not None:
        entries.append((entry.tb_frame.f_code.co_filename, entry))
        entry = entry.tb_next
    reported = isinstance(error, (exception, compile_error, undefined_behavior, AssertionError)) and error.args
    origin = entries[-1][0]
    if reported or not is_own_file(origin) or origin.startswith(_API_FOLDER):
        kept = None
        for file, entry in reversed(entries):
            if not is_own_file(file):
                kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
        error.__traceback__ = kept


def public[Public: Callable[..., Any]](target: Public) -> Public:
    """Marks a function that users call on the host, or a class whose methods they do."""
    if isinstance(target, type):
        for name, member in list(vars(target).items()):
            if isinstance(member, FunctionType) and (name[0] != "_" or name in _PUBLIC_SPECIAL_METHODS):
                setattr(target, name, public(member))
        return target

    @wraps(target)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return target(*arguments, **keywords)
        except Exception as error:
            hide_own_frames(error)
            raise

    return call  # type: ignore[return-value]
