"""Filling, one-hot encoding and scaling. All are fitted on the training rows, and applied to every row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.data.preprocessing import BOUNDED, Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.names import listed
from rbmcore.data.scaling import fit_scaling, scale_rows, transposed
from rbmcore.errors import InputError

_MEDIAN_VALUES = 2_000_000


def fit_encoding(x: pd.DataFrame, fitted: Preprocessing) -> Preprocessing:
    """Record each column's categories, and its fill value: the median, or the commonest category."""
    numbers, words = x.select_dtypes("number"), x.select_dtypes(exclude="number")
    if not numbers.isna().to_numpy().any():  # only new rows will be filled, so a sample will do
        numbers = numbers[:: 1 + numbers.size // _MEDIAN_VALUES]
    fill = numbers.astype(float).median().fillna(0).to_dict()
    fill |= {column: str(next(iter(cells.mode()), "?")) for column, cells in words.items()}
    categories = {column: sorted(cells.fillna(fill[column]).unique()) for column, cells in words.items()}
    return fitted.updated(fill=[fill[column] for column in x], categories=categories)


def typical_values(x: NDArray[Any], fitted: Preprocessing) -> list[float | str]:
    """Each column's fill value, estimated from the encoded rows `x` where no raw rows are kept."""
    medians, shares = np.median(x, axis=0).tolist(), x.mean(axis=0)
    if not fitted.categories:
        return medians
    values, at = [], 0
    for names in map(fitted.categories.get, fitted.features):
        values.append(names[shares[at : at + len(names)].argmax()] if names else medians[at])
        at += len(names or [None])
    return values


def encode(x: pd.DataFrame, fitted: Preprocessing, whose: str, notes: list[str]) -> NDArray[Any]:
    """Fill the missing values and one-hot encode the categories.

    `whose`, such as "test", is for the notes.
    """
    if (missing := x.isna().to_numpy()).any():
        x = x.astype(dict.fromkeys(x.select_dtypes("float32"), float))
        x = x.fillna(
            {c: value for c, value, any_ in zip(x, fitted.fill, missing.any(axis=0), strict=True) if any_}
        )
        notes.append(
            f"Missing values filled with the training median or commonest category: {missing.sum():,}, "
            f"in {missing.any(axis=1).sum():,} of the {len(x):,} {whose} rows."
        )
    if not fitted.categories:
        return np.ascontiguousarray(x)
    limits.check_size(f"the {whose} rows, with one-hot categories", len(x), len(fitted.encoded_features()))
    blocks, unseen = [], []
    for column, cells in x.items():
        if names := fitted.categories.get(column):
            codes = pd.Index(names, object).get_indexer(cells)
            unseen += [f"{column}={name}" for name in sorted(cells[codes < 0].unique())]
        blocks.append(codes[:, None] == np.arange(len(names)) if names else cells.to_numpy()[:, None])
    if unseen:
        notes.append(
            f"Unseen categories in the {whose} rows count as none of the known ones: {listed(unseen)}."
        )
    return np.hstack(blocks, dtype=float)


def scaled(x: NDArray[Any], fitted: Preprocessing) -> Rows:
    if not np.isfinite(rows := scale_rows(x, fitted)).all():
        raise InputError("A value is too far from the training values to scale. Look for outliers.")
    return rows


def model_rows(
    x: pd.DataFrame, fitted: Preprocessing, whose: str, notes: list[str]
) -> tuple[Rows, NDArray[np.bool_]]:
    """Encode and scale rows that took no part in the fit, with a note on any values far out of range.

    Also return a mask of the rows with a value that was clipped by more than the whole training range.
    """
    rows, far_out = scaled(encoded := encode(x, fitted, whose, notes), fitted), np.zeros(len(x), bool)
    if fitted.scaling.kind in BOUNDED:
        beyond = abs(fitted.scaling.apply(encoded, clip=False) - 0.5) - 0.5
        far_out[:] = (beyond > 1).any(axis=1)
        if count := np.count_nonzero(beyond > 0):
            notes.append(f"{count:,} {whose} values beyond the training range were clipped to 0..1.")
    elif whose == "new" and fitted.scaling.kind != "none" and (count := np.count_nonzero(abs(rows) > 10)):
        notes.append(f"Values over ten deviations from the training mean: {count:,}. Check their units.")
    return rows, far_out


def as_numbers(x: pd.DataFrame, fitted: Preprocessing) -> NDArray[np.float64]:
    """Convert raw rows for `Dataset.x_raw`. A category becomes its index among its column's sorted names."""
    names = {column: sorted(x[column].dropna().unique()) for column in fitted.categories}
    codes = {
        column: x[column].map({name: at for at, name in enumerate(each)}) for column, each in names.items()
    }
    return x.assign(**codes).to_numpy(float)


def refitted(data: Dataset, rows: Labels) -> Dataset:
    """A copy of the dataset with its filling, categories and scaling fitted again, on `rows` alone.

    `rows` index the training rows followed by the test rows. The number of features may change.
    """
    parts = [data.x_train, data.x_test] + ([] if data.x_unlabelled is None else [data.x_unlabelled])
    fitted, kind = data.preprocessing, data.preprocessing.scaling.kind
    if data.x_raw is not None:
        raw = pd.DataFrame(data.x_raw, columns=fitted.features or None)
        for column in fitted.categories:  # as text that sorts like the names did
            raw[column] = raw[column].map("{:07.0f}".format, na_action="ignore").astype(object)
        fitted = fit_encoding(raw.iloc[rows], fitted)
        x = encode(raw, fitted, "raw", [])
    elif kind in ("standard", "global") or (data.is_own and kind in ("range", "minmax")):
        x = np.concatenate(parts)  # scalings are affine, so a second one undoes the first
    else:
        return data
    is_one_hot = [is_hot for _, is_hot in fitted.encoded_features()] if fitted.categories else False
    x = fit_scaling(x[rows], kind, is_one_hot).apply(x)
    x = transposed(x, fitted.transpose) if fitted.transpose and data.x_raw is not None else x
    x_train, x_test, *more = np.split(x, np.cumsum([len(part) for part in parts])[:-1])
    names = data.feature_names if x.shape[1] == data.n_features else None
    return replace(
        data,
        x_train=x_train,
        x_test=x_test,
        x_unlabelled=next(iter(more), None),
        feature_names=names,
        x_raw=None,
    )
