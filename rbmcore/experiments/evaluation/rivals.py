"""scikit-learn's classifiers, and the tuning that they get."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from rbmcore.data.dataset import Labels, Rows
from rbmcore.data.splits import always_kept, balanced_order, equal_parts
from rbmcore.experiments.scores import ACCURACY

BALANCED = "balanced-accuracy"
FOLDS, ALL_FOLDS_ROWS, TUNING_ROWS = 3, 1000, 5000
"""Up to ALL_FOLDS_ROWS labels, every fold validates. Beyond, one does, of at most TUNING_ROWS rows in all."""
LOGISTIC_ITERATIONS, MLP_EPOCHS = 1000, 500
Candidate = dict[str, Any]


class Rival(NamedTuple):
    title: str
    build: Callable[..., Any]
    """The estimator, given its training rows, a seed and a candidate's values."""
    values: dict[str, tuple[Any, ...]]
    """The first of each is scikit-learn's default, and wins a tie."""

    def weighing_classes(self) -> "Rival":
        """The same rival, which also tries each setting with balanced class weights."""
        return self._replace(values=self.values | {"class_weight": (None, "balanced")})

    @property
    def candidates(self) -> list[Candidate]:
        return [*ParameterGrid(self.values)]

    def fit(self, x: Rows, y: Labels, seed: int, candidate: Candidate) -> Any:
        values = dict(candidate)
        weights = compute_sample_weight("balanced", y) if values.pop("class_weight", None) else None
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")  # as it is under a small budget
            warnings.filterwarnings("error", "Training interrupted")  # the MLP swallows Ctrl+C
            try:
                return self.build(x, seed, **values).fit(x, y, sample_weight=weights)
            except UserWarning as warning:
                raise KeyboardInterrupt from warning


def _svm(x: Rows, seed: int, gamma_factor: float, **values: Any) -> SVC:
    """`gamma_factor` multiplies scikit-learn's gamma="scale"."""
    return SVC(gamma=gamma_factor / (x.shape[1] * float(x.var()) or 1), **values)


def _logistic(x: Rows, seed: int, **values: Any) -> LogisticRegression:
    return LogisticRegression(max_iter=LOGISTIC_ITERATIONS, **values)


def _mlp(x: Rows, seed: int, hidden_units: int, alpha: float) -> MLPClassifier:
    return MLPClassifier((hidden_units,), alpha=alpha, max_iter=MLP_EPOCHS, random_state=seed)


RIVALS = {
    "svm": Rival(
        "RBF SVM",
        _svm,
        {"C": (1, 10, 100), "gamma_factor": (1, 0.1, 0.3, 3)},
    ),
    "logistic": Rival("Logistic regression", _logistic, {"C": (1, 0.001, 0.01, 0.1, 10, 100, 1000)}),
    "mlp": Rival("MLP", _mlp, {"hidden_units": (100, 300), "alpha": (0.0001, 0.01, 1)}),
}


def scored(y: Labels, predicted: Labels, score: str) -> float:
    """Balanced accuracy is over the classes that `y` has."""
    if score == ACCURACY:
        return float(accuracy_score(y, predicted))
    return float(recall_score(y, predicted, labels=np.unique(y), average="macro"))


def tuning_folds(y: Labels, seed: int, groups: Labels | None = None) -> list[tuple[Labels, Labels]]:
    """Stratified pairs of training and validation row numbers. A row or group of each class always trains."""
    order = balanced_order(y, seed, groups)
    kept = always_kept(y, order, groups)
    order = order[: max(TUNING_ROWS, 2 * kept)]
    parts = equal_parts(order[kept:], FOLDS, groups)[: FOLDS if len(y) <= ALL_FOLDS_ROWS else 1]
    return [(np.setdiff1d(order, held), held) for held in parts if len(held)]


def tune(
    rival: Rival,
    x: Rows,
    y: Labels,
    seed: int,
    score: str,
    on_fit: Callable[[], object],
    groups: Labels | None = None,
) -> Candidate | None:
    """The candidate that scores best on validation rows, or None if no row can be held out."""
    folds = tuning_folds(y, seed, groups)

    def validated(candidate: Candidate) -> float:
        predicted = []
        for train, held in folds:
            on_fit()
            predicted.append(rival.fit(x[train], y[train], seed, candidate).predict(x[held]))
        return scored(np.concatenate([y[held] for _, held in folds]), np.concatenate(predicted), score)

    return max(rival.candidates, key=validated) if folds else None
