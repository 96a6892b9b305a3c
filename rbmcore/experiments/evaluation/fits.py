"""What an evaluation's worker does: fit one method on one split, and score the test rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from threadpoolctl import threadpool_limits

from rbmcore.data.dataset import Dataset, Labels
from rbmcore.data.splits import balanced_order, equal_parts
from rbmcore.experiments.evaluation.plan import Case, EvaluationPlan
from rbmcore.experiments.evaluation.rivals import BALANCED, RIVALS, scored, tune
from rbmcore.experiments.scores import ACCURACY
from rbmcore.records import Amount
from rbmcore.training.presets import DEFAULT
from rbmcore.training.run import Run

INTERRUPTIBLE_VALUES = 500_000
"""Nothing can interrupt one of scikit-learn's fits, but on a dataset up to this size each is short."""
TEST_PARTS = 50
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Result:
    method: str
    labels: int
    repeat: int
    n_rows: PositiveInt
    """All that the splits are drawn from."""
    n_labelled: PositiveInt
    n_unlabelled: NonNegativeInt
    """On offer, whether or not the method can use them."""
    n_test: PositiveInt
    accuracy: Share | None = None
    balanced_accuracy: Share | None = None
    seconds: Amount = 0.0
    """To train, and to classify the test rows."""
    tuning_seconds: Amount = 0.0
    preset: str = ""
    """Where the settings came from. Empty when they were tuned."""
    settings: dict[str, Any] = field(default_factory=dict)
    """All of ours, or those that a rival's tuning chose."""
    failure: str | None = None
    step: Amount = 0.0
    """The most that one test row adds to the compared score. Format 1 did not keep it."""
    parts: list[Amount] = field(default_factory=list)
    """Where all repeats have the same test rows: what each part of them adds to the compared score."""

    @property
    def case(self) -> Case:
        return Case(self.method, self.labels, self.repeat)


class EvaluationWorker:
    def __init__(self, data: Dataset, plan: EvaluationPlan) -> None:
        self.data, self.plan = data, plan

    def __reduce__(self) -> tuple[type["EvaluationWorker"], tuple[Dataset, EvaluationPlan]]:
        return EvaluationWorker, (self.data, self.plan)

    @property
    def is_interruptible(self) -> bool:
        rows = min(len(self.data.y_train), self.plan.n_train or len(self.data.y_train))
        return rows * max(self.data.n_features, 100) <= INTERRUPTIBLE_VALUES

    def uses_cuda(self, case: Case) -> bool:
        return self.plan.uses_cuda(case.method)

    def work(self, case: Case, on_epoch: Callable[[], object] = lambda: None) -> Result:
        rows = self.plan.rows(self.data, case.labels, case.repeat)
        n_rows = len(self.data.y_train) + len(self.data.y_test)
        n_unlabelled = 0 if rows.x_unlabelled is None else len(rows.x_unlabelled)
        result = partial(Result, *case, n_rows, len(rows.y_train), n_unlabelled, len(rows.y_test))
        try:
            with threadpool_limits(1):
                fit = self._fit_rival if case.method in RIVALS else self._fit_ours
                predicted, facts = fit(case, rows, on_epoch)
        except ValueError as error:  # an InputError, or scikit-learn's refusal
            return result(failure=str(error).partition("\n")[0] or repr(error))
        if predicted is None:
            return result(**facts)
        accuracy, balanced = (scored(rows.y_test, predicted, score) for score in (ACCURACY, BALANCED))
        return result(accuracy, balanced, **facts, **self._shares(rows, predicted))

    def _shares(self, rows: Dataset, predicted: Labels) -> dict[str, Any]:
        """A result's `step` and `parts`. The parts are whole groups, and the same in every fit."""
        y, counts = rows.y_test, np.bincount(rows.y_test)
        is_balanced = self.plan.score == BALANCED
        weights = 1 / (np.count_nonzero(counts) * counts[y]) if is_balanced else np.full(len(y), 1 / len(y))
        parts = []
        if self.plan.keeps_test_rows(self.data):
            groups = None if rows.groups is None else rows.groups[len(rows.y_train) :]
            parts = equal_parts(balanced_order(y, 0, groups), TEST_PARTS, groups)
        earned = weights * (predicted == y)
        return {"step": float(weights.max()), "parts": [float(earned[p].sum()) for p in parts if len(p)]}

    def _fit_ours(
        self, case: Case, rows: Dataset, on_epoch: Callable[[], object]
    ) -> tuple[Labels | None, dict[str, Any]]:
        run = Run(rows, self.plan.settings(rows, case.method, case.repeat))
        run.trainer.train(callbacks=[on_epoch])
        preset = self.plan.preset_of(rows, case.method)
        facts = {"preset": preset, "settings": run.settings.used(), "failure": run.trainer.failure}
        if run.trainer.failure:
            return None, facts
        started = time.perf_counter()
        predicted = run.predict(run.split.test.x).cpu().numpy()
        return predicted, facts | {"seconds": run.seconds + time.perf_counter() - started}

    def _fit_rival(
        self, case: Case, rows: Dataset, on_epoch: Callable[[], object]
    ) -> tuple[Labels | None, dict[str, Any]]:
        rival = self.plan.rival(case.method)
        given = (rows.x_train, rows.y_train, self.plan.seed_of(case.repeat))
        started = time.perf_counter()
        chosen = tune(rival, *given, self.plan.score, on_epoch, rows.train_groups)
        tuned = time.perf_counter()
        settings = chosen or rival.candidates[0]
        predicted = rival.fit(*given, settings).predict(rows.x_test)
        times = {"seconds": time.perf_counter() - tuned, "tuning_seconds": tuned - started}
        return predicted, times | {"settings": settings, "preset": "" if chosen else DEFAULT}
