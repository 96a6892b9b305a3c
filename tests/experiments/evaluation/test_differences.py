import numpy as np
import pytest
from scipy import stats

from rbmcore.experiments.evaluation.differences import (
    BETTER,
    NOISE,
    UNKNOWN,
    WORSE,
    difference_on_same_rows,
    paired_difference,
)


def test_the_interval_is_the_paired_t_interval_widened_for_the_overlap():
    ours, theirs = np.array([0.93, 0.91, 0.95, 0.92, 0.94]), np.array([0.91, 0.905, 0.92, 0.915, 0.92])
    plain = stats.ttest_rel(ours, theirs)
    low, high = plain.confidence_interval()
    widening = 1.5  # √(1 + 5 · 200/800)
    found = paired_difference(list(ours - theirs), 800, 200)
    assert (found.low + found.high) / 2 == pytest.approx((low + high) / 2)
    assert found.high - found.low == pytest.approx(widening * (high - low))
    assert found.p_value == pytest.approx(2 * stats.t.sf(plain.statistic / widening, 4))
    assert low > 0 and found.verdict == NOISE  # the uncorrected test would have called it a win


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([0.2, 0.21, 0.22], BETTER),
        ([-0.2, -0.21, -0.22], WORSE),
        ([0.5], UNKNOWN),
        ([0, 0, 0], NOISE),
        ([0.95 - 0.9, 0.85 - 0.8], NOISE),  # one row of twenty, twice
        ([0.5] * 5, BETTER),
    ],
)
def test_verdicts(differences, verdict):
    assert paired_difference(differences, 80, 20).verdict == verdict


def test_losing_a_split_never_improves_the_verdict():
    always, mostly = (paired_difference([0.01] * wins + [0] * (20 - wins), 400, 100) for wins in (20, 19))
    assert always.verdict == mostly.verdict == NOISE
    assert always.p_value < mostly.p_value


@pytest.mark.parametrize("seed_noise", [0, 0.03])
def test_on_the_same_test_rows_equal_methods_are_seldom_told_apart(seed_noise):
    random = np.random.default_rng(0)

    def verdict(lead):
        rows = random.choice([1, -1, 0], (50, 8), p=[0.05 + lead, 0.05, 0.9 - lead]).sum(1) / 400
        return difference_on_same_rows(rows + random.normal(0, seed_noise / 50, (5, 1)), 1 / 400).verdict

    assert 0.01 < np.mean([verdict(0) != NOISE for _ in range(400)]) < 0.08
    assert np.mean([verdict(0.15) == BETTER for _ in range(20)]) > 0.9
