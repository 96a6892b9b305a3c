"""A saved snapshot of filters, as mosaics."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.monitor import REFERENCE_ROWS, subsample
from rbmcore.training.snapshots import Snapshot
from rbmcore.training.split import labelled
from rbmcore.viz.filters import MAX_STRIPS, Panel, class_layout, hint
from rbmcore.viz.mosaic import fitted_columns
from rbmcore.viz.palette import GROUP_COLOURS, MODEL
from rbmcore.viz.units import WEIGHTS, UnitPainter

_sampled: WeakKeyDictionary[Dataset, Rows] = WeakKeyDictionary()


def reference_rows(data: Dataset) -> Rows:
    """As many of the dataset's training rows as a live run's pictures draw on."""
    if data not in _sampled:
        _sampled[data] = subsample(labelled(data.x_train, data.y_train), REFERENCE_ROWS).x.numpy()
    return _sampled[data]


def has_class_units(filters: Snapshot) -> bool:
    return any(group.ndim == 3 for group in filters.groups.values())


def snapshot_panels(
    filters: Snapshot, data: Dataset, aspect: float = 1.0, show: str = WEIGHTS, per_class: int = 0
) -> list[Panel]:
    """Each unit keeps its place from epoch to epoch. `aspect` is the width over the height to aim for.

    The tiles bear their units' numbers in a model that has `per_class` units for each class.
    """
    painter, found = UnitPainter(data, data.x_train if show == WEIGHTS else reference_rows(data), show), []
    tile = painter.tile_aspect
    for name, units in filters.arrays().items():
        if units.ndim == 3:
            count, columns = class_layout(painter, len(units), units.shape[1], aspect)
            weights = units[:, :count].reshape(-1, data.n_features)
            picture = painter.mosaic(weights, columns, data.class_names[: len(units)])
            numbers = per_class * np.arange(len(units))[:, None] + np.arange(count)
            title = f"Class-relevant, {'a row' if count == columns else f'{count // columns} rows'} a class"
        else:
            shown = units[: MAX_STRIPS if tile is None else int(len(units) / max(tile, 1)) or 1]
            picture = painter.mosaic(shown, fitted_columns(len(shown), aspect / (tile or 1)))
            numbers = per_class * data.n_classes + np.arange(len(shown))
            title = f"Class-{name}: the first {{}}" if name in GROUP_COLOURS else "The first {} units"
        picture = replace(picture, units=tuple(numbers.ravel().tolist()))
        found.append(
            Panel(title.format(len(numbers)), hint(name, painter), GROUP_COLOURS.get(name, MODEL), picture)
        )
    return found
