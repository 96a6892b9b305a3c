"""The Gibbs chains behind a live run's samples. They are not in the papers, and take no part in training."""

from collections import deque
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from rbmcore.live.frame import Frame
from rbmcore.models.base import Classifier
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.sampling import SWEEPS, gibbs_means

LINES, COLUMNS = 10, 6
SWEEPS_A_FRAME = 3


class ChainSamples(NamedTuple):
    means: Tensor  # (chains, D) E[x | hidden] after the last sweep
    labels: Tensor | None  # (chains,) in order, and equally many of each; None if the model has no label
    sweeps: int
    """The number of Gibbs sweeps since the chains started from noise."""
    are_fresh: bool
    """Whether every sweep was under the frame's own weights."""


def _labels(frame: Frame, device: torch.device) -> Tensor | None:
    if not isinstance(frame.generator, Classifier):
        return None
    classes = min(frame.data.n_classes, LINES)
    return torch.arange(classes, device=device).repeat_interleave(LINES // classes * COLUMNS)


class DisplayChains:
    """Gibbs chains for display. They have their own random streams, and run only when they are shown.

    While the run trains, they advance a few sweeps for each frame. When it rests they restart from noise, so
    that the samples left on screen depend on the model alone.
    """

    def __init__(self) -> None:
        self._shown: ChainSamples | None = None
        self._moment: object = None
        self._random: RandomStreams | None = None

    def follow(self, frame: Frame, at_rest: bool = True) -> ChainSamples | None:
        """Advance the chains under this frame's model and return them. None if the model cannot generate."""
        model, moment, last = frame.generator, (frame.epoch, frame.settings), self._shown
        if model is None:
            return None
        if last and moment == self._moment and (last.are_fresh or not at_rest):
            return last
        device = model.visible.bias.device
        labels = _labels(frame, device)
        if at_rest or last is None or self._random is None:
            last, self._random = None, RandomStreams(frame.settings.seed + 1, device)
            x = model.visible.noise(LINES * COLUMNS if labels is None else len(labels), self._random)
        else:
            x = model.visible.sample(last.means, self._random)
        sweeps = SWEEPS if at_rest and frame.epoch else SWEEPS_A_FRAME  # random weights mix at once
        means = deque(islice(gibbs_means(model, x, labels, self._random), sweeps), maxlen=1)[0]
        self._shown = ChainSamples(means, labels, sweeps + (last.sweeps if last else 0), at_rest)
        self._moment = moment
        return self._shown
