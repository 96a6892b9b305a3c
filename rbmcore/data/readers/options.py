"""The choices that a user may make about a file. Python, the command line and the app share this list."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from rbmcore.data.preprocessing import SCALINGS
from rbmcore.data.readers.numbers import MISSING
from rbmcore.errors import InputError

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
TEXT_OPTIONS = ("sheet", "header_row", "delimiter", "decimal", "encoding")
"""The options that decide what the columns of a table are."""
TEST_SHARE = 0.2
NOT_IMAGES = NO_GROUPS = "none"


def _option(about: str, kind: type = str, choices: tuple[str, ...] = (), default: Any = None) -> Any:
    return field(default=default, metadata={"help": about, "kind": kind, "choices": choices})


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An option that is None or empty is detected from the file."""

    label: str | None = _option(
        "The label column: a name, a number from 1, first or last; A..B if one-hot. Or an array's name."
    )
    ignore: tuple[str, ...] = _option("A column to leave out. Repeat it for several.", tuple, default=())
    include: tuple[str, ...] = _option("A column to use although it would be left out.", tuple, default=())
    image_shape: str | None = _option("HEIGHTxWIDTH, or none for a table. Image files are resized to it.")
    scaling: str | None = _option("How values are scaled, fitted on the training rows.", str, tuple(SCALINGS))
    visible: str | None = _option("The type of the visible units.", str, ("bernoulli", "gaussian"))
    test: str | None = _option("A separate test file or folder. Without one, the rows are split by class.")
    test_share: float | None = _option(f"The share of each class held out for testing ({TEST_SHARE}).", float)
    split_seed: int | None = _option("The seed of that split (0).", int)
    group: str | None = _option(
        "A column, such as a patient's id, whose rows stay on one side of every split. "
        "With none, ids and copies of rows are split like any rows."
    )
    colour: str | None = _option("Turn colour images grey, or keep three planes.", str, ("grey", "rgb"))
    transpose: bool = _option("Swap each image's rows and columns, as for MATLAB's.", bool, default=False)
    sheet: str | None = _option("The Excel sheet, by name or by number from 1.")
    header_row: int | None = _option("The row that holds the column names; 0 for none.", int)
    delimiter: str | None = _option("What separates the fields.", str, tuple(DELIMITERS))
    decimal: str | None = _option("The decimal mark.", str, ("point", "comma"))
    encoding: str | None = _option("The text encoding, such as utf-8 or cp1252.")
    missing: str | None = _option(
        "What becomes of rows with missing values. Filling uses the training median or commonest category.",
        str,
        ("refuse", "drop", "fill"),
    )
    categorical: tuple[str, ...] = _option(
        "A column to read as categories, exactly as they are written.", tuple, default=()
    )
    not_missing: tuple[str, ...] = _option(
        "A class or category, such as NA or -1, that does not mean missing.", tuple, default=()
    )

    unlabelled: str | None = _option("A file or folder of further training rows, which have no labels.")
    empty_labels: str | None = _option("What becomes of rows with no label.", str, ("refuse", "unlabelled"))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """Checked options, from keyword arguments, flags or widgets."""
        known = {each.name: each.metadata for each in fields(cls)}
        values = {}
        for name, value in given.items():
            if name not in known:
                raise InputError(f"There is no data option {name!r}. Choose from {', '.join(known)}.")
            if value is not None:
                values[name] = _converted(name, value, known[name]["kind"], known[name]["choices"])
        options = cls(**values)
        options._check()
        return options

    def given(self) -> dict[str, Any]:
        """The options that were set, JSON-ready."""
        changed = {each.name: v for each in fields(self) if (v := getattr(self, each.name)) != each.default}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in changed.items()}

    @property
    def allows_missing(self) -> bool:
        return self.missing in ("drop", "fill")

    def is_missing(self, name: str) -> bool:
        """Whether the name of a class or category stands for a missing value."""
        return not name or (name.lower() in MISSING and name not in self.not_missing)

    @property
    def shape(self) -> tuple[int, ...] | None:
        """`image_shape` as numbers, where it gives any."""
        if self.image_shape in (None, NOT_IMAGES):
            return None
        return tuple(map(int, str(self.image_shape).split("x")))

    def _check(self) -> None:
        if self.image_shape and not re.fullmatch(r"none|[1-9]\d{0,5}(x[1-9]\d{0,5}){1,2}", self.image_shape):
            raise InputError(f"{self.image_shape!r} is not an image shape. Write it like 28x28, or none.")
        if self.test_share is not None and not 0 < self.test_share < 1:
            raise InputError(f"The test share is {self.test_share}. Give a number between 0 and 1, like 0.2.")
        for name in ("split_seed", "header_row"):
            if (getattr(self, name) or 0) < 0:
                raise InputError(f"{flag(name)} is negative. Give a whole number from 0.")
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"{self.encoding!r} is not a text encoding. Try utf-8 or cp1252.") from None


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(options: Mapping[str, Any]) -> list[str]:
    """A dataset's `preprocessing.options` as command-line words, not yet quoted for a shell."""
    words = []
    for name, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            words += [flag(name)] if item is True else [flag(name), str(item)]
    return words


def _converted(name: str, value: Any, kind: type, choices: tuple[str, ...]) -> Any:
    """Convert an option's value to its type, accepting other common spellings."""
    if kind is tuple:
        return tuple(map(str, value if isinstance(value, list | tuple | set) else [value]))
    if name == "image_shape":
        text = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return re.sub(r"\s*[x×*,]\s*", "x", text.strip().lower()) or None
    if choices:
        spellings = {mark: word for word, mark in DELIMITERS.items()} | {".": "point", "gray": "grey"}
        value = spellings.get(str(value), str(value).lower())
        if value not in choices:
            raise InputError(f"{flag(name)} cannot be {value!r}. Choose from {', '.join(choices)}.")
    try:
        return kind(os.fspath(value) if isinstance(value, os.PathLike) else value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{flag(name)} cannot be {value!r}. Give a number.") from None
