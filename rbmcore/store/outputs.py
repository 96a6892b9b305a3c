"""The one writer of exports. It never replaces data, saved work or a read-only file."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rbmcore.errors import InputError
from rbmcore.paths import home_dir
from rbmcore.store.files import write_whole

SAVED_WORK = ("runs", "sweeps", "evaluations", "uploads", "visitors")
"""The folders of the home that hold it."""


def source_files(preprocessing: Mapping[str, Any]) -> list[Path]:
    """The files or folders that a user's dataset was read from, as they were given."""
    options = preprocessing.get("options", {})
    given = (preprocessing.get("source"), options.get("test"), options.get("unlabelled"))
    return [Path(os.path.expanduser(each)) for each in given if isinstance(each, str)]  # noqa: PTH111


def _is_within(path: Path, source: Path) -> bool:
    places = [each for whole in (path.absolute(), path.resolve()) for each in (whole, *whole.parents)]
    if source.parent == Path() and any(place.name == source.name for place in places):
        return True
    return os.path.exists(source) and any(map(source.samefile, places))  # noqa: PTH110


def check_output(path: Path, sources: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or whose file must not be replaced.

    `sources` are the files and folders that the output is made from. A bare name, such as `mine.csv`, stands
    for every file or folder of that name, since a stored run does not know where its relative paths began.
    """
    try:
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
        if not path.exists():
            return
        if not path.is_file():
            reason = "what is not an ordinary file"
        elif any(_is_within(path, source) for source in sources):
            reason = "a file that it is made from, or one of the same name"
        elif any(_is_within(path, home_dir().absolute() / name) for name in SAVED_WORK):
            reason = "part of your saved work"
        elif not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            reason = "a read-only file"
        else:
            return
    except OSError as error:
        raise _not_written(path, error) from error
    raise InputError(f"Writing {path} would replace {reason}. Choose another name.")


def write_output(path: Path, content: bytes, sources: Iterable[Path] = ()) -> None:
    """Write all of `content` or nothing, unless `check_output` refuses. A link's target is written."""
    check_output(path, sources)
    try:
        write_whole(path.resolve(), content)
    except (OSError, ValueError, RuntimeError) as error:  # also a null in the name, or a circle of links
        raise _not_written(path, error) from error


def _not_written(path: Path, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{path} could not be written: {cause}. Check the folder and the disk.")
