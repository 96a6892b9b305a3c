"""The `rbmcore` command. Each subcommand is a module here, and imports torch only once it runs."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from rbmcore.errors import InputError

COMMANDS = [
    "app",
    "train",
    "predict",
    "transform",
    "likelihood",
    "runs",
    "sweep",
    "evaluate",
    "data",
    "lessons",
    "reproduce",
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rbmcore {version('rbmcore')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """RBM Lab: watch and steer supervised Restricted Boltzmann Machines."""


def _build() -> typer.Typer:
    root = typer.Typer(
        callback=_options,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in COMMANDS:
        module = import_module(f"rbmcore.cli.{name}")
        if isinstance(module.command, typer.Typer):
            root.add_typer(module.command, name=name)
        else:
            root.command(name, context_settings=getattr(module, "CONTEXT", None))(module.command)
    return root


def _report_system_error(error: OSError) -> None:
    """Say why printing failed, as on a full disk, or why a file did that no command explained."""
    with suppress(OSError):
        if not isinstance(error, BrokenPipeError):  # `| head` has all that it wants
            subject = f"{error.filename} could not be used" if error.filename else "The output is incomplete"
            print(f"rbmcore: {subject}: {error.strerror or error}. Check the disk.", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again as it exits, and complain


def main(arguments: Sequence[str] | None = None) -> None:
    """Bad input or a full disk ends in one line on standard error, and exit status 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects through a code page that has no λ
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        status = _build()(arguments, prog_name="rbmcore", standalone_mode=False)
        sys.stdout.flush()
    except (InputError, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        print(f"rbmcore: {' '.join(message.splitlines())}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        _report_system_error(error)
        sys.exit(2)
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    sys.exit(status if isinstance(status, int) else 0)
