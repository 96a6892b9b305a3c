"""What a sweep's best trial is set against, on the same rows and seeds: its control, and the raw inputs."""

from dataclasses import replace
from typing import Any, NamedTuple

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.scores import scores_for
from rbmcore.experiments.sweeps.plan import Params, Plan
from rbmcore.training.run import twin_of
from rbmcore.training.settings import Settings

CONTROL, RAW = "control", "raw inputs"
"""Their names among the user attributes of the sweep's study."""
RAW_METHOD = "nn"


class Baseline(NamedTuple):
    title: str
    overrides: dict[str, Any]

    def settings(self, plan: Plan, best: Params, repeat: int = 0) -> Settings:
        return replace(plan.settings(best, repeat), **self.overrides)


def baselines_for(plan: Plan, best: Params, data: Dataset) -> dict[str, Baseline]:
    """The control is the best trial's twin. A method may have none, and raw inputs have no likelihood."""
    found = {}
    if (twin := twin_of(plan.settings(best), data)).overrides:
        found[CONTROL] = Baseline(f"Control, {twin.title}", dict(twin.overrides))
    if plan.base.method != RAW_METHOD and plan.score in scores_for(RAW_METHOD):
        found[RAW] = Baseline("Raw inputs, 1-NN", {"method": RAW_METHOD})
    return found
