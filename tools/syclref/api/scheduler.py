"""Hands each command to its device as soon as nothing holds it back, and waits for commands.

Only a host accessor can hold a command back, and with it those that follow. No thread runs in the background, so a
program does the same on every run.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from syclref.api import faults
from syclref.api.ordering import Command, Period
from syclref.api.tracebacks import hide_own_frames
from syclref.devices.base import Device
from syclref.errors import Fault, exception, failed_check
from syclref.sites import Site, calling_site

__tracebackhide__ = True

Action = Callable[[Command], None]

lock = threading.RLock()
_progress = threading.Condition(lock)


class Hold:
    """A host accessor's claim on its buffer."""

    def __init__(self, writes: bool) -> None:
        self.writes = writes
        self.site: Site = calling_site()
        self.thread = threading.current_thread()
        self.released = False

    def release(self) -> None:
        with lock:
            self.released = True
            _reconsider()


class _Deferred(NamedTuple):
    command: Command
    device: Device
    action: Action
    holds: Sequence[Hold]


class _Thread(threading.local):
    host_task: Command | None = None
    accessed: Sequence[object] = ()  # what its handler has


this_thread = _Thread()
_deferred: list[_Deferred] = []
_issuing = 0  # Above 0 inside a command, where a host task or a finaliser may call back.
_unsettled = False  # Something that happened inside a command may let deferred ones start.
_busy: Device | None = None  # One at a time, so that a command may follow another device's.


def can_start(command: Command, holds: Sequence[Hold]) -> bool:
    return not (_deferred or holds or _issuing) or (all(hold.released for hold in holds) and command.is_ready())


def defer(command: Command, device: Device, action: Action, holds: Sequence[Hold]) -> None:
    _deferred.append(_Deferred(command, device, action, holds))
    if _issuing:
        _reconsider()


def start(command: Command, device: Device, action: Action) -> None:
    """What SYCL specifies, such as a driver's refusal, is synchronous. A fault is kept for the next wait."""
    try:
        _issue(command, device, action)
    except exception:
        raise
    except Exception as error:
        faults.keep(error)
    finally:
        if _unsettled:
            _reconsider()


def _issue(command: Command, device: Device, action: Action) -> None:
    global _busy, _issuing
    _issuing += 1
    try:
        if _busy is not None and _busy is not device:
            finish_device()
        _busy = device
        action(command)
    finally:
        _busy = device
        _issuing -= 1
        command.chain.issued = command.index


def _reconsider() -> None:
    """Start the deferred commands that can. Their order of submission respects every dependency."""
    global _unsettled
    _unsettled = bool(_deferred)
    while _unsettled and not _issuing:
        _unsettled = False
        try:
            for command, device, action, holds in _deferred:
                if can_start(command, holds):
                    try:
                        _issue(command, device, action)
                    except Exception as error:
                        faults.keep(error)
        finally:
            _deferred[:] = [entry for entry in _deferred if not entry.command.is_issued()]
            _progress.notify_all()


def finish_device() -> None:
    global _busy
    if _busy is not None:
        device, _busy = _busy, None
        device.finish()


def holds_back(period: Period) -> bool:
    return bool(_deferred) and any(entry.command.chain.period is period for entry in _deferred)


def wait_until(issued: Callable[[], bool]) -> None:
    """Complete the commands in question. The caller has the lock."""
    if (_deferred or _issuing) and not issued():
        gc.collect()  # A host accessor that only garbage refers to is as good as destroyed.
        while not issued():
            holds = [hold for entry in _deferred for hold in entry.holds if not hold.released]
            mine = threading.current_thread()
            if _issuing or all(hold.thread is mine or not hold.thread.is_alive() for hold in holds):
                raise failed_check(Fault.precondition, _deadlock(holds), calling_site())
            _progress.wait(timeout=0.1)
    finish_device()


def _deadlock(holds: list[Hold]) -> str:
    if not holds:
        return "this would wait for ever: a host task waits for itself, or for a command that follows it"
    return (
        f"this would wait for ever: the host accessor made at {holds[0].site} blocks a command; "
        "end its life first, with a `with` block or `del`"
    )


def settle() -> None:
    """As at the end of a C++ program: accessors die, commands complete, and every error comes out."""
    with lock:
        for hold in [hold for entry in _deferred for hold in entry.holds]:
            hold.release()
        finish_device()
        try:
            for queue in list(faults.undelivered):
                faults.deliver(queue)
        finally:
            faults.raise_pending()


@atexit.register
def _settle_at_exit() -> None:
    try:
        settle()
    except Exception as error:
        hide_own_frames(error)
        error.add_note("Nothing waited for this command, so its error is reported at exit.")
        sys.excepthook(type(error), error, error.__traceback__)
        _exit_with_failure()


def _exit_with_failure() -> None:
    """An exit handler cannot set the status. Leave through C's handlers, once Python has flushed the user's files."""
    if os.name != "posix":
        os._exit(1)
    import ctypes

    libc = ctypes.CDLL(None)
    libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(1), None)
