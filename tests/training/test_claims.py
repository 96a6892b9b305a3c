"""The bundled datasets suit the demos, whose own claims are tested in tests/lessons."""

import pytest
import torch

from rbmcore import load_dataset
from rbmcore.data.shapes import clutter_patterns
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run


@pytest.fixture(scope="module")
def mnist():
    return load_dataset("mnist-5k")


def test_the_bundled_digits_are_shuffled_and_split_by_class(mnist):
    assert torch.tensor(mnist.y_test).bincount().tolist() == [100] * 10
    assert len(set(mnist.y_train[:20])) == 10
    assert (mnist.x_train.min(), mnist.x_train.max()) == (0, 1)


def test_the_clutter_goes_to_the_irrelevant_units():
    data = load_dataset("shapes")
    learner = Run(data, resolve(data, "hybrid")).train(measure=False).trainer.learner
    bars = torch.from_numpy(clutter_patterns())
    filters = learner.model.components().cpu()
    clutter_share = (filters @ torch.linalg.pinv(bars) @ bars).square().sum(1) / filters.square().sum(1)
    groups = learner.model.unit_groups()
    assert clutter_share[groups["irrelevant"]].mean() > 0.8
    assert clutter_share[groups["relevant"]].mean() < 0.25
