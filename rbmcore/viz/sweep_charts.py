"""A sweep's results as charts. A click on a trial's point reports the trial's number."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from rbmcore.experiments.sweeps.axes import Axis
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.trials import PRUNED, Trial, describe, ranked, spread_words
from rbmcore.experiments.sweeps.verdict import Standings
from rbmcore.training.monitor import SCORED_ROWS
from rbmcore.training.settings import as_text
from rbmcore.viz.bands import Curve, overlay
from rbmcore.viz.palette import CLASSES, MODEL, NEUTRAL, TWIN
from rbmcore.viz.plotting import Chart, literal, named_ticks, new_figure, outline_cell, pickable, translucent

PALE, DEEP, OUTLINE, UNSEEN = "#DCE9F7", "#1B5FB4", "#E0342F", "rgba(0, 0, 0, 0)"
CURVE_COLOURS = (CLASSES[0], *CLASSES[2:])  # without the orange, which is the control's
BEST, TIES = "★", "≈"
MAX_LABELS, MAX_CURVES, MAX_LINES, MAX_TICKS = 80, 6, 150, 12
LEAST_POINTS, LEAST_NOISES = 10, 3
"""Colours and axes span at least this many points of accuracy, and colours this many times the noise."""
EDGE = 0.05
"""Trials that are off the scale, or have no score, stand this share of an axis from its end."""
FAR_BEHIND = 0.2
"""An accuracy this far below the best is a failure, which would flatten the others on a chart."""


class SweepResults(NamedTuple):
    """What the charts of a sweep are drawn from."""

    plan: Plan
    trials: Sequence[Trial]
    standings: Standings
    baselines: Mapping[str, Trial]
    selected: Trial

    def shown(self, trial: Trial) -> float:
        return round(self.plan.metric.scale * (trial.score or 0), 2)

    def mark(self, trial: Trial) -> str:
        return "" if not self.standings.ties(trial) else BEST if trial is self.standings.trials[0] else TIES

    def tips(self, trials: Sequence[Trial]) -> dict[str, Any]:
        def tip(trial: Trial) -> str:
            result = (
                trial.state if trial.score is None else f"{self.shown(trial):.2f} {self.plan.metric.unit}"
            )
            standing = {BEST: ", the best", TIES: ", ties with the best"}.get(self.mark(trial), "")
            return f"Trial {trial.number}: {describe(self.plan, trial.params)}: {result}{standing}"

        return pickable([trial.number for trial in trials], [*map(tip, trials)])

    def outlines(self, trials: Sequence[Trial], colour: str = NEUTRAL, width: float = 1) -> dict[str, Any]:
        picked = [trial.number == self.selected.number for trial in trials]
        return {
            "color": [OUTLINE if on else colour for on in picked],
            "width": [3 if on else width for on in picked],
        }


def _chart(plan: Plan, hint: str, figure: go.Figure) -> Chart:
    unit = "" if plan.metric.is_percent else f" in {plan.metric.unit}"
    return Chart(f"{plan.metric.title}{unit} by {plan.scoring}", hint, figure)


def _is_continuous(plan: Plan, axis: Axis) -> bool:
    return axis.is_range and plan.search == "tpe"


def _axis(plan: Plan, axis: Axis) -> dict[str, Any]:
    title = {"title_text": axis.setting.title}
    if _is_continuous(plan, axis):
        return title | {"type": "log" if axis.looks_logarithmic else "linear"}
    ticks, every = named_ticks([as_text(v, 4) for v in axis.values]), math.ceil(len(axis.values) / MAX_TICKS)
    return title | ticks | {key: ticks[key][::every] for key in ("tickvals", "ticktext")}


def _places(plan: Plan, axis: Axis, trials: Sequence[Trial]) -> list[Any]:
    values = [trial.params[axis.name] for trial in trials]
    return values if _is_continuous(plan, axis) else [*map(axis.values.index, values)]


def colour_axis(results: SweepResults) -> dict[str, Any]:
    """One hue. All that ties with the best has the best's colour, and small differences stay faint.

    The worst tenth may lie below the scale, so that a few failures do not take all the colours.
    """
    metric, values = results.plan.metric, sorted(map(results.shown, results.standings.trials)) or [0.0]
    top, noise = values[-1], metric.scale * results.standings.noise
    span = max(
        top - values[len(values) // 10], LEAST_NOISES * noise, LEAST_POINTS if metric.is_percent else 0.1
    )
    bar = {"thickness": 12, "len": 1, "y": 0.5, "xpad": 6, "outlinewidth": 0, "nticks": 5}
    return {
        "colorscale": [[0, PALE], [1 - max(noise / span, 1e-3), DEEP], [1, DEEP]],
        "cmin": top - span,
        "cmax": top,
        "colorbar": bar | {"ticksuffix": " %" * metric.is_percent},
    }


def _depth(colours: Mapping[str, Any], value: float) -> float:
    """A score's place on the colour axis, from 0 to 1."""
    return float(np.interp(value, [colours["cmin"], colours["cmax"]], [0, 1]))


