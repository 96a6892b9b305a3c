"""A sweep's results as ECharts options. Each chart says which trial each of its points stands for."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from rbmcore.experiments.sweeps.axes import Axis
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.trials import PRUNED, Trial, best_trial, describe, ranked, spread_words
from rbmcore.training.monitor import SCORED_ROWS
from rbmcore.training.settings import as_text
from rbmcore.viz.bands import Option, band, overlay, value_axis
from rbmcore.viz.charts import Chart
from rbmcore.viz.comparison import Curve
from rbmcore.viz.palette import CLASSES, MODEL, NEUTRAL

VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]
OUTLINE = {"borderColor": "#E0342F", "borderWidth": 3}
MAX_LABELS, MAX_CURVES, MAX_LINES = 80, 6, 300
CLICKABLE = {"selectedMode": "single", "select": {"disabled": False, "itemStyle": {"borderWidth": 0}}}


class Clickable(NamedTuple):
    chart: Chart
    trials: list[list[int]]
    """The trial numbers of the first series' points, of the second's, and so on."""


def _shown(plan: Plan, trial: Trial) -> float:
    return round(plan.metric.scale * (trial.score or 0), 2)


def _title(plan: Plan) -> str:
    return (
        f"{plan.metric.title}{'' if plan.metric.is_percent else f' in {plan.metric.unit}'} by {plan.scoring}"
    )


def _name(plan: Plan, trial: Trial) -> str:
    result = trial.state if trial.score is None else f"{_shown(plan, trial):.2f} {plan.metric.unit}"
    return f"Trial {trial.number}: {describe(plan, trial.params)}: {result}"


def _is_continuous(plan: Plan, axis: Axis) -> bool:
    return axis.is_range and plan.search == "tpe"


def _axis(axis: Axis, continuous: bool) -> Option:
    if not continuous:
        return {
            "name": axis.setting.title,
            "type": "category",
            "data": [as_text(value, 4) for value in axis.values],
        }
    kind = "log" if axis.looks_logarithmic else "value"
    return {"name": axis.setting.title, "type": kind, "min": axis.values[0], "max": axis.values[-1]}


def _place(axis: Axis, continuous: bool, trial: Trial) -> Any:
    return trial.params[axis.name] if continuous else axis.values.index(trial.params[axis.name])


def _scale(plan: Plan, scored: Sequence[Trial]) -> tuple[float, float]:
    """From the worst tenth up, so that a few failures do not take all the colours."""
    values = sorted(_shown(plan, trial) for trial in scored) or [0, 100]
    return min(values[len(values) // 10], values[-1] - 0.1), values[-1]


def _colours(plan: Plan, scored: Sequence[Trial], dimension: int) -> Option:
    low, high = _scale(plan, scored)
    sign = " %" * plan.metric.is_percent
    return {
        "type": "continuous",
        "min": low,
        "max": high,
        "text": [f"{high:.1f}{sign}", f"≤ {low:.1f}{sign}"],
        "dimension": dimension,
        "seriesIndex": 0,
        "inRange": {"color": VIRIDIS},
        "hoverLink": False,
        "right": 0,
        "top": "middle",
        "itemWidth": 12,
    }


def _frame(x: Option, y: Option, right: int) -> Option:
    return {
        "animation": False,
        "grid": {"left": 64, "right": right, "top": 12, "bottom": 46, "outerBoundsMode": "none"},
        "tooltip": {"trigger": "item", "formatter": "{b}", "confine": True},
        "xAxis": x | {"nameLocation": "middle", "nameGap": 28},
        "yAxis": y | {"nameLocation": "middle", "nameGap": 48},
    }


def _unscored(plan: Plan, trials: Sequence[Trial], places: Sequence[list[Any]], selected: int) -> Option:
    """Small dots for pruned trials, and crosses for those that diverged."""
    cross = "path://M0,2L2,0L6,4L10,0L12,2L8,6L12,10L10,12L6,8L2,12L0,10L4,6Z"
    data = [
        {"name": _name(plan, trial), "value": place, "symbol": "circle" if trial.state == PRUNED else cross}
        | {"symbolSize": 8 if trial.state == PRUNED else 14}
        | {"itemStyle": {"color": OUTLINE["borderColor"] if trial.number == selected else NEUTRAL}}
        for trial, place in zip(trials, places, strict=True)
    ]
    return {"type": "scatter", "data": data} | CLICKABLE


def _parted(trials: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    return [t for t in trials if t.score is not None], [t for t in trials if t.score is None]


def _numbers(*series: Sequence[Trial]) -> list[list[int]]:
    return [[trial.number for trial in trials] for trials in series]


def heat_map(plan: Plan, trials: Sequence[Trial], selected: int) -> Clickable:
    """TPE's trials over a range lie on no grid, so they are dots."""
    axes = sorted(plan.axes, key=lambda axis: -len(axis.values))
    free = [_is_continuous(plan, axis) for axis in axes]
    scored, others = _parted(trials)
    low, high = _scale(plan, scored)
    best = best_trial(trials)

    def place(trial: Trial) -> list[Any]:
        return [_place(axis, continuous, trial) for axis, continuous in zip(axes, free, strict=True)]

    def cell(trial: Trial) -> Option:
        text = f"{'★ ' if trial is best else ''}{_shown(plan, trial):.1f}"
        if any(free) or math.prod(len(axis.values) for axis in axes) > MAX_LABELS or len(axes[0].values) > 11:
            text = "★" if trial is best else ""
        dark = _shown(plan, trial) < low + 0.6 * (high - low)
        label = {"show": bool(text), "formatter": text, "color": "#fff" if dark else "#111", "fontSize": 13}
        return {"name": _name(plan, trial), "value": [*place(trial), _shown(plan, trial)], "label": label}

    def frame(trial: Trial) -> Option:
        """Drawn over the cells, or its neighbours would hide half of it."""
        return {"value": [*place(trial), 0], "itemStyle": OUTLINE | {"color": "transparent"}}

    cells = {"type": "scatter", "symbolSize": 18} if any(free) else {"type": "heatmap"}
    option = _frame(_axis(axes[0], free[0]), _axis(axes[1], free[1]), 76) | {
        "visualMap": [
            _colours(plan, scored, 2),
            {"show": False, "seriesIndex": 2, "inRange": {"color": "transparent"}},
        ],
        "series": [
            cells | {"data": [*map(cell, scored)], "progressive": 0} | CLICKABLE,
            _unscored(plan, others, [*map(place, others)], selected),
            cells | {"data": [frame(t) for t in scored if t.number == selected], "silent": True, "z": 3},
        ],
    }
    pruned = ", small dots were pruned" if any(trial.state == PRUNED for trial in others) else ""
    hint = f"Brighter is better; ★ is the best{pruned} and ✕ diverged. Click a trial to see its filters."
    return Clickable(Chart(_title(plan), hint, option), _numbers(scored, others))


