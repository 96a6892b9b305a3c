"""The generation, survey and inputs modules, on a model of `shapes`, where the truth is known."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import NearestNeighbors

from rbmcore import load_dataset
from rbmcore.lessons.lesson import read_lesson
from rbmcore.models import generation
from rbmcore.models.swap import swap_table
from rbmcore.paths import asset
from rbmcore.probes.held_out import HeldOutResults
from rbmcore.probes.inputs import drawing_row, erased, measure_layout, with_noise
from rbmcore.training.presets import method_defaults
from rbmcore.training.run import Run

SEVEN = np.array([(0, 0), (0.7, 0), (0.25, 1)])
LABELS = torch.arange(4)


@pytest.fixture(scope="module")
def hybrid():
    data = load_dataset("shapes")
    return Run(data, read_lesson(asset("lessons/5-relevant.md")).group(data, {})[0]).train(measure=False)


@pytest.fixture(scope="module")
def rbm(digits):
    return Run(digits, method_defaults("rbm").changed({"n_hidden": 30, "epochs": 30})).train(measure=False)


@pytest.fixture(scope="module")
def mnist():
    return load_dataset("mnist-5k")


def likest_class(run, rows):
    """By correlation with the classes' mean images, so that the model does not judge itself."""
    x, y = run.split.task.train
    templates = torch.stack([x[y == label].mean(0) for label in LABELS]) - x.mean(0)
    return ((rows - rows.mean(0)) @ templates.T).argmax(1)


def test_the_relevant_units_rebuild_the_class_and_the_irrelevant_ones_the_rest(hybrid):
    x, y = hybrid.split.task.validation
    parts = generation.partial_reconstructions(hybrid.trainer.learner.model, x, y)
    right = {name: (likest_class(hybrid, rows) == y).float().mean() for name, rows in parts.items()}
    error = {name: (rows - x).square().mean() for name, rows in parts.items()}
    assert right["relevant"] > 0.95 and right["irrelevant"] < 0.6
    assert error["both"] < error["irrelevant"] < error["relevant"]


def test_swapping_the_label_changes_the_shape_and_keeps_the_bars(hybrid):
    model, x = hybrid.trainer.learner.model, hybrid.split.task.validation.x[:10]
    swapped = swap_table(model, x, LABELS)
    assert all(torch.equal(likest_class(hybrid, rows), LABELS) for rows in swapped)
    assert torch.equal(torch.cdist(swapped.mean(1), x).argmin(1), torch.arange(10))


def test_each_class_is_generated_from_noise(hybrid):
    model = hybrid.trainer.learner.model
    g = model.irrelevant_probabilities(hybrid.split.task.train.x).mean(0)
    shown = generation.gibbs_chain(model, generation.noise_rows(model.visible, 4, 0), 30, 0, LABELS, g)
    assert list(shown) == [0, 1, 2, 5, 10, 20, 30]
    assert torch.equal(likest_class(hybrid, shown[30]), LABELS)


def test_completion_keeps_what_is_known_and_never_sees_the_rest(hybrid):
    model, x = hybrid.trainer.learner.model, hybrid.split.task.validation.x[:10]
    known = torch.rand(x.shape[1], generator=torch.Generator().manual_seed(0)) < 0.6
    guesses = torch.stack([generation.complete(model, row, known, 4, 20, 0).mean(0) for row in x])
    assert torch.allclose(guesses[:, known], x[:, known])
    assert torch.equal(generation.complete(model, x[0] * known, known, 4, 20, 0).mean(0), guesses[0])
    by_mean = (hybrid.split.task.train.x.mean(0) - x)[:, ~known].square().mean()
    assert (guesses - x)[:, ~known].square().mean() < by_mean


def test_a_chain_is_seeded_drifts_and_draws_nothing_from_the_run(rbm):
    model, x, state = rbm.trainer.learner.model, rbm.split.task.train.x[:50], rbm.trainer.random.state()
    first, same, other = (generation.gibbs_chain(model, x, 50, seed) for seed in (0, 0, 1))
    assert torch.equal(first[50], same[50]) and not torch.equal(first[50], other[50])
    assert (first[1] - x).square().mean() < (first[50] - x).square().mean()
    assert rbm.trainer.random.state() == state


