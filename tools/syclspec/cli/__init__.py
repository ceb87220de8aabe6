"""The `syclspec` command. Each public module here is a subcommand: a function of the module's name.

A command imports what is heavy inside its function, and ends with `SystemExit(1)` on findings or failures.
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module

from syclspec.cli._parameters import parse_arguments
from syclspec.errors import UsageError
from syclspec.layout import public_modules


def main() -> None:
    names = public_modules(__file__)
    if len(sys.argv) < 2 or sys.argv[1] not in names:
        _without_command(names)
        return
    command = _command(sys.argv[1])
    try:
        command(**parse_arguments(command, sys.argv[2:]))
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _command(name: str) -> Callable[..., None]:
    command: Callable[..., None] = getattr(import_module(f"{__name__}.{name}"), name)
    return command


def _without_command(names: list[str]) -> None:
    """Show the help or the version, or say that there is no such command."""
    from argparse import ArgumentParser

    parser = ArgumentParser("syclspec", description="Build, lint and run SYCL extension specifications.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in names:
        commands.add_parser(name, help=(_command(name).__doc__ or "").partition("\n")[0])
    if not parser.parse_args().version:
        parser.print_help()
        sys.exit(2)
    from importlib.metadata import version

    print(f"syclspec {version('syclspec')}")
