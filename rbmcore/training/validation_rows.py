"""What a paired difference needs of a run: which validation rows it gets right, and their groups."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rbmcore import work
from rbmcore.data.dataset import Dataset, Labels
from rbmcore.training.monitor import sampled_rows
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.training.split import deal


class RowHits(NamedTuple):
    rows: Labels
    """Their numbers among the dataset's training rows."""
    hits: NDArray[np.bool_]
    groups: Labels | None


def _held_out(data: Dataset, settings: Settings) -> Labels:
    return deal(data.y_train, settings, groups=data.train_groups)[2]


def validation_groups(data: Dataset, settings: Settings) -> Labels | None:
    """Each validation row's group, if the dataset has groups."""
    return None if data.train_groups is None else data.train_groups[_held_out(data, settings)]


def validation_hits(run: Run) -> RowHits:
    """On all validation rows, or on the sample that a very large 1-NN is scored on."""
    validation, groups = run.split.task.validation, run.data.train_groups
    assert validation is not None
    chosen = sampled_rows(validation.y, run.sample_size(validation))
    with work.job(f"Scoring {len(chosen):,} validation rows"):
        hits = run.predict(validation.x[chosen]) == validation.y[chosen]
    rows = _held_out(run.data, run.settings)[chosen.cpu().numpy()]
    return RowHits(rows, hits.cpu().numpy(), None if groups is None else groups[rows])
