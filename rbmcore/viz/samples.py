"""A live run's samples as mosaics, a line a class, and real rows to hold them against."""

import numpy as np

from rbmcore.data.dataset import Rows
from rbmcore.data.splits import balanced_order
from rbmcore.live.frame import Frame
from rbmcore.live.samples import COLUMNS, ChainSamples
from rbmcore.viz.filters import MAX_STRIPS, Panel
from rbmcore.viz.mosaic import Mosaic, mosaic, tile_aspect
from rbmcore.viz.sheets import sheet

WIDE_LINES = 4


def _by_class(rows: Rows, frame: Frame, samples: ChainSamples, is_wide: bool) -> Mosaic:
    """Rows in the order of the chains. A wide mosaic gives each class a column, and not a line."""
    data, labels = frame.data, samples.labels
    names = () if labels is None else data.class_names[: int(labels[-1]) + 1]
    blocks = rows.reshape(len(names) or len(rows) // COLUMNS, -1, rows.shape[1])
    if tile_aspect(data, signed=False) is None:
        blocks = blocks[:, : MAX_STRIPS // len(blocks)]
    elif is_wide and blocks.shape[1] == COLUMNS:
        return sheet(blocks.swapaxes(0, 1)[:WIDE_LINES], data, columns=names)
    return mosaic(blocks.reshape(-1, rows.shape[1]), data, COLUMNS, signed=False, labels=names)


def samples_panel(
    frame: Frame, samples: ChainSamples | None, title: str, colour: str, is_wide: bool = False
) -> Panel:
    if samples is None:
        return Panel(title, "Only the RBMs can generate.", colour, None)
    hint = f"{samples.sweeps} Gibbs sweeps from noise" + ("." if samples.are_fresh else ", as it learns.")
    return Panel(title, hint, colour, _by_class(samples.means.cpu().numpy(), frame, samples, is_wide))


def real_rows_panel(frame: Frame, samples: ChainSamples) -> Panel:
    """Held-out rows, laid out like the samples. A class with too few repeats them; one with none is blank."""
    x, y = (part.cpu().numpy() for part in frame.held_out)
    count, width = samples.means.shape
    if samples.labels is None:
        rows = np.resize(x[balanced_order(y, seed=0)[:count]], (count, width))
    else:
        classes = int(samples.labels[-1]) + 1
        rows = np.concatenate(
            [np.resize(x[y == label], (count // classes, width)) for label in range(classes)]
        )
    hint = "Good samples look like these."
    if samples.labels is not None and classes < frame.data.n_classes:
        hint = f"The first {classes} of {frame.data.n_classes} classes."
    return Panel(f"Real {frame.scored_on} rows", hint, "", _by_class(rows, frame, samples, False))
