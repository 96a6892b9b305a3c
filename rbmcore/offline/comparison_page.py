"""The page of a comparison: the runs' units side by side, above their curves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rbmcore import work
from rbmcore.live.frame import Frame
from rbmcore.offline import own_data
from rbmcore.offline.page import MOST_BYTES, Page, Table, render
from rbmcore.offline.recording import Recorder
from rbmcore.offline.retraining import SavedPast, is_retrained, saved_stops
from rbmcore.offline.run_page import pictures_from
from rbmcore.stage.answers import about_unit
from rbmcore.stage.curves import axis_from_zero, percent_axis
from rbmcore.stage.scene import Answer, Curves, Layout, Line, Score, Status, across, down
from rbmcore.store import RunStore
from rbmcore.viz import comparison
from rbmcore.viz.comparison import Group
from rbmcore.viz.filters import Panel, filter_panels, first_units_panel
from rbmcore.viz.units import WEIGHTS

MOST_PICTURED, UNITS, WIDTH = 5, 48, 3.8
"""How many runs have a picture, of how many units, and all those pictures' width over their height."""


class Side(NamedTuple):
    """One of the pictured runs at one stop."""

    group: Group
    frame: Frame | None
    """None where its weights must not be shown."""
    with_rows: bool


def _picture(sides: Sequence[Side], place: int, show: str) -> Panel:
    """A unit's number on the page is its own times the count of runs, plus its run's place."""
    (group, frame, _), aspect = sides[place], min(WIDTH / len(sides), 2)
    if frame is None:
        return own_data.LEFT_OUT._replace(title=group.label, colour=group.colour)
    if frame.unit_groups:
        title, _, _, picture = filter_panels(frame, show=show, aspect=aspect)[0]
    else:
        title, _, _, picture = first_units_panel(frame, UNITS, show, aspect)
    picture = picture and replace(picture, units=tuple(len(sides) * unit + place for unit in picture.units))
    return Panel(group.label, f"Epoch {frame.epoch:.4g}. {title}.", group.colour, picture)


def _lines(groups: Sequence[Group], metrics: Sequence[str], epoch: float) -> list[Line]:
    lines = []
    for curve in (curve for metric in metrics for curve in comparison.curves(groups, metric)):
        if points := [
            (round(x, 3), round(y, 5)) for x, y in zip(curve.x, curve.y, strict=True) if x <= epoch
        ]:
            lines.append(Line(curve.label, curve.colour, "solid", points))
    return lines


def _add_stop(
    recorder: Recorder, groups: Sequence[Group], sides: Sequence[Side], epoch: float, shows: dict[str, str]
) -> None:
    runs = [run for group in groups for run in group.runs]
    end = max(max(run.epoch for run in runs), 1)
    marks = sorted({(float(at), name) for run in runs for name, at in run.milestones.items()})
    accuracy, norms = _lines(groups, ["accuracy"], epoch), _lines(groups, ["norm", "relevant_norm"], epoch)
    seeds = "Several seeds give their mean." if len(runs) > len(groups) else ""
    title = comparison.metric_title("accuracy", runs).removesuffix(" (%)")
    charts = across(
        Curves(title, seeds, accuracy, marks, end, percent_axis(accuracy)),
        Curves(
            "Mean feature norm",
            "A hybrid's is that of its relevant units.",
            norms,
            marks,
            end,
            axis_from_zero(norms),
        ),
    )
    layouts: dict[str, Layout] = {
        title: down(across(*(_picture(sides, at, show) for at in range(len(sides)))), charts, shares=(1.2, 1))
        for show, title in shows.items()
    }
    scores = [Score(line.name, f"{line.points[-1][1]:.1f} %") for line in accuracy]
    badge = " ".join(comparison.additions_notes(groups))
    status = Status(epoch, f"Epoch {epoch:.4g} of {end:.4g}", share=epoch / end, scores=scores, badge=badge)

    def describe(number: int) -> Answer | None:
        _, frame, with_rows = sides[number % len(sides)]
        return frame and about_unit(frame, number // len(sides), with_rows=with_rows, can_open=False)

    recorder.add(status, layouts, describe, None)


def comparison_page(
    store: RunStore, groups: Sequence[Group], show: str = WEIGHTS, with_rows: bool = False
) -> Page:
    """A group of seeds is pictured by its first run. `with_rows` matters for the user's own data alone."""
    pictured = [group.runs[0] for group in groups[:MOST_PICTURED]]
    pasts = [SavedPast(store, saved.id, is_retrained(pictured)) for saved in pictured]
    has_own = any(past.last.data.is_own for past in pasts)
    shows = pictures_from(show) if with_rows or not has_own else {WEIGHTS: pictures_from(WEIGHTS)[WEIGHTS]}
    end = max(run.epoch for group in groups for run in group.runs)
    recorder, is_whole = Recorder(), True
    for epoch in work.steps(sorted({*saved_stops(pictured), end})):
        sides = []
        for group, past in zip(groups, work.steps(pasts), strict=False):
            frame, is_open = past.frame_at(epoch), with_rows or not past.last.data.is_own
            sides.append(Side(group, frame if is_open else own_data.shareable(frame), is_open))
        is_whole &= all(side.frame for side in sides)
        _add_stop(recorder, groups, sides, epoch, shows)
    contents = "It holds the curves, the weights, and example rows of the catalogue's datasets."
    if has_own:
        contents = own_data.WITH_ROWS if with_rows else own_data.NO_ROWS
        contents += "" if is_whole else f" {own_data.SOME_LEFT_OUT}"
    differences = comparison.differences(groups)
    names = ", ".join(dict.fromkeys(run.data.name for group in groups for run in group.runs))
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
