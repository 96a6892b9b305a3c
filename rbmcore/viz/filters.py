"""Which of a model's filters to show, and what to say about them."""

from typing import NamedTuple

import numpy as np

from rbmcore.viz.frame import Frame
from rbmcore.viz.mosaic import Mosaic, fitted_mosaic, mosaic, tile_aspect
from rbmcore.viz.palette import IRRELEVANT, RELEVANT

MOST_CLASSES = 10
MOST_STRIPS = 24
MOST_IN_A_CLASS = 200


class Exhibit(NamedTuple):
    """A mosaic with its plain-text title and what to look for. With no mosaic, `hint` says why."""

    title: str
    hint: str
    colour: str
    mosaic: Mosaic | None


def _room(frame: Frame, tiles: int) -> int:
    """How many filters fit where `tiles` square ones would."""
    aspect = tile_aspect(frame.data)
    return MOST_STRIPS if aspect is None else max(int(tiles / aspect), 1)


def _share(shown: int, total: int) -> str:
    return f"{shown} of {total}" if shown < total else f"all {total}"


def _hybrid(frame: Frame, chosen: int) -> list[Exhibit]:
    data, groups = frame.data, frame.unit_groups
    relevant = frame.filters[groups["relevant"]].reshape(data.n_classes, -1, data.n_features)
    irrelevant = frame.filters[groups["irrelevant"]]
    first = max(min(chosen - chosen % MOST_CLASSES, data.n_classes - MOST_CLASSES), 0)
    page = slice(first, first + MOST_CLASSES)  # of many classes, those around the chosen one
    names, aspect = data.class_names[page], tile_aspect(data)
    across = MOST_STRIPS // len(names) if aspect is None else max(int(max(1.2 * len(names), 6) / aspect), 1)
    rows = relevant[page, :across]
    by_class = mosaic(rows.reshape(-1, data.n_features), data, rows.shape[1], labels=names)
    own, shared = relevant[chosen, :MOST_IN_A_CLASS], irrelevant[: _room(frame, 120)]
    return [
        Exhibit(
            "Class-relevant, a row a class",
            "Each row should come to look like its class.",
            RELEVANT,
            by_class,
        ),
        Exhibit(
            f"Class {data.class_names[chosen]}: {_share(len(own), relevant.shape[1])} units",
            "The different ways in which this class appears.",
            RELEVANT,
            fitted_mosaic(own, data, aspect=1.2),
        ),
        Exhibit(
            f"Class-irrelevant: {_share(len(shared), len(irrelevant))}",
            "Parts that every class shares end up here.",
            IRRELEVANT,
            fitted_mosaic(shared, data, aspect=1.2),
        )
        if len(shared)
        else Exhibit(
            "Class-irrelevant: none", "The relevant units must explain everything.", IRRELEVANT, None
        ),
    ]


def _ranked(frame: Frame) -> list[Exhibit]:
    if not len(frame.filters) or frame.glimpse is None or not frame.filters.any():
        return [Exhibit("No filters", "This method has no weights to show at present.", RELEVANT, None)]
    order = np.argsort(-frame.glimpse.separation, kind="stable")
    count = max(min(_room(frame, 60), len(order) // 2), 1)

    def exhibit(word: str, units: np.ndarray, hint: str, colour: str) -> Exhibit:
        title = f"Separate the classes {word}: {count} of {len(order)}"
        return Exhibit(title, hint, colour, fitted_mosaic(frame.filters[units], frame.data, aspect=5 / 3))

    return [
        exhibit(
            "most", order[:count], "Their answer depends on the class: look for its telling parts.", RELEVANT
        ),
        exhibit(
            "least", order[::-1][:count], "They answer alike in every class: shared details.", IRRELEVANT
        ),
    ]


def filter_exhibits(frame: Frame, chosen_class: int = 0) -> list[Exhibit]:
    """What tells the classes apart, beside what does not."""
    return _hybrid(frame, chosen_class) if frame.unit_groups else _ranked(frame)


def reconstruction_exhibits(frame: Frame) -> list[Exhibit]:
    glimpse = frame.glimpse
    if glimpse is None or glimpse.reconstructions is None:
        return [Exhibit("No reconstructions", "Only the RBMs can generate their input.", RELEVANT, None)]
    originals = mosaic(glimpse.originals, frame.data, 5, signed=False)
    rebuilt = mosaic(glimpse.reconstructions, frame.data, 5, signed=False)
    return [
        Exhibit(f"{frame.scored_on.capitalize()} rows", "The model never trains on these.", "", originals),
        Exhibit("Rebuilt from the hidden units", "What is lost here, the model has not learnt.", "", rebuilt),
    ]
