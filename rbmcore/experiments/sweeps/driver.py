"""Running a sweep: choosing its trials, and recording their results."""

import itertools
import statistics
from collections.abc import Iterator
from typing import Any

import optuna
from optuna.trial import TrialState

from rbmcore.errors import InputError
from rbmcore.experiments.driver import Driver, OnProgress, Steps
from rbmcore.experiments.stored import RESULT
from rbmcore.experiments.sweeps.baselines import Baseline, baselines_for
from rbmcore.experiments.sweeps.fits import Fit, Outcome, TrialWorker
from rbmcore.experiments.sweeps.models import drop_worst_models, save_model
from rbmcore.experiments.sweeps.plan import MAX_TRIALS, Params
from rbmcore.experiments.sweeps.records import finished
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import (
    COMPLETE,
    DIVERGED,
    PRUNED,
    REFUSED,
    Trial,
    best_trial,
    distribution,
    result_of,
)
from rbmcore.experiments.workers import Worker

PARTS = (1 / 3, 2 / 3, 1.0)
"""Where the first repeat of a trial stops to be judged, as shares of its own epochs."""
ROUNDS_ROWS = "rounds_rows"
"""Marks a study whose pseudo-likelihoods are of values rounded to 0 or 1."""
RANDOM_TRIALS = 8
"""TPE draws this many trials at random, and prunes none of them."""


def run_sweep(
    sweep: Sweep,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    share: bool = True,
    report: OnProgress = lambda done, workers: None,
) -> None:
    """Train the trials that are not finished, until all are or the sweep is cancelled.

    `share=False` trains every trial from scratch, to the same results. `report` hears now and then how many
    trials are finished and how many workers there are.
    """
    _SweepDriver(sweep, share).run(workers, scheduler, report)


