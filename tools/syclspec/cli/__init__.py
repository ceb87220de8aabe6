"""The `syclspec` command. Each public module here is a subcommand: a function of the module's name.

A command imports what is heavy inside its function, and ends with `typer.Exit(1)` on findings or failures.
"""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from syclspec.errors import UsageError


def main() -> None:
    try:
        application(sys.argv[1] if len(sys.argv) > 1 else None)()
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def application(wanted: str | None = None) -> typer.Typer:
    """The application with every command, or with only the one that is wanted."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    for name in [wanted] if wanted in names else names:
        app.command(name)(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"syclspec {version('syclspec')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Build, lint and run SYCL extension specifications."""
