"""Finished trials, as they are read from an Optuna study."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import optuna
import pandas as pd
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from rbmcore.experiments.scores import share_error
from rbmcore.experiments.sweeps.axes import Axis
from rbmcore.experiments.sweeps.fits import Outcome
from rbmcore.experiments.sweeps.plan import Params, Plan
from rbmcore.training.settings import as_text

COMPLETE, PRUNED, DIVERGED, REFUSED = "complete", "pruned", "diverged", "refused"


@dataclass(frozen=True)
class Trial:
    number: int
    params: Params
    state: str
    scores: list[float]
    """One a repeat. For a pruned trial, as far as it got."""
    n_scored: int
    curve: list[list[float]]
    """Rows of epoch, mean accuracy and its spread over the repeats."""
    epochs_trained: float
    failure: str | None
    error: float | None = None
    """The standard error of the first repeat's score. Released trials lack it, and have an accuracy."""
    hits: str = ""
    """As in an `Outcome`. Only a trial of one fit keeps them."""
    score_name: str = ""
    """What `scores` measure, as a name in `SCORES`."""

    @property
    def row_hits(self) -> NDArray[np.bool_]:
        return np.unpackbits(np.frombuffer(bytes.fromhex(self.hits), np.uint8), count=self.n_scored) > 0

    @property
    def score(self) -> float | None:
        return statistics.fmean(self.scores) if self.state == COMPLETE else None

    @property
    def spread(self) -> float | None:
        return spread_of(self.scores, self.n_scored, self.error) if self.state == COMPLETE else None


def spread_of(scores: Sequence[float], n_scored: int, error: float | None = None) -> float:
    """The standard deviation over the repeats or, for only one, the standard error of its rows."""
    if len(scores) > 1:
        return statistics.stdev(scores)
    return share_error(scores[0], n_scored) if error is None else error


def spread_words(plan: Plan) -> str:
    if plan.repeats == 1:
        return "one standard error of the validation rows"
    return f"one standard deviation over {plan.repeats} repeats"


def result_of(state: str, outcomes: Sequence[Outcome], epochs_trained: float) -> dict[str, Any]:
    """The fields of a Trial that its repeats decide."""
    by_epoch: dict[float, list[float]] = {}
    for epoch, accuracy in (point for outcome in outcomes for point in outcome.curve):
        by_epoch.setdefault(epoch, []).append(accuracy)
    n_scored = outcomes[0].n_scored
    return {
        "state": state,
        "scores": [outcome.score for outcome in outcomes if outcome.score is not None],
        "n_scored": n_scored,
        "curve": [
            [epoch, round(statistics.fmean(scores), 5), round(spread_of(scores, n_scored), 5)]
            for epoch, scores in sorted(by_epoch.items())
        ],
        "epochs_trained": epochs_trained,
        "failure": outcomes[-1].failure,
        "error": outcomes[0].error,
        "hits": outcomes[0].hits if len(outcomes) == 1 else "",
    }


def distribution(axis: Axis) -> BaseDistribution:
    if not axis.is_range:
        return CategoricalDistribution(axis.values)
    kind = IntDistribution if isinstance(axis.values[0], int) else FloatDistribution
    return kind(axis.values[0], axis.values[-1], log=axis.log)


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """The best first, ties to the earlier, and those with no score last."""
    return sorted(trials, key=lambda trial: (trial.score is None, -round(trial.score or 0, 12), trial.number))


def best_trial(trials: Iterable[Trial]) -> Trial | None:
    return next((trial for trial in ranked(trials) if trial.score is not None), None)


def describe(plan: Plan, params: Params) -> str:
    """Such as "dip 30, λ 0.5"."""
    return ", ".join(f"{axis.label} {as_text(params[axis.name], 4)}" for axis in plan.axes)


def trial_table(plan: Plan, trials: Iterable[Trial]) -> pd.DataFrame:
    """A row for each trial, the best first: its swept settings, state, score, spread and any failure."""
    trials = list(trials)
    if trials and not plan.score:  # the stored sweep chose it
        plan = replace(plan, score=trials[0].score_name)
    names, score = plan.names, plan.metric.column
    rows = [
        [t.number, *(t.params[name] for name in names), t.state, t.score, t.spread, t.failure or ""]
        for t in ranked(trials)
    ]
    table = pd.DataFrame(rows, columns=["trial", *names, "state", score, "spread", "failure"])
    return table.astype({score: float, "spread": float})


def importances(plan: Plan, trials: Iterable[Trial]) -> dict[str, float]:
    """How much of the scores' variation each setting explains, by Optuna's random forest. Sums to 1."""
    scored = [trial for trial in trials if trial.score is not None]
    if len(scored) <= len(plan.axes) or len({trial.score for trial in scored}) < 2:
        return {}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = {axis.name: distribution(axis) for axis in plan.axes}
    study = optuna.create_study(direction="maximize")
    study.add_trials(
        optuna.trial.create_trial(params=trial.params, distributions=space, value=trial.score)
        for trial in scored
    )
    forest = optuna.importance.MeanDecreaseImpurityImportanceEvaluator(n_trees=32, seed=0)
    return optuna.importance.get_param_importances(study, evaluator=forest)
