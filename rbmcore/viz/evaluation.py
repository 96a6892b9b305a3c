"""An evaluation's report as a table of text, and as points with whiskers for the page and for print."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import plotly.graph_objects as go

from rbmcore.viz.palette import CLASSES, NEUTRAL
from rbmcore.viz.plotting import SYMBOLS, Chart, named_ticks, new_figure

Report = Mapping[str, Any]
"""What `rbmcore evaluate --json` prints."""
NOTHING = "–"
WORD_COLUMNS = ("Method", "Verdict")
DODGE = 0.2
"""The share of the step between two budgets over which the methods' whiskers are spread."""


class Whisker(NamedTuple):
    """In percent, or in points of it."""

    title: str
    number: int
    """The method's place in the plan, which decides its colour and its symbol."""
    budget: str
    value: float
    low: float
    high: float

    @property
    def colour(self) -> str:
        return CLASSES[self.number % len(CLASSES)]


def score_title(report: Report) -> str:
    return report["score"].replace("_", " ").capitalize()


def baseline_title(report: Report) -> str:
    return next(row["title"] for row in report["results"] if row["method"] == report["against"])


def budget_text(row: Mapping[str, Any]) -> str:
    return f"{'all ' * (row['budget'] == 'all')}{row['labels']:,}"


def budgets(report: Report) -> list[str]:
    return [*dict.fromkeys(map(budget_text, report["results"]))]


def _percent(row: Mapping[str, Any], name: str) -> str:
    parts = [f"{100 * part:.2f}" for part in (row[name], row[f"{name}_sd"]) if part is not None]
    return " ± ".join(parts) or NOTHING


def _signed(share: float) -> str:
    return f"{round(100 * share, 2) + 0:+.2f}".replace("-", "−")


def _seconds(seconds: float | None) -> str:
    if not seconds:
        return NOTHING
    return "< 0.01" if seconds < 0.01 else f"{seconds:,.{2 if seconds < 1 else 1 if seconds < 100 else 0}f}"


def text_table(report: Report) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A column that would be empty is left out."""
    repeats = report["plan"]["repeats"]

    def cells(row: Mapping[str, Any]) -> dict[str, str]:
        found = row["difference"] or {}
        verdicts = [found.get("verdict"), row["failed"] and f"{row['failed']} of {repeats} failed"]
        return {
            "Labels": budget_text(row),
            "Method": row["title"],
            "Accuracy %": _percent(row, "accuracy"),
            "Balanced %": _percent(row, "balanced_accuracy"),
            f"vs {baseline_title(report)}": _signed(found["mean"]) if found else "",
            "95 % interval": f"{_signed(found['low'])} to {_signed(found['high'])}"
            if found.get("pairs", 0) > 1
            else "",
            "Verdict": "; ".join(filter(None, verdicts)),
            "Fit s": _seconds(row["seconds"]),
            "Tuning s": _seconds(row["tuning_seconds"]) if row["tuning_seconds"] else "",
        }

    rows = [*map(cells, report["results"])]
    header = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    return header, [[row[name] for name in header] for row in rows]


def _whisker(report: Report, row: Mapping[str, Any], *shares: float) -> Whisker:
    value, low, high = (100 * share for share in shares)
    return Whisker(
        row["title"], report["plan"]["methods"].index(row["method"]), budget_text(row), value, low, high
    )


def score_whiskers(report: Report) -> list[Whisker]:
    """Each mean, and a standard deviation either side."""
    score = report["score"]
    return [
        _whisker(report, row, mean, mean - (spread := row[f"{score}_sd"] or 0), mean + spread)
        for row in report["results"]
        if (mean := row[score]) is not None
    ]


def difference_whiskers(report: Report) -> list[Whisker]:
    """Each mean difference from the baseline, and its interval."""
    return [
        _whisker(
            report, row, *(found[name if found["pairs"] > 1 else "mean"] for name in ("mean", "low", "high"))
        )
        for row in report["results"]
        if (found := row["difference"])
    ]


def row_labels(report: Report, whiskers: list[Whisker]) -> list[str]:
    several = len(budgets(report)) > 1
    return [f"{each.title}, {each.budget}" if several else each.title for each in whiskers]


def budget_lines(report: Report) -> list[list[tuple[float, Whisker]]]:
    """For each method, its scores at their places on an axis of budgets, a little apart from the others'."""
    lines: dict[int, list[tuple[float, Whisker]]] = {}
    places, count = budgets(report), len(report["plan"]["methods"])
    for each in score_whiskers(report):
        place = places.index(each.budget) + DODGE * (each.number - (count - 1) / 2) / count
        lines.setdefault(each.number, []).append((place, each))
    return [lines[number] for number in sorted(lines)]


def _points(whiskers: list[Whisker], places: list[float], across: bool) -> go.Scatter:
    """One method's values with their whiskers. They lie `across` the chart, or else are joined by a line."""
    values, first = [each.value for each in whiskers], whiskers[0]
    reach = {
        "array": [each.high - each.value for each in whiskers],
        "arrayminus": [each.value - each.low for each in whiskers],
        "width": 0,
        "thickness": 2.5,
    }
    return go.Scatter(
        {"x": values, "y": places, "error_x": reach}
        if across
        else {"x": places, "y": values, "error_y": reach},
        name=first.title,
        mode="markers" if across else "lines+markers",
        line_color=first.colour,
        marker={"symbol": SYMBOLS[first.number % len(SYMBOLS)], "size": 10, "color": first.colour},
        hovertext=[
            f"{each.title}, {each.budget} labels: {each.value:.2f} ({each.low:.2f} to {each.high:.2f})"
            for each in whiskers
        ],
        hoverinfo="text",
    )


def _rows(report: Report, whiskers: list[Whisker]) -> go.Figure:
    names = named_ticks(row_labels(report, whiskers), None) | {"range": [len(whiskers) - 0.5, -0.5]}
    figure = new_figure(showlegend=False, xaxis_showgrid=True, yaxis=names)
    return figure.add_traces([_points([each], [row], across=True) for row, each in enumerate(whiskers)])


def score_chart(report: Report) -> Chart:
    title, hint = f"{score_title(report)} on the test rows (%)", "The mean, and one standard deviation."
    if len(budgets(report)) == 1:
        return Chart(title, hint, _rows(report, score_whiskers(report)))
    figure = new_figure(
        showlegend=True, xaxis=named_ticks([f"{one} labels" for one in budgets(report)], None)
    )
    for line in budget_lines(report):
        figure.add_trace(_points([each for _, each in line], [place for place, _ in line], across=False))
    return Chart(title, hint, figure)


def difference_chart(report: Report) -> Chart:
    return Chart(
        f"Difference from {baseline_title(report)} (points of {score_title(report).lower()})",
        "With its 95 % interval. One that crosses zero is within the noise.",
        _rows(report, difference_whiskers(report)).update_xaxes(
            rangemode="tozero", zeroline=True, zerolinecolor=NEUTRAL, zerolinewidth=2
        ),
    )
