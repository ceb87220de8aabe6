"""The forked process in which Python cases run. It runs pytest's own protocol, and sends the reports to its parent."""

from __future__ import annotations

import faulthandler
import gc
import os
import signal
import sys
import warnings
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from types import ModuleType
from typing import IO, Any

import pytest

# Makes the worker write down where it is, and end, even from inside native code.
STOP = signal.SIGUSR2


@dataclass(slots=True)
class Answer:
    """All that came of one case."""

    reports: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[tuple[str, str, int]] = field(default_factory=list)
    poisoned: bool = False


def serve(session: pytest.Session, connection: Connection, last_words: IO[str]) -> None:
    """Answer each pair of indices, of an item and of the one after it, until the pipe closes."""
    from syclref import harness

    os.setsid()
    gc.freeze()
    faulthandler.enable(last_words)
    signal.signal(STOP, signal.SIG_DFL)
    faulthandler.register(STOP, last_words, chain=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.breakpointhook = _refuse_breakpoint
    _mute_reporters(session.config)
    relay, worker = _Relay(session.config), os.getpid()
    session.config.pluginmanager.register(relay)
    try:
        for index, following in iter(connection.recv, None):
            relay.answer = Answer()
            nextitem = None if following is None else session.items[following]
            session.config.hook.pytest_runtest_protocol(item=session.items[index], nextitem=nextitem)
            if os.getpid() != worker:
                break  # The case forked, and this is its copy.
            sys.stdout.flush()
            sys.stderr.flush()
            relay.answer.poisoned = harness.poisoned()
            connection.send(relay.answer)
    except (pytest.exit.Exception, KeyboardInterrupt) as error:
        print(f"{error!r}", file=last_words, flush=True)
        sys.exit(1)


def _refuse_breakpoint(*_: object, **__: object) -> None:
    __tracebackhide__ = True
    pytest.fail("breakpoint() needs the terminal: run with --pdb")


class _Relay:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.answer = Answer()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.answer.reports.append(self._config.hook.pytest_report_to_serializable(config=self._config, report=report))

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        text = f"{warning_message.category.__name__}: {warning_message.message}"
        self.answer.warnings.append((text, warning_message.filename, warning_message.lineno))


class _Muted:
    """Stands in for a plugin that others look up by name, and has none of its hooks."""

    def __init__(self, plugin: object) -> None:
        self._plugin = plugin

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plugin, name)


def _mute_reporters(config: pytest.Config) -> None:
    """The terminal, JUnit XML, xdist's channel and the results all belong to the parent."""
    for hook in config.hook.pytest_runtest_logreport.get_hookimpls():
        if hook.plugin_name != "logging-plugin" and not isinstance(hook.plugin, ModuleType):
            config.pluginmanager.unregister(hook.plugin)
            config.pluginmanager.register(_Muted(hook.plugin), hook.plugin_name)