def _unscored(
    results: SweepResults, trials: Sequence[Trial], x: Sequence[Any], y: Sequence[Any]
) -> go.Scatter:
    """Small dots for pruned trials, and crosses for those that diverged."""
    marker = {
        "symbol": ["circle" if trial.state == PRUNED else "x" for trial in trials],
        "size": [7 if trial.state == PRUNED else 12 for trial in trials],
        "color": results.outlines(trials)["color"],
    }
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, cliponaxis=False, **results.tips(trials))


def _key(results: SweepResults) -> str:
    states = {trial.state for trial in results.trials if trial.score is None}
    others = ", small dots were pruned" * (PRUNED in states) + ", ✕ failed" * bool(states - {PRUNED})
    return f"{BEST} is the best, {TIES} ties with it{others}."


def heat_map(results: SweepResults) -> Chart:
    """TPE's trials over a range lie on no grid, so they are dots."""
    plan, scored, colours = results.plan, results.standings.trials, colour_axis(results)
    across, down = sorted(plan.axes, key=lambda axis: -len(axis.values))
    figure = new_figure(
        xaxis=_axis(plan, across), yaxis=_axis(plan, down), coloraxis=colours, hoverdistance=-1
    )
    x, y, values = _places(plan, across, scored), _places(plan, down, scored), [*map(results.shown, scored)]
    labels = [*map(results.mark, scored)]
    if _is_continuous(plan, across) or _is_continuous(plan, down):
        marker = {"color": values, "coloraxis": "coloraxis", "size": 18, "line": results.outlines(scored)}
    else:
        marker = {"color": UNSEEN}  # a heat map reports no clicks, so unseen points lie over it
        cells = np.full((len(down.values), len(across.values)), np.nan)
        cells[y, x] = values
        figure.add_heatmap(z=cells, coloraxis="coloraxis", hoverinfo="skip", xgap=1, ygap=1)
        (column,), (row,) = (_places(plan, axis, [results.selected]) for axis in (across, down))
        outline_cell(figure, column, row, OUTLINE)
        if cells.size <= MAX_LABELS and len(across.values) <= 8:
            labels = [f"{mark} {value:.1f}".strip() for mark, value in zip(labels, values, strict=True)]
    ink = ["#fff" if _depth(colours, value) > 0.45 else "#111" for value in values]
    figure.add_scatter(
        x=x, y=y, mode="markers+text", marker=marker, text=labels, textfont_color=ink, **results.tips(scored)
    )
    others = [trial for trial in results.trials if trial.score is None]
    figure.add_trace(_unscored(results, others, _places(plan, across, others), _places(plan, down, others)))
    figure.update_layout(margin_r=96)
    return _chart(plan, f"{_key(results)} Ties share one colour. Click a trial.", figure)


def _baseline_lines(results: SweepResults) -> list[tuple[str, float, str]]:
    """The title, score and colour of each baseline that has a score."""
    found = [(title, one) for title, one in results.baselines.items() if one.score is not None]
    return [(title, results.shown(one), _baseline_colour(title)) for title, one in found]


def _baseline_colour(title: str) -> str:
    return TWIN if title.startswith("Control") else NEUTRAL


def _score_range(plan: Plan, heights: Sequence[float]) -> tuple[float, float]:
    low, high = min(heights, default=0), max(heights, default=1)
    room = max(0.15 * (high - low), (LEAST_POINTS - high + low) / 2 if plan.metric.is_percent else 0.05)
    return low - room, high + room


def _has_failed(plan: Plan, trial: Trial, best: Trial) -> bool:
    return plan.metric.is_percent and (best.score or 0) - (trial.score or 0) > FAR_BEHIND


