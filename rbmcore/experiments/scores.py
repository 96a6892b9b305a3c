"""What a sweep can score its trials by. Higher is better in each."""

import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rbmcore.models.base import BoltzmannModel
from rbmcore.models.likelihood import pseudo_likelihood
from rbmcore.training.learner import Labelled
from rbmcore.training.methods import METHODS
from rbmcore.training.monitor import subsample
from rbmcore.training.run import Run
from rbmcore.training.scoring import class_hits

ACCURACY = "accuracy"
LIKELIHOOD_ROWS = 200


class Estimate(NamedTuple):
    value: float
    error: float
    """Its standard error over the rows."""
    hits: NDArray[np.bool_] | None = None
    """For an accuracy, whether each row was classified right."""


class SweepScore(NamedTuple):
    title: str
    measure: Callable[[Run, Labelled], Estimate]
    unit: str = "%"
    needs: type = object
    """The ability that a method's model must have."""

    @property
    def column(self) -> str:
        return self.title.lower().replace(" ", "_").replace("-", "_")

    @property
    def is_percent(self) -> bool:
        return self.unit == "%"

    @property
    def scale(self) -> int:
        """From the stored value to the one on show."""
        return 100 if self.is_percent else 1

    def number(self, value: float | None, spread: float | None = None, digits: int = 2) -> str:
        parts = [f"{self.scale * part:.{digits}f}" for part in (value, spread) if part is not None]
        return " ± ".join(parts) or "-"

    def text(self, value: float, spread: float | None = None) -> str:
        """Such as "97.2 ± 0.4 %" or "-21.37 nats"."""
        return f"{self.number(value, spread, 1 if self.is_percent else 2)} {self.unit}"


def share_error(share: float, count: int) -> float:
    return math.sqrt(share * (1 - share) / count)


def _share(hits: int, count: int) -> Estimate:
    return Estimate(hits / count, share_error(hits / count, count))


def _accuracy(run: Run, rows: Labelled) -> Estimate:
    hits = (run.predict(rows.x) == rows.y).cpu().numpy()
    return _share(int(hits.sum()), len(hits))._replace(hits=hits)


def _balanced_accuracy(run: Run, rows: Labelled) -> Estimate:
    counts = class_hits(run.predict(rows.x), rows.y).values()
    recalls, errors, _ = zip(*(_share(*pair) for pair in counts), strict=True)
    return Estimate(statistics.fmean(recalls), math.hypot(*errors) / len(errors))


def _pseudo_likelihood(run: Run, rows: Labelled) -> Estimate:
    """Of the model as its generative epochs left it."""
    model = run.trainer.learner.generative_model()  # type: ignore[attr-defined]
    nats = pseudo_likelihood(model, subsample(rows, LIKELIHOOD_ROWS).x)
    return Estimate(float(nats.mean()), float(nats.std(correction=0)) / math.sqrt(len(nats)))


SCORES = {
    ACCURACY: SweepScore("Accuracy", _accuracy),
    "balanced-accuracy": SweepScore("Balanced accuracy", _balanced_accuracy),
    "pseudo-likelihood": SweepScore("Pseudo-likelihood", _pseudo_likelihood, "nats", BoltzmannModel),
}


def scores_for(method: str) -> dict[str, SweepScore]:
    model_type = METHODS[method].learner.model_type
    return {name: score for name, score in SCORES.items() if issubclass(model_type, score.needs)}
