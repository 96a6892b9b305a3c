"""What a lesson file can ask for under `panels`. Each picture is drawn from a `Scene`."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import streamlit as st

from rbmcore.data.dataset import Rows
from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.models.generation import partial_reconstructions
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.training.learner import Labelled
from rbmcore.training.settings import Settings
from rbmcore.ui import panels
from rbmcore.ui.graphs.view import both_graphs_html, graphs_of
from rbmcore.ui.layout import array, figure_html
from rbmcore.ui.markup import heading_html
from rbmcore.ui.panels import side_by_side
from rbmcore.ui.samples import samples_of
from rbmcore.viz import charts
from rbmcore.viz.filters import MAX_CLASSES, Panel, filter_panels, first_units_panel
from rbmcore.viz.mosaic import Mosaic, tile_aspect
from rbmcore.viz.palette import MODEL, TWINS
from rbmcore.viz.samples import samples_panel
from rbmcore.viz.sheets import sheet
from rbmcore.viz.units import unit_mosaic

HEIGHT = "var(--lesson-height)"
EXAMPLES, GRAPH_ROWS, FEW_CLASSES = 4, 100, 5
COLOURS = (MODEL, *TWINS)


class Scene(NamedTuple):
    live: LiveRun
    panels: tuple[str, ...]
    frames: dict[str, Frame]
    """By their run's label."""
    show: str
    """Which picture of each unit."""
    is_tall: bool
    """Whether the pictures stand beside the charts, and not above them."""

    @property
    def aspect(self) -> float:
        """The width over the height that each picture has room for."""
        runs, first = len(self.frames), next(iter(self.frames.values()))
        counts = {
            "filters": runs if runs > 1 else len(first.unit_groups) or 1,
            "graphs": runs,
            "samples": runs,
        }
        return (2 if self.is_tall else 4.2) / sum(
            counts.get(name, 1) for name in PICTURES.keys() & self.panels
        )

    def examples(self, lines: dict[str, Rows]) -> Mosaic:
        """A few images, each in its named forms: a line a form or, in a tall picture, a column."""
        rows = np.stack(list(lines.values()))
        if self.is_tall:
            return sheet(rows.swapaxes(0, 1), self.live.data, columns=list(lines))
        return sheet(rows, self.live.data, list(lines))


def _missing(title: str, why: str) -> str:
    return f"<div>{heading_html(title, why)}</div>"


def _by_class(frame: Frame, scene: Scene) -> Panel:
    """The relevant units. Where a mosaic is wider than high, many classes get a column each."""
    data = frame.data
    relevant, _ = filter_panels(frame, show=scene.show, aspect=scene.aspect)
    if scene.is_tall or data.n_classes <= FEW_CLASSES or tile_aspect(data) is None:
        return relevant
    units = np.arange(len(frame.filters))[frame.unit_groups["relevant"]].reshape(data.n_classes, -1)
    units = units[:MAX_CLASSES, : round(0.85 * MAX_CLASSES / scene.aspect)]
    picture = unit_mosaic(frame, units.T.ravel(), len(units), scene.show)
    return relevant._replace(
        title="Class-relevant",
        hint=f"{units.shape[1]} relevant units of each class.",
        mosaic=replace(picture, column_labels=data.class_names[:MAX_CLASSES]),
    )


def _filters(scene: Scene) -> list[str]:
    cells, aspect = [], scene.aspect
    lines = 6 if scene.is_tall else 4
    for place, (label, frame) in enumerate(scene.frames.items()):
        if not frame.unit_groups:
            shown = [first_units_panel(frame, lines * round(lines * aspect), scene.show, aspect)]
        else:
            shown = [_by_class(frame, scene), filter_panels(frame, show=scene.show, aspect=aspect)[1]]
        if len(scene.frames) > 1:
            shown = [shown[0]._replace(title=f"Units, {label}", colour=COLOURS[place])]
        cells += [  # Inspect opens the first run only
            figure_html(title, hint, picture, HEIGHT, colour, linked=not place)
            if picture
            else _missing(title, hint)
            for title, hint, colour, picture in shown
        ]
    return cells


def _reconstructions(scene: Scene) -> list[str]:
    lines: dict[str, Rows] = {}
    frames = scene.frames
    for label, frame in frames.items():
        if (preview := frame.preview) and preview.reconstructions is not None:
            few = np.unique(np.linspace(0, len(preview.originals) - 1, EXAMPLES).astype(int))
            lines |= {
                "unseen": preview.originals[few],
                label if len(frames) > 1 else "rebuilt": preview.reconstructions[few],
            }
    if not lines:
        return [_missing("No reconstructions", "This method cannot generate its input.")]
    picture = scene.examples(lines)
    return [figure_html("Rebuilt from the units", "What is lost was not learnt.", picture, HEIGHT)]


