import numpy as np
import pytest
import torch
from sklearn.metrics import log_loss

from rbmcore import HybridRBM
from rbmcore.training.calibration import fit_temperature


def test_it_finds_the_temperature_that_the_labels_were_drawn_at():
    random = torch.Generator().manual_seed(0)
    scores = 20 * torch.randn(5000, 4, generator=random)
    y = torch.multinomial((scores / 7).softmax(1), 1, generator=random)[:, 0]
    assert fit_temperature(scores, y) == pytest.approx(7, rel=0.1)


def test_a_few_rows_without_a_mistake_do_not_make_it_certain():
    scores = torch.eye(3).repeat(3, 1)
    assert 0.6 < (scores / fit_temperature(scores, scores.argmax(1))).softmax(1).max() < 0.95


@pytest.mark.parametrize("validated", [False, True])
def test_a_hybrid_trained_hot_is_not_overconfident(digits, validated):
    x, y = digits.x_train, digits.y_train
    held = {"X_val": x[1000:], "y_val": y[1000:]} if validated else {}
    model = HybridRBM(10, 10, temperature=10, alpha=10, epochs=15, random_state=0).fit(
        x[:1000], y[:1000], **held
    )
    calibrated = model.predict_proba(digits.x_test)
    model.calibration_ = 1.0
    raw = model.predict_proba(digits.x_test)
    np.testing.assert_array_equal(calibrated.argmax(1), raw.argmax(1))
    assert log_loss(digits.y_test, calibrated) < 0.7 * log_loss(digits.y_test, raw)