def profile(plan: Plan, trials: Sequence[Trial], selected: int) -> Clickable:
    """The score against the one swept setting."""
    (axis,) = plan.axes
    free = _is_continuous(plan, axis)
    scored, others = _parted(sorted(trials, key=lambda trial: trial.params[axis.name]))
    places = [_place(axis, free, trial) for trial in scored]
    spreads = [plan.metric.scale * (trial.spread or 0) for trial in scored]
    curve = Curve("", MODEL, places, [_shown(plan, trial) for trial in scored], spreads)
    y_axis = value_axis([curve._replace(x=[1.0] * len(places))] if scored else [], plan.metric.is_percent)
    points = [
        {"name": _name(plan, trial), "value": [x, y]}
        | ({"itemStyle": {"color": OUTLINE["borderColor"]}} if trial.number == selected else {})
        for trial, x, y in zip(scored, curve.x, curve.y, strict=True)
    ]
    floor = y_axis.get("min", min(curve.y, default=0))
    option = _frame(_axis(axis, free), y_axis, 24) | {
        "series": [
            {"type": "line", "color": MODEL, "data": points, "symbol": "circle", "symbolSize": 13}
            | CLICKABLE,
            _unscored(plan, others, [[_place(axis, free, trial), floor] for trial in others], selected),
            *band(curve, "band"),
        ]
    }
    hint = f"The band is {spread_words(plan)}. Click a trial to see its filters."
    return Clickable(Chart(_title(plan), hint, option), _numbers(scored, others))