@pytest.mark.parametrize("name", ["hybrid", "rbm"])
def test_the_confusion_matrix_agrees_with_the_runs_accuracy(name, request):
    run = request.getfixturevalue(name)
    evaluation = HeldOutResults(run)
    assert np.array_equal(evaluation.confusion, confusion_matrix(evaluation.rows.y, evaluation.predicted))
    assert evaluation.confusion.trace() / evaluation.confusion.sum() == run.validation_accuracy()
    assert all(
        len(evaluation.in_cell(*cell)) == count for cell, count in np.ndenumerate(evaluation.confusion)
    )


def test_neighbours_and_activity_match_a_plain_computation(rbm):
    learner, (x, y) = rbm.trainer.learner, rbm.split.task.validation
    evaluation, features = HeldOutResults(rbm), learner.model.features(x)
    finder = NearestNeighbors(n_neighbors=4).fit(learner.model.features(evaluation.train.x).double())
    assert np.array_equal(evaluation.neighbours(x[:9], 4), finder.kneighbors(features[:9].double())[1])
    assert evaluation.by_class(evaluation.unit_activity(3))[7] == pytest.approx(
        float(features[y == 7, 3].mean())
    )


def test_a_drawing_is_placed_as_mnist_digits_are_wherever_it_was_drawn(mnist):
    layout = measure_layout(mnist)
    small, large = (drawing_row([stroke.tolist()], layout) for stroke in (SEVEN * 0.2 + 0.7, SEVEN * 0.9))
    np.testing.assert_allclose(small, large, atol=0.1)
    image = small.reshape(28, 28)
    assert [(axis * image).sum() / image.sum() for axis in np.indices((28, 28))] == pytest.approx(
        [14, 14], abs=0.2
    )
    assert (image.max(1) > 0.25).sum() in (20, 21)  # MNIST fits each digit into 20 x 20 pixels
    assert image.sum() == pytest.approx(mnist.x_train[mnist.y_train == 7].sum(1).mean(), rel=0.3)
    assert mnist.y_train[np.square(mnist.x_train - small).sum(1).argmin()] == 7


def test_a_drawing_takes_the_datasets_paper_ink_and_views(digits):
    dark_on_light = np.tile(2 - 3 * digits.x_train, 2)
    layout = measure_layout(replace(digits, x_train=dark_on_light, image_shape=(2, 8, 8), visible="gaussian"))
    expected = 2 - 3 * drawing_row([SEVEN.tolist()], measure_layout(digits))
    np.testing.assert_allclose(drawing_row([SEVEN.tolist()], layout), np.tile(expected, 2), atol=0.05)


def test_a_drawing_is_sized_as_the_shapes_are_and_not_as_their_clutter(hybrid):
    square, cross = [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]], [[(0, 0), (1, 1)], [(1, 0), (0, 1)]]
    rows = np.stack([drawing_row(strokes, measure_layout(hybrid.data)) for strokes in (square, cross)])
    assert hybrid.trainer.learner.model.class_probabilities(torch.from_numpy(rows)).argmax(1).tolist() == [
        1,
        3,
    ]


def test_nothing_a_dot_and_a_blank_dataset(digits):
    layout = measure_layout(digits)
    assert drawing_row([], layout) is None
    assert 0 < drawing_row([[(0.5, 0.5)]], layout).sum() < 12
    blank = measure_layout(replace(digits, x_train=np.zeros_like(digits.x_train)))
    assert np.isfinite(drawing_row([SEVEN.tolist()], blank)).all()


def test_erasing_and_noise_touch_only_their_share(mnist):
    row = np.ones(784, np.float32)
    left = erased(row, [[(0, 0.25), (1, 0.25)]], measure_layout(mnist), 2 / 28).reshape(28, 28)
    assert np.flatnonzero(left.min(1) == 0).tolist() == [6, 7] and not left[6:8].any()
    grey = row / 2
    light, heavy = (with_noise(grey, share, mnist) != grey for share in (0.1, 0.5))
    assert (light.mean(), heavy.mean()) == pytest.approx((0.1, 0.5), abs=0.04) and heavy[light].all()
    assert row.all()
