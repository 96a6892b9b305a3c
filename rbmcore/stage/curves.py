"""The charts of a live run. Their axes move in round steps, so that the curves do not jitter as they grow.

Most charts take a `label`. It names the run's line when other runs are drawn beside it. Without one, the line
has the metric's name.
"""

import math
from collections.abc import Sequence
from itertools import cycle

from rbmcore.live.frame import Frame
from rbmcore.stage.scene import Curves, Line, Style, ValueAxis
from rbmcore.training.learner import classifies
from rbmcore.training.metrics import METRICS, labels
from rbmcore.training.run import Point, best_point
from rbmcore.viz.palette import IRRELEVANT, MODEL, NEUTRAL, RELEVANT, TWINS, metric_colour

MAX_POINTS = 400
CLIMB = 0.1
"""An accuracy axis may cut off this first share of the epochs, to leave more room for the rest."""


def history_line(history: Sequence[Point], metric: str, name: str, colour: str, style: Style) -> list[Line]:
    """A list with the line of one metric, or an empty list if the metric was never measured."""
    if not (measured := [point for point in history if metric in point]):
        return []
    scale = 100 if METRICS[metric].is_accuracy else 1
    thinned = [*measured[: -1 : math.ceil(len(measured) / MAX_POINTS)], measured[-1]]
    points = [(round(point["epoch"], 3), round(scale * point[metric], 5)) for point in thinned]
    return [Line(name, colour, style, points)]


def metric_line(
    frame: Frame, metric: str, name: str = "", colour: str = "", style: Style = "solid"
) -> list[Line]:
    name = name or labels(METRICS[metric].family, classifies(frame.settings.method))[metric]
    return history_line(frame.history, metric, name, colour or metric_colour(metric), style)


def _twin_lines(frame: Frame, metric: str, part: str = "") -> list[Line]:
    style: Style = "dashed" if len(frame.twins) == 1 else "solid"
    return [
        line
        for (label, twin), colour in zip(frame.twins.items(), cycle(TWINS))
        for line in metric_line(twin, metric, label.partition(":")[0] + part, colour, style)
    ]


def _each_run(frame: Frame, metric: str, label: str) -> list[Line]:
    return metric_line(frame, metric, label, MODEL if label else "") + _twin_lines(frame, metric)


def _values(lines: Sequence[Line]) -> list[float]:
    return [value for line in lines for _, value in line.points]


def _round_step(span: float) -> float:
    """The smallest round tick spacing (1, 2 or 5 times a power of ten) that covers `span` in five steps."""
    size = 10.0 ** math.floor(math.log10(max(span, 1e-6) / 5))
    return next(round(rung * size, 9) for rung in (1, 2, 5, 10, 20) if 5 * rung * size >= span)


def axis_from_zero(lines: Sequence[Line]) -> ValueAxis:
    step = _round_step(top := max(_values(lines), default=1))
    return ValueAxis(0, round(step * max(math.ceil(top / step), 1), 9), step)


def percent_axis(lines: Sequence[Line]) -> ValueAxis:
    """An axis for accuracies that leaves out their first climb, as runs often differ by only a few points.

    The stage writes the lowest value beside a curve that is cut off.
    """
    settled = [y for line in lines for x, y in line.points if x >= CLIMB * line.points[-1][0]]
    floor, peak = min(settled, default=0), max(_values(lines), default=100)
    step = next((step for step, span in ((2, 6), (5, 15), (10, 45)) if peak - floor < span), 20)
    low = max(step * math.floor(floor / step - 0.3), 0)
    return ValueAxis(low, min(step * math.ceil(peak / step + 0.25), 100), step, " %")


def _chart(frame: Frame, title: str, hint: str, lines: list[Line], axis: ValueAxis | None = None) -> Curves:
    end = max([frame.planned_epochs, *(line.points[-1][0] for line in lines)])
    return Curves(title, hint, lines, frame.marks, end, axis or axis_from_zero(lines))


