"""A check on a model file: it tries to rebuild training rows from the file, and counts those that it gets.

With many more rows than features, every weight mixes many rows. The rows at risk are those of a small, wide
table, those of a tiny class, and outliers.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rbmcore import work
from rbmcore.data.preprocessing import BOUNDED
from rbmcore.models.base import BoltzmannModel, Classifier, Model
from rbmcore.models.familiarity import copy_numbers, sample_of
from rbmcore.models.random_streams import RandomStreams
from rbmcore.store.model_file import ModelFile
from rbmcore.training.scoring import in_blocks

FEWEST_ROWS = 3
"""In a class or a category. What is learnt from one row is that row, and one of two gives away the other."""
FEWEST_FEATURES = 8
"""Among fewer features, a guess can lie close to a training row by chance."""
CLOSE = 0.05
"""A row is rebuilt when the squared error is this share of the squared distance to the nearest other row."""
OUTLIERS, CHAINS, SWEEPS = 20, 100, 30


def rebuilt_rows(file: ModelFile, x: Tensor, y: Tensor) -> int:
    """How many of the rows `x` can be had from the file. `y` is −1 for a row with no label."""
    if x.shape[1] < FEWEST_FEATURES:
        return 0
    _, first, copies = np.unique(copy_numbers(x.numpy()), return_index=True, return_counts=True)
    mean, labels = x.mean(0), y[first]
    lengths = in_blocks(lambda rows: (rows - mean).square().sum(1), x)[first]
    is_wide = len(first) <= x.shape[1]
    few = (labels >= 0) & ((labels + 1).bincount()[labels + 1] < FEWEST_ROWS) | is_wide
    at_risk = few.index_fill(0, lengths.argsort()[-OUTLIERS:], True)
    at_risk &= torch.from_numpy(copies <= FEWEST_ROWS)  # a more common pattern is nobody's own
    suspects = np.flatnonzero(at_risk.numpy())
    suspects = suspects[sample_of(len(suspects), x.shape[1])]
    if len(first) < 2 or not len(suspects):
        return 0
    rows, model = x[first[suspects]], file.model
    errors = [_from_directions(_directions(file), rows - mean)]
    if isinstance(model, BoltzmannModel) and few.any():
        errors += [_nearest(rows, _drawn(model, labels[few].clamp(min=0).unique()))]
    if (scaling := file.preprocessor.preprocessing.scaling).kind in BOUNDED and np.ndim(scaling.offset):
        errors += [_nearest(rows, torch.stack([x.amin(0), x.amax(0)]))]  # each column's least and greatest
    error = torch.stack(errors).amin(0)
    rebuilt = error <= CLOSE * lengths.median()
    for at in work.steps(rebuilt.nonzero()[:, 0].tolist()):
        rebuilt[at] = error[at] <= CLOSE * _to_other_rows(rows[at], x)
    if is_wide and len(first) <= 2 * len(filters := _filters(model)):
        if isinstance(model, BoltzmannModel):  # its filters' other directions are their random start
            filters = torch.linalg.svd(filters, full_matrices=False).Vh[: len(first)]
        rebuilt |= _in_span(filters, x[first], mean)[suspects]
    return int(rebuilt.sum())


def _nearest(rows: Tensor, guesses: Tensor) -> Tensor:
    """Each row's squared distance to the nearest guess."""
    return torch.cdist(rows, guesses.to(rows)).amin(1).square()


def _to_other_rows(row: Tensor, x: Tensor) -> Tensor:
    distances = in_blocks(lambda rows: (rows - row).square().sum(1), x)
    return distances.where(distances > 0, torch.inf).min()


def _filters(model: Model) -> Tensor:
    """Those that were learnt, so none for a model whose features are its inputs."""
    return model.tensors()["ones"][None][:0] if "ones" in model.tensors() else model.components()


def _directions(file: ModelFile) -> Tensor:
    """Every direction in input space that the file holds, the small classifier's among them."""
    filters = _filters(file.model)
    found = [filters.new_zeros(1, filters.shape[1]), filters]
    if small := file.classifier:
        of_features = torch.cat([small.hidden_weights, small.hidden_weights @ small.output_weights], 1).T
        found += [of_features @ filters if len(filters) else of_features]
    if file.familiarity:
        found += [torch.from_numpy(file.familiarity.directions)]
    return torch.cat(found)


def _from_directions(directions: Tensor, centred: Tensor) -> Tensor:
    """Each row's squared distance to the nearest line through the mean. One known value places it on that."""
    centred = centred.double()
    return centred.square().sum(1) - (centred @ normalize(directions.double()).T).square().amax(1)


def _in_span(filters: Tensor, rows: Tensor, mean: Tensor) -> Tensor:
    """Whether each row is far closer to the span of the filters than to the span of the other rows.

    Filters are sums of training rows, so n of them can span n rows. Whoever knows n values of such a row
    gets all its other values by least squares.
    """
    rows, basis = rows.double(), torch.linalg.qr(filters.double().T).Q.T
    if len(basis) == rows.shape[1]:  # every row lies in the whole space
        return torch.zeros(len(rows), dtype=torch.bool)
    centred = rows - mean
    error = (centred - centred @ basis.T @ basis).square().sum(1)
    floor = 1e-9 * centred.square().sum()
    gram = centred @ centred.T + centred.square().sum() + floor * torch.eye(len(rows), dtype=torch.float64)
    to_others = 1 / gram.inverse().diag()  # squared; the constant in `gram` makes it the affine span
    return error + floor <= CLOSE * to_others


def _drawn(model: BoltzmannModel, classes: Tensor) -> Tensor:
    """The rows on which Gibbs chains from noise settle."""
    random, count = RandomStreams(0), max(CHAINS, len(classes))
    labels = classes[torch.arange(count) % len(classes)] if isinstance(model, Classifier) else None
    x = model.visible.noise(count, random)
    for _ in work.steps(range(SWEEPS)):
        x = model.sweep(x, labels, random)
    return model.visible_given(model.hidden_given(x, labels))
