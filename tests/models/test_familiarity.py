import numpy as np
from scipy.stats import multivariate_normal

from rbmcore.models.familiarity import Familiarity


def test_held_out_digits_are_familiar_and_noise_is_not(digits):
    familiarity, random = Familiarity.fit(digits.x_train), np.random.default_rng(0)
    assert familiarity.unfamiliar(digits.x_test).mean() <= 0.03
    for others in (random.random((200, 64)), 1 - digits.x_test, random.permuted(digits.x_test, axis=1)):
        assert familiarity.unfamiliar(others).mean() > 0.95


def test_the_threshold_is_set_on_held_out_rows_though_the_rows_are_few_wide_and_repeated():
    x = np.random.default_rng(0).normal(size=(2100, 200)).astype(np.float32)
    assert Familiarity.fit(np.tile(x[:100], (3, 1))).unfamiliar(x[100:]).mean() < 0.05


def test_the_distance_is_that_of_its_gaussian():
    x = np.random.default_rng(0).normal(size=(50, 8)).cumsum(1)
    found = Familiarity.fit(x)
    along, other = found.variances[:-1], found.variances[-1]
    covariance = found.directions.T * (along - other) @ found.directions + other * np.eye(8)
    density = multivariate_normal(found.mean, covariance).logpdf
    np.testing.assert_allclose(found.distances(x), 2 * (density(found.mean) - density(x)), rtol=1e-4)


def test_too_few_or_identical_rows_give_no_verdict():
    assert Familiarity.fit(np.eye(5)) is None and Familiarity.fit(np.ones((50, 3))) is None
