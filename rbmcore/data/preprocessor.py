"""How raw rows become a model's rows: fitted once on the training data, and saved with the model."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data import migrations
from rbmcore.data.dataset import Dataset, Rows
from rbmcore.data.preparation.detection import with_image_traits
from rbmcore.data.preparation.encoding import model_rows, typical_values
from rbmcore.data.preparation.matching import match_roles
from rbmcore.data.preparation.rows import checked, raw_rows
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.formats import read_table
from rbmcore.data.readers.options import TEXT_OPTIONS, ReadOptions, flag
from rbmcore.data.readers.polarity import inverted_note, match_paper
from rbmcore.data.scaling import scale_rows, unscale_rows
from rbmcore.errors import InputError
from rbmcore.records import FAULTS, check_format, unreadable, validated

FORMAT_VERSION = 2
_OPTIONS = (*TEXT_OPTIONS, "label", "ignore", "missing")
_SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class NewRows:
    """Every row of a source, in its order."""

    x: Rows
    """In the model's units."""
    ids: tuple[str, ...]
    """The id column's values, image files' names, a DataFrame's index, or else row numbers from 1."""
    id_name: str
    notes: tuple[str, ...]
    """What was ignored or converted, a sentence each."""
    filled: NDArray[np.bool_]
    """Whether each row had a missing value, which was filled."""
    far_out: NDArray[np.bool_]
    """Whether each row had a value that was clipped by more than the whole training range."""


