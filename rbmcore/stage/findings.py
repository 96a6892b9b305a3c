"""Whether runs that trained side by side differ by more than the sampling noise of the validation rows."""

import numpy as np

from rbmcore.data.dataset import Labels
from rbmcore.live.frame import Frame
from rbmcore.stage.scene import Finding
from rbmcore.training import paired
from rbmcore.training.monitor import SCORED_ROWS, sampled_rows
from rbmcore.training.paired import NOISE, ROWS_ONLY, PairedDifference
from rbmcore.training.split import deal


def _hits(frame: Frame) -> np.ndarray | None:
    """Which validation rows each run gets right, as (runs, rows). None unless all are scored and level."""
    runs = [frame, *frame.twins.values()]
    is_level = all(one.epoch == frame.epoch or (one.done and frame.done) for one in runs)
    hits = [one.hits for one in runs if one.hits is not None and not one.failure]
    if frame.scored_on == "validation" and frame.epoch and is_level and len(hits) == len(runs) > 1:
        return np.stack(hits)
    return None


def _groups(frame: Frame) -> Labels | None:
    """The group of each row that the curves are scored on, or None if the rows are independent."""
    if (groups := frame.data.train_groups) is None or frame.task.validation is None:
        return None
    held = groups[deal(frame.data.y_train, frame.settings, groups=groups)[2]]
    return held[sampled_rows(frame.task.validation.y, SCORED_ROWS).cpu().numpy()]


def twin_finding(frame: Frame) -> list[Finding]:
    """A list with the finding on the run against its twin, or an empty list if there is none yet."""
    if (hits := _hits(frame)) is None:
        return []
    difference = paired.difference_on_rows(hits[0], hits[1], groups=_groups(frame))
    figures = difference.text().rpartition(":")[0]
    holds = None if difference.verdict == NOISE else difference.mean > 0
    return [
        Finding(difference.verdict.capitalize(), holds, f"Accuracy against the twin: {figures}.", ROWS_ONLY)
    ]


def behind_the_best(frame: Frame) -> list[PairedDifference] | None:
    """How far the run, and then each twin, is behind the most accurate of them."""
    return None if (hits := _hits(frame)) is None else paired.behind_best_on_rows(hits, _groups(frame))


def comparison_finding(labels: list[str], differences: list[PairedDifference]) -> Finding:
    best = max(zip(differences, labels, strict=True), key=lambda pair: pair[0].mean)[1]
    tied = [label for label, one in zip(labels, differences, strict=True) if one.verdict == NOISE]
    if len(tied) == len(labels):
        return Finding("Within the noise", None, "Accuracy does not tell these apart.", ROWS_ONLY)
    if len(tied) == 1:
        return Finding("A clear best", True, f"{best} is more accurate than each of the others.", ROWS_ONLY)
    says = f"{', '.join(tied[:-1])} and {tied[-1]} are within the noise of each other, and ahead of the rest."
    return Finding("A tie", None, says, ROWS_ONLY)