def _parts(scene: Scene) -> list[str]:
    with scene.live.held() as run:
        learner, (x, y) = run.trainer.learner, run.monitor.scored
        if not (isinstance(learner, ContrastiveLearner) and run.model.unit_groups()):
            return [_missing("No parts", "This method has only one kind of unit.")]
        rows = [int((y == label).byte().argmax()) for label in y.unique()[:EXAMPLES]]
        lines = {"unseen": x[rows]} | partial_reconstructions(learner.generative_model(), x[rows], y[rows])
    picture = scene.examples({name: array(line) for name, line in lines.items()})
    return [figure_html("Rebuilt from each kind", "Given each image's true class.", picture, HEIGHT)]


@st.cache_data(max_entries=50, show_spinner=False)
def _first_graphs(_live: LiveRun, fingerprint: str, runs: dict[str, Settings]) -> list[str]:
    with _live.held() as run:
        x, y = run.twin_with({}).trainer.next_batch()
    batch, data = Labelled(x[:GRAPH_ROWS], y[:GRAPH_ROWS]), _live.data
    return [
        both_graphs_html(f"First batch, {label}", batch, graphs_of(batch, settings), data, HEIGHT, colour)
        for (label, settings), colour in zip(runs.items(), COLOURS, strict=False)
    ]


def _graphs(scene: Scene) -> list[str]:
    runs = {label: frame.settings for label, frame in scene.frames.items()}
    return _first_graphs(scene.live, scene.live.data.fingerprint, runs)


def _samples(scene: Scene) -> list[str]:
    drawn, cells = samples_of(scene.live, next(iter(scene.frames.values()))), []
    for (label, frame), samples, colour in zip(scene.frames.items(), drawn, COLOURS, strict=False):
        title, hint, _, picture = samples_panel(
            frame, samples, f"Samples, {label}", colour, not scene.is_tall
        )
        cells.append(figure_html(title, hint, picture, HEIGHT, colour) if picture else _missing(title, hint))
    return cells


PICTURES: dict[str, Callable[[Scene], list[str]]] = {
    "filters": _filters,
    "reconstructions": _reconstructions,
    "parts": _parts,
    "graphs": _graphs,
    "samples": _samples,
}


def _named(chart: charts.Chart, label: str) -> charts.Chart:
    """With the first curve named for its run."""
    first, *others = chart.option["series"]
    return chart._replace(option=chart.option | {"series": [first | {"name": label}, *others]})


def _accuracy(frame: Frame, label: str) -> charts.Chart:
    if frame.twins:  # their curves are the story then
        history = [
            {key: value for key, value in p.items() if not key.startswith("nn_")} for p in frame.history
        ]
        frame = replace(frame, history=history)
    chart = _named(charts.accuracy_chart(frame), label)
    # The lab's axis follows the curves' ends. A lesson's story may lie in a dip on the way there.
    settled = [y for series in chart.option["series"] for x, y in series["data"] if x >= frame.epoch / 3]
    axis = chart.option["yAxis"]
    if not frame.twins and not frame.unit_groups:  # 1-NN starts high, so there is no first climb to leave out
        settled += [y for _, y in chart.option["series"][0]["data"]]
    low = min(axis["min"], min(settled) // axis["interval"] * axis["interval"])
    return chart._replace(option=chart.option | {"yAxis": axis | {"min": low}})


def _norms(frame: Frame, label: str) -> charts.Chart:
    if not (frame.twins and frame.unit_groups):
        return charts.norm_chart(frame)

    def relevant_only(one: Frame) -> Frame:
        points = [
            {"epoch": p["epoch"], "norm": p["relevant_norm"]} for p in one.history if "relevant_norm" in p
        ]
        return replace(one, history=points, twins={name: relevant_only(r) for name, r in one.twins.items()})

    return _named(charts.norm_chart(relevant_only(frame)), label)._replace(
        title="Mean norm of the relevant filters", hint="Their length, as in Luo's Figure 5."
    )


CHARTS: dict[str, Callable[[Frame, str], charts.Chart]] = {
    "accuracy": _accuracy,
    "error": lambda frame, label: _named(charts.reconstruction_chart(frame), label),
    "norms": _norms,
    "likelihood": lambda frame, label: _named(charts.likelihood_chart(frame), label),
    "map": lambda frame, label: charts.map_chart(frame),
}


def pictures(scene: Scene) -> None:
    if cells := [cell for name in scene.panels if name in PICTURES for cell in PICTURES[name](scene)]:
        with st.container(key="lesson-pictures"):
            side_by_side(cells)


def curves(scene: Scene) -> None:
    label, frame = next(iter(scene.frames.items()))
    if wanted := [name for name in scene.panels if name in CHARTS]:
        with st.container(key="lesson-curves"):
            for name in wanted:
                panels.chart(panels.drawn(frame, CHARTS[name], label), f"learn.{name}", "stretch")
