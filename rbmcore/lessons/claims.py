"""What a lesson or a demo says will happen, held against what its runs measured."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import torch

from rbmcore.live.frame import Frame
from rbmcore.live.samples import ChainSamples, DisplayChains
from rbmcore.models.base import Classifier
from rbmcore.models.swap import swap_class
from rbmcore.training.metrics import METRICS, Metric
from rbmcore.training.run import Point
from rbmcore.training.scoring import agreement, quick_nearest_rows

START = "start"
"""In a claim, the first run before it has learnt anything."""
SWAPPED_ROWS = 500
EXACT_PIXELS = 4

SAMPLE_MEASURES = {
    "samples_recognised": Metric("Samples that 1-NN reads as their class", "", "accuracy"),
    "sample_mean": Metric("The samples' mean value", "", "samples", digits=3),
}
"""Too dear for a history, so they are taken once, at the end."""
EXACT_MEASURES = {
    "data_probability": Metric("The probability of the held-out patterns together", "", "accuracy"),
    "other_probability": Metric("The probability of all other patterns", "", "accuracy"),
}
"""Summed over every pattern, so only for binary rows of up to `EXACT_PIXELS` values."""
MEASURES = METRICS | SAMPLE_MEASURES | EXACT_MEASURES
MEASURES |= {
    "swaps_recognised": Metric("Redrawn rows that 1-NN reads as their new class", "", "accuracy"),
    "raw_accuracy": Metric("1-NN accuracy on the inputs", "", "accuracy"),
}


class Claim(NamedTuple):
    """At the end `higher` exceeds `lower` by more than `by`. Each is a run's name and a measure."""

    says: str
    higher: tuple[str, str]
    lower: tuple[str, str]
    by: float


class Verdict(NamedTuple):
    says: str
    holds: bool
    figures: str
    margin: str = ""
    """By how much the claim leads, and by how much it has to."""
    is_close: bool = False
    """Whether the figures lie the way that the claim says, but too near each other for it to hold."""


def _written(value: float, measure: str) -> str:
    return MEASURES[measure].text(value).replace("%", " %")


def _sample_scores(frame: Frame, samples: ChainSamples | None) -> Point:
    """The judge is 1-NN on the held-out rows themselves, which owes nothing to the model."""
    if samples is None:
        return {}
    x, y = frame.held_out
    scores = {"sample_mean": float(samples.means.mean())}
    if samples.labels is not None:
        scores["samples_recognised"] = agreement(y[quick_nearest_rows(x, samples.means)], samples.labels)
    return scores


def _swap_scores(frame: Frame) -> Point:
    """Each held-out row is redrawn as one other class, and 1-NN on the held-out rows reads the result."""
    model, n_classes = frame.generator, frame.data.n_classes
    if model is None or not isinstance(model, Classifier):
        return {}
    x, y = frame.held_out
    rows = torch.arange(0, len(y), len(y) // SWAPPED_ROWS + 1, device=y.device)
    labels = (y[rows] + 1 + torch.arange(len(rows), device=y.device) % (n_classes - 1)) % n_classes
    redrawn = swap_class(model, x[rows], labels)
    return {"swaps_recognised": agreement(y[quick_nearest_rows(x, redrawn)], labels)}


def _exact_scores(frame: Frame) -> Point:
    model, x = frame.generator, frame.held_out.x
    if model is None or model.visible.gaussian or x.shape[1] > EXACT_PIXELS:
        return {}
    patterns = x.new_tensor([*product((0, 1), repeat=x.shape[1])])
    is_data = (patterns[:, None] == x).all(2).any(1)
    share = float((-model.marginal_free_energy(patterns)).softmax(0)[is_data].sum())
    return {"data_probability": share, "other_probability": 1 - share}


def judge(
    claims: Sequence[Claim], frames: Mapping[str, Frame], samples: Sequence[ChainSamples | None] = ()
) -> list[Verdict]:
    """The verdicts on the runs' last frames. Any `samples` that a claim needs are drawn, if not given."""
    needed = {side for claim in claims for side in (claim.higher, claim.lower)}
    histories = {}
    for at, (name, frame) in enumerate(frames.items()):
        last = frame.history[-1] | {"raw_accuracy": frame.raw_accuracy}
        if any((name, measure) in needed for measure in SAMPLE_MEASURES):
            last |= _sample_scores(frame, samples[at] if samples else DisplayChains().follow(frame))
        if (name, "swaps_recognised") in needed:
            last |= _swap_scores(frame)
        if any((name, measure) in needed for measure in EXACT_MEASURES):
            last |= _exact_scores(frame)
        histories[name] = [*frame.history[:-1], last]
    return verdicts(claims, histories)


def verdicts(claims: Sequence[Claim], histories: Mapping[str, Sequence[Point]]) -> list[Verdict]:
    """Each claim held against the histories, which are given by the runs' names, the first run first."""
    measured = {
        name: [point for point in history if "accuracy" in point] or [{}]
        for name, history in histories.items()
    }
    points = {name: found[-1] for name, found in measured.items()}
    points[START] = next(iter(measured.values()))[0]
    return [_verdict(claim, points) for claim in claims]


def _verdict(claim: Claim, points: Mapping[str, Point]) -> Verdict:
    higher, lower = (points[run].get(measure) for run, measure in (claim.higher, claim.lower))
    if higher is None or lower is None:
        return Verdict(claim.says, False, "not measured with these settings")
    lead, measure = higher - lower, claim.higher[1]
    figures = f"{_written(higher, measure)} against {_written(lower, claim.lower[1])}"
    gap, needed = (_written(value, measure).replace("%", "points") for value in (abs(lead), claim.by))
    margin = f"{gap} {'ahead' if lead >= 0 else 'behind'}, needs over {needed.removesuffix(' points')}"
    return Verdict(claim.says, lead > claim.by, figures, margin, 0 <= lead <= claim.by)
