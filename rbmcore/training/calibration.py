"""Temperature scaling (Guo et al., 2017): one number that makes P(y | x) as sure as it is right.

A model's class scores are divided by its calibration before the softmax, so no prediction changes.
"""

import math

import torch
from torch import Tensor

from rbmcore.models.base import Classifier, Model
from rbmcore.training.learner import Task
from rbmcore.training.monitor import sampled_rows
from rbmcore.training.scoring import in_blocks
from rbmcore.training.settings import Settings

MOST_ROWS = 10_000
LOWEST, HIGHEST = 0.01, 10_000


def fit_temperature(scores: Tensor, y: Tensor, lowest: float = LOWEST) -> float:
    """The temperature with the least log loss on these class scores, (N, C), and labels.

    As in Platt scaling, each label gives 1 / (N + 2) of its weight away, here to the strongest other class.
    A few rows with no mistake among them then cannot drive the probabilities to 0 and 1.
    """
    from scipy.optimize import minimize_scalar  # only now, to keep SciPy out of the app's start

    scores, y = scores.cpu().double(), y.cpu()[:, None]
    rivals = scores.scatter(1, y, -torch.inf).amax(1)
    target = scores.gather(1, y)[:, 0].lerp(rivals, 1 / (len(y) + 2))

    def log_loss(log_temperature: float) -> float:
        return float(((scores - target[:, None]) / math.exp(log_temperature)).logsumexp(1).mean())

    return math.exp(minimize_scalar(log_loss, bounds=(math.log(lowest), math.log(HIGHEST))).x)


def training_temperature(settings: Settings) -> float:
    """The temperature at which training last used P(y | x). It is the best guess where no rows are left."""
    used = settings.used()
    if used.get("finetune_epochs"):
        return used["finetune_temperature"]
    return used.get("temperature", 1.0) * used.get("cooling", 1.0)


def calibrate(model: Model, task: Task, settings: Settings) -> float:
    """The model's calibration, from the validation rows. It is 1 for a model that has no P(y | x).

    With no validation rows it is fitted on the training rows. A model is too often right on those, so they
    may soften the probabilities that it trained with, but never sharpen them.
    """
    if not isinstance(model, Classifier):
        return 1.0
    x, y = task.validation or task.train
    if len(y) > MOST_ROWS:
        chosen = sampled_rows(y, MOST_ROWS)
        x, y = x[chosen], y[chosen]
    lowest = LOWEST if task.validation else training_temperature(settings)
    return fit_temperature(in_blocks(model.class_scores, x), y, lowest)
