"""An upload on its way to being a dataset. It lives in memory, and nothing is saved until it is used."""

import csv
import io
import re
from dataclasses import dataclass, field, fields
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.data.preparation.assemble import assemble
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import File, in_memory
from rbmcore.data.readers.formats import read_table
from rbmcore.data.readers.options import TEXT_OPTIONS, ReadOptions, flag
from rbmcore.data.readers.table import RawTable
from rbmcore.errors import InputError

CONTROLS = {
    "label": "Label column",
    "ignore": "Columns left out",
    "include": "Columns left out",
    "categorical": "Columns of categories",
    "missing": "Missing values",
    "not_missing": "Names that are not missing",
    "group": "Rows that stay together",
    "test": "Test data",
    "unlabelled": "Unlabelled data",
    "empty_labels": "Rows with no label",
    "split_seed": "Seed of the split",
    "visible": "Visible units",
    "transpose": "Transpose the images",
    "decimal": "Decimal mark",
}
"""The page's names for the options, where they are not the options' own."""
_ARRAY_OPTIONS = {"label", "colour", "image_shape", "test_share", "split_seed"}
"""The options that change how arrays and images are parsed.

The split is among them because the training images decide the range of grey levels.
"""


def control(option: str) -> str:
    return CONTROLS.get(option, option.replace("_", " ").capitalize())


def on_page(message: str) -> str:
    """Reword a message for the page, naming its controls in place of the command line's flags."""
    flags = "|".join(flag(option.name) for option in fields(ReadOptions))

    def named(found: re.Match[str]) -> str:
        name = control((found[1] or found[2])[2:].replace("-", "_"))
        return f"(see “{name}”)" if found[1] else f"“{name}”"

    return re.sub(rf"\(({flags})(?: [^()]*)?\)|^({flags})(?= )", named, message)


@dataclass(frozen=True)
class Upload:
    """One file, or a folder's files, by their names."""

    contents: dict[str, bytes]

    @property
    def name(self) -> str:
        return next(iter(self.contents)).split("/")[0]

    def files(self) -> list[File]:
        limits.check_unpacked_size(self.name, sum(map(len, self.contents.values())))
        return [in_memory(name.removeprefix(f"{self.name}/"), data) for name, data in self.contents.items()]


@dataclass
class Draft:
    upload: Upload
    test: Upload | None = None
    unlabelled: Upload | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    """The options that the visitor has set. The others are detected."""
    parsed: RawTable | None = None
    """The parsed upload. Most options can change without parsing it again."""
    data: Dataset | None = None
    error: InputError | None = None
    key: str | None = None
    """The key under which `data` was kept."""

    @property
    def problem(self) -> str | None:
        return on_page(str(self.error)) if self.error else None

    @property
    def table(self) -> RawTable | None:
        """The upload, if it is a table of columns, and not arrays or images."""
        return self.parsed if self.parsed and self.parsed.labels is None else None

    @property
    def is_read(self) -> bool:
        return self.data is not None or self.problem is not None

    def choose(self, **changes: Any) -> None:
        """Set options. The value None returns an option to automatic detection."""
        if changes.keys() & set(TEXT_OPTIONS):
            self.parsed = None
            changes |= dict.fromkeys(("label", "ignore", "include", "categorical", "group"))
        elif self.table is None and changes.keys() & _ARRAY_OPTIONS:
            self.parsed = None
        self.chosen = {name: value for name, value in (self.chosen | changes).items() if value is not None}
        self.data = self.error = self.key = None

    def set_test(self, test: Upload | None) -> None:
        self.test, self.parsed = test, None
        self.choose(test_share=None, split_seed=None)

    def set_unlabelled(self, unlabelled: Upload | None) -> None:
        self.unlabelled = unlabelled
        self.choose()

    def read(self) -> None:
        """Build `data` from the upload, or else set `error`. The files are parsed again only if need be."""
        try:
            others = {"test": self.test, "unlabelled": self.unlabelled}
            options = ReadOptions.of(self.chosen | {key: each.name for key, each in others.items() if each})
            self.parsed = self.parsed or read_table(self.upload, options)
            self.data = assemble(self.parsed, options, self.test, self.unlabelled)
        except InputError as error:
            self.error = error.with_traceback(None)  # which would keep every row alive


def example() -> Upload:
    """scikit-learn's copy of the UCI wine data, as a CSV with an id and words for labels."""
    from sklearn.datasets import load_wine

    wine, text = load_wine(), io.StringIO()
    rows = [
        [at + 1, *x, f"cultivar {y + 1}"]
        for at, (x, y) in enumerate(zip(wine.data, wine.target, strict=True))
    ]
    csv.writer(text).writerows([["id", *wine.feature_names, "grape"], *rows])
    return Upload({"wine.csv": text.getvalue().encode()})
