import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from rbmcore import RBM, MFAHybridRBM, plot
from rbmcore.errors import InputError
from rbmcore.models.graphs import batch_graphs
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.run import Run
from rbmcore.training.split import labelled
from rbmcore.viz.exports.graphs import graphs_figure
from tests.saved_runs import tiny


def axes():
    return Figure().subplots()


def labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


@pytest.fixture(scope="module")
def raw(digits):
    """Pixels from 0 to 255, and classes that are words."""
    return digits.x_train[:300] * 255, np.array(list("abcdefghij"))[digits.y_train[:300]]


@pytest.fixture(scope="module")
def model(raw):
    return MFAHybridRBM(3, 6, epochs=6, dip=2, random_state=0).fit(*raw)


def test_the_swap_shows_what_swap_class_gives(model, raw):
    ax = plot.swap(model, raw[0], axes(), n=3)
    assert labels(ax.xaxis) == ["input", *"abcdefghij"]
    pixels = ax.images[0].get_array()[..., 0]
    assert pixels.shape == (3 * 9 - 1, 11 * 9 - 1)
    drawn, expected = pixels[18:26, 27:35].ravel(), model.swap_class(raw[0][2:3], "c")[0]
    assert np.corrcoef(drawn, expected)[0, 1] > 0.999


def test_rebuilds_of_an_estimator_and_of_a_model_file(model, raw, digits):
    loaded = TrainedModel.of(Run(digits, tiny(digits, "mfa-hybrid")).train(measure=False))
    for one, x in ((model, raw[0]), (loaded, digits.x_train * 16)):
        ax = plot.rebuilds(one, x, axes())
        assert labels(ax.yaxis) == ["input", "relevant", "irrelevant", "both"]
        first = ax.images[0].get_array()[:8, :8, 0].ravel()
        assert np.corrcoef(first, digits.x_train[0])[0, 1] > 0.999


def test_only_a_hybrid_has_a_swap(raw):
    with pytest.raises(InputError, match="Only a hybrid RBM"):
        plot.swap(RBM(4, epochs=1).fit(raw[0]), raw[0], axes())


@pytest.mark.parametrize("columns", [slice(None), slice(18, 23)], ids=["images", "table"])
def test_the_graphs_have_every_edge_and_row(raw, columns):
    x, y = raw[0][:, columns], raw[1]
    ax = plot.graphs(x, y, axes(), k1=20, k2=0, n=20)
    classmates = sum(count * (count - 1) // 2 for count in np.unique(y[:20], return_counts=True)[1])
    assert [len(edges.get_segments()) for edges in ax.collections] == [190 - classmates, classmates]
    assert len(ax.images) + len(ax.patches) == 20
    with pytest.raises(InputError, match="k1 must be"):
        plot.graphs(x, y, axes(), k1=0)


def test_the_graphs_are_saved_for_slides_even_with_no_edge_within(digits):
    x, y = digits.x_train[:3], np.arange(3)
    edges = (one.numpy() for one in batch_graphs(*labelled(x, y), "mfa", 1, 1))
    assert Image.open(io.BytesIO(graphs_figure(x, y, digits, *edges, "png"))).width == 3000
