"""The rows of one repeat of an evaluation. Every method is given the same."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.data.preparation.encoding import encoded_features
from rbmcore.data.readers.options import TEST_SHARE
from rbmcore.data.scaling import fit_scaling, scale_rows
from rbmcore.training.settings import Settings
from rbmcore.training.split import deal


def pooled_labels(data: Dataset) -> Labels:
    return np.concatenate([data.y_train, data.y_test])


def held_out_share(data: Dataset) -> float:
    return min(data.preprocessing.get("split", {}).get("test_share", TEST_SHARE), 0.9)


def comes_with_test_rows(data: Dataset) -> bool:
    """Whether its user or its publisher chose the test rows, which may differ from the rest on purpose.

    If not, they are a random draw of ours, and any other draw is as good.
    """
    if data.is_own:
        return "split" not in data.preprocessing
    return data.name not in CATALOGUE or CATALOGUE[data.name].source is not None


def dealt(
    data: Dataset, seed: int, labels: int = 0, n_train: int = 0, same_test: bool = False
) -> tuple[Labels, Labels, Labels]:
    """Numbers among the pooled rows: those that keep their label, those that lose it, and the test rows.

    The test rows are the dataset's own with `same_test`, and otherwise follow from the seed alone.
    A larger budget of `labels` holds every smaller one.
    """
    dealing, y = Settings(validation=0, seed=seed, n_labelled=labels, n_train=n_train), pooled_labels(data)
    if same_test:
        return *deal(data.y_train, dealing)[:2], np.arange(len(data.y_train), len(y))
    return deal(y, dealing.changed({"validation": held_out_share(data)}), groups=data.groups)


def fitted_scaling(data: Dataset) -> str | None:
    """The kind of the dataset's scaling, if its training rows decided it."""
    scaling = data.preprocessing.get("scaling") or data.published_scaling or {}
    fitted = ("standard", "global", "range", "minmax") if data.is_own else ("standard", "global")
    return scaling["kind"] if scaling.get("kind") in fitted else None


def _refitted(data: Dataset, x_train: Rows, kind: str) -> dict[str, Any]:
    """Scalings are affine, so one that is fitted on scaled rows undoes the earlier one."""
    scaling = fit_scaling(x_train, kind)
    if kind == "standard" and data.preprocessing.get("categories"):  # as when the file was read
        is_hot = [is_hot for _, is_hot in encoded_features(data.preprocessing)]
        scaling["scale"] = np.where(is_hot, 1.0, scaling["scale"])
    return {"scaling": scaling}


def repeat_data(
    data: Dataset, seed: int, labels: int = 0, n_train: int = 0, same_test: bool = False
) -> Dataset:
    """One split as a dataset. It does not hold the hidden labels, and is scaled without its test rows."""
    shown, hidden, test = dealt(data, seed, labels, n_train, same_test)
    x, y = np.concatenate([data.x_train, data.x_test]), pooled_labels(data)
    spare = x[:0] if data.x_unlabelled is None else data.x_unlabelled
    if kind := fitted_scaling(data):
        scaling = _refitted(data, x[np.union1d(shown, hidden)], kind)
        x, spare = scale_rows(x, scaling), scale_rows(spare, scaling)
    unlabelled = np.concatenate([x[hidden], spare])
    return replace(
        data,
        x_train=x[shown],
        y_train=y[shown],
        x_test=x[test],
        y_test=y[test],
        x_unlabelled=unlabelled if len(unlabelled) else None,
        groups=None if data.groups is None else data.groups[np.concatenate([shown, test])],
        x_raw=None,
    )
