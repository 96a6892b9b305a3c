"""The rows of one repeat of an evaluation. Every method is given the same."""

from dataclasses import replace

import numpy as np

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset, Labels
from rbmcore.data.preparation.encoding import refitted
from rbmcore.data.readers.options import TEST_SHARE
from rbmcore.training.settings import Settings
from rbmcore.training.split import deal


def pooled_labels(data: Dataset) -> Labels:
    return np.concatenate([data.y_train, data.y_test])


def held_out_share(data: Dataset) -> float:
    split = data.preprocessing.split
    return min(split.test_share if split else TEST_SHARE, 0.9)


def comes_with_test_rows(data: Dataset) -> bool:
    """Whether its user or its publisher chose the test rows, which may differ from the rest on purpose.

    If not, they are a random draw of ours, and any other draw is as good.
    """
    if data.is_own:
        return data.preprocessing.split is None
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


def repeat_data(
    data: Dataset, seed: int, labels: int = 0, n_train: int = 0, same_test: bool = False
) -> Dataset:
    """One split as a dataset. It lacks the hidden labels, and its test rows take no part in any fit."""
    shown, hidden, test = dealt(data, seed, labels, n_train, same_test)
    data = refitted(data, np.union1d(shown, hidden))
    x, y = np.concatenate([data.x_train, data.x_test]), pooled_labels(data)
    spare = x[:0] if data.x_unlabelled is None else data.x_unlabelled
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
