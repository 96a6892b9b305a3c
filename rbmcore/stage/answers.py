"""What the stage says about the unit or the held-out row that the visitor points at."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from rbmcore.live.frame import Frame
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.examples import has_images
from rbmcore.stage.scene import Answer, ClassMap
from rbmcore.training.calibration import calibrate
from rbmcore.viz.filters import Panel
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.units import unit_name

EXCITING_COLUMNS, MOST_BARS = 3, 5
MOST_RUNS = 32

Pointable = TypeVar("Pointable", Panel, ClassMap, Panel | ClassMap)


def about_unit(frame: Frame, unit: int, *, with_rows: bool = True, can_open: bool = True) -> Answer | None:
    """The card for a unit: its weights and, if `with_rows`, the training rows that excite it most."""
    if not 0 <= unit < len(frame.filters):
        return None
    weights, data = np.nan_to_num(frame.filters[unit]), frame.data
    pictures = [("Its weights", mosaic(weights[None], data, 1))]
    if with_rows:
        count = EXCITING_COLUMNS**2 if has_images(frame) else EXCITING_COLUMNS
        exciting = frame.rows[np.argsort(-(frame.rows @ weights), kind="stable")[:count]]
        pictures += [("The rows that excite it most", mosaic(exciting, data, EXCITING_COLUMNS, signed=False))]
    text = f"Norm {np.linalg.norm(weights):.2f}." + " Click to inspect it." * can_open
    return Answer(unit_name(frame.model, unit, data.class_names), text, pictures)


def about_row(frame: Frame, row: int, carryover: Carryover, twin: str = "") -> Answer | None:
    """The card for a held-out row: its picture, the units that it switches on, and any P(y|x).

    `twin` is the frame's label, if it is a twin's.
    """
    if not 0 <= row < len(frame.held_out.y):
        return None
    model, names, x = frame.model, frame.data.class_names, frame.held_out.x[row : row + 1]
    title = f"A {frame.scored_on} row of class {names[int(frame.held_out.y[row])]}"
    picture = [("", mosaic(x.cpu().numpy(), frame.data, 1, signed=False))]
    answer = Answer(title, "This method classifies by 1-NN, so it has no P(y|x).", picture)
    if isinstance(model, BoltzmannModel):
        activity = model.features(x)[0].cpu().numpy()
        lit = f"It switches on {(activity > 0.5).sum()} of {len(activity)} units."
        answer = answer._replace(text=f"{lit} {answer.text}", activity=activity)
        if isinstance(model, Classifier):
            moment = frame.settings, frame.epoch if carryover.at_rest else int(frame.epoch)
            temperature = carryover.kept(
                f"calibration {twin}", moment, lambda: calibrate(model, frame.task, frame.settings)
            )
            odds = model.class_probabilities(x, temperature)[0].nan_to_num().cpu().numpy()
            bars = [(names[label], float(odds[label])) for label in np.argsort(-odds)[:MOST_BARS]]
            answer = answer._replace(text=f"The bars are P(y|x). {lit}", bars=bars)
    return answer


def of_run(panel: Pointable, place: int) -> Pointable:
    """Mark a panel as that of the run at this place. After the first, units and rows get negative numbers."""

    def renumbered(numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(-(number * MOST_RUNS + place) if place else number for number in numbers)

    if isinstance(panel, ClassMap):
        return panel._replace(rows=[*renumbered(panel.rows)])
    tiles = panel.mosaic
    return panel._replace(
        mosaic=tiles and replace(tiles, units=renumbered(tiles.units), rows=renumbered(tiles.rows))
    )


def number_and_place(marked: int) -> tuple[int, int]:
    """Undo `of_run`: a unit's or a row's own number, and its run's place."""
    return (marked, 0) if marked >= 0 else divmod(-marked, MOST_RUNS)


def answer_to(
    frame: Frame,
    unit: int | None,
    row: int | None,
    carryover: Carryover,
    *,
    with_rows: bool = True,
    can_open: bool = True,
) -> Answer | None:
    """The card for whichever is pointed at. A twin's cannot be opened, and lights up no units."""
    if (marked := row if unit is None else unit) is None:
        return None
    (number, place), runs = number_and_place(marked), [("", frame), *frame.twins.items()]
    if place >= len(runs):
        return None
    label, own = runs[place]
    if unit is None:
        answer = about_row(own, number, carryover, label)
    else:
        answer = about_unit(own, number, with_rows=with_rows, can_open=can_open and not place)
    return answer._replace(title=f"{answer.title} ({label})", activity=None) if answer and place else answer
