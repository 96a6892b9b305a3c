"""Making a model fit to hand over: what it keeps of single training rows is replaced or left out."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from rbmcore import work
from rbmcore.data.splits import split_by_class
from rbmcore.errors import InputError
from rbmcore.models.familiarity import Familiarity
from rbmcore.models.small_classifier import SmallClassifier
from rbmcore.store.disclosure import rebuilt_rows
from rbmcore.store.model_file import Accuracies, ModelFile
from rbmcore.store.rare_categories import without_rare_categories
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.monitor import subsample
from rbmcore.training.scoring import agreement, in_blocks, nearest_rows, sample_size

HELD_OUT_SHARE = 0.2
"""Of the training rows, to score the two classifiers on when there are no validation rows."""

File = TypeVar("File", bound=ModelFile)


def training_rows(task: Task) -> Labelled:
    """Every row that was learnt from. One with no label has −1."""
    if task.unlabelled is None:
        return task.train
    x, y = task.train
    return Labelled(torch.cat([x, task.unlabelled]), torch.cat([y, y.new_full([len(task.unlabelled)], -1)]))


def familiarity_of(task: Task) -> Familiarity | None:
    validation = task.validation.x.numpy() if task.validation else None
    return Familiarity.fit(training_rows(task).x.numpy(), validation)


def without_training_rows(file: File, task: Task | None) -> File:
    """What a file holds by default. `task` has the rows that the model learnt from, if they are at hand."""
    if task:
        file, seen = without_rare_categories(file, task)
        if seen is not task:
            file, task = replace(file, familiarity=familiarity_of(seen)), seen
    if file.neighbours:
        with work.job("Fitting a small classifier"):
            file = _with_small_classifier(file, file.neighbours, task)
    with work.job("Checking for training rows"):
        count = rebuilt_rows(file, *training_rows(task)) if task else 0
    if count:
        raise InputError(
            f"{count:,} of the training rows can be rebuilt from this model, so its file was not made. That "
            "happens with few rows of many features, a class of one or two rows, or an extreme outlier. "
            "Train with more rows, or fewer units or components. If the rows may be shared, export it "
            "“With training rows” (--with-training-rows, or with_training_rows=True in Python)."
        )
    return file


def _with_small_classifier(file: File, neighbours: Labelled, task: Task | None) -> File:
    def features(rows: Labelled) -> Labelled:
        return Labelled(in_blocks(file.model.features, rows.x), rows.y)

    train = features(task.train) if task else neighbours
    classifier, accuracies = SmallClassifier.fit(*train), None
    if task and task.validation:
        accuracies = _accuracies(classifier, train, features(task.validation), on_validation=True)
    else:
        kept, held = (_take(train, part) for part in split_by_class(train.y.numpy(), HELD_OUT_SHARE, 0))
        if len(held.y):
            accuracies = _accuracies(SmallClassifier.fit(*kept), kept, held, on_validation=False)
    return replace(file, neighbours=None, classifier=classifier, accuracies=accuracies)


def _take(rows: Labelled, numbers: np.ndarray) -> Labelled:
    return Labelled(rows.x[np.sort(numbers)], rows.y[np.sort(numbers)])


def _accuracies(small: SmallClassifier, train: Labelled, held: Labelled, on_validation: bool) -> Accuracies:
    x, y = subsample(held, sample_size(len(train.y), len(held.y)))
    nearest: Tensor = train.y[nearest_rows(train.x, x)]
    return Accuracies(agreement(small.predict(x), y), agreement(nearest, y), len(y), on_validation)
