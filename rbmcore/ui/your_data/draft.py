"""An upload on its way to being a dataset. It lives in memory, and nothing is saved until it is used."""

import csv
import io
from dataclasses import dataclass, field
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.data.readers import limits
from rbmcore.data.readers.assemble import assemble
from rbmcore.data.readers.files import File, in_memory
from rbmcore.data.readers.formats import Parsed, parse
from rbmcore.data.readers.options import TEXT_OPTIONS, ReadOptions
from rbmcore.data.readers.table import Table
from rbmcore.errors import InputError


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
    chosen: dict[str, Any] = field(default_factory=dict)
    """The options that the visitor has set. The others are detected."""
    parsed: tuple[Parsed, Parsed | None] | None = None
    data: Dataset | None = None
    problem: str | None = None

    @property
    def table(self) -> Table | None:
        return self.parsed[0] if self.parsed and isinstance(self.parsed[0], Table) else None

    @property
    def is_read(self) -> bool:
        return self.data is not None or self.problem is not None

    def choose(self, **changes: Any) -> None:
        """Set options, or with None leave them to detection again."""
        if changes.keys() & set(TEXT_OPTIONS):
            self.parsed = None
            changes |= {"label": None, "ignore": None, "include": None}
        elif self.table is None and changes.keys() & {"label", "colour", "image_shape"}:
            self.parsed = None
        self.chosen = {name: value for name, value in (self.chosen | changes).items() if value is not None}
        self.data = self.problem = None

    def set_test(self, test: Upload | None) -> None:
        self.test, self.parsed = test, None
        self.choose(test_share=None, split_seed=None)

    def read(self) -> None:
        """Give `data` or `problem`. The files are parsed again only if an option calls for it."""
        try:
            options = ReadOptions.of(self.chosen | {"test": self.test and self.test.name})
            if self.parsed is None:
                train = parse(self.upload.files(), self.upload.name, options)
                test = parse(self.test.files(), self.test.name, options, train) if self.test else None
                self.parsed = train, test
            self.data = assemble(*self.parsed, options)
        except InputError as error:
            self.problem = str(error)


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