class _SweepDriver(Driver):
    def __init__(self, sweep: Sweep, share: bool) -> None:
        super().__init__(sweep)
        self.sweep, self.plan, self.study, self.share = sweep, sweep.plan, sweep.study, share
        self.space = {axis.name: distribution(axis) for axis in self.plan.axes}

    def load(self) -> None:
        earlier = self.sweep.trials()
        self.scores = {trial.number: trial.score for trial in earlier}
        stored = self.sweep.stored_trials()
        self.grid_numbers = itertools.count(len(stored))  # a damaged trial keeps its number
        self.known = {_key(trial.params): stored[trial.number].user_attrs[RESULT] for trial in earlier}
        """Each finished trial's result. TPE over lists of values asks for the same trial again."""
        if not earlier:
            self.study.set_user_attr(ROUNDS_ROWS, True)

    def _check_one_definition(self) -> None:
        """Version 0.1 took the pseudo-likelihood of grey values as they were. Such scores rank nothing."""
        is_rounded = self.plan.score == "pseudo-likelihood" and self.plan.base.visible == "bernoulli"
        if is_rounded and ROUNDS_ROWS not in self.study.user_attrs and (self.sweep.data.x_train % 1).any():
            raise InputError(
                "This sweep's finished trials were scored by an earlier definition of the pseudo-likelihood, "
                "so new trials could not be compared with them. Start a new sweep."
            )

    @property
    def n_finished(self) -> int:
        return len(self.scores)

    def worker(self) -> Worker:
        self._check_one_definition()
        return TrialWorker(self.sweep.data, self.share)

    def waiting(self) -> Iterator[Steps]:
        return self._tpe_trials() if self.plan.search == "tpe" else self._grid_trials()

    def closing(self) -> list[Steps]:
        trials, done = self.sweep.trials(), self.sweep.baselines()
        if (best := best_trial(trials)) is None:
            return []
        wanted = baselines_for(self.plan, best.params, self.sweep.data).items()
        return [self._baseline(*item, best, trials) for item in wanted if item[1].title not in done]

    def _baseline(self, name: str, baseline: Baseline, best: Trial, trials: list[Trial]) -> Steps:
        """It is not trained again if it was one of the trials."""
        plan, settings = self.plan, baseline.settings(self.plan, best.params)
        if same := next(
            (t for t in trials if t.score is not None and plan.settings(t.params) == settings), None
        ):
            result = self.known[_key(same.params)] | {"number": same.number}
        else:
            outcomes: list[Outcome] = []
            state = COMPLETE
            for repeat in range(plan.repeats):
                fit = Fit(baseline.settings(plan, best.params, repeat), repeat % plan.folds, plan.folds)
                outcomes.append((yield fit._replace(score=plan.score)))
                if outcomes[-1].failure:
                    state = REFUSED if outcomes[-1].refused else DIVERGED
                    break
            result = result_of(state, outcomes, sum(each.epochs_trained for each in outcomes)) | {
                "number": -1
            }
        self.study.set_user_attr(name, result | {"title": baseline.title})

    def _grid_trials(self) -> Iterator[Steps]:
        """A grid's trial enters the study finished, in one transaction."""
        return (self._steps(params) for params in self.plan.grid() if _key(params) not in self.known)

    def _tpe_trials(self) -> Iterator[Steps]:
        """Each draw has a seed of its own, and a cut-off trial is carried on, so resuming changes nothing."""
        study, cut_off = self.study, []
        study.pruner = optuna.pruners.MedianPruner(n_startup_trials=RANDOM_TRIALS)
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            if recorded := finished(self.plan, [trial]):  # killed between its result and its state
                self._tell(trial.number, recorded[0].state, recorded[0].score)
            elif trial.distributions == self.space:
                cut_off.append(trial)
            else:  # killed while it was drawn
                study.tell(trial.number, state=TrialState.FAIL)
        for place in range(self.n_finished, self.plan.n_trials):
            seed = (self.plan.base.seed * MAX_TRIALS + place) % 2**32
            study.sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
            if cut_off:
                trial = cut_off.pop(0)
                yield self._steps(trial.params, optuna.Trial(study, trial._trial_id), trial.last_step)
            else:
                asked = study.ask(self.space)
                yield self._steps(asked.params, asked)

    def _steps(self, params: Params, asked: optuna.Trial | None = None, reported: int | None = None) -> Steps:
        """One trial: yields each fit, and is sent its outcome. `reported` is a cut-off one's last step."""
        plan = self.plan
        if known := self.known.get(_key(params)):
            self._record(params, asked, known | {"epochs_trained": 0.0}, Outcome())
            return
        judged = asked if plan.prune else None
        parts = [(0, part) for part in (PARTS if judged else (1.0,))]
        parts += [(repeat, 1.0) for repeat in range(1, plan.repeats)]
        outcomes: dict[int, Outcome] = {}
        state, epochs = COMPLETE, 0.0
        for step, (repeat, part) in enumerate(parts):
            carry = outcomes[repeat].model if repeat in outcomes else None
            fit = Fit(plan.settings(params, repeat), repeat % plan.folds, plan.folds, part, carry, not repeat)
            outcome = outcomes[repeat] = yield fit._replace(score=plan.score)
            epochs += outcome.epochs_trained
            if outcome.failure:
                state = REFUSED if outcome.refused else DIVERGED
                break
            if judged and step >= (reported or 0):
                if step != reported:
                    judged.report(statistics.fmean(each.score or 0 for each in outcomes.values()), step)
                if step < len(parts) - 1 and judged.should_prune():
                    state = PRUNED
                    break
        self._record(params, asked, result_of(state, [*outcomes.values()], epochs), outcomes[0])

    def _record(
        self, params: Params, asked: optuna.Trial | None, result: dict[str, Any], first: Outcome
    ) -> None:
        state = result["state"]
        score = statistics.fmean(result["scores"]) if state == COMPLETE else None
        number = asked.number if asked else next(self.grid_numbers)
        save_model(self.sweep, number, first)  # before the study, so that a trial on show has its files
        if asked:
            asked.set_user_attr(RESULT, result)
            self._tell(number, state, score)
        else:
            self.study.add_trial(
                optuna.trial.create_trial(
                    state=TrialState.COMPLETE if state == COMPLETE else TrialState.FAIL,
                    value=score,
                    params=params,
                    distributions=self.space,
                    user_attrs={RESULT: result},
                )
            )
        self.scores[number], self.known[_key(params)] = score, result
        drop_worst_models(self.sweep, self.scores)

    def _tell(self, number: int, state: str, score: float | None) -> None:
        # TPE ignores failed trials and shuns pruned ones, so to it a diverged trial is a pruned one.
        self.study.tell(number, score, TrialState.COMPLETE if state == COMPLETE else TrialState.PRUNED)


def _key(params: Params) -> frozenset[tuple[str, Any]]:
    return frozenset(params.items())
