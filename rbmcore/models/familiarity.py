"""Whether a row is like the training rows. It is not in the papers, and is the same for every method.

The training rows are summarised by probabilistic PCA: a Gaussian with a few leading directions, and one
variance for all the others. A row is unfamiliar when its Mahalanobis distance passes a threshold.
"""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore import work

FALSE_ALARMS = 0.01
"""The share of held-out rows that the threshold flags."""
FOLDS, FEWEST_ROWS = 5, 10
MOST_DIRECTIONS, ROWS_A_DIRECTION = 32, 10
"""The directions are far fewer than the rows, so that they do not span any one of them."""
MOST_ROWS, MOST_VALUES, ROWS_HOWEVER_WIDE = 5000, 2**22, 200
LEAST_VARIANCE = 0.01
"""As a share of the mean variance. Otherwise a rare value in a constant column would set the threshold."""
BLOCK_VALUES = 2**20


def sample_size(n_features: int) -> int:
    """How many rows are enough to summarise a training set."""
    return min(max(MOST_VALUES // n_features, ROWS_HOWEVER_WIDE), MOST_ROWS)


def sample_of(n_rows: int, n_features: int) -> NDArray[np.int64]:
    """The numbers of that many rows, in order, drawn with a fixed seed."""
    return np.sort(np.random.default_rng(0).permutation(n_rows)[: sample_size(n_features)])


def copy_numbers(x: NDArray[Any]) -> NDArray[np.intp]:
    """A number from 0 for each row, which identical rows share."""
    return np.unique([hashlib.sha1(row.tobytes()).digest() for row in x], return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Familiarity:
    mean: NDArray[np.float32]  # (D,)
    directions: NDArray[np.float32]  # (k, D) orthonormal
    variances: NDArray[np.float32]  # (k + 1,) along each direction, and then along any other
    threshold: float = math.inf

    @classmethod
    def fit(cls, x: NDArray[Any], validation: NDArray[Any] | None = None) -> "Familiarity | None":
        """None if the rows are too few, or all alike.

        The threshold comes from held-out rows: each fold of `x` is judged by a fit to the other folds.
        Validation rows can raise it, as they do when they are of other patients or writers.
        """
        x = x[sample_of(*x.shape)]
        copies = copy_numbers(x)
        if len(x) < FEWEST_ROWS or not copies.any():
            return None
        folds = copies % FOLDS
        held_out = [
            cls._gaussian(x[folds != fold]).distances(x[folds == fold])
            for fold in work.steps([*np.unique(folds)])
        ]
        fitted, threshold = cls._gaussian(x), _threshold(np.concatenate(held_out))
        if validation is not None and len(validation):
            threshold = max(threshold, _threshold(fitted.distances(validation[sample_of(*validation.shape)])))
        return replace(fitted, threshold=threshold)

    @classmethod
    def _gaussian(cls, x: NDArray[Any]) -> "Familiarity":
        from sklearn.utils.extmath import randomized_svd  # slow to import, and answering does not need it

        mean = x.mean(0, dtype=np.float64)
        centred = x - mean
        # An outlier would become a direction of its own, which gives it away. So long rows are shortened.
        lengths = np.linalg.norm(centred, axis=1)
        if longest := np.quantile(lengths, 0.9, method="lower"):
            centred *= (longest / np.maximum(lengths, longest))[:, None]
        k = min(MOST_DIRECTIONS, x.shape[1], (copy_numbers(x).max() + 1) // ROWS_A_DIRECTION)
        _, singular, directions = randomized_svd(centred, max(k, 1), n_iter=2, random_state=0)
        along, total = singular[:k] ** 2 / len(x), np.einsum("ij,ij", centred, centred) / len(x)
        variances = np.append(along, (total - along.sum()) / max(x.shape[1] - k, 1))
        variances = variances.clip(min=max(LEAST_VARIANCE * total / x.shape[1], 1e-30))
        return cls(mean.astype(np.float32), directions[:k].astype(np.float32), variances.astype(np.float32))

    def distances(self, x: NDArray[Any]) -> NDArray[np.float64]:
        """Each row's squared Mahalanobis distance."""
        found, step = np.empty(len(x)), max(BLOCK_VALUES // len(self.mean), 1)
        for start in work.steps(range(0, len(x), step)):
            centred = x[start : start + step].astype(np.float64) - self.mean
            along = centred @ self.directions.T
            left = np.square(centred - along @ self.directions).sum(1)
            found[start : start + step] = (np.column_stack([along**2, left]) / self.variances).sum(1)
        return found

    def unfamiliar(self, x: NDArray[Any]) -> NDArray[np.bool_]:
        with np.errstate(invalid="ignore", over="ignore"):  # a value too large for a float is unfamiliar too
            return ~(self.distances(x) <= self.threshold)


def _threshold(distances: NDArray[np.float64]) -> float:
    """A new row of the same kind passes it with a chance of FALSE_ALARMS, or 1 / (n + 1) if that is more."""
    rank = math.ceil((1 - FALSE_ALARMS) * (len(distances) + 1))
    return float(np.sort(distances)[min(rank, len(distances)) - 1])
