"""The typed record of everything that was learnt from a training file, and that new rows need again."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt

SCALINGS = {
    "pixels": "divide by 255",
    "range": "the range of all values to 0..1",
    "minmax": "each column to 0..1",
    "standard": "each column to mean 0, deviation 1",
    "global": "all values to mean 0, deviation 1",
    "none": "values as they are",
}
BOUNDED = ("pixels", "range", "minmax")
_BLOCK_VALUES = 1 << 20


def _rising(pair: list[float]) -> list[float]:
    if len(pair) != 2 or pair[0] >= pair[1]:
        raise ValueError("not a lower and a higher value")
    return pair


Divisor = Annotated[FiniteFloat, Field(gt=0)]
Shape = Annotated[list[PositiveInt], Field(min_length=2, max_length=3)]
Range = Annotated[list[int | FiniteFloat], AfterValidator(_rising)]
Tone = Literal["dark", "light"]


def row_blocks(x: NDArray[Any]) -> list[slice]:
    """Blocks of rows, so that arithmetic in float64 never needs a copy of all the data."""
    step = max(1, _BLOCK_VALUES // max(1, x.shape[1]))
    return [slice(start, start + step) for start in range(0, len(x), step)]


class Scaling(BaseModel, frozen=True):
    """(x - offset) / scale. Each of the two is one number, or a number for each column."""

    kind: str = Field(default="none", pattern=f"^({'|'.join(SCALINGS)})$")
    offset: FiniteFloat | list[FiniteFloat] = 0.0
    scale: Divisor | list[Divisor] = 1.0

    def apply(self, x: NDArray[Any], clip: bool = True) -> NDArray[np.float32]:
        """Scaled rows. A scaling to 0..1 clips what lies beyond the training range."""
        offset, scale, scaled = np.asarray(self.offset), np.asarray(self.scale), np.empty(x.shape, np.float32)
        for block in row_blocks(x):
            values = (x[block].astype(np.float64) - offset) / scale
            with np.errstate(over="ignore"):
                scaled[block] = values.clip(0, 1) if clip and self.kind in BOUNDED else values
        return scaled

    def undo(self, x: NDArray[Any]) -> NDArray[np.float64]:
        return x.astype(np.float64) * self.scale + self.offset


class HeldOut(BaseModel, frozen=True):
    """How the test rows were drawn from a file."""

    test_share: float
    seed: int


class Preprocessing(BaseModel, frozen=True):
    """How raw rows become a model's rows. Each step of reading a training file adds its own fields."""

    # How the text was written.
    encoding: str | None = None
    """The code page, where the file was not Unicode."""
    delimiter: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    aligned: bool = False
    """Whether consecutive tabs counted as one delimiter."""
    decimal: Literal["point", "comma"] | None = None
    """None if no number showed a decimal mark."""
    skipped_rows: list[str] = []
    """A digest of each title or row of units that was skipped, to skip it in new files too."""

    # How the images were decoded.
    image_files: bool = False
    decoded_shape: Shape | None = None
    """The shape of a raw image, before it is transposed."""
    pixel_range: Range = [0, 255]
    """The raw values of black and white, where the training images came in an array or a table."""
    levels: Range | None = None
    """The values that are black and white in images of more than 8 bits."""
    background: Literal[0, 255] | None = None
    """The grey level that replaced transparent areas."""
    paper: Tone | None = None
    """Whether the images' background is dark or light, if nearly all training images agree."""

    # The roles of the columns.
    columns: list[str] = []
    features: list[str] = []
    """The feature columns, before one-hot encoding. Empty where they have no names, as in an array."""
    label: str | None = None
    label_columns: list[str] = []
    """The columns of a one-hot label."""
    text_labels: bool = False
    """Whether the file declares its labels to be text, so that "1" is not the number 1."""
    id_column: str | None = None
    group_column: str | None = None

    # What was fitted on the training rows.
    fill: list[FiniteFloat | str] = []
    """What replaces a missing value in each feature column: its median, or its commonest category."""
    categories: dict[str, list[str]] = {}
    n_features: NonNegativeInt = 0
    """After one-hot encoding."""
    scaling: Scaling = Scaling()
    transpose: Shape | None = None
    """The shape of the raw images, where they are transposed."""

    # Where the rows came from. A model file holds none of these.
    source: str | None = None
    options: dict[str, Any] = {}
    split: HeldOut | None = None
    """None where the test rows were given."""
    notes: list[str] = []
    """What was left out, converted or guessed, a sentence each."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def updated(self, **changes: Any) -> Self:
        return self.model_validate({name: self[name] for name in self.model_fields_set} | changes)

    def record(self) -> dict[str, Any]:
        """The fields that were set, JSON-ready.

        Defaults are left out, so a new field changes no stored key.
        """
        return self.model_dump(exclude_unset=True)

    def without_origin(self) -> Self:
        origin = {"source", "options", "split", "notes"}
        return self.model_validate({name: self[name] for name in self.model_fields_set - origin})

    def encoded_features(self) -> list[tuple[str, bool]]:
        """Each feature's name, which is its column's or `column=value`, and whether it is one-hot."""
        return [
            (f"{column}={value}" if value else column, bool(value))
            for column in self.features
            for value in self.categories.get(column, [""])
        ]
