"""Measurements of a model. None of them draws from the run's random streams."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rbmcore.data.dataset import Rows
from rbmcore.data.splits import balanced_order
from rbmcore.models.base import BoltzmannModel, Classifier, Model
from rbmcore.models.likelihood import pseudo_likelihood
from rbmcore.training.learner import Labelled
from rbmcore.training.scoring import (
    agreement,
    predict,
    quick_nearest_rows,
    unit_scatter,
)

REFERENCE_ROWS, SCORED_ROWS = 4000, 1000
"""Live curves use at most this many training and held-out rows, the same ones throughout a run."""
EXAMPLE_ROWS = 300
LIKELIHOOD_ROWS, LIKELIHOOD_VALUES = 50, 32


class Measurement(NamedTuple):
    scores: dict[str, float]
    separation: Rows  # (units,) the share of each unit's variance that lies between classes
    hits: NDArray[np.bool_]  # (scored rows,) whether each was classified rightly


def sampled_rows(y: Tensor, most: int) -> Tensor:
    """The numbers of a fixed sample that keeps the classes' proportions, in order."""
    return torch.from_numpy(np.sort(balanced_order(y.cpu().numpy(), seed=0)[:most])).to(y.device)


def subsample(rows: Labelled, most: int) -> Labelled:
    if len(rows.y) <= most:
        return rows
    chosen = sampled_rows(rows.y, most)
    return Labelled(rows.x[chosen], rows.y[chosen])


def norms(model: Model) -> dict[str, float]:
    """The mean length of the units' weight vectors, by kind of unit (Luo's Figure 5)."""
    lengths = model.filter_norms()
    groups = {f"{name}_norm": lengths[part] for name, part in model.unit_groups().items()}
    return {name: float(group.mean()) for name, group in (groups or {"norm": lengths}).items() if len(group)}


def steady_map(features: Tensor, previous: Rows | None) -> Rows:
    """The two leading principal components at unit spread, turned to lie as close as can be to `previous`."""
    centred = features - features.mean(0)
    start = np.random.default_rng(0).standard_normal((len(features), 6), dtype=np.float32)
    if previous is not None:
        start[:, :2] = previous
    basis = torch.from_numpy(start).to(features.device)
    for _ in range(4):  # subspace iteration: a full decomposition would cost more than the other scores
        basis = torch.linalg.qr(centred @ (centred.T @ basis)).Q
    small = basis.T @ centred
    values, vectors = np.linalg.eigh((small @ small.T).cpu().numpy())
    points = np.zeros((len(features), 2), np.float32)
    leading = (basis.cpu().numpy() @ vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    points[:, : leading.shape[1]] = leading / (np.sqrt(np.square(leading).mean()) + 1e-12)
    if previous is None:
        return points
    left, _, right = np.linalg.svd(points.T @ previous)  # orthogonal Procrustes
    return points @ left @ right


class Monitor:
    """Scores a model on fixed rows: `scored` against their nearest neighbours among `reference`."""

    def __init__(self, train: Labelled, held_out: Labelled, n_classes: int) -> None:
        self.n_classes = n_classes
        self.reference = subsample(train, REFERENCE_ROWS)
        self.scored = subsample(held_out, SCORED_ROWS)
        self.is_subsample = len(train.y) > REFERENCE_ROWS or len(held_out.y) > SCORED_ROWS
        order = balanced_order(self.scored.y.cpu().numpy(), seed=0)
        self.examples = torch.from_numpy(order[:EXAMPLE_ROWS]).to(train.y.device)
        """The numbers of some scored rows. The classes take turns in it."""

    def _nn_accuracy(self, reference: Tensor, scored: Tensor) -> float:
        return agreement(self.reference.y[quick_nearest_rows(reference, scored)], self.scored.y)

    @cached_property
    def reference_rows(self) -> Rows:
        """The reference rows on the host, for drawing."""
        return self.reference.x.cpu().numpy()

    @cached_property
    def raw_accuracy(self) -> float:
        """1-NN on the inputs themselves."""
        return self._nn_accuracy(self.reference.x, self.scored.x)

    def _pseudo_likelihood(self, model: BoltzmannModel) -> float:
        """Estimated from a few rows and a spread of their values, rounded to 0 or 1 for Bernoulli units."""
        x = self.scored.x[self.examples[:LIKELIHOOD_ROWS]]
        every = x.shape[1] // LIKELIHOOD_VALUES + 1
        every += every > 1 and x.shape[1] % every == 0  # or it could follow one column of an image
        return float(pseudo_likelihood(model, x, every).mean())

    def measure(self, model: Model) -> Measurement | None:
        """None while the model's output is not finite."""
        x, y = self.scored
        reference, features = model.features(self.reference.x), model.features(x)
        if not features.sum().isfinite():
            return None
        scores = {
            f"nn_{name}": self._nn_accuracy(reference[:, part], features[:, part])
            for name, part in model.unit_groups().items()
            if part.stop > part.start
        }
        if isinstance(model, Classifier):
            predicted = predict(model, x)
        else:
            predicted = self.reference.y[quick_nearest_rows(reference, features)]
        scores["accuracy"] = agreement(predicted, y)
        within, between = unit_scatter(features, y, self.n_classes)
        deciding = model.unit_groups().get("relevant", slice(None))  # the map and its curves show these units
        scores["within_scatter"] = float(within[deciding].sum())
        scores["between_scatter"] = float(between[deciding].sum())
        rebuilt = model.reconstruct(x[self.examples])
        if rebuilt is not None:
            scores["reconstruction_error"] = float((rebuilt - x[self.examples]).square().mean())
        if isinstance(model, BoltzmannModel):
            scores["pseudo_likelihood"] = self._pseudo_likelihood(model)
        separation = between / (within + between + 1e-12)
        return Measurement(scores, separation.cpu().numpy(), (predicted == y).cpu().numpy())
