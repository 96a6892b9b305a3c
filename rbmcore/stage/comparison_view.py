"""Several runs side by side: a picture of each in its colour, and their curves laid over each other."""

import math
from dataclasses import dataclass
from itertools import cycle

from rbmcore.live.frame import Frame
from rbmcore.stage import curves, examples, findings
from rbmcore.stage.answers import of_run
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.lab_view import FILTERS, MAP, RECONSTRUCTIONS, SAMPLES, SWAP, TITLES, swapped_classes
from rbmcore.stage.progress import progress_status
from rbmcore.stage.scene import ClassMap, Curves, Layout, Score, Status, across, down
from rbmcore.stage.scores import live_scores, percent
from rbmcore.training.additions import additions_note
from rbmcore.viz.filters import Panel, filter_panels
from rbmcore.viz.palette import MODEL, TWINS
from rbmcore.viz.samples import samples_panel
from rbmcore.viz.units import WEIGHTS

PICTURES_ASPECT = 1.3
"""The aspect ratio (width / height) of the area that all the pictures share."""


def views_of_each(frame: Frame) -> dict[str, str]:
    """The views that a comparison offers, as titles by name. Those in which runs differ most come first."""
    generates, swaps = frame.generator is not None, frame.unit_groups and examples.has_images(frame)
    has = {SWAP: swaps, MAP: True, FILTERS: True, RECONSTRUCTIONS: generates, SAMPLES: generates}
    return {name: TITLES[name] for name in has if has[name]}


@dataclass(frozen=True)
class ComparisonView:
    label: str
    """The main run's label. The other runs are the frame's twins, which have their own labels."""
    name: str = MAP
    show: str = WEIGHTS
    classes: range | int | None = None
    caption: str = ""

    def status(self, frame: Frame, carryover: Carryover) -> Status:
        first, *others, raw = [score for score in live_scores(frame) if not score.label.startswith("Best")]
        scores = [Score(self.label, percent(first.accuracy))]
        for label, score in zip(frame.twins, others, strict=True):
            when = score.label[len(label) :]  # such as ", ended at 3"
            scores.append(Score(label + when, percent(score.accuracy)))
        differences = findings.behind_the_best(frame, self.label) if carryover.at_rest else {}
        additions = {
            name: value for one in (frame, *frame.twins.values()) for name, value in one.additions.items()
        }
        return progress_status(frame)._replace(
            scores=[*scores, Score(raw.label, percent(raw.accuracy), apart=True)],
            badge=additions_note(additions),
            notes=[self.caption] if self.caption else [],
            verdicts=[findings.comparison_finding(differences)] if differences else [],
        )

    def layout(self, now: Frame, pictured: Frame, carryover: Carryover) -> Layout:
        frames = {self.label: pictured} | pictured.twins
        columns = 2 if len(frames) <= 4 else 3
        lines = math.ceil(len(frames) / columns)
        differences = (
            findings.behind_the_best(now, self.label) if carryover.at_rest and pictured is now else {}
        )
        panels: list[Layout] = []
        for place, (label, colour) in enumerate(zip(frames, cycle((MODEL, *TWINS)))):
            panel = self._picture(pictured, place, PICTURES_ASPECT * lines / columns, carryover)
            hint = panel.hint
            if frames[label].failure:
                hint = f"Stopped at epoch {frames[label].epoch:g}."
            elif pictured is not now and frames[label].epoch != pictured.epoch:
                hint = f"From epoch {frames[label].epoch:g}, the nearest that was kept."
            elif behind := differences.get(label):
                hint = behind.text() if behind.mean else "The highest accuracy."
            panels.append(panel._replace(title=label, hint=hint, colour=colour))
        panels += [Panel("", "", "", None)] * (lines * columns - len(panels))
        rows = [across(*panels[line * columns : (line + 1) * columns]) for line in range(lines)]
        return across(down(*rows), down(*self._charts(now)), shares=(1.7, 1))

    def _picture(self, first: Frame, place: int, aspect: float, carryover: Carryover) -> Panel | ClassMap:
        """Draw the run at `place`."""
        label, frame = [("", first), *first.twins.items()][place]
        if self.name == MAP:
            points = examples.map_panel(frame, carryover, label)
            return of_run(points._replace(hint=f"{points.title}."), place)
        if self.name == SWAP:
            classes = swapped_classes(frame, self.classes)
            panel = examples.swap_panel(frame, round(0.8 * (len(classes) + 1) / aspect), classes, False)
            panel = panel._replace(hint=f"{panel.title}.")
        elif self.name == RECONSTRUCTIONS:
            panel = examples.rebuilt_by_each({label: frame}, 5, tall=aspect < 1)
        elif self.name == SAMPLES:
            panel = samples_panel(frame, carryover.samples(first)[place], "", "", is_wide=aspect > 1)
        else:
            panel = filter_panels(frame, self.classes, self.show, aspect)[0]
            panel = panel._replace(hint=f"{panel.title}.")
        return of_run(panel, place)

    def _charts(self, frame: Frame) -> list[Curves]:
        second = {
            SWAP: curves.irrelevant_chart,
            MAP: curves.scatter_chart,
            RECONSTRUCTIONS: curves.reconstruction_chart,
            SAMPLES: curves.likelihood_chart,
        }.get(self.name, curves.norm_chart)
        charts = [curves.accuracy_chart(frame, self.label)._replace(best=None), second(frame, self.label)]
        return [chart._replace(marks=self._marks(frame)) for chart in charts]

    def _marks(self, frame: Frame) -> list[tuple[float, str]]:
        """The marks of all the runs. Where dip is compared, each value has a mark with its label."""
        runs = {self.label: frame} | frame.twins
        if len({one.settings.dip for one in runs.values()}) == 1:
            return frame.marks
        shared = [(epoch, text.removeprefix("dip").lstrip(", ")) for epoch, text in frame.marks]
        own = [(one.settings.dip, label) for label, one in runs.items()]
        return sorted([*own, *(mark for mark in shared if mark[1])])