def profile(results: SweepResults) -> Chart:
    """The score against the one swept setting."""
    plan, (axis,) = results.plan, results.plan.axes
    scored = sorted(results.standings.trials, key=lambda trial: trial.params[axis.name])
    values, spreads = [*map(results.shown, scored)], [plan.metric.scale * (t.spread or 0) for t in scored]
    lines = _baseline_lines(results)
    below = [_has_failed(plan, trial, results.standings.trials[0]) for trial in scored]
    on_scale = [(value, spread) for value, spread, off in zip(values, spreads, below, strict=True) if not off]
    ends = [value + side * spread for value, spread in on_scale for side in (-1, 1)]
    low, high = _score_range(plan, ends + [score for _, score, _ in lines])
    floor = low + EDGE * (high - low)
    y_axis = {"range": [low, high], "ticksuffix": " %" * plan.metric.is_percent}
    figure = new_figure(xaxis=_axis(plan, axis), yaxis=y_axis, showlegend=bool(lines), hoverdistance=40)
    for title, score, colour in lines:
        line = {"color": colour, "dash": "dash", "width": 2}
        across = {"xref": "paper", "x0": 0, "x1": 1, "y0": score, "y1": score, "layer": "below"}
        figure.add_shape(type="line", line=line, name=literal(title), showlegend=True, **across)
    fills = [MODEL if results.standings.ties(trial) else PALE for trial in scored]
    figure.add_scatter(
        x=_places(plan, axis, scored),
        y=[max(value, floor) for value in values],
        cliponaxis=False,
        error_y={
            "array": np.where(below, 0, spreads),
            "width": 0,
            "thickness": 6,
            "color": translucent(MODEL, 0.3),
        },
        mode="lines+markers+text",
        line={"color": MODEL, "width": 1.5},
        marker={"size": 13, "color": fills, "line": results.outlines(scored, MODEL, 1.5)},
        marker_symbol=["triangle-down" if value < floor else "circle" for value in values],
        text=[f"{v:.1f} %" if v < floor else results.mark(t) for t, v in zip(scored, values, strict=True)],
        textposition="top right",
        **results.tips(scored),
    )
    others = [trial for trial in results.trials if trial.score is None]
    figure.add_trace(_unscored(results, others, _places(plan, axis, others), [floor] * len(others)))
    return _chart(plan, f"{_key(results)} Bars: {spread_words(plan)}. Click a trial.", figure)


def _heights(plan: Plan, axis: Axis, values: Sequence[Any]) -> list[float]:
    """Where values lie on an upright axis from 0 to 1."""
    if not _is_continuous(plan, axis):
        return [
            axis.values.index(value) / (len(axis.values) - 1) if axis.values[1:] else 0.5 for value in values
        ]
    low, high, *places = (
        math.log(v) if axis.looks_logarithmic else v for v in (axis.values[0], axis.values[-1], *values)
    )
    return [(place - low) / (high - low) for place in places]


def parallel(results: SweepResults) -> Chart:
    """Drawn as plain lines, since Plotly's own parallel coordinates have no hover and report no clicks."""
    plan, colours = results.plan, colour_axis(results)
    scored = results.standings.trials[:MAX_LINES][::-1]  # the best are drawn last, on top
    values, last = [*map(results.shown, scored)], len(plan.axes)
    low, high = _score_range(plan, values)
    columns = [_heights(plan, axis, [trial.params[axis.name] for trial in scored]) for axis in plan.axes]
    columns.append([(value - low) / (high - low) for value in values])
    names = named_ticks([*(axis.label for axis in plan.axes), f"score, {plan.metric.unit}"], 18)
    figure = new_figure(
        xaxis=names | {"showgrid": True, "gridcolor": NEUTRAL, "range": [-0.45, last + 0.45]},
        yaxis={"visible": False, "range": [-0.07, 1.07]},
        hoverdistance=40,
    )
    shades = sample_colorscale(
        colours["colorscale"], [0.25 + 0.75 * _depth(colours, value) for value in values]
    )
    lines = [
        go.Scatter(
            y=heights,
            mode="lines+markers+text",
            line={"color": OUTLINE, "width": 4}
            if trial is results.selected
            else {"color": shade, "width": 2},
            text=[*[""] * last, results.mark(trial)],
            textposition="middle left",
            **results.tips([trial] * len(heights)),
        )
        for trial, shade, heights in zip(scored, shades, zip(*columns, strict=True), strict=True)
    ]
    figure.add_traces(sorted(lines, key=lambda line: line.line.color == OUTLINE))
    ticks = [(last, share, f"{low + share * (high - low):.1f}", "right") for share in (0, 0.25, 0.5, 0.75, 1)]
    for place, axis in enumerate(plan.axes):
        named = axis.values[:: math.ceil(len(axis.values) / 4)]
        heights = _heights(plan, axis, named)
        ticks += [(place, height, as_text(v, 4), "left") for v, height in zip(named, heights, strict=True)]
    x, y, text, sides = zip(*ticks, strict=True)
    labels = {"mode": "markers+text", "marker_color": UNSEEN, "hoverinfo": "skip", "showlegend": False}
    labels["textfont_shadow"] = "auto"
    figure.add_scatter(x=x, y=y, text=text, textposition=[f"middle {side}" for side in sides], **labels)
    return _chart(
        plan, f"A line a complete trial. {BEST} is the best, {TIES} ties with it. Click a line's end.", figure
    )