def _against_the_inputs(frame: Frame, title: str, lines: list[Line]) -> Curves:
    raw = round(100 * frame.raw_accuracy, 5)
    lines = [*lines, Line(frame.inputs, NEUTRAL, "dotted", [(0, raw), (frame.planned_epochs, raw)])]
    rows, hint = f"{frame.scored_on} rows", f"The dotted line to beat is 1-NN on the {frame.inputs}."
    if frame.subsample:
        rows = f"a sample of {frame.subsample[1]} {rows}"
        hint = f"Dotted: 1-NN on the {frame.inputs} of {frame.subsample[0]} training rows."
    if frame.lacks_labels:
        hint = f"Dotted: 1-NN on the {frame.inputs} of {len(frame.rows)} labelled rows."
    return _chart(frame, f"{title} on {rows}", hint, lines, percent_axis(lines))


def accuracy_chart(
    frame: Frame, label: str = "", with_twins: bool = True, faint: Sequence[Line] = ()
) -> Curves:
    """The run's accuracy beside its twins'. Without twins, beside that of 1-NN on each kind of unit."""
    if with_twins and frame.twins:
        lines = _each_run(frame, "accuracy", label)
    else:
        lines = metric_line(frame, "accuracy", label)
        lines += metric_line(frame, "nn_relevant") + metric_line(frame, "nn_irrelevant")
    best = best_point(frame.history) if frame.scored_on == "validation" and frame.epoch else None
    chart = _against_the_inputs(frame, "Accuracy", [*lines, *faint])
    return chart._replace(best=(best["epoch"], 100 * best["accuracy"]) if best else None)


def irrelevant_chart(frame: Frame, label: str = "") -> Curves:
    chart = _against_the_inputs(frame, "", _each_run(frame, "nn_irrelevant", label))
    return chart._replace(
        title="1-NN on the irrelevant units", hint="Lower is better: these units should not reveal the class."
    )


def norm_chart(frame: Frame, label: str = "") -> Curves:
    if not frame.unit_groups:
        hint = "Long weight vectors make units all-or-nothing."
        return _chart(frame, "Mean feature norm", hint, _each_run(frame, "norm", label))
    if label and frame.twins:
        title, hint = "Mean norm of the relevant filters", "Their length, as in Luo's Figure 5."
        return _chart(frame, title, hint, _each_run(frame, "relevant_norm", label))
    lines = metric_line(frame, "relevant_norm") + metric_line(frame, "irrelevant_norm")
    lines += _twin_lines(frame, "relevant_norm", ", relevant")
    if any(not twin.settings.n_irrelevant for twin in frame.twins.values()):
        return _chart(frame, "Mean feature norm", "Luo's Figure 5: is relevant below the twin's?", lines)
    return _chart(frame, "Mean feature norm", "The length of the weights, as in Luo's Figure 5.", lines)


def reconstruction_chart(frame: Frame, label: str = "") -> Curves:
    hint = "A lower error need not mean better accuracy or samples."
    return _chart(frame, "Reconstruction error", hint, _each_run(frame, "reconstruction_error", label))


def likelihood_chart(frame: Frame, label: str = "") -> Curves:
    lines = _each_run(frame, "pseudo_likelihood", label)
    values = _values(lines) or [-1]
    step = _round_step(max(max(values) - min(values), abs(min(values)) / 10))
    ends = math.ceil(min(values) / step) - 1, math.floor(max(values) / step) + 1
    axis = ValueAxis(round(step * ends[0], 9), round(step * ends[1], 9), step)
    hint = "How well each value follows from the others. It says little about the samples."
    return _chart(frame, METRICS["pseudo_likelihood"].title, hint, lines, axis)


def scatter_chart(frame: Frame, label: str = "") -> Curves:
    """The between-class and within-class scatter of the units that the 2-D map draws."""
    title = f"Scatter of the {'relevant units' if frame.unit_groups else 'features'}"
    if label and frame.twins:
        lines = _each_run(frame, "between_scatter", label)
        return _chart(frame, f"{title} between classes", "Good features vary between classes.", lines)
    lines = metric_line(frame, "between_scatter", colour=RELEVANT)
    lines += metric_line(frame, "within_scatter", colour=IRRELEVANT)
    lines += _twin_lines(frame, "between_scatter", ", between")
    return _chart(frame, title, "Good features vary between classes, not within.", lines)
