"""What a lesson shows: the pictures and charts that its file names under `panels`, and its verdicts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rbmcore.lessons.claims import Verdict
from rbmcore.lessons.lesson import Lesson
from rbmcore.live.frame import Frame
from rbmcore.models.graphs import batch_graphs
from rbmcore.stage import curves, examples
from rbmcore.stage.answers import of_run
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.machine import machine_panel
from rbmcore.stage.progress import progress_status
from rbmcore.stage.scene import AnyPanel, Curves, Drawing, Finding, Layout, Status, across, down
from rbmcore.training.batches import Batches
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import settings_of
from rbmcore.viz.batch_graphs import graph_picture
from rbmcore.viz.filters import MAX_CLASSES, Panel, class_pages, filter_panels, first_units_panel
from rbmcore.viz.mosaic import tile_aspect
from rbmcore.viz.palette import MODEL, TWINS
from rbmcore.viz.samples import samples_panel
from rbmcore.viz.units import PICTURE_TITLES, WEIGHTS, unit_mosaic, usual_picture

EXAMPLES, GRAPH_ROWS, FEW_CLASSES = 4, 100, 5
COLOURS = (MODEL, *TWINS)
MACHINE = "machine"


class Material(NamedTuple):
    """What a lesson's pictures are drawn from."""

    frames: dict[str, Frame]
    """Each run's frame, by the run's label."""
    carryover: Carryover
    show: str
    is_tall: bool
    aspect: float
    """The aspect ratio (width / height) that each picture has room for."""

    @property
    def first(self) -> Frame:
        return next(iter(self.frames.values()))


def _by_class(frame: Frame, given: Material) -> Panel:
    """The relevant units. Where a mosaic is wider than high, many classes get a column each."""
    data = frame.data
    relevant, _ = filter_panels(frame, show=given.show, aspect=given.aspect)
    if given.is_tall or data.n_classes <= FEW_CLASSES or tile_aspect(data) is None:
        return relevant
    units = np.arange(len(frame.filters))[frame.unit_groups["relevant"]].reshape(data.n_classes, -1)
    units = units[:MAX_CLASSES, : round(0.85 * MAX_CLASSES / given.aspect)]
    picture = unit_mosaic(frame, units.T.ravel(), len(units), given.show)
    return relevant._replace(
        title="Class-relevant",
        hint=f"{units.shape[1]} relevant units of each class.",
        mosaic=replace(picture, column_labels=data.class_names[:MAX_CLASSES]),
    )


def _of_each_run(given: Material, title: str, draw: Callable[[Frame], Panel]) -> list[AnyPanel]:
    """Draw one panel for each run."""
    return [
        of_run(draw(frame)._replace(title=f"{title}, {label}", colour=colour), place)
        for place, ((label, frame), colour) in enumerate(zip(given.frames.items(), COLOURS, strict=False))
    ]


def _filters(given: Material) -> list[AnyPanel]:
    lines = 6 if given.is_tall else 4

    def first_kind(frame: Frame) -> Panel:
        if frame.unit_groups:
            return _by_class(frame, given)
        return first_units_panel(frame, lines * round(lines * given.aspect), given.show, given.aspect)

    if len(given.frames) > 1:
        return _of_each_run(given, "Units", first_kind)
    if not given.first.unit_groups:
        return [first_kind(given.first)]
    return [first_kind(given.first), filter_panels(given.first, show=given.show, aspect=given.aspect)[1]]


def _swap(given: Material) -> list[AnyPanel]:
    classes = class_pages(given.first.data.n_classes)[0]
    count = min(max(round(0.7 * (len(classes) + 1) / given.aspect), 2), MAX_CLASSES)

    def draw(frame: Frame) -> Panel:
        return examples.swap_panel(frame, count, classes, with_rebuilds=False)

    return _of_each_run(given, "Redrawn", draw) if len(given.frames) > 1 else [draw(given.first)]


def _rebuilds(given: Material) -> list[AnyPanel]:
    return [examples.rebuilds_panel(given.first, EXAMPLES, given.is_tall)]


def _graphs(given: Material) -> list[AnyPanel]:
    def draw() -> list[AnyPanel]:
        first = given.first
        batches = Batches(first.task, first.settings.batch_size, first.settings.seed, balanced=False)
        batch = batches.labelled(0)
        x, y = batch.x[:GRAPH_ROWS], batch.y[:GRAPH_ROWS]
        panels: list[AnyPanel] = []
        for (label, frame), colour in zip(given.frames.items(), COLOURS, strict=False):
            settings = frame.settings
            graphs = batch_graphs(x, y, METHODS[settings.method].criterion or "mfa", settings.k1, settings.k2)
            uri = graph_picture(
                x.cpu().numpy(), y.cpu().numpy(), frame.data, *(g.cpu().numpy() for g in graphs)
            )
            hint = "{} edges within, {} between.".format(*graphs.edge_counts())
            panels.append(Drawing(f"First batch, {label}", hint, colour, uri))
        return panels

    return given.carryover.kept("graphs", tuple(given.frames), draw)


