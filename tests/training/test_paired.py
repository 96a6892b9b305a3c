import numpy as np
import pytest
from scipy import stats

from rbmcore.training import paired
from rbmcore.training.paired import BETTER, NOISE, WORSE

TRIES = 2000


def equal_models(rng, count, rows=400):
    """The hits of equally good models, on rows of which most are easy and some are hard for all."""
    return rng.random((count, rows)) < rng.beta(1.2, 0.2, rows)


def share_called_different(differences):
    return np.mean([any(each.verdict != NOISE for each in found) for found in differences])


@pytest.mark.parametrize("count", [2, 6])
def test_equal_settings_are_called_different_about_one_time_in_twenty(count):
    rng = np.random.default_rng(count)
    on_rows = (paired.behind_best_on_rows(equal_models(rng, count)) for _ in range(TRIES))
    assert 0.025 < share_called_different(on_rows) < 0.065
    seeds = (np.transpose([equal_models(rng, count).mean(1) for _ in range(5)]) for _ in range(TRIES))
    assert 0.025 < share_called_different(paired.behind_best_over_seeds(s, 400) for s in seeds) < 0.065


def test_the_interval_on_rows_holds_the_true_difference_19_times_in_20():
    rng = np.random.default_rng(0)
    outcomes = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
    samples = (outcomes[rng.choice(4, 300, p=[0.8, 0.08, 0.03, 0.09])].T for _ in range(TRIES))
    found = [paired.difference_on_rows(*hits) for hits in samples]
    assert np.mean([each.low < 0.05 < each.high for each in found]) == pytest.approx(0.95, abs=0.015)


def test_rows_are_paired_so_a_few_wins_and_no_loss_are_enough():
    theirs = np.arange(200) < 150
    found = paired.difference_on_rows(np.arange(200) < 160, theirs)
    assert found.text() == "+5.0 points (95 % interval +1.9 to +8.1): better"
    assert paired.difference_on_rows(np.arange(200) >= 40, theirs).verdict == NOISE
    assert paired.difference_on_rows(theirs, theirs).verdict == NOISE
    with pytest.raises(ValueError, match="same rows"):
        paired.difference_on_rows(theirs, theirs[1:])


def test_two_settings_over_seeds_get_students_paired_interval():
    ours, theirs = [0.83, 0.80, 0.86, 0.79, 0.84], [0.81, 0.79, 0.83, 0.78, 0.81]
    found = paired.difference_over_seeds(ours, theirs, 200)
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(ours, theirs).confidence_interval())
    assert found.verdict == BETTER
    assert paired.behind_best_over_seeds([theirs, ours], 200)[0] == pytest.approx((-found.mean, found.margin))
    assert paired.difference_over_seeds([0.805] * 5, [0.8] * 5, 200).verdict == NOISE  # by one row each time


def test_a_wild_failure_does_not_hide_the_differences_between_the_others():
    noise = np.random.default_rng(0).normal(size=(4, 5)) * [[0.003], [0.1], [0.003], [0.003]]
    found = paired.behind_best_over_seeds(noise + np.array([[0.87], [0.3], [0.9], [0.9]]), 500)
    assert [each.verdict for each in found] == [WORSE, WORSE, NOISE, NOISE]
    assert [each.verdict for each in paired.behind_best_unpaired([0.9, 0.89, 0.8], [0.01] * 3)] == [
        *(NOISE, NOISE, WORSE)
    ]


def test_copies_of_a_row_count_as_one():
    rng, groups = np.random.default_rng(0), np.arange(400) // 8
    samples = [equal_models(rng, 2, 50)[:, groups] for _ in range(500)]
    assert share_called_different(paired.behind_best_on_rows(hits) for hits in samples) > 0.3
    assert 0.02 < share_called_different(paired.behind_best_on_rows(hits, groups) for hits in samples) < 0.08


def test_the_luckiest_of_many_is_not_called_better_than_an_equal_control():
    rng, found = np.random.default_rng(0), []
    for control, *others in (equal_models(rng, 13) for _ in range(500)):
        found.append([paired.difference_on_rows(max(others, key=np.sum), control, best_of=12)])
    assert share_called_different(found) < 0.05
