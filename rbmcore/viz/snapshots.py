"""A saved snapshot of filters, as mosaics."""

import math

from rbmcore.data.dataset import Dataset
from rbmcore.training.store import Filters
from rbmcore.viz.filters import MOST_STRIPS, Exhibit
from rbmcore.viz.mosaic import mosaic, tile_aspect
from rbmcore.viz.palette import IRRELEVANT, MODEL, RELEVANT


def snapshot_exhibits(filters: Filters, data: Dataset, aspect: float = 1.0) -> list[Exhibit]:
    """Each unit keeps its place from epoch to epoch. `aspect` is the width over the height to aim for."""
    tile, found = tile_aspect(data), []
    for name, units in filters.arrays().items():
        if units.ndim == 3:
            names = data.class_names[: len(units)]
            rows = units[:, : max(MOST_STRIPS // len(names) if tile is None else int(10 / tile), 1)]
            picture = mosaic(rows.reshape(-1, data.n_features), data, rows.shape[1], labels=names)
            hint = "Each row should come to look like its class."
            found.append(Exhibit("Class-relevant, a row a class", hint, RELEVANT, picture))
            continue
        shown = units[: MOST_STRIPS if tile is None else int(len(units) / max(tile, 1)) or 1]
        picture = mosaic(shown, data, math.ceil(math.sqrt(len(shown) * aspect / (tile or 1))))
        if name == "irrelevant":
            hint = "Parts that every class shares end up here."
            found.append(Exhibit(f"Class-irrelevant: the first {len(shown)}", hint, IRRELEVANT, picture))
        else:
            hint = "Red weights switch a unit on, and blue ones off."
            found.append(Exhibit(f"The first {len(shown)} units", hint, MODEL, picture))
    return found
