"""Whether one method beats another: on splits that overlap, or on test rows that every repeat shares."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

CONFIDENCE = 0.95
BETTER, WORSE, NOISE, UNKNOWN = "better", "worse", "within the noise", "cannot tell"


class Difference(NamedTuple):
    mean: float
    low: float | None
    high: float | None
    p_value: float | None
    pairs: int
    verdict: str


def paired_difference(differences: Sequence[float], n_train: int, n_test: int, step: float = 0) -> Difference:
    """Nadeau and Bengio's corrected resampled t (2003), from one difference of scores for each split.

    Splits share their rows, so the variance of the mean of J is s² (1/J + n_test/n_train), and not s²/J.
    Scores move in steps of one row, so s is at least the `step` that a row can make, by default 1/n_test.
    """
    count, mean = len(differences), statistics.fmean(differences)
    if count < 2:
        return Difference(mean, None, None, None, count, UNKNOWN)
    spread = max(statistics.stdev(differences), step or 1 / n_test)
    return _judged(mean, spread * math.sqrt(1 / count + n_test / n_train), count - 1, count)


def difference_on_same_rows(differences: ArrayLike, step: float) -> Difference:
    """From a table of differences, with a row for each repeat and a column for each part of the test rows.

    A row's sum is that repeat's difference of scores. The repeats show the noise of training, and the parts
    show the noise of having just these test rows, which no repeat averages out. One `step` is added to that,
    so that a few disagreements do not pass for certainty. The degrees of freedom are Satterthwaite's.
    """
    table = np.asarray(differences, float)
    (count, n_parts), mean = table.shape, float(table.sum(1).mean())
    if count < 2 or n_parts < 2:
        return Difference(mean, None, None, None, count, UNKNOWN)
    of_training = float(table.sum(1).var(ddof=1)) / count
    of_rows = n_parts * float(table.mean(0).var(ddof=1)) + step**2
    variance = of_training + of_rows
    freedom = variance**2 / (of_training**2 / (count - 1) + of_rows**2 / (n_parts - 1))
    return _judged(mean, math.sqrt(variance), freedom, count)


def _judged(mean: float, error: float, freedom: float, pairs: int) -> Difference:
    reach = float(stats.t.ppf((1 + CONFIDENCE) / 2, freedom)) * error
    p_value = 2 * float(stats.t.sf(abs(mean) / error, freedom))
    verdict = BETTER if mean > reach else WORSE if mean < -reach else NOISE
    return Difference(mean, max(mean - reach, -1.0), min(mean + reach, 1.0), p_value, pairs, verdict)
