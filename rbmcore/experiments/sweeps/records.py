"""What a sweep stores, as pydantic checks it: sweep.json, choice.json and each trial's result."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from optuna.trial import FrozenTrial
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt, ValidateAs

from rbmcore.experiments.scores import ACCURACY
from rbmcore.experiments.stored import RESULT
from rbmcore.experiments.sweeps.baselines import CONTROL, RAW
from rbmcore.experiments.sweeps.plan import Params, Plan
from rbmcore.experiments.sweeps.trials import Trial
from rbmcore.records import FAULTS, Amount, Moment
from rbmcore.store.record import DataNote, Name
from rbmcore.training.devices import usable_device


class _PlanRecord(BaseModel, extra="allow"):
    base: dict[str, Any]
    vary: dict[str, str]
    tpe_trials: int
    folds: int
    seeds: int
    prune: bool
    score: str = ACCURACY
    only: list[str] = []

    def plan(self) -> Plan:
        base = self.base | {"device": usable_device(self.base["device"])}
        return Plan.from_record(dict(self) | {"base": base})


@dataclass(frozen=True)
class SweepRecord:
    name: Name
    created: Moment
    storage: str | None
    data: DataNote
    plan: Annotated[Plan, ValidateAs(_PlanRecord, _PlanRecord.plan)]


class Choice(BaseModel):
    trial: NonNegativeInt
    test_accuracy: Annotated[float, Field(ge=0, le=1)]
    test_score: FiniteFloat | None = None
    n_test: PositiveInt
    n_train: PositiveInt
    run: str | None


class _TrialResult(BaseModel):
    state: Literal["complete", "pruned", "diverged", "refused"]
    scores: list[FiniteFloat]
    n_scored: NonNegativeInt
    curve: list[Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]]
    epochs_trained: Amount
    failure: str | None
    error: Amount | None = None
    hits: Annotated[str, Field(pattern="^([0-9a-f]{2})*$")] = ""

    def trial(self, plan: Plan, number: int, params: Params) -> Trial:
        values = {name: getattr(self, name) for name in _TrialResult.model_fields}
        stored = Trial(number, params, **values, score_name=plan.score)
        if stored.score is not None:
            if len(stored.scores) != plan.repeats or not stored.n_scored:
                raise ValueError("a complete trial lacks a repeat, or its rows")
            _ = stored.spread  # which raises for an accuracy beyond 1
        return stored


class _BaselineResult(_TrialResult):
    title: str
    number: int


def finished(plan: Plan, trials: Iterable[FrozenTrial]) -> list[Trial]:
    """The trials that have a result. One whose result is damaged counts as not trained yet."""
    found = []
    for trial in trials:
        with suppress(*FAULTS):
            result = _TrialResult.model_validate(trial.user_attrs[RESULT])
            params = {axis.name: axis.setting.check(trial.params[axis.name]) for axis in plan.axes}
            found.append(result.trial(plan, trial.number, params))
    return found


def finished_baselines(plan: Plan, attributes: Mapping[str, Any]) -> dict[str, Trial]:
    """By title. One has the number of the trial that it equals, or else -1."""
    found = {}
    for name in (CONTROL, RAW):
        with suppress(*FAULTS):
            result = _BaselineResult.model_validate(attributes[name])
            found[result.title] = result.trial(plan, result.number, {})
    return found
