"""What the lab shows: the picture that the visitor has picked and, beside it, accuracy and one more chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rbmcore.live.frame import Frame
from rbmcore.stage import curves, examples, findings
from rbmcore.stage.answers import of_run
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.progress import progress_status
from rbmcore.stage.scene import Curves, Layout, Status, across, down
from rbmcore.stage.scores import notes, status_scores
from rbmcore.training.additions import additions_note
from rbmcore.training.run import Point
from rbmcore.viz.filters import Panel, class_pages, filter_panels
from rbmcore.viz.palette import MODEL, TWIN, TWINS
from rbmcore.viz.samples import real_rows_panel, samples_panel
from rbmcore.viz.units import WEIGHTS

FILTERS, SWAP, TWIN_VIEW = "filters", "swap", "twin"
RECONSTRUCTIONS, SAMPLES, MAP = "reconstructions", "samples", "map"
TITLES = {
    FILTERS: "Filters",
    SWAP: "Swap",
    TWIN_VIEW: "Twin",
    RECONSTRUCTIONS: "Rebuilds",
    SAMPLES: "Samples",
    MAP: "2-D map",
}
ASPECT = 0.95
"""The aspect ratio (width / height) of each of the two mosaics of units."""
STRIP_LINES, STRIP_COLUMNS, SWAPPED_ROWS = 3, 14, 10
SAME_FOR_TWIN = "The same for the twin"
FADING = "A CD model's samples fade to specks. For good ones, set Sampler to pcd, under Optimiser."


def views_of(frame: Frame, has_twin: bool) -> dict[str, str]:
    """The titles of the views that a run has, by their names."""
    generates = frame.generator is not None
    has = {SWAP: frame.unit_groups, TWIN_VIEW: has_twin, RECONSTRUCTIONS: generates, SAMPLES: generates}
    return {name: title for name, title in TITLES.items() if has.get(name, True)}


def swapped_classes(frame: Frame, classes: range | int | None) -> Sequence[int]:
    """The classes that the swap shows: the picked page of classes, or the page with the picked class."""
    pages = class_pages(frame.data.n_classes)
    return (
        next(page for page in pages if classes in page) if isinstance(classes, int) else classes or pages[0]
    )


class EarlierTry(NamedTuple):
    name: str
    history: list[Point]


@dataclass(frozen=True)
class LabView:
    name: str = FILTERS
    show: str = WEIGHTS
    """Whether to draw each unit's weights or what excites it."""
    classes: range | int | None = None
    """The classes whose units are shown: a page of classes, one class, or None for the first page."""
    invitation: str = ""
    """Text that is shown in place of the scores until the run has begun."""
    caption: str = ""
    tries: tuple[EarlierTry, ...] = ()

    def status(self, frame: Frame, carryover: Carryover) -> Status:
        return progress_status(frame)._replace(
            invitation="" if frame.epoch else self.invitation,
            scores=status_scores(frame),
            badge=additions_note(frame.additions),
            notes=[*filter(None, [self.caption]), *notes(frame)],
            verdicts=findings.twin_finding(frame) if carryover.at_rest else [],
        )

    def layout(self, now: Frame, pictured: Frame, carryover: Carryover) -> Layout:
        return across(self._picture(pictured, carryover), down(*self._charts(now)), shares=(1.6, 1))

    def _picture(self, frame: Frame, carryover: Carryover) -> Layout:
        if self.name == MAP:
            return examples.map_panel(frame, carryover)
        if self.name == SAMPLES:
            return across(*_samples(frame, carryover))
        if self.name == RECONSTRUCTIONS:
            return across(*examples.reconstruction_panels(frame))
        if self.name == SWAP:
            return examples.swap_panel(frame, SWAPPED_ROWS, swapped_classes(frame, self.classes))
        units = filter_panels(frame, self.classes, self.show, ASPECT)
        twin = next(iter(frame.twins.values()), None) if self.name == TWIN_VIEW else None
        if twin:
            match = filter_panels(twin, self.classes, self.show, ASPECT)[0]
            units = [units[0], of_run(match._replace(title=SAME_FOR_TWIN, colour=TWIN), 1)]
        if not (frame.unit_groups and examples.has_images(frame)):
            strip: Layout = examples.examples_panel(frame, STRIP_LINES, STRIP_COLUMNS)
        elif twin:
            strip = across(*self._swaps_of_both(frame, twin))
        else:
            strip = examples.swap_panel(frame, STRIP_LINES, swapped_classes(frame, self.classes))
        shares = (1.04, 1) if frame.unit_groups and not twin else ()  # the classes' names take room
        return down(across(*units, shares=shares), strip, shares=(1.8, 1))

    def _swaps_of_both(self, frame: Frame, twin: Frame) -> list[Panel]:
        own, other = (
            examples.swap_panel(
                one, STRIP_LINES + 2, swapped_classes(frame, self.classes), with_rebuilds=False
            )
            for one in (frame, twin)
        )
        return [own._replace(hint="", colour=MODEL), of_run(Panel(SAME_FOR_TWIN, "", TWIN, other.mosaic), 1)]

    def _charts(self, frame: Frame) -> list[Curves]:
        # A hybrid's accuracy chart shows its two kinds of unit, unless the twin is what is being compared.
        learns_more = any(
            t.settings.use_unlabelled != frame.settings.use_unlabelled for t in frame.twins.values()
        )
        with_twins = not frame.unit_groups or self.name == TWIN_VIEW or learns_more
        faint = [
            line
            for (name, history), colour in zip(self.tries, TWINS[1:], strict=False)
            for line in curves.history_line(history, "accuracy", name, colour, "faint")
        ]
        accuracy = curves.accuracy_chart(frame, with_twins=with_twins, faint=faint)
        if self.name == RECONSTRUCTIONS:
            return [accuracy, curves.reconstruction_chart(frame)]
        if self.name == SAMPLES:
            return [accuracy, curves.likelihood_chart(frame)]
        if self.name == MAP or not frame.settings.has_epochs:  # linear filters all have norm 1
            return [accuracy, curves.scatter_chart(frame)]
        if self.name == TWIN_VIEW and any(twin.last("nn_irrelevant") for twin in frame.twins.values()):
            return [accuracy, curves.irrelevant_chart(frame)]
        return [accuracy, curves.norm_chart(frame)]


def _samples(frame: Frame, carryover: Carryover) -> list[Panel]:
    """The run's samples beside the twin's, or else beside real rows."""
    own, *others = carryover.samples(frame)
    first = samples_panel(frame, own, "Samples (not in the papers)", MODEL)
    if own is None:
        return [first]
    if frame.settings.sampler != "pcd":
        first = first._replace(hint=f"{first.hint} {FADING}")
    if others:
        return [first, samples_panel(frame, others[0], SAME_FOR_TWIN, TWINS[0])]
    return [first, real_rows_panel(frame, own)]
