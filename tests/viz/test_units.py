import numpy as np
import pytest
import torch

from rbmcore.live.frame import Frame
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.snapshots import take_snapshot
from rbmcore.viz.filters import class_pages, filter_panels, first_units_panel
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.snapshots import has_class_units, snapshot_panels
from rbmcore.viz.units import EXCITES, WEIGHTS, exciting_means


def trained(data, method):
    return Run(data, resolve(data, method, n_train=200)).train(until=1)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "nn"])  # its pixels are full of ties
def test_each_tile_is_the_unit_that_it_names_in_both_pictures(digits, method):
    run = trained(digits, method)
    frame, x = Frame.of(run), run.split.task.train.x
    excitement = getattr(run.model, "hidden_input", run.model.features)(x)
    means = x[excitement.topk(20, dim=0).indices].mean(0).cpu().numpy()
    assert np.isclose(exciting_means(frame.filters, frame.rows), means, atol=1e-5).all(1).mean() > 0.98
    for show, rows in ((WEIGHTS, frame.filters), (EXCITES, exciting_means(frame.filters, frame.rows))):
        panels = [*filter_panels(frame, show=show), *filter_panels(frame, 3, show)]
        for _, hint, _, picture in [*panels, first_units_panel(frame, 6, show)]:
            expected = mosaic(rows[list(picture.units)], digits, picture.grid[1], signed=show == WEIGHTS)
            assert np.abs(picture.pixels.astype(int) - expected.pixels).max() <= 1
            assert hint.startswith("Weights") == (show == WEIGHTS)


@pytest.mark.parametrize("method", ["hybrid", "rbm"])
def test_a_snapshot_shows_what_excites_its_units_among_all_classes(digits, method):
    filters = take_snapshot(trained(digits, method))
    assert has_class_units(filters) == (method == "hybrid")
    for group in filters.groups.values():
        group.view(-1, 64)[0] = torch.from_numpy(np.linspace(-1, 1, 64) ** 3)
    for panel, group in zip(
        snapshot_panels(filters, digits, show=EXCITES), filters.arrays().values(), strict=True
    ):
        top = np.argsort(digits.x_train @ group.reshape(-1, 64)[0])[-20:]
        assert np.abs(panel.mosaic.pixels[:8, :8].ravel() - 254 * digits.x_train[top].mean(0)).max() < 1


def test_every_class_is_on_a_full_page():
    assert class_pages(3) == [range(3)]
    assert class_pages(21) == [range(10), range(10, 20), range(11, 21)]
