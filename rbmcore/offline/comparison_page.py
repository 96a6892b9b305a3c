"""The page of a comparison: a picture of each run side by side, above their curves.

The lab's side-by-side view is for runs on the same rows. Saved runs may differ in their rows and even their
dataset, and several seeds count as one, so the curves here are those of the Compare page.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rbmcore import work
from rbmcore.live.frame import Frame
from rbmcore.offline import own_data
from rbmcore.offline.page import MOST_BYTES, Page, Table, render
from rbmcore.offline.recording import Recorder
from rbmcore.offline.retraining import SavedPast, is_retrained, saved_stops
from rbmcore.offline.run_page import pictures_from
from rbmcore.stage import examples
from rbmcore.stage.answers import about_row, about_unit, number_and_place, of_run
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.curves import axis_from_zero, percent_axis
from rbmcore.stage.lab_view import MAP, SWAP, TITLES, swapped_classes
from rbmcore.stage.scene import Answer, ClassMap, Curves, Layout, Line, Score, Status, across, down
from rbmcore.store import RunStore
from rbmcore.viz import comparison
from rbmcore.viz.comparison import Group
from rbmcore.viz.filters import Panel, filter_panels, first_units_panel
from rbmcore.viz.units import PICTURE_TITLES, WEIGHTS

MOST_PICTURED, UNITS, WIDTH = 5, 48, 4.4
"""How many runs have a picture, of how many units, and all those pictures' width over their height."""


class Side(NamedTuple):
    """One of the pictured runs at one stop."""

    group: Group
    frame: Frame | None
    """None where its weights must not be shown."""
    carryover: Carryover


Painter = Callable[[Frame, Carryover, float], Panel | ClassMap]
"""Draws a run in a room of that width over height."""


def _units(show: str, frame: Frame, _: Carryover, aspect: float) -> Panel:
    if frame.unit_groups:
        return filter_panels(frame, show=show, aspect=aspect)[0]
    return first_units_panel(frame, UNITS, show, aspect)


def _swap(frame: Frame, _: Carryover, aspect: float) -> Panel:
    classes = swapped_classes(frame, None)
    return examples.swap_panel(frame, max(int((len(classes) + 1) / aspect), 2), classes, with_rebuilds=False)


def _painters(lasts: Sequence[Frame], show: str, with_rows: bool) -> dict[str, Painter]:
    """By their views' titles."""
    if not with_rows:
        return {PICTURE_TITLES[WEIGHTS]: partial(_units, WEIGHTS)}
    found: dict[str, Painter] = {title: partial(_units, name) for name, title in pictures_from(show).items()}
    if any(frame.unit_groups for frame in lasts):
        found[TITLES[SWAP]] = _swap
    return found | {TITLES[MAP]: lambda frame, carryover, _: examples.map_panel(frame, carryover)}


def _picture(sides: Sequence[Side], place: int, paint: Painter) -> Panel | ClassMap:
    group, frame, carryover = sides[place]
    if frame is None:
        return Panel(group.label, own_data.SOME_LEFT_OUT, group.colour, None)
    panel = paint(frame, carryover, min(WIDTH / len(sides), 2))
    hint = f"Epoch {frame.epoch:.4g}. {panel.title}."
    return of_run(panel._replace(title=group.label, hint=hint, colour=group.colour), place)


def _lines(groups: Sequence[Group], metrics: Sequence[str], epoch: float) -> list[Line]:
    lines = []
    for curve in (curve for metric in metrics for curve in comparison.curves(groups, metric)):
        if points := [
            (round(x, 3), round(y, 5)) for x, y in zip(curve.x, curve.y, strict=True) if x <= epoch
        ]:
            lines.append(Line(curve.label, curve.colour, "solid", points))
    return lines


def _charts_and_status(groups: Sequence[Group], epoch: float) -> tuple[Layout, Status]:
    runs = [run for group in groups for run in group.runs]
    end = max(max(run.epoch for run in runs), 1)
    marks = sorted({(float(at), name) for run in runs for name, at in run.milestones.items()})
    accuracy, norms = _lines(groups, ["accuracy"], epoch), _lines(groups, ["norm", "relevant_norm"], epoch)
    seeds = "Several seeds give their mean." * (len(runs) > len(groups))
    hybrids = "A hybrid's is that of its relevant units." * ("relevant_norm" in comparison.metrics_of(runs))
    title = comparison.metric_title("accuracy", runs).removesuffix(" (%)")
    charts = across(
        Curves(title, seeds, accuracy, marks, end, percent_axis(accuracy)),
        Curves("Mean feature norm", hybrids, norms, marks, end, axis_from_zero(norms)),
    )
    scores = [Score(line.name.partition(":")[0], f"{line.points[-1][1]:.1f} %") for line in accuracy]
    badge = " ".join(comparison.additions_notes(groups))
    return charts, Status(epoch, f"Epoch {epoch:.4g} of {end:.4g}", scores=scores, badge=badge)


def _about_unit(sides: Sequence[Side], with_rows: bool, marked: int) -> Answer | None:
    unit, place = number_and_place(marked)
    frame = sides[place].frame
    return about_unit(frame, unit, with_rows=with_rows, can_open=False) if frame else None


def _about_row(sides: Sequence[Side], marked: int) -> Answer | None:
    """No view here has both rows and units, so there is nothing to light up."""
    row, place = number_and_place(marked)
    _, frame, carryover = sides[place]
    answer = about_row(frame, row, carryover) if frame else None
    return answer and answer._replace(activity=None)


def comparison_page(
    store: RunStore, groups: Sequence[Group], show: str = WEIGHTS, with_rows: bool = False
) -> Page:
    """A group of seeds is pictured by its first run. `with_rows` matters for the user's own data alone."""
    pictured = [group.runs[0] for group in groups[:MOST_PICTURED]]
    pasts = [SavedPast(store, saved.id, is_retrained(pictured)) for saved in pictured]
    carryovers = [Carryover() for _ in pasts]
    has_own = any(own_data.is_own(past.last.data) for past in pasts)
    with_rows = with_rows or not has_own
    painters = _painters([past.last for past in pasts], show, with_rows)
    end = max(run.epoch for group in groups for run in group.runs)
    recorder, is_whole = Recorder(), True
    for epoch in work.steps(sorted({*saved_stops(pictured), end})):
        sides = []
        for group, past, carryover in zip(groups, pasts, carryovers, strict=False):
            frame = past.frame_at(epoch)
            is_shown = with_rows or not own_data.is_own(frame.data)
            sides.append(Side(group, frame if is_shown else own_data.shareable(frame), carryover))
        is_whole &= all(side.frame for side in sides)
        charts, status = _charts_and_status(groups, epoch)
        layouts = {
            title: down(
                across(*(_picture(sides, at, paint) for at in range(len(sides)))), charts, shares=(1.2, 1)
            )
            for title, paint in painters.items()
        }
        rows = partial(_about_row, sides) if with_rows else None
        recorder.add(status, layouts, partial(_about_unit, sides, with_rows), rows)
    names = ", ".join(dict.fromkeys(run.data.name for group in groups for run in group.runs))
    contents = own_data.contents(has_own, with_rows, is_whole)
    differences = comparison.differences(groups)
    html = render(
        "run.html",
        title=f"A comparison on {names}",
        about=f"The first {MOST_PICTURED} of {len(groups)} have a picture." * (len(groups) > MOST_PICTURED),
        recording=recorder.recording(MOST_BYTES),
        drawing="",
        tables=[Table("Settings that differ", [*differences.columns], differences.to_numpy().tolist())],
        contents=contents,
    )
    return Page(html, contents)