@dataclass(frozen=True)
class Preprocessor:
    """The columns, scaling and class names of a model's training data, without any of its rows.

    >>> from rbmcore import load_dataset
    >>> Preprocessor.of(load_dataset("digits")).read([[16] * 64]).x.max().item()
    1.0
    """

    class_names: tuple[str, ...]
    """As the training file spells them. Empty for a model that was fitted without labels."""
    feature_names: tuple[str, ...] | None
    image_shape: tuple[int, ...] | None
    n_features: int
    visible: str = "bernoulli"
    preprocessing: Preprocessing = field(default=Preprocessing(), repr=False)

    def __post_init__(self) -> None:
        """Complete the record with the names and sizes, so that the readers need nothing else."""
        fitted = self.preprocessing
        whole = fitted.without_origin().updated(
            n_features=self.n_features,
            features=fitted.features or self.feature_names or [],
            decoded_shape=fitted.decoded_shape or fitted.transpose or self.image_shape,
        )
        if not fitted.fill and fitted.scaling.kind == "standard":  # whose offsets are the training means
            means = np.broadcast_to(fitted.scaling.offset, self.n_features)
            whole = whole.updated(fill=typical_values(means[None], whole))
        object.__setattr__(self, "preprocessing", whole)

    @classmethod
    def of(cls, data: Dataset) -> "Preprocessor":
        """The preprocessor that made a dataset's rows.

        Anything that the dataset did not record, such as fill values, is estimated from its training rows.
        """
        fitted = migrations.with_what_0_1_implied(data.preprocessing)
        raw = unscale_rows(data.x_train[:: math.ceil(len(data.x_train) / _SAMPLE_ROWS)], fitted)
        if not fitted.fill:
            fitted = fitted.updated(fill=typical_values(raw, fitted))
        shape = fitted.decoded_shape or fitted.transpose or data.image_shape
        if shape and "paper" not in fitted.model_fields_set:
            fitted = with_image_traits(fitted, raw.round(4), shape)
        sizes = data.feature_names, data.image_shape, data.n_features
        return cls(data.class_names, *sizes, data.visible, fitted)

    @property
    def classes(self) -> NDArray[Any]:
        """The labels in their own type: integers, floats, Booleans or text. A code such as 007 is text."""
        names, fitted = self.class_names, self.preprocessing
        whole = r"[-+]?(0|[1-9][0-9]{0,18})"
        kinds = {whole: int, whole + r"(\.[0-9]+)?": float, "(?i)true|false": lambda name: len(name) == 4}
        for pattern, convert in () if fitted.text_labels or fitted.image_files else kinds.items():
            if all(re.fullmatch(pattern, name) for name in names):
                values = list(map(convert, names))  # type: ignore[call-overload]
                if len(set(values)) == len(names):
                    return np.array(values)
        return np.array(names, dtype=object)

    def record(self) -> dict[str, Any]:
        """JSON-ready values, for `from_record`."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return values | {"format": FORMAT_VERSION, "preprocessing": self.preprocessing.record()}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Preprocessor":
        """The preprocessor whose `record()` this is. Anything else raises InputError."""
        subject = "The model's preprocessing"
        try:
            check_format(record["format"], FORMAT_VERSION, subject)
            if record["format"] == 1:
                record = migrations.preprocessor_from_format_1(dict(record))
            if not (found := validated(cls, record))._is_consistent():
                raise ValueError("its sizes disagree")
        except (InputError, *FAULTS) as error:
            raise unreadable(subject, error, "Export the model again.") from error
        return found

    def _is_consistent(self) -> bool:
        n, fitted = self.n_features, self.preprocessing
        shapes = filter(None, [self.image_shape, fitted.transpose, fitted.decoded_shape])
        is_category = [name in fitted.categories for name in fitted.features or [""] * len(fitted.fill)]
        distinct = [self.class_names, fitted.features, *fitted.categories.values()]
        return (
            n > 0
            and self.visible in ("bernoulli", "gaussian")
            and all(len(shape) in (2, 3) and min(shape) > 0 and math.prod(shape) == n for shape in shapes)
            and all(np.shape(each) in ((), (n,)) for each in (fitted.scaling.offset, fitted.scaling.scale))
            and all(len(set(names)) == len(names) for names in distinct)
            and len(self.feature_names or ()) in (0, n)
            and len(fitted.encoded_features() or fitted.fill) in (0, n)
            and all(values and name in fitted.features for name, values in fitted.categories.items())
            and [isinstance(value, str) for value in fitted.fill] in ([], is_category)
            and set(fitted.features) <= set(fitted.columns or fitted.features)
        )

    def read(self, source: Any, *, scaled: bool = False, **read_options: Any) -> NewRows:
        """New rows, raw and with or without labels, in the model's units. No row is dropped.

        `source` is a path, an upload, a DataFrame, a Series, a dict of columns, an array (dense or sparse),
        a nested list, or PIL images. `read_options` are those of `ReadOptions` that say how a file is laid
        out. With `scaled`, the rows are in the model's units already, as a dataset's `x_test` is.
        """
        options, fitted = ReadOptions.of(read_options), self.preprocessing
        if settled := [name for name in options.given() if name not in _OPTIONS]:
            raise InputError(f"{flag(settled[0])} was settled when the model was trained. Leave it out.")
        if options.missing == "drop":
            raise InputError("New rows are never dropped. Fill or refuse their missing values (--missing).")
        if scaled:
            shape = list(self.image_shape or ()) or None
            fitted = Preprocessing(n_features=self.n_features, decoded_shape=shape)
        options = replace(options, missing=(options.missing or "fill") if fitted.fill else "refuse")

        table = read_table(source, options, fitted, labelled=False)
        notes = list(table.notes)
        rows = raw_rows(table, match_roles(table, fitted, self.class_names, options, notes), fitted, notes)
        rows = checked(rows, options, fitted, is_training=False)
        x, far_out = model_rows(rows.x, fitted, "new", notes)
        if fitted.scaling.kind == "pixels" and not table.are_pixels and 0 < x.max() <= 1 / 254:
            notes.append("Raw pixels run to 255, but none is above 1. For scaled rows, pass scaled=True.")
        ids, filled = tuple(map(str, rows.ids)), rows.x.isna().any(axis=1).to_numpy()
        return NewRows(x, ids, str(rows.ids.name), tuple(dict.fromkeys(notes)), filled, far_out)

    def with_negatives_inverted(
        self, rows: NewRows, unfamiliar: Callable[[Rows], NDArray[np.bool_]]
    ) -> NewRows:
        """Give flat rows of pixels the training images' polarity, as `read` does for image files.

        A table can pass for images, so a row is inverted only if it is `unfamiliar`, and its negative is not.
        """
        fitted = self.preprocessing
        if not (fitted.paper and fitted.decoded_shape):
            return rows
        odd, (black, white) = np.flatnonzero(unfamiliar(rows.x)), fitted.pixel_range
        if not len(odd):
            return rows
        images = unscale_rows(rows.x[odd], fitted).reshape(-1, *fitted.decoded_shape)
        matched = scale_rows(match_paper(images, fitted.paper, black, white, []), fitted)
        if not (is_mended := ~unfamiliar(matched)).any():
            return rows
        x = rows.x.copy()
        x[odd[is_mended]] = matched[is_mended]
        return replace(rows, x=x, notes=(*rows.notes, inverted_note(is_mended.sum(), len(x), fitted.paper)))
