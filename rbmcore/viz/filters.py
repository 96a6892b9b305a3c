"""Which of a model's filters to show, and what to say about them."""

from typing import NamedTuple

import numpy as np

from rbmcore.data.dataset import Labels, Rows
from rbmcore.live.frame import Frame
from rbmcore.viz.mosaic import Mosaic, fitted_columns
from rbmcore.viz.palette import IRRELEVANT, MODEL, RELEVANT
from rbmcore.viz.units import WEIGHTS, UnitPainter, unit_mosaic

MAX_CLASSES, MAX_STRIPS, MAX_IN_A_CLASS = 10, 20, 200
LINES, RANKED_LINES = 10, 7
"""Lines of tiles in a mosaic of one kind of unit, and in one of the most or least separating units."""
UNUSED = 0.2
"""A unit has learnt nothing if its norm is below this share of the largest in its class."""
WEIGHT_HINTS = {
    "relevant": "Weights. Look for each class's pattern in red.",
    "irrelevant": "Weights. Look for parts that the classes share.",
    "least": "Weights. They may look much like the others.",
}


class Panel(NamedTuple):
    """A mosaic with its plain-text title and what to look for. With no mosaic, `hint` says why."""

    title: str
    hint: str
    colour: str
    mosaic: Mosaic | None


def hint(kind: str, painter: UnitPainter) -> str:
    """What the tiles are, and what to look for in them."""
    if painter.show == WEIGHTS:
        return WEIGHT_HINTS.get(kind, painter.key)
    if painter.tile_aspect and kind in ("irrelevant", "least"):
        return "Mean of exciting rows: a blur if they differ."
    return painter.key


def room(painter: UnitPainter, lines: int, aspect: float) -> int:
    """How many units fill that many lines of a mosaic `aspect` times as wide as high."""
    tile = painter.tile_aspect
    return MAX_STRIPS if tile is None else lines * max(round(lines * aspect / tile), 1)


