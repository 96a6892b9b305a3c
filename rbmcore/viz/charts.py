"""The live charts, as ECharts options. They have no animation and steady axes, so that ticks are calm."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from rbmcore.data.dataset import Labels, Rows
from rbmcore.live.frame import Frame
from rbmcore.training.learner import classifies
from rbmcore.training.metrics import METRICS, labels
from rbmcore.training.run import best_point
from rbmcore.viz.palette import CLASSES, IRRELEVANT, NEUTRAL, RELEVANT, TWINS, metric_colour

MAX_POINTS = 400
MARK_ROOM, MAX_MARK_LETTERS = 0.07, 20
"""The share of the epoch axis that a mark's label takes, and the most letters that fit the chart's height."""
LEGEND_LETTERS = 50
"""What fits one line of a legend, where an entry's symbol takes as much as five letters."""


Option = dict[str, Any]


class Chart(NamedTuple):
    title: str
    hint: str
    option: Option


def line(name: str, points: Sequence[Sequence[float]], colour: str, **style: Any) -> list[Option]:
    """The series of these (epoch, value) points, or none if there are none."""
    if not points:
        return []
    thinned = [*points[: -1 : math.ceil(len(points) / MAX_POINTS)], points[-1]]
    data = [[round(epoch, 3), round(value, 4)] for epoch, value in thinned]
    series = {"type": "line", "name": name, "data": data, "color": colour, "showSymbol": len(points) <= 2}
    return [series | {"lineStyle": {"width": 2.5} | style, "emphasis": {"disabled": True}}]


def _metric_line(frame: Frame, metric: str, name: str = "", colour: str = "", **style: Any) -> list[Option]:
    about = METRICS[metric]
    scale = 100 if about.is_accuracy else 1
    points = [(point["epoch"], scale * point[metric]) for point in frame.history if metric in point]
    name = name or labels(about.family, classifies(frame.settings.method))[metric]
    return line(name, points, colour or metric_colour(metric), **style)


def _axis_up_to(top: float) -> dict[str, Any]:
    """From zero, in at most five round steps."""
    size = 10.0 ** math.floor(math.log10(max(top, 1e-6) / 5))
    step = next(round(rung * size, 9) for rung in (1, 2, 5, 10, 20) if 5 * rung * size >= top)
    return {"min": 0, "max": round(step * max(math.ceil(top / step), 1), 9), "interval": step}


def spaced_marks(marks: Sequence[tuple[float, str]], end: float) -> list[tuple[float, str]]:
    """Marks whose labels would overprint share one, to the right of the last of them."""
    groups: list[list[tuple[float, str]]] = []
    for mark in sorted((mark for mark in marks if mark[0] <= end), reverse=True):
        if not groups or groups[0][-1][0] - mark[0] >= MARK_ROOM * end:
            groups.insert(0, [])
        groups[0].insert(0, mark)
    spaced = []
    for group in groups:
        changes = [change for _, label in group for change in label.split(", ")]
        latest = {change.partition(" → ")[0]: change for change in changes}
        labels = [", ".join(latest.values()), ", ".join(latest)]
        fitting = (label for label in labels if len(label) <= MAX_MARK_LETTERS)
        label = next(fitting, f"{len(changes)} changes" if len(latest) > 1 else labels[1])
        spaced += [*((epoch, "") for epoch, _ in group[:-1]), (group[-1][0], label)]
    return spaced


def epoch_option(
    series: list[Option],
    y_axis: Option | None = None,
    end: float | str = "dataMax",
    marks: Sequence[Option] = (),
) -> Option:
    """Lines against epochs, with upright `marks`. Every such chart in the app is made here."""
    wraps = sum(len(name) + 5 for name in {one["name"] for one in series}) > LEGEND_LETTERS
    top = max((y for one in series for _, y in one["data"]), default=1)
    label = {"position": "insideStartBottom", "formatter": "{b}", "color": NEUTRAL, "fontSize": 12}
    uprights = {"silent": True, "symbol": "none", "label": label, "data": list(marks)}
    uprights |= {"lineStyle": {"color": NEUTRAL, "type": "dashed", "width": 1}}
    legend = {"top": 0, "left": 0, "itemGap": 8, "itemWidth": 18, "itemHeight": 8, "padding": 2}
    epochs = {"type": "value", "name": "epoch", "nameGap": 10, "min": 0, "max": end, "minInterval": 1}
    return {
        "animation": False,
        "grid": {
            "left": 46,
            "right": 50,
            "top": 42 if wraps else 26,
            "bottom": 24,
            "outerBoundsMode": "none",
        },
        "legend": legend | {"itemStyle": {"opacity": 0}},
        "tooltip": {"trigger": "axis", "confine": True},
        "xAxis": epochs | {"splitLine": {"show": False}, "axisLine": {"onZero": False}},
        "yAxis": {"type": "value"} | (y_axis or _axis_up_to(top)),
        "series": [*series, {"type": "line", "data": [], "markLine": uprights}],
    }


def _curves(frame: Frame, series: list[Option], y_axis: Option | None = None) -> Option:
    marks = [
        {"xAxis": epoch, "name": label} for epoch, label in spaced_marks(frame.marks, frame.planned_epochs)
    ]
    return epoch_option(series, y_axis, frame.planned_epochs, marks)


def _twin_lines(frame: Frame, metric: str, part: str = "", **style: Any) -> list[Option]:
    series = []
    for (label, twin), colour in zip(frame.twins.items(), cycle(TWINS)):
        series += _metric_line(
            twin, metric, label.partition(":")[0] + part, colour, **{"type": [7, 4]} | style
        )
    return series


