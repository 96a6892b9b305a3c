"""Upgrades the preprocessing records of earlier releases. `tests/released` has files that they wrote."""

import re
from typing import Any

import numpy as np

from rbmcore.data.preprocessing import Preprocessing


def dataset_from_formats_1_and_2(record: dict[str, Any]) -> dict[str, Any]:
    """Move a catalogue dataset's `published_scaling` into its `preprocessing`."""
    scaling = record.get("published_scaling")
    return record | {"preprocessing": {"scaling": scaling}} if scaling else record


def preprocessor_from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Merge the four parts in which format 1 kept the preprocessing."""
    parts = {name: record[name] for name in ("scaling", "transpose")} | record["table"] | record["images"]
    fitted = with_what_0_1_implied(Preprocessing.model_validate(parts))
    if record["visible"] == "bernoulli" and not fitted.image_files:  # the rows spanned 0..1 once scaled
        black, white = fitted.scaling.undo(np.array([[0], [1]]))
        fitted = fitted.updated(pixel_range=[float(black.min()), float(white.max())])
    return record | {"preprocessing": fitted}


def with_what_0_1_implied(fitted: Preprocessing) -> Preprocessing:
    """Fill in the fields that version 0.1 did not record, where its other fields imply them."""
    if not fitted.decimal and (mark := fitted.options.get("decimal")):
        fitted = fitted.updated(decimal=mark)
    if not fitted.decimal and "Numbers were read with decimal commas." in fitted.notes:
        fitted = fitted.updated(decimal="comma")
    if fitted.image_files and not fitted.decoded_shape:  # 0.1 assumed that deep images span 16 bits
        fitted = fitted.updated(levels=[0, 65535])
    if not fitted.columns and (found := re.fullmatch(r"column (\d{1,4})", fitted.label or "")):
        last = max([int(found[1]), *(int(name[7:]) for name in fitted.features[-1:] if name[7:].isdecimal())])
        fitted = fitted.updated(columns=[f"column {number}" for number in range(1, last + 1)])
    return fitted