def ranking(results: SweepResults) -> Chart:
    """A row a trial, with a dot for each repeat: for a few trials that lie on no grid."""
    plan, trials = results.plan, ranked(results.trials)
    rows = [(f"{results.mark(t)} {describe(plan, t.params)}".strip(), t, MODEL) for t in trials]
    rows += [
        (title, one, _baseline_colour(title)) for title, one in results.baselines.items() if one.number < 0
    ]
    scores = [
        plan.metric.scale * score for _, one, _ in rows if one.score is not None for score in one.scores
    ]
    low, high = _score_range(plan, scores)
    figure = new_figure(
        xaxis={"range": [low, high], "ticksuffix": " %" * plan.metric.is_percent, "showgrid": True},
        yaxis=named_ticks([name for name, _, _ in rows], 36) | {"range": [len(rows) - 0.5, -0.5]},
        hoverdistance=40,
    )
    for row, (name, one, colour) in enumerate(rows):
        if one.score is None:
            figure.add_traces(
                [_unscored(results, [one], [low + EDGE * (high - low)], [row])] * (one.number >= 0)
            )
            continue
        repeats = {"x": [plan.metric.scale * score for score in one.scores], "y": [row] * len(one.scores)}
        figure.add_scatter(
            **repeats,
            mode="markers",
            marker_color=translucent(colour, 0.45),
            hoverinfo="skip",
            showlegend=False,
        )
        tip = (
            results.tips([one])
            if one.number >= 0
            else pickable([-1], [f"{name}: {plan.metric.text(one.score)}"])
        )
        reach = {"array": [plan.metric.scale * (one.spread or 0)], "width": 0, "color": colour}
        marker = {"size": 13, "color": colour, "line": results.outlines([one], colour)}
        figure.add_scatter(
            x=[results.shown(one)], y=[row], error_x=reach, mode="markers", marker=marker, **tip
        )
    return _chart(plan, f"{_key(results)} A small dot is a seed. Click a trial.", figure)


def overview(results: SweepResults) -> Chart:
    return (
        ranking if results.plan.only else {1: profile, 2: heat_map}.get(len(results.plan.axes), parallel)
    )(results)


def learning_curves(
    plan: Plan, trials: Sequence[Trial], selected: Trial, baselines: Mapping[str, Trial] | None = None
) -> list[Curve]:
    """Of the trial on show, the best others and the control. Several others where the trials are few."""
    scored = [trial for trial in ranked(trials) if trial.score is not None]
    others = [t for t in scored if t.number != selected.number and not _has_failed(plan, t, scored[0])]
    shown = [selected, *others[: MAX_CURVES - 1 if len(plan.axes) == 1 or plan.only else 1]]

    def curve(label: str, colour: str, trial: Trial) -> Curve:
        epochs, means, spreads = np.transpose(trial.curve)
        return Curve(label, colour, epochs.tolist(), (100 * means).tolist(), (100 * spreads).tolist())

    lines = [
        curve(describe(plan, t.params) if len(plan.axes) < 3 or plan.only else f"trial {t.number}", colour, t)
        for t, colour in zip(shown, CURVE_COLOURS, strict=False)
        if t.curve
    ]
    for title, one in (baselines or {}).items():
        if _baseline_colour(title) == TWIN and one.curve and one.number not in [t.number for t in shown]:
            lines.append(curve("control", TWIN, one)._replace(dashed=True))
    return lines


def learning_chart(results: SweepResults) -> Chart:
    curves = learning_curves(results.plan, results.trials, results.selected, results.baselines)
    title = f"Accuracy while training, on up to {SCORED_ROWS:,} rows"
    return Chart(title, f"Bands: {spread_words(results.plan)}.", overlay(curves, percent=True))


def importance_chart(plan: Plan, shares: dict[str, float], *, all_tie: bool = False) -> Chart:
    axes = sorted(plan.axes, key=lambda axis: shares.get(axis.name, 0))
    bars = [round(100 * float(shares[axis.name])) for axis in axes] if shares else []
    figure = new_figure(
        xaxis={"range": [0, 135], "visible": False}, yaxis=named_ticks([axis.label for axis in axes])
    )
    figure.add_bar(
        x=bars,
        orientation="h",
        width=0.6,
        marker_color=NEUTRAL if all_tie else MODEL,
        texttemplate="%{x} %",
        textposition="outside",
        hovertext=[axis.setting.title for axis in axes],
        hoverinfo="text",
    )
    hint = "All trials tie: this is noise." if all_tie else "Its share of the variation."
    return Chart("Importance of each setting", hint if shares else "This needs more complete trials.", figure)
