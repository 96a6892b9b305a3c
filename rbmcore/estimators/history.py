"""An estimator's `history_`: a list for each metric, with a value an epoch."""

import numpy as np
import torch

from rbmcore.models.base import Classifier
from rbmcore.training.learner import Labelled
from rbmcore.training.metrics import METRICS
from rbmcore.training.monitor import REFERENCE_ROWS, SCORED_ROWS, Monitor, norms, sampled_rows
from rbmcore.training.scoring import error_rate
from rbmcore.training.trainer import Trainer

History = dict[str, list[float]]
NEED_LABELS = ("accuracy", "scatter")


def _sample(rows: Labelled, most: int, device: torch.device) -> Labelled:
    """The rows that the lab would measure, made dense."""
    chosen = sampled_rows(rows.y, most)
    return Labelled(*(part.index_select(0, chosen).to(device) for part in rows))


def held_out_monitor(trainer: Trainer, train: Labelled, held_out: Labelled) -> Monitor:
    n_classes = int(max(train.y.max().item(), held_out.y.max().item())) + 1
    samples = _sample(train, REFERENCE_ROWS, trainer.device), _sample(held_out, SCORED_ROWS, trainer.device)
    return Monitor(*samples, n_classes)


def _scores(trainer: Trainer, monitor: Monitor | None) -> dict[str, float]:
    model, (x, y) = trainer.learner.model, trainer.probe
    if monitor is None:
        rebuilt = model.reconstruct(x)
        assert rebuilt is not None
        scores = {"reconstruction_error": float((rebuilt - x).square().mean())}
        return scores | ({"accuracy": 1 - error_rate(model, x, y)} if isinstance(model, Classifier) else {})
    scores = measured.scores if (measured := monitor.measure(model)) else {}
    if monitor.n_classes == 1:
        return {name: value for name, value in scores.items() if METRICS[name].family not in NEED_LABELS}
    return scores


def note_epoch(history: History, trainer: Trainer, monitor: Monitor | None, earlier: int) -> None:
    """Add the monitor's held-out scores or, without one, a few on the trainer's hundred probe rows.

    `earlier` is the number of epochs done before the trainer's count began.
    """
    if trainer.failure:
        return
    point = {"epoch": earlier + trainer.epoch} | _scores(trainer, monitor) | norms(trainer.learner.model)
    length = len(history.get("epoch", ()))
    for name in history | point:
        history.setdefault(name, [np.nan] * length).append(point.get(name, np.nan))
