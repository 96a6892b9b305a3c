"""A dataset's rows dealt into training, validation and test for one run."""

import warnings
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import torch

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.data.splits import balanced_order, split_by_class
from rbmcore.errors import InputError
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.settings import Settings
from rbmcore.training.sparse_rows import SparseRows


class Split(NamedTuple):
    task: Task
    test: Labelled


def as_tensor(array: Any) -> Any:
    """A tensor that shares the array's memory or, for a sparse matrix, what passes for one."""
    if not isinstance(array, np.ndarray):
        return SparseRows(array)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of read-only arrays; we only read
        return torch.from_numpy(np.ascontiguousarray(array))


def labelled(x: Rows, y: Labels) -> Labelled:
    return Labelled(as_tensor(x), as_tensor(y))


def deal(
    y: Labels, settings: Settings, held: Labels | None = None, groups: Labels | None = None
) -> tuple[Labels, Labels, Labels]:
    """Row numbers: those that train with their label, those whose label is hidden, and those held out.

    The validation share goes first, unless `held` names other rows. `n_train` rows are drawn from the rest,
    and `n_labelled` of those keep their label. A group is held out whole, or not at all.
    """
    if held is None:
        kept, held = split_by_class(y, settings.validation, settings.seed, groups)
    else:
        order = balanced_order(y, settings.seed)
        kept = order[~np.isin(order, held)]
    if groups is not None:  # so that a prefix has every class, as it does without groups
        kept = kept[balanced_order(y[kept], settings.seed)]
    kept = kept[: settings.n_train or None]
    if settings.n_labelled:  # each class's first row, then each class's second, and so on
        by_class = np.argsort(y[kept], kind="stable")
        rank = np.arange(len(kept)) - np.searchsorted(y[kept][by_class], y[kept][by_class])
        kept = kept[by_class[np.argsort(rank, kind="stable")]]
    shown = settings.n_labelled or len(kept)
    return np.sort(kept[:shown]), np.sort(kept[shown:]), held


def make_task(
    x: Rows,
    y: Labels,
    n_classes: int,
    settings: Settings,
    unlabelled: Rows | None = None,
    held: Labels | None = None,
    groups: Labels | None = None,
) -> Task:
    """The rows as `deal` deals them. Those whose label is hidden join any that never had one."""
    for name in ("n_train", "n_labelled"):
        if 0 < (count := getattr(settings, name)) < n_classes:
            raise InputError(f"{name} is {count}, but each of the {n_classes} classes needs a row.")
    is_whole = not settings.validation and not any(
        0 < n < len(y) for n in (settings.n_train, settings.n_labelled)
    )
    if is_whole and held is None:
        return Task(labelled(x, y), n_classes, None, None if unlabelled is None else as_tensor(unlabelled))
    kept, hidden, held = deal(y, settings, held, groups)
    if len(hidden):
        unlabelled = x[hidden] if unlabelled is None else np.concatenate([x[hidden], unlabelled])
    validation = labelled(x[held], y[held]) if len(held) else None
    return Task(
        labelled(x[kept], y[kept]),
        n_classes,
        validation,
        None if unlabelled is None else as_tensor(unlabelled),
    )


def is_unit_range(x: Rows) -> bool:
    return bool(x.min() >= -1e-6 and x.max() <= 1 + 1e-6)


def check_range(x: Rows, settings: Settings) -> None:
    if settings.used().get("visible") == "bernoulli" and not is_unit_range(x):
        raise InputError(
            f"Bernoulli units need values from 0 to 1, but these run from {x.min():.4g} to {x.max():.4g}. "
            'Scale them to that range, or standardise them and use visible="gaussian".'
        )


_in_use: WeakValueDictionary[object, torch.Tensor] = WeakValueDictionary()


def split_dataset(data: Dataset, settings: Settings) -> Split:
    """Runs that are dealt the same rows, as a class's are, share one copy of them."""
    check_range(data.x_train, settings)
    train, _, validation, unlabelled = make_task(
        data.x_train, data.y_train, data.n_classes, settings, data.x_unlabelled, groups=data.train_groups
    )

    def shared(part: str, x: torch.Tensor) -> torch.Tensor:
        dealing = settings.validation, settings.n_train, settings.n_labelled, settings.seed
        return _in_use.setdefault((data.fingerprint, dealing, part), x)

    task = Task(
        train._replace(x=shared("train", train.x)),
        data.n_classes,
        validation and validation._replace(x=shared("held", validation.x)),
        None if unlabelled is None else shared("unlabelled", unlabelled),
    )
    return Split(task, labelled(data.x_test, data.y_test))
