"""The flags that say how to read a user's own data, made from `ReadOptions` for every command that trains."""

import functools
import inspect
import json
from collections.abc import Callable
from dataclasses import Field, fields
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rbmcore.data.readers.options import ReadOptions, flag
from rbmcore.errors import InputError

if TYPE_CHECKING:
    from rbmcore.data.dataset import Dataset

_SHOWN_CLASSES = 12
_PANEL = "Your own data (docs/own-data.md)"


def _parameter(option: Field[Any]) -> inspect.Parameter:
    kind, choices = option.metadata["kind"], option.metadata["choices"]
    about = option.metadata["help"] + (f" One of {', '.join(choices)}." if choices else "")
    metavar = {"not_missing": "TEXT", "group": "COLUMN"}.get(
        option.name, {tuple: "COLUMN", bool: ""}.get(kind)
    )
    info = typer.Option(flag(option.name), help=about, metavar=metavar, rich_help_panel=_PANEL)
    annotation: Any = Annotated[(list[str] if kind is tuple else kind) | None, info]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer one flag an option, and pass those that were given as the command's `data_options`."""
    flags = [_parameter(option) for option in fields(ReadOptions)]
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "data_options"]

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        given = {parameter.name: arguments.pop(parameter.name) for parameter in flags}
        command(**arguments, data_options=ReadOptions.of(given).given())

    wrapped.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return wrapped


def preview(data: "Dataset", as_json: bool = False) -> str:
    """What was detected in a user's file, and what was left out."""
    from rbmcore.data.preparation.summary import class_counts, detected

    if not data.is_own:
        raise InputError(f"--preview is for your own files. `rbmcore data` describes {data.name}.")
    counts = class_counts(data)
    if as_json:
        return json.dumps(detected(data) | {"classes": counts, "notes": data.preprocessing.notes})
    classes = [f"{name} ({train} + {test})" for name, train, test in counts[:_SHOWN_CLASSES]]
    if len(counts) > _SHOWN_CLASSES:
        classes.append(f"and {len(counts) - _SHOWN_CLASSES} more")
    facts = detected(data) | {"classes": ", ".join(classes)}
    lines = [data.name, *(f"  {name + ':':15}{value}" for name, value in facts.items())]
    return "\n".join(lines + [f"  {'note:':15}{note}" for note in data.preprocessing.notes])