def accuracy_chart(frame: Frame) -> Chart:
    history, raw = frame.history, frame.raw_accuracy
    main = _metric_line(frame, "accuracy")
    if main and frame.scored_on == "validation" and frame.epoch and (best := best_point(history)):
        main[0]["markPoint"] = {"symbol": "circle", "symbolSize": 9, "silent": True, "label": {"show": False}}
        main[0]["markPoint"]["data"] = [{"coord": [best["epoch"], best["accuracy"] * 100]}]
    flat = [(0, 100 * raw), (frame.planned_epochs, 100 * raw)]
    baseline = line(frame.inputs, flat, NEUTRAL, type="dotted", width=2)
    relevant = _metric_line(frame, "nn_relevant", width=1.5)
    series = [
        *main,
        *_twin_lines(frame, "accuracy"),
        *relevant,
        *(_twin_lines(frame, "nn_relevant", ", 1-NN", width=1.5, type="solid") if relevant else []),
        *_metric_line(frame, "nn_irrelevant", width=1.5),
        baseline[0] | {"showSymbol": False},
    ]
    # The story is a few points high. So the axis leaves out the lowest tenth of the 1-NN curve, its first
    # climb, and what P(y|x) did in the first half of the run so far.
    heights = sorted(y for _, y in (relevant or series)[0]["data"])
    late = [y for x, y in series[0]["data"] if x >= frame.epoch / 2]
    floor = min(heights[math.ceil((len(heights) - 1) / 10)], *late, *(one["data"][-1][1] for one in series))
    peak = max(y for one in series for _, y in one["data"])
    step = next((step for step, span in ((2, 6), (5, 15), (10, 35)) if peak - floor < span), 20)
    low = max(step * math.floor(floor / step - 0.3), 0)
    axis = {"min": low, "max": min(step * math.ceil(peak / step + 0.25), 100), "interval": step}
    rows = f"{frame.scored_on} rows"
    hint = f"The dotted line to beat is 1-NN on the {frame.inputs}."
    if frame.subsample:
        rows = f"a sample of {frame.subsample[1]} {rows}"
        hint = f"Dotted: 1-NN on the {frame.inputs} of {frame.subsample[0]} training rows."
    if frame.lacks_labels:
        hint = f"Dotted: 1-NN on the {frame.inputs} of {len(frame.rows)} labelled rows."
    option = _curves(frame, series, axis | {"axisLabel": {"formatter": "{value} %"}})
    return Chart(f"Accuracy on {rows}", hint, option)


def norm_chart(frame: Frame) -> Chart:
    series = [one for metric in labels("norm", False) for one in _metric_line(frame, metric)]
    series += _twin_lines(frame, "norm") + _twin_lines(frame, "relevant_norm", ", relevant")
    if frame.unit_groups and any(not twin.settings.n_irrelevant for twin in frame.twins.values()):
        hint = "Luo's Figure 5: is relevant below the twin's?"
    elif frame.unit_groups:
        hint = "The length of the weights, as in Luo's Figure 5."
    else:
        hint = "Long weight vectors make units all-or-nothing."
    return Chart("Mean feature norm", hint, _curves(frame, series))


def reconstruction_chart(frame: Frame) -> Chart:
    key = "reconstruction_error"
    series = _metric_line(frame, key) + _twin_lines(frame, key)
    return Chart(
        "Reconstruction error",
        "Lower rebuilds better, but need not classify or draw better.",
        _curves(frame, series),
    )


def likelihood_chart(frame: Frame) -> Chart:
    key = "pseudo_likelihood"
    series = _metric_line(frame, key) + _twin_lines(frame, key)
    heights = [y for one in series for _, y in one["data"]] or [-1]
    step = _axis_up_to(max(max(heights) - min(heights), abs(min(heights)) / 10))["interval"]
    ends = math.ceil(min(heights) / step) - 1, math.floor(max(heights) / step) + 1
    axis = {"min": round(step * ends[0], 9), "max": round(step * ends[1], 9), "interval": step}
    hint = "Ours, from a few rows and values. Higher is better."
    return Chart(METRICS[key].title, hint, _curves(frame, series, axis))


def scatter_chart(frame: Frame) -> Chart:
    series = [
        *_metric_line(frame, "between_scatter", colour=RELEVANT),
        *_metric_line(frame, "within_scatter", colour=IRRELEVANT),
        *_twin_lines(frame, "between_scatter", ", between"),
    ]
    return Chart(
        "Scatter of the features", "Good features vary between classes, not within.", _curves(frame, series)
    )


def class_map(
    title: str, hint: str, points: Rows, classes: Labels, names: Sequence[str], reach: float = 0
) -> Chart:
    """Points on a plane, by class. With `reach` the axes stand still, that far from the origin."""
    series = [
        {
            "type": "scatter",
            "name": names[label],
            "data": points[classes == label].astype(float).round(2).tolist(),
            "color": CLASSES[label % len(CLASSES)],
            "symbol": ("circle", "triangle", "diamond")[label % 3],
            "symbolSize": 8,
            "emphasis": {"focus": "series"},
        }
        for label in np.unique(classes).tolist()
    ]
    axis = {"type": "value", "min": -reach or "dataMin", "max": reach or "dataMax", "show": False}
    option = {
        "animation": False,
        "grid": {"left": 8, "right": 8, "top": 30, "bottom": 8},
        "legend": {"type": "scroll", "top": 0, "left": 0, "itemWidth": 12, "itemGap": 12},
        "tooltip": {"formatter": "{a}"},
        "xAxis": axis,
        "yAxis": axis,
        "series": series,
    }
    return Chart(title, hint, option)