def _samples(given: Material) -> list[AnyPanel]:
    drawn = given.carryover.samples(given.first)
    return [
        samples_panel(frame, samples, f"Samples, {label}", colour, not given.is_tall)
        for (label, frame), samples, colour in zip(given.frames.items(), drawn, COLOURS, strict=False)
    ]


PICTURES: dict[str, Callable[[Material], list[AnyPanel]]] = {
    "filters": _filters,
    "reconstructions": lambda given: [examples.rebuilt_by_each(given.frames, EXAMPLES, given.is_tall)],
    "parts": _rebuilds,
    "swap": _swap,
    "graphs": _graphs,
    "samples": _samples,
    "map": lambda given: [examples.map_panel(given.first, given.carryover)],
}
CHARTS: dict[str, Callable[[Frame, str], Curves]] = {
    "accuracy": curves.accuracy_chart,
    "irrelevant": curves.irrelevant_chart,
    "error": curves.reconstruction_chart,
    "norms": curves.norm_chart,
    "likelihood": curves.likelihood_chart,
}


def _finding(verdict: Verdict) -> Finding:
    word = "Seen" if verdict.holds else "Too close" if verdict.is_close else "Not this time"
    return Finding(
        word, verdict.holds, verdict.says, ": ".join(filter(None, [verdict.figures, verdict.margin]))
    )


def _has_pictures(lesson: Lesson) -> bool:
    return any(name in PICTURES for name in lesson.panels)


def views_of(lesson: Lesson) -> dict[str, str]:
    """The title of each `show` that a lesson offers, beginning with the one to open on.

    The machine needs much room, so it takes the pictures' place. With no pictures, each run has a machine.
    """
    if MACHINE in lesson.panels and not _has_pictures(lesson):
        return {name: recipe.label for name, recipe in lesson.runs.items()}
    views = {WEIGHTS: "Pictures"}
    if "filters" in lesson.panels:  # a regulariser leaves speckle
        usual = usual_picture("lam" not in settings_of(next(iter(lesson.runs.values())).method))
        views = {usual: PICTURE_TITLES[usual]} | PICTURE_TITLES
    return views | ({MACHINE: "Machine"} if MACHINE in lesson.panels else {})


@dataclass(frozen=True)
class LessonView:
    lesson: Lesson
    show: str = WEIGHTS
    """One of `views_of`."""
    is_tall: bool = False
    """Whether the pictures stand beside the charts, and not above them."""

    def status(self, frame: Frame, carryover: Carryover) -> Status:
        lesson, frames = self.lesson, [frame, *frame.twins.values()]

        def judge() -> list[Finding]:
            samples = carryover.samples(frame) if "samples" in lesson.panels and carryover.at_rest else ()
            return [_finding(verdict) for verdict in lesson.judge(frames, samples)]

        findings = [Finding("To check", None, claim.says) for claim in lesson.claims]
        if len(frames) == len(lesson.runs) and all(one.done and not one.failure for one in frames):
            findings = carryover.kept("verdicts", tuple(str(one.history[-1]) for one in frames), judge)
        return progress_status(frame)._replace(verdicts=findings)

    def layout(self, now: Frame, pictured: Frame, carryover: Carryover) -> Layout:
        wanted, label = self.lesson.panels, next(iter(self.lesson.runs.values())).label
        frames = {label: pictured} | pictured.twins
        charts = [CHARTS[name](now, label) for name in wanted if name in CHARTS]
        if MACHINE in wanted and (self.show == MACHINE or not _has_pictures(self.lesson)):
            if _has_pictures(self.lesson):
                machine = machine_panel(pictured, METHODS[pictured.settings.method].title)
            else:
                run = views_of(self.lesson).get(self.show, label)
                machine = machine_panel(frames[run], run) if run in frames else machine_panel(pictured, label)
            return across(machine, down(*charts), shares=(1.75, 1)) if charts else across(machine)
        counts = dict.fromkeys(["filters", "graphs", "samples", "swap"], len(frames))
        counts["filters"] = max(len(frames), len(pictured.unit_groups) * (len(frames) == 1))
        count = sum(counts.get(name, 1) for name in wanted if name in PICTURES)
        is_tall = self.is_tall and "samples" not in wanted  # ten classes are larger across than down
        given = Material(frames, carryover, self.show, is_tall, (2 if is_tall else 3.8) / max(count, 1))
        pictures = [panel for name in wanted if name in PICTURES for panel in PICTURES[name](given)]
        if not (pictures and charts):
            return across(*pictures, *charts)
        if is_tall:
            return across(across(*pictures), down(*charts), shares=(1.75, 1))
        return down(across(*pictures), across(*charts), shares=(1.5 if self.is_tall else 1.1, 1))
