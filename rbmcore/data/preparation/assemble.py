"""Turns a user's file into a Dataset.

- `read_table` turns the bytes into a table.
- `choose_roles` finds the label, the features and the ids among its columns.
- `raw_rows` takes out those columns, and checks their cells.
- The test rows are held out.
- Filling, one-hot encoding and scaling are fitted on the training rows.

A test file and new rows take the same path, with `match_roles` in place of `choose_roles` and no fitting.
"""

import os
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset
from rbmcore.data.preparation import holding_out
from rbmcore.data.preparation.classes import check_test_classes, find_classes, usable
from rbmcore.data.preparation.detection import choose_scaling, choose_shape, with_image_traits
from rbmcore.data.preparation.encoding import as_numbers, encode, fit_encoding, model_rows, scaled
from rbmcore.data.preparation.matching import match_roles
from rbmcore.data.preparation.roles import choose_roles
from rbmcore.data.preparation.rows import RawRows, checked, raw_rows
from rbmcore.data.preparation.spelling import alike_notes
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.formats import read_table
from rbmcore.data.readers.names import listed, tidy
from rbmcore.data.readers.options import TEST_SHARE, ReadOptions
from rbmcore.data.readers.parts import held_out_part
from rbmcore.data.readers.table import RawTable
from rbmcore.data.scaling import fit_scaling
from rbmcore.errors import InputError


class _Fit(NamedTuple):
    fitted: Preprocessing
    x: NDArray[Any]
    """The training rows, encoded but not yet scaled."""
    image_shape: tuple[int, ...] | None
    visible: str
    notes: list[str]


