"""From parsed files to a Dataset: the classes, the split, and a scaling fitted on the training rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Labels
from rbmcore.data.readers import limits
from rbmcore.data.readers.classes import codes, find_classes
from rbmcore.data.readers.detection import choose_scaling, choose_shape
from rbmcore.data.readers.formats import Parsed
from rbmcore.data.readers.options import TEST_SHARE, TEXT_OPTIONS, ReadOptions, flag
from rbmcore.data.readers.samples import Contents, listed, tidy
from rbmcore.data.readers.table import Table
from rbmcore.data.readers.table_samples import table_contents
from rbmcore.data.scaling import BOUNDED, fit_scaling, scale_rows
from rbmcore.data.splits import split_by_class
from rbmcore.errors import InputError

_TABLE_OPTIONS = ("ignore", "include", *TEXT_OPTIONS)


def assemble(parsed: Parsed, test: Parsed | None, options: ReadOptions) -> Dataset:
    contents = _contents(parsed, test, options)
    train, details = contents.train, dict(contents.details)
    limits.check_size(
        contents.name, len(train.x) + len(contents.test.x if contents.test else ()), train.x.shape[1]
    )
    classes, notes = find_classes(contents)
    x, y = train.x, codes(train, classes)
    if contents.test:
        x_test, y_test = contents.test.x, codes(contents.test, classes)
        if options.test_share or options.split_seed:
            notes.append("The test rows were given, so the test share and the split's seed are not used.")
    else:
        kept, held = _split(y, options)
        x, y, x_test, y_test = x[kept], y[kept], x[held], y[held]
        details["split"] = {"test_share": options.test_share or TEST_SHARE, "seed": options.split_seed or 0}
    if (x.min(axis=0) == x.max(axis=0)).all():
        raise InputError(f"All training rows of {contents.name!r} are the same. Check its feature columns.")
    classes = tuple(details.pop("class_names", classes))
    if untested := [classes[at] for at in np.setdiff1d(y, y_test)]:
        notes.append(f"Classes with no test rows: {listed(untested)}.")

    shape = choose_shape(x, train.image_shape, train.feature_names, options)
    kind, visible = choose_scaling(x, bool(shape), "image_files" in details, train.feature_names, options)
    preprocessing = details | {"n_features": x.shape[1], "scaling": fit_scaling(x, kind)}
    notes += _scaling_notes(x, x_test, preprocessing["scaling"])
    names = None if shape else train.feature_names or tuple(details.get("features", ())) or None
    if options.transpose:
        if not shape:
            raise InputError("Only images can be transposed. Set the image shape (--image-shape).")
        preprocessing["transpose"] = list(shape)
        shape = (*shape[:-2], shape[-1], shape[-2])
    preprocessing |= {"source": contents.name, "options": options.given(), "notes": contents.notes + notes}
    with np.errstate(over="ignore"):
        x, x_test = scale_rows(x, preprocessing), scale_rows(x_test, preprocessing)
    if not np.isfinite(x_test).all():
        raise InputError("A test value is too far from the training values to scale. Look for outliers.")
    return Dataset(tidy(contents.name), x, y, x_test, y_test, classes, shape, visible, names, preprocessing)


def _contents(parsed: Parsed, test: Parsed | None, options: ReadOptions) -> Contents:
    if isinstance(parsed, Table):
        if isinstance(test, Contents):
            raise _other_format(parsed, test)
        return table_contents(parsed, test, options)
    for name in options.given():
        if name in _TABLE_OPTIONS or (name == "label" and "label" not in parsed.details):
            raise InputError(f"{flag(name)} is for tables, and {parsed.name!r} is not one. Leave it out.")
    if test is None:
        return parsed
    if isinstance(test, Table):
        raise _other_format(parsed, test)
    if test.train.x.shape[1] != parsed.train.x.shape[1]:
        raise InputError(
            f"The test file {test.name!r} has {test.train.x.shape[1]:,} features, but {parsed.name!r} has "
            f"{parsed.train.x.shape[1]:,}. Save both alike."
        )
    notes = parsed.notes + [f"Test file: {note}" for note in test.notes if note not in parsed.notes]
    if parsed.test:
        notes.append(f"The test rows inside {parsed.name!r} were left out in favour of {test.name!r}.")
    return replace(parsed, test=test.train, notes=notes)


def _other_format(parsed: Parsed, test: Parsed) -> InputError:
    return InputError(f"Only one of {parsed.name!r} and {test.name!r} is a table. Save both in one format.")


def _split(y: Labels, options: ReadOptions) -> tuple[Labels, Labels]:
    share = max(options.test_share or TEST_SHARE, 1 / len(y))
    return split_by_class(y, share, options.split_seed or 0)


def _scaling_notes(x: NDArray[Any], x_test: NDArray[Any], scaling: dict[str, Any]) -> list[str]:
    if scaling["kind"] == "none" and max(-float(x.min()), float(x.max())) > 10:
        return ["The values are large and unscaled, so training may diverge. Standard scaling is safer."]
    if scaling["kind"] not in BOUNDED:
        return []
    unclipped = scale_rows(x_test, {"scaling": scaling | {"kind": "none"}})
    beyond = int(np.count_nonzero((unclipped < 0) | (unclipped > 1)))
    return [f"{beyond:,} test values beyond the training range were clipped to 0..1."] * bool(beyond)
