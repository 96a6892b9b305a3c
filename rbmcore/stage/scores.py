"""The accuracies in a live run's status line. Those that stand side by side were taken on the same rows."""

from typing import NamedTuple

from rbmcore.live.frame import Frame
from rbmcore.stage.scene import Score
from rbmcore.training.class_balance import balance_note
from rbmcore.training.run import best_point


class StatusScore(NamedTuple):
    label: str
    accuracy: float | None


def _last_scored(frame: Frame, until: float) -> tuple[float, float | None]:
    """The epoch and accuracy of the last score at or before the epoch `until`."""
    scored = (point for point in reversed(frame.history) if "accuracy" in point and point["epoch"] <= until)
    return next(((point["epoch"], point["accuracy"]) for point in scored), (until, None))


def live_scores(frame: Frame) -> list[StatusScore]:
    """The accuracies of the run, its best epoch, its twins and the raw inputs, on the curves' rows."""
    in_step = [frame, *(twin for twin in frame.twins.values() if twin.epoch >= frame.epoch - 1)]
    epoch = min(_last_scored(one, frame.epoch)[0] for one in in_step)  # a twin is scored a moment later
    rows = frame.scored_on.capitalize() + (" sample" if frame.subsample else "")
    scores = [StatusScore(rows, _last_scored(frame, epoch)[1])]
    if frame.scored_on == "validation" and (best := best_point(frame.history)):
        scores.append(StatusScore(f"Best, epoch {best['epoch']:g}", best["accuracy"]))
    for label, twin in frame.twins.items():
        name, (at, accuracy) = label.partition(":")[0], _last_scored(twin, epoch)
        when = "" if twin in in_step else f", {'ended at' if twin.done else 'epoch'} {at:.4g}"
        scores.append(StatusScore(name[:1].upper() + name[1:] + when, accuracy))
    raw = frame.inputs.capitalize() + f", {frame.n_train} labels" * frame.lacks_labels
    return [*scores, StatusScore(raw, frame.raw_accuracy)]


def final_scores(frame: Frame) -> list[StatusScore]:
    """The final scores that were taken on other rows than the curves, and so are shown apart."""
    if not frame.subsample:
        return [StatusScore("Test", frame.final.get("test"))] if frame.scored_on != "test" else []
    parts = dict.fromkeys([frame.scored_on, "test"])
    labels = {part: f"{part.capitalize()}, {n:,} of {of:,}" for part, (n, of) in frame.sampled.items()}
    return [StatusScore(labels.get(part, f"All {part} rows"), frame.final.get(part)) for part in parts]


def percent(accuracy: float | None) -> str:
    return "–" if accuracy is None else f"{100 * accuracy:.1f} %"


def status_scores(frame: Frame) -> list[Score]:
    """All scores of the status line.

    The test score is hidden behind a button if there is a validation score, so that nobody tunes by it.
    """
    scores = [Score(label, percent(accuracy)) for label, accuracy in live_scores(frame)]
    finals = final_scores(frame) if frame.final else []
    for place, (label, accuracy) in enumerate(finals, 1):
        concealed = place == len(finals) and frame.scored_on != "test"
        scores.append(Score(label, percent(accuracy), apart=place == 1, concealed=concealed))
    return scores


def notes(frame: Frame) -> list[str]:
    """How many rows have labels, if not all do. For the user's own data, each class's recall at the end."""
    found, rows = [f"It learns from {frame.trained_on}."] if frame.lacks_labels else [], frame.scored_on
    if frame.data.is_own and frame.recalls:
        found += filter(None, [balance_note(rows + " sample" * (rows in frame.sampled), frame.recalls[rows])])
    return found