def read_dataset(path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a table, an NPZ or MATLAB file, or a folder or zip. See `ReadOptions` for the options."""
    chosen = ReadOptions.of(options)
    data = assemble(read_table(path, chosen), chosen, chosen.test, chosen.unlabelled)
    return replace(data, preprocessing=data.preprocessing.updated(source=os.fspath(path)))


def assemble(table: RawTable, options: ReadOptions, test: Any = None, unlabelled: Any = None) -> Dataset:
    """Build a Dataset from a table. `test` and `unlabelled` are further files, as paths or uploads."""
    notes = list(table.notes)
    roles, chosen = choose_roles(table, options, notes)
    train, held = _stated_parts(table, raw_rows(table, roles, chosen, notes), bool(test), notes)
    train, spare = usable(train, options, chosen, notes)
    classes = find_classes(train, chosen, held is None and not test, notes)
    if held is None and not test:
        train, held, groups = holding_out.split(train, options, notes)
        split = {"test_share": options.test_share or TEST_SHARE, "seed": options.split_seed or 0}
        fit = _fit(train, chosen.updated(split=split), options)
    else:
        if options.test_share or options.split_seed:
            notes.append("The test rows were given, so the test share and the split's seed are not used.")
        fit = _fit(train, chosen, options)
        held = held or _further_rows(test, options, fit.fitted, classes, notes, labelled=True)
        held = usable(held, options, fit.fitted, notes, classes)[0]
        check_test_classes(held.labels, classes)
        if len((kept := holding_out.without_test_rows(train, held, options, notes)).x) < len(train.x):
            train, fit = kept, _fit(kept, chosen, options)
        groups = holding_out.given_groups(train, held, options, notes)
    limits.check_size(table.name, len(train.x) + len(held.x), train.x.shape[1])

    fitted, notes = fit.fitted, notes + fit.notes
    y, y_test = (pd.Index(classes).get_indexer(each.labels).astype(np.int64) for each in (train, held))
    more = [spare.x] if len(spare.x) else []
    if unlabelled:
        as_new = replace(options, label=None, ignore=(), missing="fill")
        rows = _further_rows(unlabelled, as_new, fitted, classes, notes, labelled=False)
        more.append(checked(rows, as_new, fitted).x)
    classes = table.class_names or classes
    if untested := [classes[at] for at in np.setdiff1d(y, y_test)]:
        notes.append(f"Classes with no test rows: {listed(untested)}.")
    x_test = model_rows(held.x, fitted, "test", notes)[0]
    x_unlabelled = model_rows(pd.concat(more), fitted, "unlabelled", notes)[0] if more else None
    if x_unlabelled is not None:
        notes.append(f"Unlabelled rows, which are never test rows: {len(x_unlabelled):,}.")

    raw = [train.x, held.x, *more]
    is_encoded = fitted.categories or any(each.isna().to_numpy().any() for each in raw)
    return Dataset(
        tidy(table.name),
        *(scaled(fit.x, fitted), y, x_test, y_test),
        classes,
        fit.image_shape,
        fit.visible,
        None if fit.image_shape else tuple(name for name, _ in fitted.encoded_features()) or None,
        fitted.updated(source=table.name, options=options.given(), notes=list(dict.fromkeys(notes))),
        x_unlabelled,
        groups,
        as_numbers(pd.concat(raw), fitted) if is_encoded else None,
    )


def _stated_parts(
    table: RawTable, rows: RawRows, has_test_file: bool, notes: list[str]
) -> tuple[RawRows, RawRows | None]:
    """The training rows, and the test rows that the file itself holds out, if any."""
    if table.parts is None or not (part := held_out_part(table.parts)):
        return rows, None
    if part == "val":
        notes.append("The validation rows serve as the test rows.")
    elif "val" in table.parts:
        notes.append("The validation rows joined the training rows: each run holds out its own.")
    if has_test_file:
        notes.append(f"The test rows inside {table.name!r} were left out in favour of the test file.")
    train = np.concatenate([np.flatnonzero(table.parts == each) for each in ("train", "val") if each != part])
    return rows.take(train), None if has_test_file else rows.take(table.parts == part)


def _further_rows(
    source: Any,
    options: ReadOptions,
    fitted: Preprocessing,
    classes: tuple[str, ...],
    notes: list[str],
    labelled: bool,
) -> RawRows:
    """The rows of a test file, or of a file of unlabelled rows."""
    table = read_table(source, options, fitted, labelled)
    own = list(table.notes)
    rows = raw_rows(table, match_roles(table, fitted, classes, options, own, labelled), fitted, own, classes)
    notes += [f"{'Test' if labelled else 'Unlabelled'} file: {note}" for note in own if note not in notes]
    return rows.take(table.parts == "test") if table.parts is not None and "test" in table.parts else rows


def _fit(train: RawRows, fitted: Preprocessing, options: ReadOptions) -> _Fit:
    """Fit everything that depends on the training rows' values: encoding, image shape and scaling."""
    fitted = fit_encoding(train.x, fitted)
    notes = _category_notes(fitted)
    x = encode(train.x, fitted, "training", notes)
    if (x.min(axis=0) == x.max(axis=0)).all():
        raise InputError(f"All training rows of {train.name!r} are the same. Check its feature columns.")
    features = fitted.encoded_features()
    names, is_one_hot = tuple(name for name, _ in features) or None, [is_hot for _, is_hot in features]
    stated = tuple(fitted.decoded_shape or ()) or None
    shape = None if fitted.categories and not options.shape else choose_shape(x, stated, names, options)
    kind, visible = choose_scaling(x, bool(shape), fitted.image_files, names, options)
    fitted = fitted.updated(n_features=x.shape[1], scaling=fit_scaling(x, kind, is_one_hot or False))
    if kind == "none" and max(-float(x.min()), float(x.max())) > 10:
        notes.append("The values are large and unscaled, so training may diverge. Standard scaling is safer.")
    if shape and not fitted.image_files:
        fitted = with_image_traits(fitted, x, shape)
    if options.transpose:
        if not shape:
            raise InputError("Only images can be transposed. Set the image shape (--image-shape).")
        fitted, shape = fitted.updated(transpose=shape), (*shape[:-2], shape[-1], shape[-2])
    elif shape and not stated and train.name.lower().endswith(".mat"):
        notes.append("MATLAB stores images by columns. If these lie on their side, turn them (--transpose).")
    return _Fit(fitted, x, shape, visible, notes)


def _category_notes(fitted: Preprocessing) -> list[str]:
    categories = fitted.categories
    count = sum(map(len, categories.values()))
    notes = [f"The categories of {listed(list(categories))} became {count:,} one-hot features."] * bool(count)
    if unknown := [name for name, values in categories.items() if "?" in values]:
        notes.append(
            f"In {listed(unknown)}, '?' is a category. It can be a missing value instead (--missing)."
        )
    return notes + [note for values in categories.values() for note in alike_notes(values, "categories")]
