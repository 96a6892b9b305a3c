"""Whether one setting really scores above another, judged on the same validation rows or the same seeds.

A verdict on rows says nothing of what another seed would give. A verdict over seeds covers the split,
the starting weights and the sampling, on this one dataset.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

FALSE_ALARMS = 0.05
"""How often settings that are equally good may be called different."""
BETTER, WORSE, NOISE = "better", "worse", "within the noise"
ROWS_ONLY = "This covers the choice of rows, and not the seeds."

Numbers = NDArray[np.float64]


class PairedDifference(NamedTuple):
    """One score less another, as a share of the rows for accuracies."""

    mean: float
    margin: float
    """Half the width of its 95 % interval."""

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin

    @property
    def verdict(self) -> str:
        return BETTER if self.low > 0 else WORSE if self.high < 0 else NOISE

    def text(self, scale: float = 100, unit: str = "points") -> str:
        """Such as "+2.5 points (95 % interval −0.4 to +5.4): within the noise"."""
        mean, low, high = (signed(scale * value) for value in (self.mean, self.low, self.high))
        return f"{mean} {unit} (95 % interval {low} to {high}): {self.verdict}"


def signed(value: float, digits: int = 1) -> str:
    return f"{round(value, digits) + 0:+.{digits}f}".replace("-", "−")


def difference_on_rows(
    hits: ArrayLike, other_hits: ArrayLike, best_of: int = 1, groups: ArrayLike | None = None
) -> PairedDifference:
    """One model's accuracy less another's. Each of the hits says whether a model got a row right.

    If the first was picked as the `best_of` several, the interval is wider, to allow for its luck.
    Rows that share one of the `groups`, such as one patient's, are not counted as independent.
    """
    ours, theirs = np.asarray(hits, bool), np.asarray(other_hits, bool)
    if ours.shape != theirs.shape or not ours.size:
        raise ValueError(f"Hits must be on the same rows, but there are {ours.size} and {theirs.size}.")
    (error,), freedom = _row_errors(ours[None], theirs, groups)
    return PairedDifference(float(ours.mean() - theirs.mean()), float(_critical(best_of, freedom) * error))


def difference_over_seeds(
    scores: ArrayLike, other_scores: ArrayLike, n_rows: int, best_of: int = 1
) -> PairedDifference:
    """Student's paired t, from one score of each for every seed. Each score is on `n_rows` rows."""
    pair = np.array([scores, other_scores], float)
    errors, freedom = _repeat_errors(pair, n_rows)
    margin = _critical(best_of, freedom[1]) * errors[1]
    return PairedDifference(float((pair[0] - pair[1]).mean()), float(margin))


def difference_unpaired(
    scores: Sequence[float], errors: Sequence[float], best_of: int = 1
) -> PairedDifference:
    """The same from two scores and their standard errors alone, which gives a wider interval."""
    return PairedDifference(
        scores[0] - scores[1], float(_critical(best_of, np.inf) * np.hypot(errors[0], errors[1]))
    )


def behind_best_on_rows(hits: ArrayLike, groups: ArrayLike | None = None) -> list[PairedDifference]:
    """Each model's accuracy less the best one's, from (models, rows) hits."""
    table = np.asarray(hits, bool)
    means = table.mean(1)
    order = _best_first(means)
    return _behind_best(means, *_row_errors(table[order], table[order[0]], groups))


def behind_best_over_seeds(scores: ArrayLike, n_rows: int) -> list[PairedDifference]:
    """Each setting's mean score less the best one's, from (settings, seeds or folds) scores."""
    table = np.asarray(scores, float)
    means = table.mean(1)
    return _behind_best(means, *_repeat_errors(table[_best_first(means)], n_rows))


def behind_best_unpaired(scores: Sequence[float], errors: Sequence[float]) -> list[PairedDifference]:
    """The same from scores and their standard errors alone, which gives wider intervals."""
    means = np.asarray(scores, float)
    ordered = np.asarray(errors, float)[_best_first(means)]
    return _behind_best(means, np.hypot(ordered, ordered[0]), np.inf)


def _best_first(means: Numbers) -> NDArray[np.intp]:
    return np.argsort(-means.round(12), kind="stable")


def _critical(pairs: ArrayLike, freedom: ArrayLike) -> Numbers:
    """The standard errors by which two scores must differ, by Bonferroni's bound over so many `pairs`."""
    tail = FALSE_ALARMS / (2 * np.maximum(pairs, 1))
    if np.isinf(freedom).all():  # true of the lab's usual verdicts, so the server need not load SciPy
        return -np.vectorize(NormalDist().inv_cdf)(tail)
    from scipy.special import stdtrit

    return -stdtrit(np.clip(freedom, 1, 1e6), tail)


def _row_errors(
    hits: NDArray[np.bool_], other_hits: NDArray[np.bool_], groups: ArrayLike | None
) -> tuple[Numbers, float]:
    """The standard error of each model's difference from the other, and its degrees of freedom.

    Only rows on which the two disagree count. Half a row is added to each of the four outcomes, as Agresti
    and Min (2005) do, so that a handful of disagreements does not pass for certainty.
    """
    won, lost = (hits & ~other_hits).sum(1) + 0.5, (~hits & other_hits).sum(1) + 0.5
    count = hits.shape[1] + 2
    if groups is None:
        return np.sqrt(won + lost - (won - lost) ** 2 / count) / count, np.inf
    gains, members = hits.astype(float) - other_hits, np.unique(groups, return_inverse=True)[1]
    totals = np.array([np.bincount(members, gain - gain.mean()) for gain in gains])
    freedom = max(totals.shape[1] - 1, 1)
    return np.sqrt(np.square(totals).sum(1) * (freedom + 1) / freedom + 1) / count, freedom


def _repeat_errors(scores: Numbers, n_rows: int) -> tuple[Numbers, Numbers]:
    """The standard error of a difference among the first 1, 2, ... settings, and its degrees of freedom.

    The noise is what is left after taking out each setting's mean and each repeat's mean.
    """
    count, repeats = np.arange(1, len(scores) + 1), scores.shape[1]
    if repeats < 2:
        raise ValueError("The noise between seeds needs at least two of them.")
    centred = scores - scores.mean(1, keepdims=True)
    squares = np.square(centred).sum(1).cumsum() - np.square(centred.cumsum(0)).sum(1) / count
    freedom = (count - 1.0) * (repeats - 1)
    variance = 2 * squares / np.maximum(freedom, 1)
    # Scores move in steps of one row, so differences that happen to be equal do not show a spread of zero.
    return np.sqrt(np.where(variance > 1e-14, variance, n_rows**-2.0) / repeats), freedom


def _behind_best(means: Numbers, errors: Numbers, freedom: ArrayLike) -> list[PairedDifference]:
    """Drop the worst for as long as it is clearly behind the best. Those that are left tie with the best.

    `errors` and `freedom` are in the order of rank. The margins allow for the best being the luckiest of all
    that are left, and those that tie share one.
    """
    order = _best_first(means)
    behind = means[order] - means[order[0]]
    margins = _critical(np.arange(len(means)).cumsum(), freedom) * errors
    tied = np.flatnonzero(-behind <= margins)[-1] + 1
    margins[:tied] = margins[max(tied - 1, min(1, len(means) - 1))]
    return [PairedDifference(float(behind[rank]), float(margins[rank])) for rank in np.argsort(order)]