def class_layout(painter: UnitPainter, classes: int, units: int, aspect: float) -> tuple[int, int]:
    """How many of each class's `units` to show, and in how many columns. Few classes get more lines."""
    if (tile := painter.tile_aspect) is None:
        return min(max(MAX_STRIPS // classes, 1), units), 1

    def columns(lines_each: int) -> int:
        return min(max(round(max(classes * lines_each, 4) * aspect / tile), 1), units)

    each = max(lines for lines in range(1, max(LINES // classes, 1) + 1) if lines * columns(lines) <= units)
    return each * columns(each), columns(each)


def _classes_in_a_line(painter: UnitPainter, classes: int, units: int, aspect: float) -> int:
    """Two, where a line for each class would leave the mosaic less than a third as wide as its room."""
    tile = painter.tile_aspect
    return 2 if tile and 3 * units * tile < classes * aspect else 1


def class_pages(n_classes: int) -> list[range]:
    """The classes, in as few mosaics as hold them. The last overlaps the one before, so that it is full."""
    starts = (max(min(first, n_classes - MAX_CLASSES), 0) for first in range(0, n_classes, MAX_CLASSES))
    return [range(first, min(first + MAX_CLASSES, n_classes)) for first in starts]


def _share(shown: int, total: int) -> str:
    return f"{shown} of {total}" if shown < total else f"all {total}"


def _painter(frame: Frame, show: str) -> UnitPainter:
    return UnitPainter(frame.data, frame.rows, show)


def _fitted(frame: Frame, units: Labels, show: str, aspect: float) -> Mosaic:
    columns = fitted_columns(len(units), aspect / (_painter(frame, show).tile_aspect or 1))
    return unit_mosaic(frame, units, columns, show)


def _group(frame: Frame, name: str) -> Labels:
    return np.arange(len(frame.filters))[frame.unit_groups[name]]


def _in_use(units: Labels, norms: Rows, count: int) -> Labels:
    """The first `count` units. One that has learnt nothing gives its place to a later one that has."""
    is_used = norms[units] >= UNUSED * norms[units].max()
    shown, spare = units[:count].copy(), units[count:][is_used[count:]]
    places = np.flatnonzero(~is_used[:count])[: len(spare)]
    shown[places] = spare[: len(places)]
    return shown


def _relevant(frame: Frame, classes: range | int, show: str, aspect: float) -> Panel:
    painter, names = _painter(frame, show), frame.data.class_names
    units = _group(frame, "relevant").reshape(len(names), -1)
    if isinstance(classes, int):
        own = units[classes, : MAX_IN_A_CLASS if painter.tile_aspect else MAX_STRIPS]
        title = f"Relevant to class {names[classes]}: {_share(len(own), units.shape[1])}"
        return Panel(title, hint("relevant", painter), RELEVANT, _fitted(frame, own, show, aspect))
    count, columns = class_layout(painter, len(classes), units.shape[1], aspect)
    norms = frame.model.filter_norms().cpu().numpy()
    shown = np.concatenate([_in_use(units[label], norms, count) for label in classes])
    sharing = _classes_in_a_line(painter, len(classes), count, aspect) if count == columns else 1
    labels = [
        " | ".join(names[c] for c in classes[at : at + sharing]) for at in range(0, len(classes), sharing)
    ]
    picture = unit_mosaic(frame, shown, columns * sharing, show, labels)
    title = f"Class-relevant: {_share(count, units.shape[1])} per class"
    return Panel(title, hint("relevant", painter), RELEVANT, picture)


def _irrelevant(frame: Frame, show: str, aspect: float) -> Panel:
    painter, units = _painter(frame, show), _group(frame, "irrelevant")
    if not len(units):
        return Panel("Class-irrelevant: none", "The relevant units must explain it all.", IRRELEVANT, None)
    shown = units[: room(painter, LINES, aspect)]
    title = f"Class-irrelevant: {_share(len(shown), len(units))}"
    return Panel(title, hint("irrelevant", painter), IRRELEVANT, _fitted(frame, shown, show, aspect))


def _ranked(frame: Frame, show: str, aspect: float) -> list[Panel]:
    if frame.separation is None or not any(map(np.any, frame.filters)):
        return [Panel("No filters", "This method has no weights to show at present.", RELEVANT, None)]
    painter, order = _painter(frame, show), np.argsort(-frame.separation, kind="stable")
    half = max(len(order) // 2, 1)  # a small model is shown whole, in smaller tiles
    count = half if half <= room(painter, LINES, aspect) else room(painter, RANKED_LINES, aspect)
    return [
        Panel(
            f"Separate classes {word}: {count} of {len(order)}",
            hint(word, painter),
            colour,
            _fitted(frame, units[:count], show, aspect),
        )
        for word, units, colour in (("most", order, RELEVANT), ("least", order[::-1], IRRELEVANT))
    ]


def filter_panels(
    frame: Frame, classes: range | int | None = None, show: str = WEIGHTS, aspect: float = 1.2
) -> list[Panel]:
    """What tells the classes apart, beside what does not, each about `aspect` times as wide as high.

    Of units that belong to a class, it shows a few for each of `classes`, or one class in full.
    """
    if not frame.unit_groups:
        return _ranked(frame, show, aspect)
    classes = class_pages(frame.data.n_classes)[0] if classes is None else classes
    return [_relevant(frame, classes, show, aspect), _irrelevant(frame, show, aspect)]


def first_units_panel(frame: Frame, count: int, show: str = WEIGHTS, aspect: float = 1.0) -> Panel:
    """The first units, unranked, so that each keeps its place beside the same unit of a twin."""
    painter = _painter(frame, show)
    units = np.arange(min(count if painter.tile_aspect else MAX_STRIPS, count, len(frame.filters)))
    title = f"Units: {_share(len(units), len(frame.filters))}"
    return Panel(title, painter.key, MODEL, _fitted(frame, units, show, aspect))
