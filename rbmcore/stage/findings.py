"""Whether runs that trained side by side differ by more than the sampling noise of the validation rows."""

from collections.abc import Sequence

import numpy as np

from rbmcore.data.dataset import Labels
from rbmcore.live.frame import Frame
from rbmcore.stage.scene import Finding
from rbmcore.training import paired
from rbmcore.training.monitor import SCORED_ROWS, sampled_rows
from rbmcore.training.paired import NOISE, ROWS_ONLY, PairedDifference
from rbmcore.training.split import deal


def _hits(runs: Sequence[Frame]) -> np.ndarray | None:
    """Which validation rows each run gets right, as (runs, rows).

    None unless all are scored and level. None too while they are one model, as they are before dip.
    """
    hits = [one.hits for one in runs if one.hits is not None and not one.failure]
    if len(hits) < max(len(runs), 2) or runs[0].scored_on != "validation" or not runs[0].epoch:
        return None
    is_level = all(one.epoch == runs[0].epoch or (one.done and runs[0].done) for one in runs)
    differ = any(not np.array_equal(one.filters, runs[0].filters) for one in runs[1:])
    return np.stack(hits) if is_level and differ else None


def _groups(frame: Frame) -> Labels | None:
    """The group of each row that the curves are scored on, or None if the rows are independent."""
    if (groups := frame.data.train_groups) is None or frame.task.validation is None:
        return None
    held = groups[deal(frame.data.y_train, frame.settings, groups=groups)[2]]
    return held[sampled_rows(frame.task.validation.y, SCORED_ROWS).cpu().numpy()]


def twin_finding(frame: Frame) -> list[Finding]:
    """A list with the finding on the run against its twin, or an empty list if there is none yet."""
    if (hits := _hits([frame, *frame.twins.values()])) is None:
        return []
    difference = paired.difference_on_rows(hits[0], hits[1], groups=_groups(frame))
    figures = difference.text().rpartition(":")[0]
    holds = None if difference.verdict == NOISE else difference.mean > 0
    return [
        Finding(difference.verdict.capitalize(), holds, f"Accuracy against the twin: {figures}.", ROWS_ONLY)
    ]


def behind_the_best(frame: Frame, label: str) -> dict[str, PairedDifference]:
    """How far the run, named `label`, and each twin is behind the most accurate. A failed one is left out."""
    runs = {name: one for name, one in ({label: frame} | frame.twins).items() if not one.failure}
    if (hits := _hits([*runs.values()])) is None:
        return {}
    return dict(zip(runs, paired.behind_best_on_rows(hits, _groups(frame)), strict=True))


def comparison_finding(differences: dict[str, PairedDifference]) -> Finding:
    best = max(differences, key=lambda label: differences[label].mean)
    tied = [label for label, one in differences.items() if one.verdict == NOISE]
    if len(tied) == len(differences):
        return Finding("Within the noise", None, "Accuracy does not tell these apart.", ROWS_ONLY)
    if len(tied) == 1:
        return Finding("A clear best", True, f"{best} is more accurate than each of the others.", ROWS_ONLY)
    says = f"{', '.join(tied[:-1])} and {tied[-1]} are within the noise of each other, and ahead of the rest."
    return Finding("A tie", None, says, ROWS_ONLY)