def parallel(plan: Plan, trials: Sequence[Trial], selected: int) -> Clickable:
    """The best are drawn last, on top."""
    scored = _parted(ranked(trials))[0][:MAX_LINES][::-1]
    free = [_is_continuous(plan, axis) for axis in plan.axes]
    axes = [_axis(axis, on) | {"name": axis.label} for axis, on in zip(plan.axes, free, strict=True)]
    axes.append({"name": f"score, {plan.metric.unit}", "type": "value", "scale": True})
    lines = [
        {
            "name": _name(plan, trial),
            "value": [
                *(_place(a, on, trial) for a, on in zip(plan.axes, free, strict=True)),
                _shown(plan, trial),
            ],
            "lineStyle": {"width": 6, "opacity": 1} if trial.number == selected else {"width": 2.5},
        }
        for trial in scored
    ]
    option = {
        "animation": False,
        "tooltip": {"trigger": "item", "formatter": "{b}", "confine": True},
        "parallel": {"left": 36, "right": 120, "top": 34, "bottom": 12},
        "parallelAxis": [axis | {"dim": number} for number, axis in enumerate(axes)],
        "visualMap": _colours(plan, scored, len(plan.axes)),
        "series": [{"type": "parallel", "data": lines, "lineStyle": {"opacity": 0.7}} | CLICKABLE],
    }
    hint = "A line a complete trial: see where the bright ones pass. Click one to see its filters."
    return Clickable(Chart(_title(plan), hint, option), _numbers(scored))


def overview(plan: Plan, trials: Sequence[Trial], selected: int) -> Clickable:
    return {1: profile, 2: heat_map}.get(len(plan.axes), parallel)(plan, trials, selected)


def learning_curves(plan: Plan, trials: Sequence[Trial], selected: Trial) -> list[Curve]:
    """Of the trial on show and the best others: one other, or several if only one setting is swept."""
    others = [
        trial for trial in ranked(trials) if trial.number != selected.number and trial.score is not None
    ]
    shown = [selected, *others[: MAX_CURVES - 1 if len(plan.axes) == 1 else 1]]
    return [
        Curve(
            describe(plan, trial.params),
            colour,
            [epoch for epoch, _, _ in trial.curve],
            [100 * mean for _, mean, _ in trial.curve],
            [100 * spread for _, _, spread in trial.curve],
        )
        for trial, colour in zip(shown, CLASSES, strict=False)
        if trial.curve
    ]


def learning_chart(plan: Plan, curves: Sequence[Curve]) -> Chart:
    hint = f"The trial on show, then the best of the rest. Bands: {spread_words(plan)}."
    return Chart(
        f"Accuracy while training, on up to {SCORED_ROWS:,} rows", hint, overlay(curves, percent=True)
    )


def importance_chart(plan: Plan, shares: dict[str, float]) -> Chart:
    axes = sorted(plan.axes, key=lambda axis: shares.get(axis.name, 0))
    bars = [round(100 * float(shares[axis.name])) for axis in axes] if shares else []
    option = {
        "animation": False,
        "grid": {"left": 4, "right": 48, "top": 4, "bottom": 4},
        "xAxis": {"type": "value", "min": 0, "max": 100, "show": False},
        "yAxis": {"type": "category", "data": [axis.setting.title for axis in axes]},
        "series": [
            {"type": "bar", "data": bars, "color": MODEL, "barMaxWidth": 26}
            | {"label": {"show": True, "position": "right", "formatter": "{c} %"}}
        ],
    }
    hint = (
        "How much of the scores' variation each explains." if shares else "This needs more complete trials."
    )
    return Chart("Importance of each setting", hint, option)
