"""Repeating a few runs over new seeds, as a sweep whose trials are those runs' settings."""

from collections.abc import Sequence

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.experiments.scores import ACCURACY
from rbmcore.experiments.sweeps.axes import NOT_SWEPT
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.training.run import twin_of
from rbmcore.training.settings import Settings, as_text

SEEDS = 5


def twin_settings(settings: Settings, data: Dataset) -> Settings:
    return settings.changed(twin_of(settings, data).overrides)


def repeat_plan(candidates: Sequence[Settings], score: str = ACCURACY) -> Plan:
    """A trial for each different candidate, on the seeds after theirs and the first's validation share.

    Their own seeds are left out: those picked the favourite, and would flatter it.
    """
    first = candidates[0]
    if any(other.method != first.method for other in candidates):
        raise InputError(
            "These runs are of different methods. Compare's Methods view sets those side by side."
        )
    names = [name for name in first.used() if name not in NOT_SWEPT]
    varied = [name for name in names if len({getattr(each, name) for each in candidates}) > 1] or names[:1]
    points = dict.fromkeys(tuple(getattr(each, name) for name in varied) for each in candidates)
    vary = {name: ",".join(as_text(getattr(each, name)) for each in candidates) for name in varied}
    base = first.changed({"seed": (max(each.seed for each in candidates) + 1) % 2**32})
    return Plan.of(
        base, vary, seeds=SEEDS, score=score, only=[",".join(map(as_text, point)) for point in points]
    )
